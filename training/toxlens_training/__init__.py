"""Labelled text to checkpoints."""

import os

# Where TensorFlow is installed for the Bi-LSTM, transformers would otherwise spend seconds importing it.
os.environ.setdefault("USE_TF", "0")
