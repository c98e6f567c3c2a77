"""A stand-in for Perspective API, so that its clients only change their base URL."""
