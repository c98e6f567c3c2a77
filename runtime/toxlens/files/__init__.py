"""`toxlens score`: comments from arguments, standard input or a file, to a table, CSV, JSON Lines or a report."""
