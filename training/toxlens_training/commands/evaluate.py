"""`toxlens evaluate`."""

import argparse
import json
import math
import re
from pathlib import Path
from typing import Any

from toxlens.errors import ToxlensError
from toxlens.files.output import Outputs
from toxlens.limits import MAX_TEXT_CHARS
from toxlens.scorer import Scorer
from toxlens.tables.columns import find_column, listed
from toxlens_training.commands.options import add_table_options, table_options
from toxlens_training.evaluation import Scored, figures_of, groups_of, score_rows
from toxlens_training.labelled import Labelled, as_number, read_labelled
from toxlens_training.metrics import format_figures

_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", default="xlmr", help="xlmr (default), svm or a bundle folder")
    add("--data", required=True, action="extend", nargs="+", type=Path, metavar="FILE", help="labelled tables")
    add_table_options(parser)
    add("--by", metavar="COLUMN", help="also give the figures for each value of this column")
    add("--with-obscene", action="store_true", help="use the larger of `score` and `obscene`")
    add("--intervals", action="store_true", help="add 95%% bootstrap intervals")
    add("--format", choices=("table", "json"), default="table")
    add("--report", type=Path, metavar="FILE", help="write an HTML page of plots, worst errors and telling words")


def run(args: argparse.Namespace) -> int:
    scorer = Scorer(args.model)
    if args.report and args.report.exists() and any(map(args.report.samefile, args.data)):
        raise ToxlensError(f"{args.report} is an input file: write the report to another")
    with Outputs(None) as outputs:
        report = outputs.open(args.report) if args.report else None
        tables = {path: _score_table(scorer, path, args) for path in args.data}
        if report:
            from toxlens_training.report.page import render_report

            report.write(render_report(scorer, tables))
    figures: dict[str, dict[str, Any]] = {}
    for path, scored in tables.items():
        figures[str(path)] = figures_of(scored, intervals=args.intervals)
        for value, group in groups_of(scored, args.by).items() if args.by else ():
            figures[f"{path} {args.by}={value!r}"] = figures_of(group, intervals=args.intervals)

    if args.format == "json":
        print(json.dumps({"model": scorer.name, "model_version": scorer.version, "figures": figures}, indent=2))
        return 0
    print(f"{scorer.name} {scorer.version}, threshold {scorer.threshold}")
    print(format_figures(figures))
    for path, scored in ((str(path), scored) for path, scored in tables.items()):
        if (scored.weights != 1).any():
            print(f"{path}: rows count by their column 'weight'")
        if aucs := figures[path]["category_auc"]:
            print(f"{path}: category AUC {', '.join(f'{name} {auc:.3f}' for name, auc in aucs.items())}")
        if unsupported := figures[path]["unsupported"]:
            print(f"{path}: {unsupported:,} texts are in a script that the model cannot read, and count as not toxic")
    return 0


def _score_table(scorer: Scorer, path: Path, args: argparse.Namespace) -> Scored:
    rows = list(read_labelled(path, **table_options(args)))
    if not rows:
        raise ToxlensError(f"{path} has no rows with text")
    columns = list(rows[0].cells)
    by = args.by and find_column(columns, args.by)
    if args.by and not by:
        raise ToxlensError(f"{path} has no column '{args.by}'; it has {listed(columns)}")
    weight = find_column(columns, "weight")
    for row in rows:
        if len(row.text) > MAX_TEXT_CHARS:
            raise ToxlensError(
                f"{path}, line {row.line}: {len(row.text):,} characters; the limit is {MAX_TEXT_CHARS:,}"
            )
        if by:
            row.cells[args.by] = row.cells.get(by, "")
        if weight:
            row.cells["weight"] = str(_weight(path, row, weight))
    return score_rows(scorer, rows, with_obscene=args.with_obscene)


def _weight(path: Path, row: Labelled, column: str) -> float:
    cell = row.cells.get(column, "").strip()
    if _THOUSANDS_OR_DECIMALS.fullmatch(cell):
        problem = "could hold thousands or decimals: write it without a comma"
    elif 0 < (weight := as_number(cell)) < math.inf:
        return weight
    else:
        problem = "is not a number above 0. If the column is not how much each row counts, rename it"
    raise ToxlensError(f"{path}, line {row.line}: {cell[:40]!r} in column '{column}' {problem}")
