"""Excel workbooks, with the `excel` extra."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import islice
from typing import IO, Any

from toxlens.tables.grid import HEAD_ROWS, NumberedCells, find_header, grid_table, width
from toxlens.tables.table import Table, TableError

# How Excel stores a control character, a carriage return most often.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")
_MAX_PADDED_WIDTH = 256


@contextmanager
def excel_table(name: str, stream: IO[bytes], column: str | None, sheet: str | None) -> Iterator[Table]:
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise TableError('reading Excel needs the extra "excel": in a clone, pip install ".[excel]"') from None
    if not stream.seekable():  # A zip is read from its end.
        stream = io.BytesIO(stream.read())
    with ExitStack() as stack:

        def load(computed: bool) -> Any:
            with _workbook_errors(), warnings.catch_warnings(action="ignore"):  # They concern styles.
                return stack.enter_context(closing(load_workbook(stream, read_only=True, data_only=computed)))

        worksheets = load(computed=False).worksheets
        sheets = [_Sheet(worksheet, partial(load, computed=True)) for worksheet in worksheets]
        yield grid_table(name, "excel", _choose_sheet(sheets, column, sheet).cells(), column)


class _Sheet:
    def __init__(self, worksheet: Any, load_computed: Callable[[], Any]) -> None:
        self.title: str = worksheet.title
        self.visible = worksheet.sheet_state == "visible"
        self._worksheet = worksheet
        self._load_computed = load_computed
        self._stated_width = min(worksheet.max_column or 0, _MAX_PADDED_WIDTH)

    def cells(self) -> Iterator[NumberedCells]:
        # openpyxl gives either formulas or their results. The second pass starts only if there is a formula.
        computed_rows = self._computed_rows()
        with _workbook_errors():
            for number, row in _numbered_rows(self._worksheet):
                if any(cell.data_type == "f" for cell in row):
                    row = tuple(
                        map(_result_of, row, next(cells for at, cells in computed_rows if at == number), strict=False)
                    )
                values = [_value(cell) for cell in row]
                yield number, values + [""] * (self._stated_width - len(values)) if width(values) else []

    def _computed_rows(self) -> Iterator[tuple[int, Any]]:
        yield from _numbered_rows(self._load_computed()[self.title])


def _numbered_rows(worksheet: Any) -> Iterator[tuple[int, Any]]:
    worksheet.reset_dimensions()  # Some programs state a wrong size, and rows past it would be lost.
    return enumerate(worksheet.iter_rows(), 1)


def _result_of(written: Any, computed: Any) -> Any:
    """A comment that starts with = is often stored as a formula, which then has no result, or an error."""
    no_result = computed.data_type == "e" or (computed.value is None and computed.data_type == "n")
    return written if no_result and isinstance(written.value, str) else computed


def _choose_sheet(sheets: list[_Sheet], column: str | None, wanted: str | None) -> _Sheet:
    titles = ", ".join(repr(sheet.title) for sheet in sheets)
    if wanted is not None:
        for sheet in sheets:
            if sheet.title.casefold() == wanted.casefold():
                return sheet
        raise TableError(f"there is no sheet {wanted!r}. The sheets are {titles}.")
    heads = {sheet: list(islice(sheet.cells(), HEAD_ROWS)) for sheet in sheets if sheet.visible}
    filled = [sheet for sheet, head in heads.items() if any(width(cells) for _, cells in head)]
    found = [sheet for sheet in filled if find_header(heads[sheet], column) is not None] or filled
    if len(found) > 1:
        raise TableError(
            "the comments could be on several sheets. Save one alone, or give `toxlens score` its name with --sheet. "
            f"The sheets are {titles}."
        )
    if not found:
        raise TableError("it is empty.")
    return found[0]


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
