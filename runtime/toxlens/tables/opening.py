"""From a file to its reader, and from the reader's failures to messages that name the file."""

import codecs
import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, cast

from toxlens.tables.columns import text_column_candidates
from toxlens.tables.delimited import DELIMITERS, delimited_table
from toxlens.tables.excel import excel_table
from toxlens.tables.lines import bounded_lines, json_table, text_table
from toxlens.tables.table import Row, Table, TableError

FORMATS = ("lines", "csv", "tsv", "jsonl", "excel")
_BOM = "\ufeff"
_FORMAT_BY_SUFFIX = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".xlsx": "excel",
    ".xlsm": "excel",
}
_UNREAD_SUFFIXES = {".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".zip", ".pdf", ".doc", ".docx", ".rtf"}


@contextmanager
def open_table(
    path: Path,
    *,
    column: str | None = None,
    encoding: str = "utf-8",
    input_format: str | None = None,
    sheet: str | None = None,
) -> Iterator[Table]:
    """Stream a file of comments. Its name gives the format, and may end in `.gz`. Raises `TableError`."""
    with ExitStack() as stack:
        with named_errors(str(path), encoding):
            stream = stack.enter_context(Path(path).open("rb"))
        yield stack.enter_context(
            read_table(stream, str(path), column=column, encoding=encoding, input_format=input_format, sheet=sheet)
        )


@contextmanager
def read_table(
    stream: IO[bytes],
    name: str,
    *,
    column: str | None = None,
    encoding: str = "utf-8",
    input_format: str | None = None,
    sheet: str | None = None,
) -> Iterator[Table]:
    """`open_table` for a stream that is already open, which it may close."""
    with ExitStack() as stack:
        with named_errors(name, encoding):
            suffix = Path(name.lower().removesuffix(".gz")).suffix
            if suffix in _UNREAD_SUFFIXES and input_format is None:
                raise TableError(f"{suffix} files cannot be read. Save it as CSV or .xlsx.")
            if name.lower().endswith(".gz"):
                stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream)))
            input_format = input_format or _FORMAT_BY_SUFFIX.get(suffix)
            if input_format == "excel":
                table = stack.enter_context(excel_table(name, stream, column, sheet))
                table.from_spreadsheet = True
            else:
                lines = bounded_lines(stack.enter_context(_decoded(stream, encoding)))
                first = next(lines, "")
                table = _line_based_table(name, chain([first.lstrip(_BOM) or "\n"], lines), column, input_format)
                table.from_spreadsheet = first.startswith(_BOM) or codecs.lookup(encoding).name != "utf-8"
        table.rows = _guarded(table.rows, name, encoding)
        yield table


def _decoded(stream: IO[bytes], encoding: str) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(stream, encoding=encoding, newline="")
    except LookupError:
        raise TableError(f"--encoding {encoding!r} is unknown. Try utf-8, big5, gb18030, utf-16 or cp1252.") from None


def _line_based_table(name: str, lines: Iterator[str], column: str | None, input_format: str | None) -> Table:
    if input_format is None:
        head = []
        for line in lines:
            head.append(line)
            if line.strip():
                break
        input_format = _format_of_first_line(head[-1].strip() if head else "", column)
        lines = chain(head, lines)
    if input_format == "lines":
        return text_table(name, lines)
    if input_format == "jsonl":
        return json_table(name, lines, column)
    return delimited_table(name, lines, column, "\t" if input_format == "tsv" else ",")


def _format_of_first_line(line: str, column: str | None) -> str:
    """For standard input and .txt, which Excel also gives to TSV: a table only if it plainly starts as one."""
    try:
        if isinstance(json.loads(line), dict):
            return "jsonl"
    except ValueError, RecursionError:
        pass
    cells = [cell.strip('"') for cell in re.split(f"[{DELIMITERS}]", line)]
    like_header = len(cells) > 1 and all(len(cell) < 40 and cell == cell.strip() for cell in cells) and cells[-1]
    return "csv" if column is not None or (like_header and text_column_candidates(cells, None)) else "lines"


def _guarded(rows: Iterator[Row], name: str, encoding: str) -> Iterator[Row]:
    with named_errors(name, encoding):
        yield from rows


@contextmanager
def named_errors(name: str, encoding: str = "utf-8") -> Iterator[None]:
    try:
        yield
    except TableError as error:
        raise TableError(f"{name}: {error}") from error.__cause__
    except UnicodeError:
        raise TableError(
            f"{name}: it is not {encoding} text. Name its encoding with --encoding: big5 or cp950 (Traditional "
            "Chinese), gb18030 (Simplified Chinese), utf-16 (Excel's Unicode Text) or cp1252 (Western Windows)."
        ) from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise TableError(f"{name}: it is cut short or is not gzip ({error}).") from None
    except csv.Error as error:
        raise TableError(f"{name}: {error}.") from None
    except OSError as error:
        raise TableError(f"{name}: {error.strerror or error}.") from None
