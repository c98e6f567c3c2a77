"""Excel workbooks, with the `excel` extra."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import IO, Any

from toxlens.tables.grid import HEAD_ROWS, NumberedCells, find_header, grid_table, width
from toxlens.tables.table import Table, TableError

# How Excel stores a control character, a carriage return most often.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")


@contextmanager
def excel_table(name: str, stream: IO[bytes], column: str | None, sheet: str | None) -> Iterator[Table]:
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise TableError('reading Excel needs the extra "excel": in a clone, pip install ".[excel]"') from None
    with _workbook_errors(), warnings.catch_warnings(action="ignore"):  # They concern styles.
        workbook = load_workbook(stream, read_only=True, data_only=True)
    with closing(workbook):
        yield grid_table(name, "excel", _cells(_choose_sheet(workbook.worksheets, column, sheet)), column)


def _choose_sheet(sheets: list[Any], column: str | None, wanted: str | None) -> Any:
    titles = ", ".join(repr(sheet.title) for sheet in sheets)
    if wanted is not None:
        for sheet in sheets:
            if sheet.title.casefold() == wanted.casefold():
                return sheet
        raise TableError(f"there is no sheet {wanted!r}. The sheets are {titles}.")
    heads = {sheet: list(islice(_cells(sheet), HEAD_ROWS)) for sheet in sheets if sheet.sheet_state == "visible"}
    filled = [sheet for sheet, head in heads.items() if any(width(cells) for _, cells in head)]
    found = [sheet for sheet in filled if find_header(heads[sheet], column) is not None] or filled
    if len(found) > 1:
        raise TableError(f"the comments could be on several sheets. Name one with --sheet. The sheets are {titles}.")
    if not found:
        raise TableError("it is empty.")
    return found[0]


def _cells(sheet: Any) -> Iterator[NumberedCells]:
    stated_width = sheet.max_column or 0
    sheet.reset_dimensions()  # Some programs state a wrong size, and rows past it would be lost.
    with _workbook_errors():
        for number, row in enumerate(sheet.iter_rows(), 1):
            values = [_value(cell) for cell in row]
            if not width(values):
                yield number, []
                continue
            yield number, values + [""] * (min(stated_width, 256) - len(values))


def _value(cell: Any) -> object:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date | time | timedelta):
        return str(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # Shown as 007.
    return "" if value is None else value


@contextmanager
def _workbook_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl lets zip, XML, key and value errors through.
        raise TableError(f"it is damaged, has a password, or is not an .xlsx workbook ({error}).") from error
