"""The study's tables, worked out from the saved logits."""

from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from toxlens_training.metrics import Array, measure
from toxlens_training.studies.crosslingual.choice import Evidence, name_of
from toxlens_training.studies.crosslingual.comparison import FIGURES, draw_accuracies, markdown_table
from toxlens_training.studies.crosslingual.design import SCALED, SVM, THESIS_THRESHOLD, UNSCALED
from toxlens_training.studies.crosslingual.intervals import accuracy_difference, auc_difference
from toxlens_training.studies.crosslingual.plan import SEEDS
from toxlens_training.studies.crosslingual.runs import Run, cross_validation
from toxlens_training.studies.crosslingual.thresholds import RULES, best_rule, judge, recalls, verdicts
from toxlens_training.studies.results import Results

BEST = "M_best"


def write_report(evidence: Evidence, folder: Path, plot: Path | None) -> None:
    right: dict[str, list[Array]] = {}
    for run in (Run(model, seed) for model in (*SCALED, *UNSCALED) for seed in SEEDS):
        if evidence.logits.has(run):
            save_thesis_row(run, evidence, folder)
            if run.model in SCALED:
                right.setdefault(run.model.name, []).append(_flagged(run, "test", evidence) == evidence.data.test_toxic)
    if evidence.teams():
        _save_sweeps(evidence, folder)
        if seeds := _save_best(evidence, folder):
            right[BEST] = seeds
    _save_differences(right, folder)
    if plot and right:
        draw_accuracies(right, len(evidence.data.test), plot)
    print(markdown_table(_main_table(folder).rows, len(evidence.data.test)))


def save_thesis_row(run: Run, evidence: Evidence, folder: Path) -> None:
    """Does nothing for the study's other runs."""
    if run.model in (*SCALED, *UNSCALED):
        flagged = {scored: _flagged(run, scored, evidence) for scored in ("posts", "test")}
        _save_row(run.model.name, run.seed, flagged, evidence.logits.of(run, "test"), evidence, folder)


def _main_table(folder: Path) -> Results:
    return Results(folder / "crosslingual.csv", ["model", "seed"], [*FIGURES, "auc"])


def _flagged(run: Run, scored: str, evidence: Evidence) -> Array:
    return np.asarray(evidence.logits.of(run, scored) > logit(THESIS_THRESHOLD))


def _save_row(name: str, seed: int, flagged: dict[str, Array], logits: Array, evidence: Evidence, folder: Path) -> None:
    data = evidence.data
    figures = measure(data.test_toxic, flagged["test"], 0.5)
    _main_table(folder).save(
        model=name,
        seed=seed,
        accuracy_train=float(np.mean(flagged["posts"] == data.toxic)),
        accuracy_test=figures["accuracy"],
        auc=float(roc_auc_score(data.test_toxic, logits)),
        **recalls(figures),
    )


def _save_best(evidence: Evidence, folder: Path) -> list[Array]:
    """Returns which test posts each seed got right."""
    # The rows stay one team's until a team that overtakes it has all of its runs.
    team, leader = evidence.best(tested_at=SEEDS), evidence.best()
    if leader != team:
        print(f"{name_of(leader)} leads in cross-validation, and becomes {BEST} once its test runs have finished")
    if not team:
        return []
    held_out = evidence.held_out(team)
    rule = best_rule(held_out, evidence.toxic)
    print(f"{BEST} is {name_of(team)}, with the rule {rule}")
    right = []
    for seed in SEEDS:
        logits = {scored: evidence.joint(team, seed, None, scored) for scored in ("posts", "test")}
        flagged = {scored: verdicts(rule, held_out, evidence.toxic, new) for scored, new in logits.items()}
        _save_row(BEST, seed, flagged, logits["test"], evidence, folder)
        right.append(flagged["test"] == evidence.data.test_toxic)
    return right


def _save_sweeps(evidence: Evidence, folder: Path) -> None:
    sweeps = Results(folder / "crosslingual-sweeps.csv", ["model"], ["seeds", "auc", "against", "gain", "low", "high"])
    judged = ["accuracy", "f1", "recall_toxic", "recall_clean"]
    thresholds = Results(folder / "crosslingual-thresholds.csv", ["model", "rule"], judged)
    by_team = {
        name_of(team): {
            seed: evidence.held_out(team, seed)
            for seed in SEEDS
            if all(evidence.logits.has(*cross_validation(model, seed)) for model in team)
        }
        for team in evidence.teams()
    }
    for name, seeds in by_team.items():
        # A sweep is compared with the model that it varies, and anything else with the SVM.
        against = "compact" if name.startswith("compact_") and "+" not in name else SVM.name
        if plain := by_team.get(against):
            auc = float(np.mean([roc_auc_score(evidence.toxic, logits) for logits in seeds.values()]))
            # Some splits are harder than others, so only those that both models have are compared.
            own, other = zip(*((seeds[seed], plain[seed]) for seed in seeds if seed in plain), strict=True)
            gain, low, high = auc_difference(own, other, evidence.toxic) if name != against else (0.0, 0.0, 0.0)
            sweeps.save(model=name, seeds=len(seeds), auc=auc, against=against, gain=gain, low=low, high=high)
        for rule in RULES:
            figures = [judge(rule, logits, evidence.toxic) for logits in seeds.values()]
            means = {figure: float(np.mean([seed[figure] for seed in figures])) for figure in judged}
            thresholds.save(model=name, rule=rule, **means)


def _save_differences(right: dict[str, list[Array]], folder: Path) -> None:
    table = Results(folder / "crosslingual-differences.csv", ["model", "against"], ["gain", "low", "high"])
    for against, model in combinations(right, 2):
        gain, low, high = accuracy_difference(right[model], right[against])
        table.save(model=model, against=against, gain=gain, low=low, high=high)
