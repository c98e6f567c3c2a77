"""Precision against recall, the ROC curve and calibration, each as SVG."""

import io
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_curve

from toxlens_training.evaluation import Scored
from toxlens_training.metrics import measure

_BINS = 10
_LINE, _GUIDE = "#b42318", "#8794a7"


def draw_plots(scored: Scored) -> dict[str, bytes]:
    """By title. The two curves need both classes."""
    axes = [_calibration(scored)]
    if scored.toxic.any() and not scored.toxic.all():
        figures = measure(scored.toxic, scored.scores, scored.threshold, scored.weights)
        axes[:0] = [_precision_recall(scored, figures), _roc(scored, figures)]
    return {one.get_title(): _svg(one) for one in axes}


def _precision_recall(scored: Scored, figures: dict[str, float]) -> Any:
    precision, recall, _ = precision_recall_curve(scored.toxic, scored.scores, sample_weight=scored.weights)
    average = average_precision_score(scored.toxic, scored.scores, sample_weight=scored.weights)
    axes = _axes(f"Precision and recall (average {average:.3f})", "Recall", "Precision")
    axes.axhline(np.average(scored.toxic, weights=scored.weights), color=_GUIDE, linestyle="--", label="chance")
    axes.step(recall, precision, color=_LINE, where="post")
    axes.plot(figures["recall"], figures["precision"], "ko", label=f"threshold {scored.threshold:g}")
    return axes


def _roc(scored: Scored, figures: dict[str, float]) -> Any:
    alarms, recall, _ = roc_curve(scored.toxic, scored.scores, sample_weight=scored.weights)
    axes = _axes(f"ROC (AUC {figures['auc']:.3f})", "False alarms", "Recall")
    axes.plot([0, 1], [0, 1], "--", color=_GUIDE, label="chance")
    axes.plot(alarms, recall, color=_LINE)
    axes.plot(figures["false_alarms"], figures["recall"], "ko", label=f"threshold {scored.threshold:g}")
    return axes


def _calibration(scored: Scored) -> Any:
    weights, scores, toxic = (
        np.histogram(scored.scores, _BINS, (0, 1), weights=scored.weights * values)[0]
        for values in (1.0, scored.scores, scored.toxic)
    )
    filled = weights > 0
    points = scores[filled] / weights[filled], toxic[filled] / weights[filled]
    axes = _axes("Calibration", "Mean score", "Share that is toxic")
    axes.plot([0, 1], [0, 1], "--", color=_GUIDE, label="perfect")
    axes.plot(*points, color=_LINE)
    axes.scatter(*points, 10 + 150 * weights[filled] / weights.max(), color=_LINE, label="larger: more rows")
    return axes


def _axes(title: str, across: str, up: str) -> Any:
    axes = Figure(figsize=(3.8, 3.8), layout="constrained").subplots()
    axes.set(title=title, xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.grid(alpha=0.2)
    return axes


def _svg(axes: Any) -> bytes:
    axes.legend(fontsize="small")
    content = io.BytesIO()
    # Without the salt and the date, the same results give the same file.
    with rc_context({"svg.hashsalt": "toxlens"}):
        axes.figure.savefig(content, format="svg", metadata={"Date": None})
    return content.getvalue()
