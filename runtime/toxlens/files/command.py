"""`toxlens score`."""

import argparse
import gc
import sys
from contextlib import ExitStack
from pathlib import Path

from toxlens.errors import ToxlensError
from toxlens.files.output import Outputs
from toxlens.files.pipeline import Pipeline, Sink
from toxlens.files.progress import Progress
from toxlens.files.source import Source, open_source
from toxlens.files.terminal import TableWriter
from toxlens.files.writers import CsvWriter, JsonLinesWriter
from toxlens.tables import FORMATS

_FORMAT_BY_SUFFIX = {".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}
_UNWRITTEN_SUFFIXES = {".xlsx", ".xls", ".ods", ".parquet", ".gz", ".zip", ".pdf", ".html"}
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="comments; with none and no --input, standard input")
    parser.add_argument("--model", default="xlmr", help="xlmr (the default), svm, or a bundle's folder")
    parser.add_argument("--threads", type=int, metavar="N", help="cores to use (default: all)")
    parser.add_argument("-q", "--quiet", action="store_true", help="no progress bar and no summary")
    reading = parser.add_argument_group("input")
    reading.add_argument("-i", "--input", metavar="FILE", help="text lines, CSV, TSV, JSON Lines or Excel; may be .gz")
    reading.add_argument("--column", help="the column that holds the comments (default: by its usual names)")
    reading.add_argument("--encoding", default="utf-8", help="such as big5, gb18030 or utf-16 (default: utf-8)")
    reading.add_argument("--input-format", choices=FORMATS, help="default: by the file's name")
    reading.add_argument("--sheet", help="the Excel sheet, where several hold comments")
    writing = parser.add_argument_group("output")
    writing.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: standard output")
    writing.add_argument(
        "--format",
        choices=("table", "csv", "tsv", "jsonl"),
        help="default: by the output's name; a table on a terminal; else CSV for tables and JSON Lines for the rest",
    )
    writing.add_argument("--report", type=Path, metavar="FILE.html", help="also write a page of the worst comments")
    writing.add_argument(
        "--keep-formulas", action="store_true", help="in CSV, put no ' before cells that a spreadsheet would run"
    )


def run(args: argparse.Namespace) -> int:
    """Exits with 1 if the output is whole but some rows hold an error in place of a score."""
    if args.threads is not None and args.threads < 1:
        raise ToxlensError("--threads must be at least 1.")
    if args.output == Path("-"):
        args.output = None
    if args.output and not args.format and args.output.suffix.lower() in _UNWRITTEN_SUFFIXES:
        raise ToxlensError(f"cannot write {args.output.suffix}: --output takes .csv, .tsv or .jsonl, --report .html.")
    with ExitStack() as stack:
        # Rows make no cycles, and at the default the collector walks those in flight again and again.
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        source = stack.enter_context(open_source(args))
        outputs = stack.enter_context(Outputs(source.identity))
        progress = _score(args, source, outputs, stack)
    for line in progress.summary():
        print(line, file=sys.stderr)
    return 1 if progress.failed else 0


def _score(args: argparse.Namespace, source: Source, outputs: Outputs, stack: ExitStack) -> Progress:
    from toxlens import Scorer

    out = outputs.open(args.output)
    page = outputs.open(args.report) if args.report else None
    scorer = Scorer(args.model, args.threads)
    output_format = _output_format(args, source, out.isatty())
    writer: Sink
    if output_format == "table":
        writer = TableWriter(out, source.table)
    elif output_format == "jsonl":
        writer = JsonLinesWriter(out)
    else:
        if args.output and source.table.from_spreadsheet:
            out.write("\ufeff")  # Without it, Excel shows Chinese as mojibake.
        source.gather_columns()
        delimiter = "\t" if output_format == "tsv" else ","
        writer = CsvWriter(out, source.table, scorer.categories, delimiter, guard_formulas=not args.keep_formulas)
    quiet = args.quiet or bool(args.texts)
    progress = stack.enter_context(Progress(source, quiet=quiet, show_bar=sys.stderr.isatty() and not out.isatty()))
    sinks: list[Sink] = [writer, progress]
    if page:
        from toxlens.files.report import Report

        sinks.append(report := Report(source.table, scorer))
    with Pipeline(scorer, source.table.text_column, sinks) as pipeline:
        source.before_waiting(pipeline.drain)
        pipeline.run(source.table.rows)
    if page:
        page.write(report.html(progress))
    return progress


def _output_format(args: argparse.Namespace, source: Source, terminal: bool) -> str:
    if named := args.format or (args.output and _FORMAT_BY_SUFFIX.get(args.output.suffix.lower())):
        return str(named)
    if terminal:
        return "table"
    return "jsonl" if source.table.format in ("lines", "jsonl") else "csv"
