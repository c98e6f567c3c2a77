"""A real, tiny bundle that finds only "idiot" toxic, and whose graph fails on the words that a test chooses."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, pre_tokenizers

from toxlens.bundle import GRAPH, TOKENIZER, Manifest, write_manifest


def brittle_bundle(folder, failing_words=("poison",)):
    folder.mkdir()
    vocabulary = {"[UNK]": 0, "idiot": 1, **{word: 2 + index for index, word in enumerate(failing_words)}}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / TOKENIZER))
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["weights", "input_ids"], ["token_logits"]),  # Ids from 2 are out of range.
            helper.make_node("ReduceMax", ["token_logits"], ["logits"], axes=[1]),
        ],
        "brittle",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("logits", "token_logits")],
        [numpy_helper.from_array(np.array([-4, 4], dtype=np.float32), "weights")],
    )
    onnx.save(helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)]), folder / GRAPH)
    settings = {"prefix": [0], "suffix": [], "window": 64, "overlap": 8, "span_logit": 0}
    write_manifest(folder, Manifest("brittle", "transformer", [], [[1, 0]], 0.5, ["Latin", "Han"], "folded", settings))
    return folder
