"""Where the comments come from: arguments, standard input or a file."""

import argparse
import io
import os
import re
import select
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toxlens.errors import ToxlensError
from toxlens.tables import Row, Table, open_table, read_table

_LIKE_A_DATA_FILE = re.compile(r"[^\s:]+\.(csv|tsv|jsonl?|ndjson|xlsx|txt)(\.gz)?", re.IGNORECASE)


class _WatchedFile(io.FileIO):
    """Counts what is read, for the progress bar, and gives notice before a pipe or a terminal makes it wait."""

    count = 0
    before_waiting: Callable[[], None] | None = None

    def readinto(self, buffer: Any) -> int:
        # Windows cannot tell whether a pipe has data.
        if self.before_waiting and (os.name == "nt" or not select.select([self], [], [], 0.02)[0]):
            self.before_waiting()
        size = super().readinto(buffer)
        self.count += size
        return size


@dataclass
class Source:
    table: Table
    identity: os.stat_result | None = None
    """Of the input, where it is a regular file."""
    _file: _WatchedFile | None = None
    _options: dict[str, Any] = field(default_factory=dict)

    @property
    def bytes_read(self) -> int:
        return self._file.count if self._file else 0

    def before_waiting(self, action: Callable[[], None]) -> None:
        if self._file and not self.identity:
            self._file.before_waiting = action

    def gather_columns(self) -> None:
        """CSV needs every name for its header, and in JSON Lines any row may bring a new one."""
        if self.table.format == "jsonl" and self.identity and self._file and isinstance(self._file.name, str):
            with open_table(Path(self._file.name), **self._options) as again:
                names = dict.fromkeys(name for row in again.rows for name in row.values)
            self.table.columns = list(names) or self.table.columns


@contextmanager
def open_source(args: argparse.Namespace) -> Iterator[Source]:
    if args.texts and args.texts != ["-"]:
        if args.input:
            raise ToxlensError("give comments as arguments or with --input, not both.")
        yield Source(_argument_table(args.texts))
        return
    from_stdin = args.input in (None, "-")
    if from_stdin and sys.stdin.isatty():
        print("Type a comment on each line, and end with Ctrl-D. For a file, use --input.", file=sys.stderr)
    options = {"column": args.column, "encoding": args.encoding, "input_format": args.input_format, "sheet": args.sheet}
    with _WatchedFile(sys.stdin.fileno(), closefd=False) if from_stdin else _WatchedFile(args.input) as file:
        status = os.fstat(file.fileno())
        name = "standard input" if from_stdin else args.input
        with read_table(io.BufferedReader(file), name, **options) as table:
            yield Source(table, status if stat.S_ISREG(status.st_mode) else None, file, options)


def _argument_table(texts: list[str]) -> Table:
    for number, text in enumerate(texts, 1):
        if re.search("[\udc80-\udcff]", text):
            raise ToxlensError(f"argument {number} is not valid text here. Put it in a file and name its --encoding.")
        # os.path, because Path raises on a name as long as a comment.
        if _LIKE_A_DATA_FILE.fullmatch(text) or (Path(text).suffix and os.path.isfile(text)):  # noqa: PTH113
            raise ToxlensError(f"{text!r} looks like a file: use --input. To score the name itself, pipe it in.")
    rows = (Row(number, {"text": text}) for number, text in enumerate(texts, 1))
    return Table("arguments", "lines", ["text"], "text", rows, ["text"])
