"""New comments from old ones, with the same labels."""
