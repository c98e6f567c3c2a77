"""From rows of cells, as CSV and Excel have them, to a table: where the header is and what lies under it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from toxlens.tables.columns import choose_text_column, text_column_candidates, unique_names
from toxlens.tables.table import Row, Table, TableError, as_cell

NumberedCells = tuple[int, Sequence[object]]

HEAD_ROWS = 40
"""The header must be among this many rows."""


def width(cells: Sequence[object]) -> int:
    """The count of cells without the empty ones at the end, which spreadsheets add."""
    count = len(cells)
    while count and not as_cell(cells[count - 1]).strip():
        count -= 1
    return count


def is_spaced(cells: Sequence[object]) -> bool:
    """Whether a space follows each separator, as in prose."""
    return width(cells) > 1 and all(as_cell(cell).startswith(" ") for cell in cells[1 : width(cells)])


def names_text_column(cells: Sequence[object], column: str | None) -> bool:
    return bool(text_column_candidates([as_cell(cell) for cell in cells], column))


def find_header(head: Sequence[NumberedCells], column: str | None) -> int | None:
    """The index of the row that names the text column and has only titles above it.

    The name alone is not enough: a title may read "Comments", and so may a cell in a column of post types.
    """
    widths = [width(cells) for _, cells in head]
    named = [index for index, (_, cells) in enumerate(head) if names_text_column(cells, column)]
    # "Comments, March" is a title and "comment, please" a comment, if another row can be the header.
    named = [index for index in named if not is_spaced(head[index][1])] or named
    for index in named:
        if widths[index] == 1 and _is_title(index, widths, named, column):
            continue
        spaced = is_spaced(head[index][1])
        above = [1 if is_spaced(cells) and not spaced else width(cells) for _, cells in head[:index] if width(cells)]
        set_apart = len(above) <= 3 and widths[index - 1] == 0 and all(widths[index : index + 2])
        if column is not None or set_apart or all(count < max(widths[index], 2) for count in above):
            return index
    return None


def _is_title(index: int, widths: list[int], named: list[int], column: str | None) -> bool:
    if any(later > index and widths[later] > 1 for later in named[:3]):
        return True
    below = [count for count in widths[index + 1 :] if count]
    return column is None and len(below) > 2 and len(set(below)) == 1 and below[0] > 1


def grid_table(name: str, table_format: str, grid: Iterator[NumberedCells], column: str | None) -> Table:
    head = list(islice(grid, HEAD_ROWS))
    if not any(width(cells) for _, cells in head):
        raise TableError("it is empty." if len(head) < HEAD_ROWS else f"its first {HEAD_ROWS} rows are empty.")
    index, hint = find_header(head, column), ""
    if index is None:
        index, hint = _likeliest_header(head), _header_hint(head, column)
    # Cells under no name are kept too, where the header row has room for them.
    used = max(width(cells) for _, cells in head[index:])
    header = [as_cell(cell) for cell in head[index][1]]
    columns = unique_names(header)
    text_column = choose_text_column(columns[:used], column, hint)
    if column is None and f"{text_column}.1" in columns:
        raise TableError(
            f"two columns are named {text_column!r}. Choose with --column {text_column} or {text_column}.1"
        )
    unnamed = [name for name, written in zip(columns, header, strict=True) if not written.strip()]
    return Table(
        name, table_format, columns, text_column, _rows(chain(head[index + 1 :], grid), columns, unnamed), header
    )


def _likeliest_header(head: Sequence[NumberedCells]) -> int:
    widths = [width(cells) for _, cells in head]
    filled = [count for count in widths if count]
    usual = max(filled, key=lambda count: (filled.count(count), count))
    return next(index for index, count in enumerate(widths) if count >= usual)


def _header_hint(head: Sequence[NumberedCells], column: str | None) -> str:
    for line, cells in head:
        if found := text_column_candidates([as_cell(cell) for cell in cells], column):
            return f" If line {line} is the header, pass --column {found[0]!r}."
    bare = " Bare comments with no header row need a name that ends in .txt, or `score --input-format lines`."
    return bare if len(head[0][1]) < 2 else ""


def _rows(grid: Iterable[NumberedCells], columns: list[str], unnamed: list[str]) -> Iterator[Row]:
    expected = len(columns)
    for line, cells in grid:
        # Nearly every row, so it is spared the checks below.
        if len(cells) == expected and not unnamed and isinstance(first := cells[0], str) and first.strip():
            yield Row(line, dict(zip(columns, cells, strict=False)))
            continue
        filled = width(cells)
        if filled > expected:
            raise TableError(
                f"line {line} has {filled} cells, but the header has {expected}. "
                "A comment that holds the separator must be in double quotes."
            )
        # In a table of one column, "" is how programs write an empty comment.
        if filled or (expected == 1 and cells == [""]):
            if len(cells) < expected:
                cells = [*cells, *[""] * (expected - len(cells))]
            values = dict(zip(columns, cells, strict=False))
            for name in unnamed:  # Margins, and separators at the ends of lines.
                if values[name] == "":
                    del values[name]
            yield Row(line, values)
