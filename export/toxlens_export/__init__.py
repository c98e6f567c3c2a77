"""Checkpoints to verified, quantized ONNX bundles."""
