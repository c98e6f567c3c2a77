"""Augmented tables. Each row names the comment that it was made from, so that training can keep a family together."""

import csv
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from toxlens.files.writers import guarded_cell
from toxlens.tables import open_table
from toxlens_training.labelled import Labelled
from toxlens_training.recipe import TrainingError

METHOD, FAMILY = "toxlens_augmentation", "toxlens_family"
ORIGINAL = "original"
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


class Variant(NamedTuple):
    method: str
    text: str


def is_augmented(path: Path, column: str, encoding: str) -> bool:
    # A pipe can be read only once.
    if not path.is_file():
        return False
    with open_table(path, column=column or None, encoding=encoding) as table:
        return {METHOD, FAMILY} <= set(table.columns)


def require_writable_format(path: Path) -> None:
    if path.suffix.lower() not in (*_DELIMITERS, ".jsonl"):
        raise TrainingError(f"cannot write {path.name}: end its name with .csv, .tsv or .jsonl")


def reworded(cells: dict[str, str], text_column: str, text: str) -> dict[str, str]:
    """Without its spans, since offsets into the old text mean nothing in the new one."""
    return {name: "" if name.strip().lower() == "spans" else cell for name, cell in cells.items()} | {text_column: text}


def augmented_rows(
    rows: Iterable[dict[str, str]], text_column: str, variants: Mapping[str, Sequence[Variant]]
) -> Iterator[dict[str, str]]:
    for cells in rows:
        text = cells[text_column]
        family = {FAMILY: "f" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]}
        yield cells | {METHOD: ORIGINAL} | family
        for variant in variants.get(text, ()):
            yield reworded(cells, text_column, variant.text) | {METHOD: variant.method} | family


def write_rows(out: TextIO, path: Path, columns: Sequence[str], rows: Iterable[dict[str, str]]) -> None:
    if path.suffix.lower() == ".jsonl":
        out.writelines(json.dumps(cells, ensure_ascii=False) + "\n" for cells in rows)
        return
    names = [*columns, METHOD, FAMILY]
    writer = csv.writer(out, delimiter=_DELIMITERS[path.suffix.lower()])
    writer.writerow(map(guarded_cell, names))
    writer.writerows([guarded_cell(cells.get(name)) for name in names] for cells in rows)


def read_families(rows: Iterable[Labelled]) -> Iterator[tuple[Labelled, list[str]]]:
    """Each original row, and the distinct texts that were made from it."""
    originals = {}
    made: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        if row.cells[METHOD] == ORIGINAL:
            originals[row.cells[FAMILY]] = row
        else:
            made[row.cells[FAMILY]][row.text] = None
    return ((row, list(made[family])) for family, row in originals.items())
