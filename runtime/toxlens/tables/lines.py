"""Files with one comment, or one JSON object, a line."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

from toxlens.tables.columns import choose_text_column, text_column_candidates
from toxlens.tables.table import Row, Table, TableError

MAX_ROW_CHARS = 16_000_000
_JSON_HEAD_ROWS = 100


def bounded_lines(stream: TextIO) -> Iterator[str]:
    number = 0
    while line := stream.readline(MAX_ROW_CHARS + 1):
        number += 1
        if len(line) > MAX_ROW_CHARS:
            raise TableError(f"line {number} is over the limit of {MAX_ROW_CHARS:,} characters.")
        if number == 1 and line.count("\0") * 4 > len(line):
            raise TableError("it is full of NUL bytes: either it is not text, or it needs --encoding utf-16-le.")
        yield line


def text_table(name: str, lines: Iterator[str]) -> Table:
    rows = (Row(number, {"text": line.rstrip("\r\n")}) for number, line in enumerate(lines, 1) if line.strip())
    return Table(name, "lines", ["text"], "text", rows, ["text"])


def json_table(name: str, lines: Iterator[str], column: str | None) -> Table:
    rows = (_json_row(number, line.strip().lstrip("\ufeff")) for number, line in enumerate(lines, 1) if line.strip())
    head: list[Row] = []
    # No further than needed, so that a live stream is answered from its first line.
    for row in islice(rows, _JSON_HEAD_ROWS):
        head.append(row)
        if text_column_candidates(list(row.values), column):
            break
    if not head:
        return Table(name, "jsonl", [column or "text"], column or "text", rows)
    columns = list(dict.fromkeys(key for row in head for key in row.values))
    return Table(name, "jsonl", columns, choose_text_column(columns, column), chain(head, rows))


def _json_row(number: int, line: str) -> Row:
    try:
        value = json.loads(line)
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON ({error.msg} at character {error.colno})"
    except ValueError, RecursionError:
        problem = "is nested too deeply or holds too long a number"
    else:
        if isinstance(value, dict):
            return Row(number, value, line)
        if isinstance(value, str):
            return Row(number, {"text": value})
        problem = "is not a JSON object"
    advice = " `jq -c '.[]'` converts a JSON array." if line.startswith("[") else ""
    raise TableError(f"line {number} {problem}. JSON Lines has one whole object on each line.{advice}")
