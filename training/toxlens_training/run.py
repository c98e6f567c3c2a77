"""One training run, the same for every kind: load, fit, calibrate, measure, describe."""

import hashlib
import json
import shutil
import sys
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from toxlens.bundle import Manifest
from toxlens.result import LABELS
from toxlens_training.adaptation import adaptation_of
from toxlens_training.calibration import calibrate, probabilities, tuned_threshold
from toxlens_training.checkpoint import DESCRIPTION, RUN, read_description, write_description
from toxlens_training.corpus import Corpus
from toxlens_training.defaults import LINEAR_KINDS, default_recipe
from toxlens_training.metrics import Array, measure
from toxlens_training.predicting import raw_logits
from toxlens_training.recipe import Locations, Recipe, TrainingError, require_positive, settings_from
from toxlens_training.resampling import describe_classes
from toxlens_training.self_training import Teacher, read_unlabelled, with_pseudo_labels
from toxlens_training.shaping import Shaped, Shaping, load_shaped

# Each module has a `Settings` dataclass and `fit(job, settings) -> Fitted`.
TRAINERS = {
    "lr": "toxlens_training.linear",
    "svm": "toxlens_training.linear",
    "bilstm": "toxlens_training.bilstm.trainer",
    "xlmr": "toxlens_training.transformer.trainer",
}
_TEACHERS = "teachers"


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


class Run:
    """A recipe and its output folder. Making one checks both, before any data is read."""

    def __init__(self, recipe: Recipe, locations: Locations, folder: Path) -> None:
        if recipe.kind not in TRAINERS:
            raise TrainingError(f"unknown kind '{recipe.kind}': choose {', '.join(TRAINERS)}")
        if recipe.cross_validate and recipe.kind not in LINEAR_KINDS:
            raise TrainingError(f"'cross_validate' applies to {' and '.join(LINEAR_KINDS)}, which train in seconds")
        self._recipe, self._locations, self._folder = recipe, locations, folder
        self._trainer = import_module(TRAINERS[recipe.kind])
        self._adaptation = adaptation_of(recipe, folder)
        model = self._adaptation.model_settings(recipe.model) if self._adaptation else recipe.model
        self._settings = settings_from(self._trainer.Settings, model, f"[model] for {recipe.kind}")
        if "epochs" in recipe.model:
            require_positive(self._settings, "epochs")
        _require_ours(folder)

    def train(self, shaped: Shaped) -> Manifest:
        """Trains into the folder, or carries on with the same run if it was stopped there."""
        recipe, labelled = self._recipe, shaped
        unlabelled = read_unlabelled(recipe, self._locations, shaped) if recipe.unlabelled else []
        if self._adaptation:
            shaped = replace(shaped, corpus=self._adaptation.with_rehearsal(shaped.corpus, recipe.seed))
        _claim(self._folder, recipe, shaped.corpus, unlabelled)
        if (self._folder / DESCRIPTION).exists():
            return read_description(self._folder)

        columns = self._adaptation.columns if self._adaptation else _learnable_columns(shaped)
        if unlabelled:
            # A network and n-grams err differently, so together they label better than either.
            kinds = dict.fromkeys([recipe.kind if recipe.kind in LINEAR_KINDS else "svm", recipe.kind])
            teachers = [self.teacher(kind, labelled) for kind in kinds]
            shaped = with_pseudo_labels(shaped, unlabelled, teachers, recipe.seed)
            print(f"Self-training with {describe_classes(shaped.corpus.training)}", file=sys.stderr)
        manifest = self._fitted(shaped, columns)
        if unlabelled:
            # Labels that a model gave to another script do not teach it to read that script.
            manifest = replace(manifest, scripts=read_description(self._folder / _TEACHERS / recipe.kind).scripts)
        write_description(self._folder, manifest)
        shutil.rmtree(self._folder / _TEACHERS, ignore_errors=True)
        return manifest

    def teacher(self, kind: str, labelled: Shaped) -> Teacher:
        """A model of that kind, trained inside this run's folder."""
        folder = self._folder / _TEACHERS / kind
        model = dict(self._recipe.model if kind == self._recipe.kind else default_recipe(kind, []).model)
        # A relative base is beside the output.
        if "base" in model and (base := self._folder.parent / model["base"]).is_dir():
            model["base"] = str(base.resolve())
        recipe = Recipe(kind, self._recipe.sources, seed=self._recipe.seed, model=model)
        manifest = Run(recipe, self._locations, folder).train(replace(labelled, further=(), every_row=()))
        scale, shift = manifest.calibration[0]
        return lambda texts: raw_logits(folder, texts)[:, 0] * scale + shift

    def _fit(self, corpus: Corpus, columns: list[int]) -> Fitted:
        adaptation, job = self._adaptation, Job(self._recipe, self._locations, corpus, columns, self._folder)
        with adaptation.starting_from_bundle(self._settings) if adaptation else nullcontext(self._settings) as settings:
            fitted: Fitted = self._trainer.fit(job, settings)
        return fitted

    def _fitted(self, shaped: Shaped, columns: list[int]) -> Manifest:
        recipe, corpus = self._recipe, shaped.corpus
        further = [self._fit(fold, [0]).validation_logits for fold in shaped.further]
        fitted = self._fit(corpus, columns)
        # An adapted network has been held to its bundle's calibrated scores for the categories.
        calibrated = columns[:1] if self._adaptation else columns
        calibration = calibrate(fitted.validation_logits, corpus.validation, calibrated, recipe.toxic_rate)
        calibration += [[1.0, 0.0]] * (len(columns) - len(calibrated))
        held_out = [row for fold in (corpus, *shaped.further) for row in fold.validation]
        logits = np.concatenate([fitted.validation_logits[:, :1], *further])
        if further:
            calibration[:1] = calibrate(logits, held_out, [0], recipe.toxic_rate)
        scores = probabilities(logits, calibration[:1])[:, 0]
        threshold = recipe.threshold or tuned_threshold(scores, held_out, recipe.toxic_rate)
        if shaped.every_row:
            corpus = replace(corpus, training=list(shaped.every_row))
            fitted = self._fit(corpus, columns)
        return Manifest(
            name=recipe.name or self._folder.resolve().name,
            kind=fitted.kind,
            categories=[LABELS[column] for column in columns[1:]],
            calibration=calibration,
            threshold=threshold,
            scripts=fitted.scripts,
            preparation=shaped.preparation,
            settings=fitted.settings,
            provenance={
                "trainer": recipe.kind,
                "seed": recipe.seed,
                "model": {key: _without_folders(value) for key, value in recipe.model.items()},
                "data": corpus.fingerprint(),
                "training_rows": len(corpus.training),
                "validation": validation_figures(replace(corpus, validation=held_out), scores, threshold),
            },
        )


