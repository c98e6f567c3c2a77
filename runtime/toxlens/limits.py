"""Limits that hold through every interface."""

MAX_TEXT_CHARS = 100_000
