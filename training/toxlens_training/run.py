"""One training run, the same for every kind: load, fit, calibrate, measure, describe."""

import hashlib
import json
import sys
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from toxlens.bundle import Manifest
from toxlens.result import LABELS
from toxlens_training.calibration import calibrate, probabilities
from toxlens_training.checkpoint import DESCRIPTION, RUN, read_description, write_description
from toxlens_training.corpus import Corpus, load_corpus
from toxlens_training.metrics import Array, measure
from toxlens_training.recipe import Locations, Recipe, TrainingError, settings_from

# Each module has a `Settings` dataclass and `fit(job, settings) -> Fitted`.
TRAINERS = {
    "lr": "toxlens_training.linear",
    "svm": "toxlens_training.linear",
    "bilstm": "toxlens_training.bilstm.trainer",
    "xlmr": "toxlens_training.transformer.trainer",
}
THRESHOLD = 0.5


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    locations: Locations
    corpus: Corpus
    columns: list[int]
    """The indices into `LABELS` that the model is to give."""
    folder: Path


@dataclass(frozen=True)
class Fitted:
    """What a trainer hands back once its weights are in the job's folder."""

    kind: str
    settings: dict[str, Any]
    validation_logits: Array
    scripts: list[str]


def train(recipe: Recipe, locations: Locations, folder: Path) -> Manifest:
    """Trains into `folder`, or carries on with the same run if it was stopped there."""
    if recipe.kind not in TRAINERS:
        raise TrainingError(f"unknown kind '{recipe.kind}': choose {', '.join(TRAINERS)}")
    trainer = import_module(TRAINERS[recipe.kind])
    settings = settings_from(trainer.Settings, recipe.model, "[model]")
    corpus = load_corpus(recipe, locations)
    print(f"{len(corpus.training):,} training rows, {len(corpus.validation):,} held out", file=sys.stderr)
    _claim(folder, recipe, corpus)
    if (folder / DESCRIPTION).exists():
        return read_description(folder)

    job = Job(recipe, locations, corpus, corpus.label_columns(), folder)
    fitted: Fitted = trainer.fit(job, settings)
    calibration = calibrate(fitted.validation_logits, corpus, job.columns, recipe.toxic_rate)
    manifest = Manifest(
        name=recipe.name or folder.resolve().name,
        kind=fitted.kind,
        categories=[LABELS[column] for column in job.columns[1:]],
        calibration=calibration,
        threshold=THRESHOLD,
        scripts=fitted.scripts,
        preparation="folded",
        settings=fitted.settings,
        provenance={
            "trainer": recipe.kind,
            "seed": recipe.seed,
            "model": recipe.model,
            "data": corpus.fingerprint(),
            "training_rows": len(corpus.training),
            "validation": validation_figures(corpus, probabilities(fitted.validation_logits, calibration)[:, 0]),
        },
    )
    write_description(folder, manifest)
    return manifest


def validation_figures(corpus: Corpus, scores: Array) -> dict[str, dict[str, float]]:
    toxic = np.array([example.toxic for example in corpus.validation])
    names = np.array([corpus.sources[example.source].name for example in corpus.validation])
    figures = {}
    for name in dict.fromkeys(names.tolist()):
        rows = names == name
        measured = measure(toxic[rows], scores[rows], THRESHOLD)
        figures[name] = {"rows": int(rows.sum()), **{key: round(value, 4) for key, value in measured.items()}}
    return figures


def _claim(folder: Path, recipe: Recipe, corpus: Corpus) -> None:
    identity = hashlib.sha256(json.dumps([asdict(recipe), corpus.fingerprint()]).encode()).hexdigest()
    claim = json.dumps({"run": identity})
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        (folder / RUN).write_text(claim, encoding="utf-8")
    elif not (folder / RUN).is_file():
        raise TrainingError(f"{folder} is not empty: choose a new folder for --out")
    elif (folder / RUN).read_text(encoding="utf-8") != claim:
        raise TrainingError(f"{folder} holds a run with other data or settings: choose a new folder for --out")
