"""The study's runs, in the order in which a stopped study would miss them most."""

from collections.abc import Collection, Iterable, Iterator, Set

from toxlens_training.studies.crosslingual.choice import Evidence
from toxlens_training.studies.crosslingual.design import FINALISTS, FIRST_STAGE, SCALED, SVM, SWEEPS, UNSCALED, Model
from toxlens_training.studies.crosslingual.runs import Key, Run, cross_validation

PRESETS = ("scaled", "sweeps", "repeated", "thesis")
SEEDS = range(3)
NAMES = tuple(model.name for model in (*SCALED, *UNSCALED, FIRST_STAGE, *FINALISTS, *SWEEPS))
_SCALED_DOWN = ("M_o", "M_ro", "M_ru", "M_mix")
# It alone costs as much as the other sweeps together.
_LARGEST_SWEEP = "compact_english_9"
# Too small for `least_steps` at the notebook's 64 rows a step.
_SMALLER_BATCHES = ("M_c_thesis", "M_cru_thesis", "M_mru_thesis")


def planned(preset: str, evidence: Evidence, failed: Set[Key], only: Collection[str] = NAMES) -> Iterator[Run]:
    """Each run comes after those that it needs, and may come twice. The plan grows as results come in."""
    sweeps = [model for model in (SVM, *SWEEPS) if model.name != _LARGEST_SWEEP]
    runs: dict[str, Iterable[Run]] = {
        "scaled": map(Run, SCALED),
        "sweeps": _contest(sweeps, evidence, failed, only),
        "repeated": _repeated(evidence, failed, only),
        "thesis": map(Run, UNSCALED),
    }
    return _with_needs(run for run in runs[preset] if run.model.name in only)


def _contest(candidates: Iterable[Model], evidence: Evidence, failed: Set[Key], only: Collection[str]) -> Iterator[Run]:
    """Only the winner meets the test, once every candidate has been cross-validated."""
    trials = [run for model in candidates if model.name in only for run in cross_validation(model)]
    yield from trials
    if all(evidence.logits.has(run) or run.key in failed for run in trials):
        yield from (Run(model, seed) for model in evidence.best() for seed in SEEDS)


def _repeated(evidence: Evidence, failed: Set[Key], only: Collection[str]) -> Iterator[Run]:
    yield from map(Run, (FIRST_STAGE, *SCALED))
    yield from _contest((*FINALISTS, *SWEEPS), evidence, failed, only)
    yield from (Run(model) for model in UNSCALED if model.name in _SMALLER_BATCHES)
    yield from (Run(model, seed) for seed in SEEDS for model in reversed(SCALED) if model.name not in _SCALED_DOWN)
    yield from (run for model in (SVM, *SWEEPS) for run in cross_validation(model, seed=1))
    yield from (Run(model, seed=1) for model in SCALED)


def _with_needs(runs: Iterable[Run]) -> Iterator[Run]:
    for run in runs:
        yield from _with_needs(run.needs())
        yield run
