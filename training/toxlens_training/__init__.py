"""Labelled text to checkpoints."""
