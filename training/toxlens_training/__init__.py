"""Labelled text to checkpoints."""

import os

import toxlens  # noqa: F401  (stops onnxruntime's telemetry, so must come before it)

# Where TensorFlow is installed for the Bi-LSTM, transformers would otherwise spend seconds importing it.
os.environ.setdefault("USE_TF", "0")
