"""Reads labelled comments from a table."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from toxlens.result import CATEGORIES, Span
from toxlens.tables import TableError, open_table

UNKNOWN = math.nan
_LABEL_COLUMNS = ("toxic", "label", "is_toxic", "toxicity", "target", "class")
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


def read_labelled(
    path: Path, *, column: str = "", label_column: str = "", encoding: str = "utf-8", presume_clean: bool = False
) -> Iterator[Labelled]:
    with open_table(path, column=column or None, encoding=encoding) as table:
        named = {name.strip().lower(): name for name in table.columns}
        label = "" if presume_clean else _label_column(path, named, label_column)
        category_columns = [named.get(category) for category in CATEGORIES]
        for number, cells in enumerate(table.records(), 1):
            text = cells[table.text_column]
            if not text.strip():
                continue
            try:
                toxic = _label(cells, label) if label else 0.0
                categories = tuple(
                    _label(cells, name) if name and cells[name].strip() else UNKNOWN for name in category_columns
                )
                spans = _spans(cells[named["spans"]], text) if "spans" in named else None
            except ValueError as error:
                raise TableError(f"{path}, data row {number}: {error}") from error
            yield Labelled(text, toxic, categories, spans, cells)


def read_texts(paths: Sequence[Path], column: str = "", encoding: str = "utf-8") -> Iterator[str]:
    for path in paths:
        with open_table(path, column=column or None, encoding=encoding) as table:
            yield from (cells[table.text_column] for cells in table.records())


def _label_column(path: Path, named: dict[str, str], chosen: str) -> str:
    for name in [chosen.strip().lower()] if chosen else _LABEL_COLUMNS:
        if name in named:
            return named[name]
    wanted = f"column '{chosen}'" if chosen else "label column"
    raise TableError(f"{path} has no {wanted}: choose one of {', '.join(named.values())} with --label-column")


def _label(cells: dict[str, str], column: str) -> float:
    cell = cells[column].strip().lower()
    if cell in _SPELLINGS:
        return _SPELLINGS[cell]
    try:
        # A label is at most 1, so a comma can only be a decimal one.
        value = float(cell.replace(",", "."))
    except ValueError:
        value = UNKNOWN
    if not 0 <= value <= 1:
        raise ValueError(
            f"cannot read {cells[column][:40]!r} in column '{column}' as a label: use 0 and 1, or no and yes"
        )
    return value


def _spans(cell: str, text: str) -> tuple[Span, ...] | None:
    if not cell.strip():
        return None
    try:
        return tuple((int(start), min(int(end), len(text))) for start, end in json.loads(cell))
    except (ValueError, TypeError) as error:
        raise ValueError("column 'spans' must be JSON such as [[0, 5], [9, 12]]") from error
