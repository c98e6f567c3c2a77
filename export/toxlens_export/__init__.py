"""Checkpoints to verified, quantized ONNX bundles."""

import toxlens_training  # noqa: F401  (sets what transformers reads on import)
