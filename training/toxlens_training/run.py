"""One training run, the same for every kind: load, fit, calibrate, measure, describe."""

import hashlib
import json
import sys
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from toxlens.bundle import Manifest
from toxlens.result import LABELS
from toxlens_training.adaptation import adaptation_of
from toxlens_training.calibration import calibrate, probabilities
from toxlens_training.checkpoint import DESCRIPTION, RUN, read_description, write_description
from toxlens_training.corpus import Corpus, load_corpus
from toxlens_training.metrics import Array, measure
from toxlens_training.recipe import Locations, Recipe, TrainingError, require_positive, settings_from
from toxlens_training.resampling import describe_classes
from toxlens_training.shaping import Shaping, shape, with_originals_only, with_preparation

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


def train(recipe: Recipe, locations: Locations, folder: Path, shaping: Shaping | None = None) -> Manifest:
    """Trains into `folder`, or carries on with the same run if it was stopped there."""
    if recipe.kind not in TRAINERS:
        raise TrainingError(f"unknown kind '{recipe.kind}': choose {', '.join(TRAINERS)}")
    shaping = shaping or Shaping()
    if recipe.kind == "xlmr" and shaping.preparation != "folded":
        raise TrainingError("--preprocess does not apply to xlmr, which was pretrained on text with its punctuation")
    trainer = import_module(TRAINERS[recipe.kind])
    adaptation = adaptation_of(recipe, folder)
    model = adaptation.model_settings(recipe.model) if adaptation else recipe.model
    settings = settings_from(trainer.Settings, model, f"[model] for {recipe.kind}")
    if "epochs" in recipe.model:
        require_positive(settings, "epochs")
    _require_ours(folder)
    corpus, columns = _shaped_corpus(recipe, locations, shaping)
    if adaptation:
        corpus, columns = adaptation.with_rehearsal(corpus, recipe.seed), adaptation.columns
    _claim(folder, recipe, corpus)
    if (folder / DESCRIPTION).exists():
        return read_description(folder)

    job = Job(recipe, locations, corpus, columns, folder)
    with adaptation.starting_from_bundle(settings) if adaptation else nullcontext(settings) as starting:
        fitted: Fitted = trainer.fit(job, starting)
    # An adapted network has been held to its bundle's calibrated scores for the categories.
    calibrated = columns[:1] if adaptation else columns
    calibration = calibrate(fitted.validation_logits, corpus, calibrated, recipe.toxic_rate)
    calibration += [[1.0, 0.0]] * (len(columns) - len(calibrated))
    manifest = Manifest(
        name=recipe.name or folder.resolve().name,
        kind=fitted.kind,
        categories=[LABELS[column] for column in job.columns[1:]],
        calibration=calibration,
        threshold=THRESHOLD,
        scripts=fitted.scripts,
        preparation=shaping.preparation,
        settings=fitted.settings,
        provenance={
            "trainer": recipe.kind,
            "seed": recipe.seed,
            "model": {key: _without_folders(value) for key, value in recipe.model.items()},
            "data": corpus.fingerprint(),
            "training_rows": len(corpus.training),
            "validation": validation_figures(corpus, probabilities(fitted.validation_logits, calibration)[:, 0]),
        },
    )
    write_description(folder, manifest)
    return manifest


def validation_figures(corpus: Corpus, scores: Array) -> dict[str, dict[str, float]]:
    toxic = np.array([example.toxic for example in corpus.validation])
    names = np.array(_source_names(corpus))[[example.source for example in corpus.validation]]
    figures = {}
    for name in dict.fromkeys(names.tolist()):
        rows = names == name
        measured = measure(toxic[rows], scores[rows], THRESHOLD)
        figures[name] = {"rows": int(rows.sum()), **{key: round(value, 4) for key, value in measured.items()}}
    return figures


def _shaped_corpus(recipe: Recipe, locations: Locations, shaping: Shaping) -> tuple[Corpus, list[int]]:
    loaded = load_corpus(with_originals_only(recipe, locations), locations)
    corpus = with_preparation(shape(loaded, shaping, locations, recipe.seed), shaping.preparation)
    for index, name in enumerate(_source_names(corpus)):
        read, used = (
            describe_classes([example for example in examples if example.source == index])
            for examples in ([*loaded.training, *loaded.validation], corpus.training)
        )
        print(f"{name}: {read}" + ("" if corpus is loaded else f"; trained on as {used}"), flush=True)
    print(f"{len(corpus.training):,} training rows, {len(corpus.validation):,} held out", file=sys.stderr)
    # Copies of one row do not make a category learnable, and undersampling can take its rows away.
    return corpus, sorted({*loaded.label_columns()} & {*corpus.label_columns()})


def _source_names(corpus: Corpus) -> list[str]:
    """Short, unless that would merge two files."""
    paths = {source.path for source in corpus.sources}
    if len({source.name for source in corpus.sources}) == len(paths):
        return [source.name for source in corpus.sources]
    return [f"{number}: {Path(source.path).name}" for number, source in enumerate(corpus.sources, 1)]


def _without_folders(value: Any) -> Any:
    """A bundle may be published, and should not name its maker's folders."""
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value


def _require_ours(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / RUN).is_file():
        raise TrainingError(f"{folder} is not empty: choose a new folder for --out")


def _claim(folder: Path, recipe: Recipe, corpus: Corpus) -> None:
    identity = hashlib.sha256(json.dumps([asdict(recipe), corpus.fingerprint()]).encode()).hexdigest()
    claim = json.dumps({"run": identity})
    folder.mkdir(parents=True, exist_ok=True)
    # A run that failed before it saved anything leaves the folder free for the corrected command.
    if all(path.name == RUN for path in folder.iterdir()):
        (folder / RUN).write_text(claim, encoding="utf-8")
    elif (folder / RUN).read_text(encoding="utf-8") != claim:
        raise TrainingError(f"{folder} holds a run with other data or settings: choose a new folder for --out")
