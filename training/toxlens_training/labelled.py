"""Reads labelled comments from a table."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from toxlens.result import CATEGORIES, Span
from toxlens.tables import Table, TableError, open_table
from toxlens.tables.columns import find_column, listed

UNKNOWN = math.nan
_LABEL_COLUMNS = ("toxic", "label", "is_toxic", "toxicity", "target", "class", "labels", "标签", "標籤")
CATEGORY_NAMES = {
    "severe_toxic": ("severe_toxic", "severe_toxicity"),
    "obscene": ("obscene", "obscenity", "profanity"),
    "threat": ("threat",),
    "insult": ("insult",),
    "identity_hate": ("identity_hate", "identity_attack"),
}
_SPELLINGS = {
    **dict.fromkeys(("true", "yes", "y", "toxic", "offensive", "是"), 1.0),
    **dict.fromkeys(("false", "no", "n", "clean", "non-toxic", "non_toxic", "not toxic", "not_toxic", "否"), 0.0),
}


@dataclass(frozen=True, slots=True)
class Labelled:
    text: str
    toxic: float
    """0 to 1: a share of raters or a teacher's score is a label too."""
    categories: tuple[float, ...]
    """In the order of `CATEGORIES`; `UNKNOWN` where the table does not say."""
    spans: tuple[Span, ...] | None
    cells: dict[str, str]
    line: int


def read_labelled(
    path: Path, *, column: str = "", label_column: str = "", encoding: str = "utf-8", presume_clean: bool = False
) -> Iterator[Labelled]:
    with open_table(path, column=column or None, encoding=encoding) as table:
        label = "" if presume_clean else _label_column(table, label_column)
        # In JSON Lines a later row may bring a field that the first lacks.
        categories = [find_column(table.columns, *CATEGORY_NAMES[name]) or name for name in CATEGORIES]
        spans = find_column(table.columns, "spans") or "spans"
        for line, text, cells in _comments(table):
            if not text.strip():
                continue
            try:
                yield Labelled(
                    text,
                    _label(cells, label) if label else 0.0,
                    tuple(_label(cells, name) if cells.get(name, "").strip() else UNKNOWN for name in categories),
                    _spans(cells.get(spans, ""), text),
                    cells,
                    line,
                )
            except ValueError as error:
                raise TableError(f"{path}, line {line}: {error}") from error


def read_texts(paths: Sequence[Path], column: str = "", encoding: str = "utf-8") -> Iterator[str]:
    for path in paths:
        with open_table(path, column=column or None, encoding=encoding) as table:
            yield from (text for _, text, _ in _comments(table))


def as_number(cell: str) -> float:
    """`UNKNOWN` if it is none. A comma is a decimal one."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return UNKNOWN


def _comments(table: Table) -> Iterator[tuple[int, str, dict[str, str]]]:
    for row in table.rows:
        if table.format == "jsonl" and isinstance(row.values.get(table.text_column, {}), dict | list):
            raise TableError(f"{table.name}, line {row.line}: there is no text under {table.text_column!r}")
        cells = table.cells_of(row)
        yield row.line, cells[table.text_column], cells


def _label_column(table: Table, chosen: str) -> str:
    if found := find_column(table.columns, *([chosen] if chosen else _LABEL_COLUMNS)):
        return found
    wanted = f"column '{chosen}'" if chosen else "label column"
    raise TableError(f"{table.name} has no {wanted}: choose one of {listed(table.columns)} with --label-column")


def _label(cells: dict[str, str], column: str) -> float:
    cell = cells[column].strip().lower()
    if cell in _SPELLINGS:
        return _SPELLINGS[cell]
    value = as_number(cell)
    if not 0 <= value <= 1:
        raise ValueError(
            f"cannot read {cells[column][:40]!r} in column '{column}' as a label: use 0 and 1, or no and yes"
        )
    return value


def _spans(cell: str, text: str) -> tuple[Span, ...] | None:
    if not cell.strip():
        return None
    try:
        spans = [(int(start), int(end)) for start, end in json.loads(cell)]
        if all(0 <= start <= end for start, end in spans):
            return tuple((start, min(end, len(text))) for start, end in spans)
    except ValueError, TypeError, OverflowError:
        pass
    raise ValueError("column 'spans' must be JSON pairs of a start and an end, such as [[0, 5], [9, 12]]")
