"""The tables of docs/study-augmentation.md, as means over the seeds that have run."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from toxlens_training.studies.augmentation.design import (
    ALPHAS,
    MODELS,
    PAPER,
    PAPER_MODELS,
    PAPER_VOCABULARY,
    WITH_SVM,
    with_alpha,
)
from toxlens_training.studies.augmentation.tables import Tables

_NOT_RUN = "not run"
_COMPARED = ("baseline", "eda", "repeated_10", "bt_es", "repeated_2", "bt_all", "repeated_4", "bt_all_eda")


def markdown_tables(tables: Tables) -> str:
    def mean(model: str, condition: str, figure: str) -> str:
        values = tables.values(model, condition, figure)
        return _short(fmean(values)) if values else _NOT_RUN

    def pair(model: str, condition: str, second: str) -> str:
        f1 = mean(model, condition, "f1")
        return f1 if f1 == _NOT_RUN else f"{f1} ({mean(model, condition, second)})"

    def beside_paper(condition: str) -> Iterable[str]:
        for model, (f1, recall) in zip(PAPER_MODELS, PAPER[condition], strict=True):
            yield from (pair(model, condition, "recall"), f"{_short(f1)} ({_short(recall)})")

    def beyond(model: str) -> list[str]:
        seeds = ", ".join(map(_short, tables.values(model, "baseline", "f1")))
        return [model, *(mean(model, "baseline", figure) for figure in ("f1", "recall", "auc")), seeds]

    words = {row["condition"]: f"{int(row['words']):,}" for row in tables.vocabulary.rows}
    linear, tuned = PAPER_MODELS[:2], [f"{model}_tuned" for model in PAPER_MODELS]
    parts = [
        _table(
            ["F1 (recall)", *(name for model in PAPER_MODELS for name in (model, "paper"))],
            ([condition, *beside_paper(condition)] for condition in PAPER),
        ),
        _table(
            ["Words", *PAPER_VOCABULARY],
            [
                ["Ours", *(words.get(condition, _NOT_RUN) for condition in PAPER_VOCABULARY)],
                ["Paper", *(f"{count:,}" for count in PAPER_VOCABULARY.values())],
            ],
        ),
        _table(
            ["F1 by alpha", *map(str, ALPHAS)],
            ([model, *(mean(model, with_alpha(alpha), "f1") for alpha in ALPHAS)] for model in linear),
        ),
        _table(
            ["F1 (AUC)", *linear, *tuned, "svm_default"],
            ([one, *(pair(model, one, "auc") for model in (*linear, *tuned, "svm_default"))] for one in _COMPARED),
        ),
        _table(
            ["Model", "F1", "Recall", "AUC", "F1 of each seed"],
            (
                beyond(name + ending)
                for name, model in MODELS.items()
                if not model.as_in_paper
                for ending in ["", *[WITH_SVM] * model.with_svm]
            ),
        ),
    ]
    return "\n\n".join(parts)


def _short(fraction: float) -> str:
    return f"{fraction:.3f}".removeprefix("0")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    first, *rest = (f"| {' | '.join(row)} |" for row in (header, *rows))
    return "\n".join([first, "|---" * len(header) + "|", *rest])
