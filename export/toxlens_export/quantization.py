"""Weights as int8."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

from toxlens_export.tidying import pruned

# Heads are too small to be worth the precision that quantizing them would lose.
_MIN_QUANTIZED_WIDTH = 32
_MIN_QUANTIZED_ROWS = 1_024
_BLOCK = 128


def to_int8(weights: npt.NDArray[Any], axis: int) -> tuple[npt.NDArray[np.int8], npt.NDArray[np.float32]]:
    """Symmetric quantization, with one scale for all the values along `axis`."""
    scales = np.maximum(np.abs(weights).max(axis=axis, keepdims=True), 1e-12).astype(np.float32) / np.float32(127)
    return np.round(weights / scales).astype(np.int8), scales


def quantize(graph: onnx.ModelProto, scratch: Path, *, blockwise: bool = False) -> onnx.ModelProto:
    """A copy with int8 embeddings and matrix products.

    `blockwise` products scale each 128 activations by themselves. They are slower and not standard ONNX, but
    survive the few huge activations of larger models, which otherwise leave the rest no precision.
    """
    graph = copy.deepcopy(graph)
    if blockwise:
        _expose_attention_products(graph)
    quantize_embeddings(graph)
    wide = {
        weight.name for weight in graph.graph.initializer if weight.dims and weight.dims[-1] >= _MIN_QUANTIZED_WIDTH
    }
    heads = [node.name for node in graph.graph.node if node.op_type == "MatMul" and node.input[1] not in wide]
    # A Gemm works on the pooled vector, so is part of a head. The quantizer gives it this name before it looks.
    heads += [f"{node.name}_MatMul" for node in graph.graph.node if node.op_type == "Gemm"]
    if blockwise:
        _quantize_blockwise(graph, heads)
    quantize_dynamic(
        graph,
        scratch / "quantized.onnx",
        op_types_to_quantize=["MatMul", "Attention", "LSTM"],
        nodes_to_exclude=heads,
        per_channel=True,
        # Full-range weights overflow on x86 processors without VNNI.
        reduce_range=True,
        weight_type=QuantType.QInt8,
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )
    return onnx.load(scratch / "quantized.onnx")


def _expose_attention_products(graph: onnx.ModelProto) -> None:
    """`Attention` holds its own product, which can only be quantized with one scale for all activations."""
    for node in [node for node in graph.graph.node if node.op_type == "Attention"]:
        states, weight, bias = node.input
        joined, parts = f"{node.name}_projected", [f"{node.name}_{part}" for part in ("query", "key", "value")]
        heads = helper.get_node_attr_value(node, "num_heads")
        graph.graph.node.append(helper.make_node("MatMul", [states, weight], [joined], joined))
        graph.graph.node.append(helper.make_node("Split", [joined], parts, f"{node.name}_split", axis=2))
        options: dict[str, Any] = {"domain": node.domain, "num_heads": heads}
        node.CopyFrom(helper.make_node("MultiHeadAttention", [*parts, bias], node.output, node.name, **options))


def _quantize_blockwise(graph: onnx.ModelProto, excluded: list[str]) -> None:
    weights = {weight.name: weight for weight in graph.graph.initializer}
    for node in graph.graph.node:
        if node.op_type != "MatMul" or node.name in excluded:
            continue
        weight = weights[node.input[1]]
        depth, width = weight.dims
        blocks = np.pad(numpy_helper.to_array(weight).T, ((0, 0), (0, -depth % _BLOCK))).reshape(width, -1, _BLOCK)
        values, scales = to_int8(blocks, axis=2)
        weight.CopyFrom(numpy_helper.from_array((values.astype(np.int16) + 128).astype(np.uint8), weight.name))
        graph.graph.initializer.append(numpy_helper.from_array(scales[..., 0], f"{weight.name}_scales"))
        inputs = [*node.input, f"{weight.name}_scales"]
        # Accuracy level 4 computes in int8.
        shape: dict[str, Any] = {"K": depth, "N": width, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        node.CopyFrom(helper.make_node("MatMulNBits", inputs, node.output, node.name, domain="com.microsoft", **shape))


def quantize_embeddings(graph: onnx.ModelProto) -> None:
    """With a scale for each row. onnxruntime's own has one for the whole table, which its outliers stretch."""
    tables = {weight.name: weight for weight in graph.graph.initializer if len(weight.dims) == 2}
    for node in list(graph.graph.node):
        table = tables.get(node.input[0]) if node.op_type == "Gather" else None
        if table is None or table.data_type != TensorProto.FLOAT or table.dims[0] < _MIN_QUANTIZED_ROWS:
            continue
        values, scales = to_int8(numpy_helper.to_array(table), axis=1)
        name, rows = table.name, node.output[0]
        table.CopyFrom(numpy_helper.from_array(values, name))
        graph.graph.initializer.append(numpy_helper.from_array(scales, f"{name}_scales"))
        node.output[0] = f"{rows}_int8"
        graph.graph.node.extend(
            [
                helper.make_node("Cast", [f"{rows}_int8"], [f"{rows}_unscaled"], to=TensorProto.FLOAT),
                helper.make_node("Gather", [f"{name}_scales", node.input[1]], [f"{rows}_scales"]),
                helper.make_node("Mul", [f"{rows}_unscaled", f"{rows}_scales"], [rows]),
            ]
        )
    del graph.graph.value_info[:]
    pruned(graph)
