"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from toxlens.tables.grid import HEAD_ROWS, NumberedCells, find_header, grid_table, is_spaced, width
from toxlens.tables.lines import MAX_ROW_CHARS
from toxlens.tables.table import Table, TableError

DELIMITERS = ",;\t|"
_EXCEL_HINT = re.compile(r"sep=(.)\s*")
_NO_DELIMITER = "\ufffe"  # A noncharacter, for tables of one column, whose commas are often left unquoted.


def delimited_table(name: str, lines: Iterator[str], column: str | None, usual_delimiter: str) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))
    head = list(islice(lines, HEAD_ROWS))
    delimiters = usual_delimiter + DELIMITERS
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        delimiters, head[0] = hint[1], "\n"
    delimiter, header = _choose_delimiter(head, delimiters, column)
    if delimiter == "\t":
        return grid_table(name, "tsv", _tabbed_cells(chain(head, lines), len(header)), column)
    return grid_table(name, "csv", _quoted_cells(chain(head, lines), delimiter, is_spaced(header)), column)


def _choose_delimiter(head: list[str], delimiters: str, column: str | None) -> tuple[str, list[str]]:
    """The delimiter under which a header appears, and that header; else the one that gives the evenest rows."""
    grids = {delimiter: list(enumerate(csv.reader(head, delimiter=delimiter))) for delimiter in delimiters}
    found = {delimiter: find_header(grid, column) for delimiter, grid in grids.items()}
    headers = {delimiter: grids[delimiter][index][1] for delimiter, index in found.items() if index is not None}

    def evenness(delimiter: str) -> int:
        counts = [len(cells) for _, cells in grids[delimiter] if width(cells) > 1]
        return max(map(counts.count, counts), default=0)

    if not headers:
        return max(grids, key=evenness), []
    best = max(headers, key=lambda delimiter: (len(headers[delimiter]) > 1, evenness(delimiter)))
    if len(headers[best]) > 1:
        return best, headers[best]
    # A lone name that is a mere title under another delimiter heads nothing.
    doubters = [delimiter for delimiter in grids if delimiter not in headers]
    return (max(doubters, key=evenness), []) if doubters else (_NO_DELIMITER, headers[best])


def _quoted_cells(lines: Iterator[str], delimiter: str, spaced: bool) -> Iterator[NumberedCells]:
    # Strict, because a stray quote would otherwise swallow the rows after it unnoticed.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error) or "end of data" in str(error):
            raise TableError(f"a double quote opened in the row at line {start} is never closed.") from None
        raise TableError(
            f"the row at line {start} has a stray double quote. "
            'A cell that starts with one must end with one, and a quote inside it is written twice ("").'
        ) from None


def _tabbed_cells(lines: Iterator[str], expected: int) -> Iterator[NumberedCells]:
    """Spreadsheets quote cells in TSV and most other programs do not, so each row shows which kind it is."""
    pending: deque[str] = deque()
    number = 1
    while line := pending.popleft() if pending else next(lines, ""):
        cells, taken = line.rstrip("\r\n").split("\t"), 1
        if line.startswith('"') or '\t"' in line:
            seen = [line]
            with suppress(csv.Error):
                unquoted = next(csv.reader(_recorded(seen, pending, lines), delimiter="\t", strict=True))
                whole_rows = len(seen) > 1 and all(part.count("\t") + 1 == expected for part in (line, seen[-1]))
                if not whole_rows and (len(unquoted) >= expected or len(cells) != expected):
                    cells, taken = unquoted, len(seen)
            pending.extendleft(reversed(seen[taken:]))
        yield number, cells
        number += taken


def _recorded(seen: list[str], pending: deque[str], lines: Iterator[str]) -> Iterator[str]:
    yield seen[0]
    while line := pending.popleft() if pending else next(lines, ""):
        seen.append(line)
        yield line
