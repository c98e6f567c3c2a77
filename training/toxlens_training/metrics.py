"""How well scores match labels."""

from typing import Any

import numpy as np
import numpy.typing as npt
from sklearn.metrics import roc_auc_score

Array = npt.NDArray[Any]
FIGURES = ("auc", "precision", "recall", "f1", "macro_f1", "accuracy", "false_alarms")


def measure(toxic: Array, scores: Array, threshold: float, weights: Array | None = None) -> dict[str, float]:
    """The usual figures. One that these labels cannot define, such as AUC with one class, is left out."""
    weights = np.ones(len(toxic)) if weights is None else weights
    flagged = scores >= threshold
    hits, misses = weights[toxic & flagged].sum(), weights[toxic & ~flagged].sum()
    alarms, passes = weights[~toxic & flagged].sum(), weights[~toxic & ~flagged].sum()
    figures = {"accuracy": (hits + passes) / weights.sum()}
    if toxic.any():
        figures["recall"] = hits / (hits + misses)
    if not toxic.all():
        figures["false_alarms"] = alarms / (alarms + passes)
    if toxic.any() and not toxic.all():
        figures["auc"] = roc_auc_score(toxic, scores)
        figures["precision"] = hits / (hits + alarms) if hits else 0.0
        figures["f1"] = 2 * hits / (2 * hits + misses + alarms)
        figures["macro_f1"] = (figures["f1"] + 2 * passes / (2 * passes + misses + alarms)) / 2
    return {name: float(figures[name]) for name in FIGURES if name in figures}


def format_figures(rows: dict[str, dict[str, Any]]) -> str:
    """A plain table with one line for each named set of figures."""
    columns = [name for name in ("rows", *FIGURES, "span_f1") if any(name in figures for figures in rows.values())]
    table = [["", *columns], *([title, *(_cell(figures, name) for name in columns)] for title, figures in rows.items())]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join([title.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True)]) for title, *cells in table
    )


def _cell(figures: dict[str, Any], name: str) -> str:
    if name not in figures:
        return "-"
    if name == "rows":
        return f"{figures[name]:,}"
    interval = figures.get("intervals", {}).get(name)
    return f"{figures[name]:.3f}" + (f" ({interval[0]:.3f}-{interval[1]:.3f})" if interval else "")
