"""Turns a bundle that toxlens exported back into a checkpoint, by reading the weights out of its graph."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from scipy.special import expit
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel

from toxlens.backends.rereading import SENTENCE_PENALTY
from toxlens.backends.sequence import Windower
from toxlens.bundle import GRAPH, TOKENIZER, Manifest, read_manifest
from toxlens.scorer import Scorer
from toxlens.text.preparation import fold
from toxlens_training.checkpoint import write_description
from toxlens_training.graphs import graphs_in
from toxlens_training.metrics import Array
from toxlens_training.recipe import TrainingError
from toxlens_training.transformer.hardware import encoder_options
from toxlens_training.transformer.network import Head, Network
from toxlens_training.transformer.reading import predict
from toxlens_training.transformer.vocabulary import PAD

# Tracing names a product's weight by a number, but its node after the module that it came from.
_PRODUCT_NODE = re.compile(r"/model/(.+)/(?:MatMul|Gemm)[^/]*")
_PROBES = (
    *("Thanks, that fixed it!", "You are a worthless idiot.", "I doubt that this plan will work, frankly.", "shut up"),
    *("谢谢你的分享。", "你这个白痴，滚出去。", "这个说法恐怕不太对吧", "真烦"),
)
_MAX_MEAN_DRIFT = 0.05


def read_own_manifest(bundle: Path) -> Manifest:
    manifest = read_manifest(bundle)
    if manifest.kind != "transformer" or manifest.preparation != "folded":
        raise TrainingError(f"cannot start from {bundle}: it is not an xlmr model that toxlens trained")
    return manifest


def calibrated_penalty(manifest: Manifest) -> float:
    """The bundle's `sentence_penalty`, for a head that has taken in the calibration."""
    return round(float(manifest.settings.get(SENTENCE_PENALTY, 0.0) * manifest.calibration[0][0]), 3)


def checkpoint_from_bundle(bundle: Path, folder: Path) -> Manifest:
    """The calibration becomes part of the head, so that further training starts from the scores that users see."""
    manifest = read_own_manifest(bundle)
    graph = onnx.load(bundle / GRAPH).graph
    nodes = [node for part in graphs_in(graph) for node in part.node]
    scale, shift = manifest.calibration[0]
    bars = {layer: bar * scale + shift for layer, bar in manifest.settings.get("exit_bars", {}).items()}
    network = _network(helper.make_graph(nodes, "flat", [], [], graph.initializer), bars, bundle)
    scales, shifts = torch.tensor(manifest.calibration, dtype=torch.float32).T
    exit_shifts = {
        layer: (scales * torch.tensor(added)).tolist()
        for layer, added in manifest.settings.get("exit_shifts", {}).items()
    }
    network.encoder.config.exit_shifts = exit_shifts
    with torch.no_grad():
        for head in (module for module in network.modules() if isinstance(module, Head)):
            head.classifier.weight.mul_(scales[:, None])
            head.classifier.bias.mul_(scales).add_(shifts)
    _require_same_scores(network, bundle, manifest)

    folder.mkdir(parents=True, exist_ok=True)
    network.save(folder)
    shutil.copyfile(bundle / TOKENIZER, folder / TOKENIZER)
    settings = manifest.settings | ({"exit_bars": bars, "exit_shifts": exit_shifts} if bars else {})
    settings[SENTENCE_PENALTY] = calibrated_penalty(manifest)
    manifest = replace(manifest, settings=settings, calibration=[[1.0, 0.0]] * len(scales), checksums={})
    write_description(folder, manifest)
    return manifest


