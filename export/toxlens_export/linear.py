"""Linear checkpoints, through skl2onnx.

Its stock converters would build a dense vector as long as the vocabulary for every text, with the weights inside a
`LinearClassifier` node where nothing quantizes them. This converter reads only the rows that a text has.
"""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from skl2onnx import convert_sklearn, update_registered_converter
from skl2onnx.algebra import onnx_ops
from skl2onnx.common.data_types import FloatTensorType, Int64TensorType
from sklearn.base import BaseEstimator

from toxlens.bundle import GRAPH, Manifest
from toxlens_export.base import OPSET, Converted, Options
from toxlens_export.quantization import to_int8
from toxlens_export.tidying import save_graph
from toxlens_training.linear import LinearModel


class _Estimator(BaseEstimator):  # type: ignore[misc]
    def __init__(self, model: LinearModel, int8: bool) -> None:
        self.model = model
        self.int8 = int8


def convert(checkpoint: Path, manifest: Manifest, staging: Path, options: Options) -> Converted:
    model = LinearModel.load(checkpoint)
    update_registered_converter(_Estimator, "ToxlensLinear", lambda operator: None, _add_nodes, parser=_declare_outputs)
    graph = convert_sklearn(
        _Estimator(model, options.int8),
        "linear",
        [("buckets", Int64TensorType([None])), ("bounds", Int64TensorType([None]))],
        target_opset=OPSET,
    )
    save_graph(graph, staging / GRAPH)
    return Converted(manifest, lambda texts: model.logits(texts, manifest.settings))


def _declare_outputs(scope: Any, estimator: _Estimator, inputs: list[Any], custom_parsers: Any = None) -> list[Any]:
    operator = scope.declare_local_operator("ToxlensLinear", estimator)
    operator.inputs = inputs
    for name, shape in (("logits", [None, len(estimator.model.intercepts)]), ("weights", [None])):
        operator.outputs.append(scope.declare_local_variable(name, FloatTensorType(shape)))
    return list(operator.outputs)


def _add_nodes(scope: Any, operator: Any, container: Any) -> None:
    """logits = sum(idf * coefficient) / sqrt(sum(idf ** 2)) + intercept, over each text's buckets."""
    model: LinearModel = operator.raw_operator.model
    buckets, bounds = operator.inputs
    table = np.column_stack([model.coefficients * model.idf[:, None], model.idf**2])
    scales = np.ones(table.shape[1], dtype=np.float32)
    if operator.raw_operator.int8:
        table, scales = to_int8(table, axis=0)
        # The commonest n-grams must still count towards the length, which is divided by.
        table[:, -1] = np.maximum(table[:, -1], 1)

    def node(name: str, *inputs: Any, **attributes: Any) -> Any:
        return getattr(onnx_ops, f"Onnx{name}")(*inputs, op_version=OPSET, **attributes)

    def part(tensor: Any, start: int, end: int, axis: int) -> Any:
        return node("Slice", tensor, np.array([start]), np.array([end]), np.array([axis]))

    end = np.iinfo(np.int64).max
    rows = node("Gather", table, buckets, axis=0)
    # Differences of a running total. It is exact in integers, so a text's sum is the same beside any neighbours.
    addends = node("Cast", rows, to=TensorProto.INT32 if operator.raw_operator.int8 else TensorProto.DOUBLE)
    running = node("CumSum", node("Pad", addends, np.array([1, 0, 0, 0])), np.array(0))
    at_bounds = node("Gather", running, bounds, axis=0)
    sums = node("Cast", node("Sub", part(at_bounds, 1, end, 0), part(at_bounds, 0, -1, 0)), to=TensorProto.FLOAT)
    sums = node("Mul", sums, scales)
    normalised = node("Div", part(sums, 0, -1, 1), node("Sqrt", part(sums, -1, end, 1)))
    node("Add", normalised, model.intercepts, output_names=operator.outputs[:1]).add_to(scope, container)
    toxic_column = node("Gather", rows, np.array(0), axis=1)
    node("Cast", toxic_column, to=TensorProto.FLOAT, output_names=operator.outputs[1:]).add_to(scope, container)
