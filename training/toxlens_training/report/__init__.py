"""The page that `toxlens evaluate --report` writes."""
