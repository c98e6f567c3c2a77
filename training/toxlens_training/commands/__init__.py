"""The `train`, `evaluate` and `augment` commands."""
