"""The one reader of comment files, shared by scoring, training and evaluation."""

from toxlens.tables.opening import FORMATS, open_table, read_table
from toxlens.tables.table import Row, Table, TableError, as_cell

__all__ = ["FORMATS", "Row", "Table", "TableError", "as_cell", "open_table", "read_table"]
