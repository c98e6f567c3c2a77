"""Bi-LSTM checkpoints, through tf2onnx."""

import logging
import warnings
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
from tokenizers import Tokenizer

from toxlens.backends.sequence import Windower
from toxlens.bundle import GRAPH, TOKENIZER, Manifest
from toxlens_export.base import OPSET, Converted, ExportError, Options
from toxlens_export.quantization import quantize, quantize_embeddings
from toxlens_export.tidying import pruned, save_graph
from toxlens_training.bilstm.network import Network, Predictor, load_network


def convert(checkpoint: Path, manifest: Manifest, staging: Path, options: Options) -> Converted:
    network = load_network(checkpoint)
    tokenizer = Tokenizer.from_str((checkpoint / TOKENIZER).read_text(encoding="utf-8"))
    tokenizer.save(str(staging / TOKENIZER), pretty=False)
    # The libraries narrate every step; a conversion that falls back to loops is caught by counting instead.
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), TemporaryDirectory(dir=staging) as scratch:
            graph = _trace(network)
            if options.int8 and options.standard_ops:
                # The standard has no int8 LSTM.
                quantize_embeddings(graph)
            elif options.int8:
                graph = quantize(graph, Path(scratch))
    finally:
        logging.disable(logging.NOTSET)
    save_graph(graph, staging / GRAPH)
    operators = dict(sorted(Counter(node.op_type for node in graph.graph.node).items()))
    facts = {"vocabulary": tokenizer.get_vocab_size(), "operators": operators}
    return Converted(manifest, Predictor(network, Windower(tokenizer, manifest.settings)), facts)


def _trace(network: Network) -> onnx.ModelProto:
    # Only now, when `toxlens_training.bilstm` has set TensorFlow up.
    import tensorflow as tf
    import tf2onnx

    signature = [tf.TensorSpec([1, None], tf.int64, "input_ids")]
    graph, _ = tf2onnx.convert.from_function(tf.function(network.read_one), signature, opset=OPSET)
    if any(node.op_type == "Loop" for node in graph.graph.node):
        raise ExportError("this version of tf2onnx does not recognise the LSTM, and would write slow loops")
    return pruned(graph)
