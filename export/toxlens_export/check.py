"""Runs a staged bundle through the real runtime, beside the model that it came from."""

import time
from pathlib import Path
from typing import Any

import numpy as np

from toxlens.limits import MAX_TEXT_CHARS
from toxlens.scorer import Scorer
from toxlens.text.preparation import PREPARATIONS
from toxlens_export.base import Converted, ExportError, Options
from toxlens_training.calibration import probabilities

_SENTENCES = Path(__file__).with_name("sentences.txt")
_LONG_TEXT_SENTENCES = 60


def check(staging: Path, converted: Converted, options: Options) -> dict[str, Any]:
    """The report's figures. Raises `ExportError` past the tolerance."""
    scorer = Scorer(staging)
    prepare = PREPARATIONS[converted.manifest.preparation].apply
    texts = [text[:MAX_TEXT_CHARS] for text in options.check_texts or built_in_texts() if prepare(text).strip()]
    started = time.perf_counter()
    results = scorer.score_many(texts)
    seconds = time.perf_counter() - started
    read = [(text, result) for text, result in zip(texts, results, strict=True) if result.supported]
    if not read:
        raise ExportError(
            f"none of the check's texts is in {' or '.join(converted.manifest.scripts)} script: give --data"
        )

    exported = np.array([[result.score, *result.categories.values()] for _, result in read], dtype=float)
    source = probabilities(converted.source_logits([prepare(text) for text, _ in read]), converted.manifest.calibration)
    drift = np.abs(exported - source)
    flipped = (exported[:, 0] >= scorer.threshold) != (source[:, 0] >= scorer.threshold)
    mean_drift = float(drift.mean(0).max())
    # A score that sat on the threshold and barely moved has flipped by chance; it is reported, but fails nothing.
    firm_agreement = 1 - float((flipped & (drift[:, 0] > options.max_mean_drift)).mean())
    if not (mean_drift <= options.max_mean_drift and firm_agreement >= options.min_agreement):
        raise ExportError(
            f"the export differs from its source on {len(read):,} texts: mean drift {mean_drift:.4f} "
            f"(at most {options.max_mean_drift}), verdicts kept {firm_agreement:.1%} "
            f"(at least {options.min_agreement:.1%}). Nothing was written{_advice(options)}"
        )
    return {
        "checked_on": "the given data" if options.check_texts else "built-in sentences",
        "texts": len(read),
        "verdict_agreement": round(1 - float(flipped.mean()), 5),
        "mean_drift": round(mean_drift, 5),
        "max_drift": round(float(drift.max()), 5),
        "tolerance": {"mean_drift": options.max_mean_drift, "verdict_agreement": options.min_agreement},
        "texts_per_second": round(len(read) / seconds),
        "threads": scorer.threads,
    }


def _advice(options: Options) -> str:
    remedies = {
        "a larger corpus for --trim-to, since words outside it are spelt letter by letter": options.trim_to,
        "--precision fp32": options.int8,
        "--data with texts like those that it will meet": not options.check_texts,
    }
    advice = ", or ".join(remedy for remedy, applies in remedies.items() if applies)
    return advice and f": try {advice}"


def built_in_texts() -> list[str]:
    sentences = _SENTENCES.read_text(encoding="utf-8").splitlines()
    # One text of several windows, to check that path too.
    return [*sentences, " ".join(sentences[:_LONG_TEXT_SENTENCES])]
