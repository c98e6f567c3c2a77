"""The server's stated limits. docs/server.md lists them."""

MIB = 1 << 20

MAX_TEXTS = 10_000
MAX_MESSAGE_BYTES = 8 * MIB
MAX_CONNECTIONS = 240  # macOS gives a process 256 open files.
MAX_ID_CHARS = 256

MAX_QUEUED_BYTES = 96 * MIB
MAX_QUEUED_BYTES_PER_CLIENT = 64 * MIB
ALWAYS_ADMITTED_BYTES = MIB // 8
"""A client with no more than this queued is served though others have filled the queue."""
