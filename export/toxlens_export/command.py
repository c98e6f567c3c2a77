"""`toxlens export`."""

import argparse
from pathlib import Path

from toxlens.text.scripts import KNOWN_SCRIPTS
from toxlens_export.base import ExportError, Options
from toxlens_export.exporter import export
from toxlens_training.labelled import as_number, read_texts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="CHECKPOINT_OR_HUB_ID")
    add("--out", required=True, type=Path, metavar="DIR", help="a new or empty folder for the bundle")
    add("--precision", choices=("int8", "fp32"), default="int8")
    add("--standard-ops", action="store_true", help="use only standard ONNX operators, for other runtimes")
    add("--trim-to", action="append", default=[], type=Path, metavar="FILE", help="keep only these texts' vocabulary")
    add("--toxic-label", action="append", default=[], metavar="LABEL", help="a label that means toxic; may be repeated")
    add("--script", action="append", default=[], choices=KNOWN_SCRIPTS, metavar="SCRIPT", help="a script that it reads")
    add("--name", default="", help="the `model` field of its results")
    add("--data", action="append", default=[], type=Path, metavar="FILE", help="check on these texts")
    add("--column", default="", help="the text column of --data and --trim-to, if it has no usual name")
    add("--encoding", default="utf-8", help="of --data and --trim-to (default: utf-8)")
    add("--max-drift", type=_share, default=Options.max_mean_drift, help="tolerated mean change of score (%(default)s)")
    add("--min-agreement", type=_share, default=Options.min_agreement, help="share of verdicts to keep (%(default)s)")


def _share(text: str) -> float:
    if not 0 <= (share := as_number(text)) <= 1:
        raise argparse.ArgumentTypeError("must be a number from 0 to 1")
    return share


def run(args: argparse.Namespace) -> int:
    def texts_of(paths: list[Path]) -> list[str]:
        texts = [text for text in read_texts(paths, args.column, args.encoding) if text.strip()]
        if paths and not texts:
            raise ExportError(f"{', '.join(map(str, paths))} holds no text")
        return texts

    options = Options(
        int8=args.precision == "int8",
        standard_ops=args.standard_ops,
        trim_to=texts_of(args.trim_to),
        toxic_labels=args.toxic_label,
        scripts=args.script,
        name=args.name,
        check_texts=texts_of(args.data),
        max_mean_drift=args.max_drift,
        min_agreement=args.min_agreement,
    )
    report = export(args.source, args.out, options)
    print(
        f"Wrote {args.out}\n"
        f"  size      {report['bytes'] / 1e6:.1f} MB, {report['precision']}\n"
        f"  reads     {', '.join(report['scripts'])}\n"
        f"  checked   {report['texts']:,} texts, {report['checked_on']}\n"
        f"  speed     {report['texts_per_second']:,} texts a second on {report['threads']} threads\n"
        f"  drift     mean {report['mean_drift']:.4f}, largest {report['max_drift']:.4f}\n"
        f"  verdicts  {report['verdict_agreement']:.2%} the same as the source's"
    )
    return 0
