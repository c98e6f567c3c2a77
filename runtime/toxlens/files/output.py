"""Output files appear whole or not at all, and never in place of the input."""

import io
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self, TextIO

from toxlens.errors import ToxlensError

# A lone surrogate, which JSON can hold and UTF-8 cannot, is written as its JSON escape.
_UNENCODABLE = "backslashreplace"


class Outputs:
    """Writes drafts beside their targets, and renames them only once all are complete."""

    def __init__(self, input_identity: os.stat_result | None) -> None:
        self._input = input_identity
        self._streams: list[TextIO] = []
        self._drafts: dict[Path, tuple[Path, TextIO]] = {}

    def open(self, path: Path | None) -> TextIO:
        """None is standard output."""
        if path is None:
            return self._standard_output()
        if path.exists():
            self._protect_input(path.stat(), str(path))
            # A device or a pipe is not ours to replace, nor is what /dev/stdout leads to.
            if not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd")):
                self._streams.append(path.open("a", encoding="utf-8", errors=_UNENCODABLE, newline=""))
                return self._streams[-1]
        target = path.resolve()
        if target in self._drafts:
            raise ToxlensError("--output and --report must be different files.")
        if target.exists() and not os.access(target, os.W_OK):
            raise ToxlensError(f"cannot write {path}: it is read-only.")
        draft = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
        try:
            stream = draft.open("x", encoding="utf-8", errors=_UNENCODABLE, newline="")
        except OSError as error:
            raise ToxlensError(f"cannot write {path}: {error.strerror}.") from None
        self._drafts[target] = draft, stream
        self._streams.append(stream)
        if target.exists():
            shutil.copymode(target, draft)
        return stream

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                self._publish()
        finally:
            for stream in self._streams:
                with suppress(OSError):  # Only after a failure, which is the one to report.
                    stream.close()
            for draft, _stream in self._drafts.values():
                draft.unlink(missing_ok=True)

    def _publish(self) -> None:
        for stream in self._streams:
            stream.flush()
        for _, stream in self._drafts.values():
            os.fsync(stream.fileno())
            stream.close()
        for target, (draft, _) in self._drafts.items():
            draft.replace(target)

    def _standard_output(self) -> TextIO:
        with suppress(io.UnsupportedOperation):  # A program that embeds the command may have replaced it.
            self._protect_input(os.fstat(sys.stdout.fileno()), "standard output")
        if isinstance(sys.stdout, io.TextIOWrapper):
            encoding = None if sys.stdout.isatty() else "utf-8"
            sys.stdout.reconfigure(encoding=encoding, errors=_UNENCODABLE, newline="")
        return sys.stdout

    def _protect_input(self, output: os.stat_result, name: str) -> None:
        if self._input and os.path.samestat(self._input, output):
            raise ToxlensError(f"{name} is the input file. Write to another file.")
