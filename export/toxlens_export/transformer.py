"""Transformers, ours or anyone's: one path from a PyTorch model and its tokenizer to a bundle."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from torch import Tensor, nn

from toxlens.backends.rereading import SUSPECT_PIECES
from toxlens.backends.sequence import Windower
from toxlens.bundle import GRAPH, TOKENIZER, Manifest
from toxlens.text.preparation import PREPARATIONS
from toxlens_export.base import Converted, Options
from toxlens_export.check import built_in_texts
from toxlens_export.distilbert import with_bert_encoder
from toxlens_export.graph import Traced, write_graph
from toxlens_export.trimming import trim_vocabulary
from toxlens_training.transformer.network import Network
from toxlens_training.transformer.reading import predict


@dataclass(frozen=True)
class Classifier:
    manifest: Manifest
    tokenizer: Any
    model: nn.Module
    encoder_of: Callable[[Any], Any]
    """The Hugging Face model inside `model`."""
    outputs_of: Callable[[Any, Tensor, Tensor], dict[str, Tensor]]
    """Runs `model` on ids and a mask."""


def convert(checkpoint: Path, manifest: Manifest, staging: Path, options: Options) -> Converted:
    def outputs_of(network: Network, ids: Tensor, mask: Tensor) -> dict[str, Tensor]:
        logits, token_logits = network.answer(ids, mask.bool())
        return {"logits": logits, "token_logits": token_logits}

    tokenizer = Tokenizer.from_file(str(checkpoint / TOKENIZER))
    classifier = Classifier(manifest, tokenizer, Network.load(checkpoint), lambda network: network.encoder, outputs_of)
    return convert_classifier(classifier, staging, options)


def convert_classifier(source: Classifier, staging: Path, options: Options) -> Converted:
    manifest, tokenizer, model = source.manifest, source.tokenizer, source.model
    prepare = PREPARATIONS[manifest.preparation].apply
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if options.trim_to:
        # On a copy, so that the check compares with the untrimmed model.
        model = copy.deepcopy(model)
        texts = [prepare(text) for text in options.trim_to]
        named = {key: ids for key, ids in manifest.settings.items() if key in ("prefix", "suffix", SUSPECT_PIECES)}
        special = [*named["prefix"], *named["suffix"]]
        tokenizer, new_ids = trim_vocabulary(tokenizer, source.encoder_of(model), texts, special)
        renumbered = {key: [new_ids[at] for at in ids if at in new_ids] for key, ids in named.items()}
        manifest = replace(manifest, settings=manifest.settings | renumbered)
    tokenizer.save(str(staging / TOKENIZER), pretty=False)
    config = source.encoder_of(model).config
    if config.model_type == "distilbert":
        model = with_bert_encoder(model)
    exported = Windower(tokenizer, manifest.settings)
    probes = [exported.windows(exported.encode(prepare(text)).ids)[0] for text in built_in_texts()]
    facts = write_graph(Traced(model, config, partial(source.outputs_of, model)), probes, staging / GRAPH, options)

    windower = Windower(source.tokenizer, source.manifest.settings)

    def logits_of(ids: Tensor, mask: Tensor) -> Tensor:
        return source.outputs_of(source.model, ids, mask.long())["logits"]

    return Converted(
        manifest,
        lambda texts: predict(logits_of, config.pad_token_id or 0, windower, texts),
        {"vocabulary": tokenizer.get_vocab_size(), **facts},
    )
