"""What every reader gives: named columns and a stream of rows."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from toxlens.errors import ToxlensError


class TableError(ToxlensError):
    """A file cannot be read as a table of comments."""


class Row(NamedTuple):
    line: int
    """Where the row starts in its file, from 1."""
    values: dict[str, object]
    """By column name. Always strings, except in JSON Lines and Excel."""
    source_json: str | None = None
    """The row as written, in JSON Lines, so that output can repeat it exactly."""


@dataclass
class Table:
    """A file's rows, to be read once. Blank rows are left out."""

    name: str
    format: str
    columns: list[str]
    """Unique: a repeated name gets a suffix."""
    text_column: str
    rows: Iterator[Row]
    header: list[str] = field(default_factory=list)
    """The names as the file has them. Empty in JSON Lines, where each row brings its own."""
    from_spreadsheet: bool = False
    """Whether it came as spreadsheets save it: a workbook, with a byte order mark, or in a legacy encoding."""

    def records(self) -> Iterator[dict[str, str]]:
        return map(self.cells_of, self.rows)

    def cells_of(self, row: Row) -> dict[str, str]:
        """The row's cells as strings, with at least the keys of `columns`."""
        return dict.fromkeys(self.columns, "") | {name: as_cell(value) for name, value in row.values.items()}


def as_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)
