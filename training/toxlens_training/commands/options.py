"""The options of every command that reads labelled tables."""

import argparse
from typing import Any


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--column", default="", help="the text column, if it has no usual name")
    parser.add_argument("--label-column", default="", help="the label column, if it has no usual name")
    parser.add_argument("--encoding", default="utf-8", help="of the --data files (default: utf-8)")


def table_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"column": args.column, "label_column": args.label_column, "encoding": args.encoding}