def _network(graph: onnx.GraphProto, exit_bars: dict[str, float], bundle: Path) -> Network:
    attentions = [node for node in graph.node if node.op_type in ("Attention", "QAttention", "MultiHeadAttention")]
    if not attentions:
        raise TrainingError(f"cannot start from {bundle}: it was exported with --standard-ops")
    try:
        weights = _weights(graph, attentions)
        tables = {
            name: weights[f"encoder.embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        }
        config = AutoConfig.for_model(
            # XLM-R counts positions past the padding. Its compact relatives are BERTs, and do not.
            "xlm-roberta" if any(node.op_type == "CumSum" for node in graph.node) else "bert",
            vocab_size=len(tables["word"]),
            hidden_size=tables["word"].shape[1],
            max_position_embeddings=len(tables["position"]),
            type_vocab_size=len(tables["token_type"]),
            intermediate_size=len(weights["encoder.encoder.layer.0.intermediate.dense.bias"]),
            num_hidden_layers=len(attentions),
            num_attention_heads=_attribute(attentions[0], "num_heads"),
            layer_norm_eps=_attribute(next(node for node in graph.node if "LayerNorm" in node.op_type), "epsilon"),
            pad_token_id=PAD,
            exit_bars=exit_bars,
        )
        network = Network(AutoModel.from_config(config, **encoder_options()), len(weights["classifier.bias"]))
        network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})
    except (KeyError, RuntimeError) as error:
        raise TrainingError(f"cannot start from {bundle}: its graph is not laid out as expected ({error})") from error
    return network.eval()


def _weights(graph: onnx.GraphProto, attentions: list[onnx.NodeProto]) -> dict[str, Array]:
    """By their names in `Network`."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    weights = {name.removeprefix("model."): values for name, values in stored.items() if name.startswith("model.")}
    for name in [name for name in weights if name.endswith("_embeddings.weight") and f"{name}_scales" in weights]:
        weights[name] = weights[name] * weights[f"{name}_scales"]
    for node in graph.node:
        module = _PRODUCT_NODE.fullmatch(node.name)
        if module and node.op_type in ("MatMul", "MatMulInteger", "MatMulNBits") and node.input[1] in stored:
            weights[f"{module[1].replace('/', '.')}.weight"] = _matrix(node, stored)
    for layer, node in enumerate(attentions):
        product, bias = node, node.input[2]
        if node.op_type == "MultiHeadAttention":
            product, bias = next(other for other in graph.node if other.name == f"{node.name}_projected"), node.input[3]
        for kind, joined in (("weight", _matrix(product, stored)), ("bias", stored[bias])):
            for name, part in zip(("query", "key", "value"), np.split(joined, 3), strict=True):
                weights[f"encoder.encoder.layer.{layer}.attention.self.{name}.{kind}"] = part
    return weights


def _matrix(node: onnx.NodeProto, stored: dict[str, Array]) -> Array:
    """A node's weight, as floats and as PyTorch holds it: [outputs, inputs]."""
    values = stored[node.input[1]]
    if node.op_type == "MatMulNBits":
        blocks = (values.astype(np.float32) - 128) * stored[node.input[2]].reshape(len(values), -1, 1)
        return np.asarray(blocks.reshape(len(values), -1)[:, : _attribute(node, "K")])
    if values.dtype == np.float32:
        return values.T
    name = node.input[1].removesuffix("_quantized")
    return np.asarray((values.astype(np.float32) - stored[f"{name}_zero_point"]) * stored[f"{name}_scale"]).T


def _attribute(node: onnx.NodeProto, name: str) -> Any:
    return helper.get_node_attr_value(node, name)


def _require_same_scores(network: Network, bundle: Path, manifest: Manifest) -> None:
    read = [pair for pair in zip(_PROBES, Scorer(bundle).score_batch(_PROBES), strict=True) if pair[1].supported]
    windower = Windower(Tokenizer.from_file(str(bundle / TOKENIZER)), manifest.settings)
    logits = predict(lambda ids, mask: network.answer(ids, mask)[0], PAD, windower, [fold(text) for text, _ in read])
    drift = np.abs(expit(logits) - [[result.score, *result.categories.values()] for _, result in read]).mean(0).max()
    if not drift <= _MAX_MEAN_DRIFT:
        raise TrainingError(f"cannot start from {bundle}: the weights read from it move its scores by {drift:.3f}")
