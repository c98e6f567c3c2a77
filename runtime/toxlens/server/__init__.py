"""`toxlens serve`: verdicts over WebSocket and HTTP, on loopback only."""