def train(recipe: Recipe, locations: Locations, folder: Path, shaping: Shaping | None = None) -> Manifest:
    shaping = shaping or Shaping()
    if recipe.kind == "xlmr" and shaping.preparation != "folded":
        raise TrainingError("--preprocess does not apply to xlmr, which was pretrained on text with its punctuation")
    run = Run(recipe, locations, folder)
    shaped = load_shaped(recipe, locations, shaping)
    _print_classes(shaped)
    return run.train(shaped)


def validation_figures(corpus: Corpus, scores: Array, threshold: float) -> dict[str, dict[str, float]]:
    toxic = np.array([example.toxic for example in corpus.validation])
    names = np.array(_source_names(corpus))[[example.source for example in corpus.validation]]
    figures = {}
    for name in dict.fromkeys(names.tolist()):
        rows = names == name
        measured = measure(toxic[rows], scores[rows], threshold)
        figures[name] = {"rows": int(rows.sum()), **{key: round(value, 4) for key, value in measured.items()}}
    return figures


def _print_classes(shaped: Shaped) -> None:
    loaded, corpus = shaped.loaded, shaped.corpus
    for index, name in enumerate(_source_names(corpus)):
        read, used = (
            describe_classes([example for example in examples if example.source == index])
            for examples in ([*loaded.training, *loaded.validation], corpus.training)
        )
        print(f"{name}: {read}" + ("" if corpus is loaded else f"; trained on as {used}"), flush=True)
    print(f"{len(corpus.training):,} training rows, {len(corpus.validation):,} held out", file=sys.stderr)


def _learnable_columns(shaped: Shaped) -> list[int]:
    """Copies of one row do not make a category learnable, and undersampling can take its rows away."""
    corpora = [shaped.loaded, shaped.corpus]
    if shaped.every_row:
        corpora.append(replace(shaped.corpus, training=list(shaped.every_row)))
    return sorted(set.intersection(*(set(corpus.label_columns()) for corpus in corpora)))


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


def _claim(folder: Path, recipe: Recipe, corpus: Corpus, unlabelled: list[str]) -> None:
    identity = hashlib.sha256(json.dumps([asdict(recipe), corpus.fingerprint(), unlabelled]).encode()).hexdigest()
    claim = json.dumps({"run": identity})
    folder.mkdir(parents=True, exist_ok=True)
    # A run that failed before it saved anything leaves the folder free for the corrected command.
    if all(path.name == RUN for path in folder.iterdir()):
        (folder / RUN).write_text(claim, encoding="utf-8")
    elif (folder / RUN).read_text(encoding="utf-8") != claim:
        raise TrainingError(f"{folder} holds a run with other data or settings: choose a new folder for --out")
