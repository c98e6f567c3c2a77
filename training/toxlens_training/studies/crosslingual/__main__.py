"""`make study-crosslingual`."""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

from toxlens.errors import ToxlensError
from toxlens_training.studies.crosslingual.choice import Evidence
from toxlens_training.studies.crosslingual.data import Data
from toxlens_training.studies.crosslingual.design import BASE, COMPACT
from toxlens_training.studies.crosslingual.plan import NAMES, PRESETS, planned
from toxlens_training.studies.crosslingual.report import save_thesis_row, write_report
from toxlens_training.studies.crosslingual.runs import Logits
from toxlens_training.studies.crosslingual.schedule import Schedule, start_worker
from toxlens_training.studies.crosslingual.task import task_for


def main(arguments: list[str]) -> int:
    args = _parser().parse_args(arguments)
    evidence = Evidence(Data(args.data), Logits(args.logits or args.work / "logits.csv"))
    failed = [] if args.report_only else _train(args, evidence)
    write_report(evidence, args.results, args.plot)
    if failed:
        print(f"These runs failed, or need one that did: {', '.join(failed)}. Run again to retry.", file=sys.stderr)
    return 1 if failed else 0


def _train(args: argparse.Namespace, evidence: Evidence) -> list[str]:
    only = args.only or NAMES
    in_preset = {run.model.name for run in planned(args.preset, evidence, set(), only)}
    if strangers := [name for name in args.only if name not in in_preset]:
        raise ToxlensError(f"the preset {args.preset} has no {', '.join(strangers)}; choose another with --preset")
    prepare = partial(task_for, evidence=evidence, work=args.work, bases={BASE: args.base, COMPACT: args.compact})
    schedule = Schedule(partial(planned, args.preset, evidence, only=only), prepare, evidence.logits)
    threads = args.threads or max(1, (os.process_cpu_count() or 1) // args.workers)
    print(f"Each run's progress is in a log in {args.work}", flush=True)
    for run in schedule.runs(args.workers, partial(start_worker, threads)):
        save_thesis_row(run, evidence, args.results)
        print(f"finished {run.name}", flush=True)
    return ["-".join(map(str, key)) for key in sorted(schedule.failed)]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("study-crosslingual", description="See docs/study-crosslingual.md.")
    add = parser.add_argument
    add("data", type=Path, help="the folder with train/, test/ and unlabelled/")
    add("work", type=Path, help="for weights, logs and logits; run again to resume")
    add("results", type=Path, help="for the tables")
    add("--plot", type=Path, metavar="FILE", help="draw the accuracies beside the thesis's")
    add("--preset", choices=PRESETS, default=PRESETS[0])
    add("--only", nargs="+", choices=NAMES, default=[], metavar="NAME", help="these of the preset's models")
    add("--workers", type=_count, default=2, metavar="N", help="runs at a time (default: 2)")
    add("--threads", type=_count, metavar="N", help="for each worker (default: an equal share of the cores)")
    add("--base", default=BASE, metavar="MODEL", help="a folder or hub name to use for XLM-R base")
    add("--compact", default=COMPACT, metavar="MODEL", help="likewise for the compact model")
    add("--logits", type=Path, metavar="FILE", help="default: logits.csv in the working folder")
    add("--report-only", action="store_true", help="write the tables from the runs that have finished")
    return parser


def _count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (ToxlensError, OSError) as error:
        sys.exit(f"study-crosslingual: {error}")
