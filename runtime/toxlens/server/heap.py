"""glibc keeps what each thread has freed: tens of megabytes after a long text, for a server that runs all day."""

import ctypes
import sys

_M_ARENA_MAX = -8

_libc = ctypes.CDLL(None) if sys.platform == "linux" else None
_glibc = _libc if hasattr(_libc, "malloc_trim") else None


def share_among_threads() -> None:
    """Call before threads start. Only the main heap can be given back in full."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
