"""A run with everything that another process needs to carry it out."""

import math
import shutil
from collections.abc import Mapping
from contextlib import redirect_stderr
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from toxlens_training.corpus import Corpus, Example
from toxlens_training.metrics import Array
from toxlens_training.recipe import Locations, Recipe, Source, TrainingError, settings_from
from toxlens_training.run import TRAINERS, Job
from toxlens_training.studies.crosslingual.choice import Evidence
from toxlens_training.studies.crosslingual.data import example
from toxlens_training.studies.crosslingual.design import FIRST_STAGE, TEACHERS
from toxlens_training.studies.crosslingual.runs import Run

_LEAST_BATCH_ROWS = 4
_CPU_BATCH_ROWS = 8
_GPU_BATCH_TOKENS = 8_192


@dataclass(frozen=True)
class Task:
    run: Run
    settings: dict[str, Any]
    training: list[Example]
    scored: dict[str, list[str]]
    """Texts without their labels."""
    folder: Path


def task_for(run: Run, evidence: Evidence, work: Path, bases: Mapping[str, str]) -> Task:
    model, data = run.model, evidence.data
    training = data.training(run)
    if model.teachers:
        labels = expit(evidence.joint(model.teachers, run.seed, run.fold, "unlabelled")).tolist()
        training += [example(row.text, label) for row, label in zip(data.unlabelled, labels, strict=True)]

    scored = {"posts": data.posts, "test": data.test}
    if run.fold is not None:
        scored = {"posts": list(compress(data.posts, data.held_out(run)))}
    if model.name in TEACHERS:
        scored["unlabelled"] = data.unlabelled

    settings = dict(model.settings)
    if model.kind == "xlmr":
        settings["base"] = str(work.resolve() / Run(model.start).name) if model.start else bases[settings["base"]]
        rows = len(training) * settings["epochs"]
        while settings["batch_rows"] > _LEAST_BATCH_ROWS and rows < model.least_steps * settings["batch_rows"]:
            settings["batch_rows"] //= 2
    texts = {name: [row.text for row in examples] for name, examples in scored.items()}
    return Task(run, settings, training, texts, work / run.name)


def carry_out(task: Task) -> dict[str, Array]:
    """Trains, or carries on where it was stopped. Weights are kept only if another run starts from them."""
    model = task.run.model
    trainer = import_module(TRAINERS[model.kind])
    settings = settings_from(trainer.Settings, task.settings, model.name)
    if model.kind == "xlmr":
        settings = replace(settings, batches_per_step=_batches_per_step(settings.batch_rows, settings.window))
    sources = [Source(model.name)]
    # A trainer only scores its held-out rows.
    corpus = Corpus(sources, task.training, [example(text) for texts in task.scored.values() for text in texts])
    job = Job(Recipe(model.kind, sources, seed=task.run.seed), Locations(), corpus, [0], task.folder)
    task.folder.mkdir(parents=True, exist_ok=True)
    with task.folder.with_name(f"{task.run.name}.log").open("a", encoding="utf-8") as log, redirect_stderr(log):
        fitted = trainer.fit(job, settings)
    if model != FIRST_STAGE:
        shutil.rmtree(task.folder)
    logits = fitted.validation_logits[:, 0]
    if not np.isfinite(logits).all():
        raise TrainingError("the training diverged")
    ends = np.cumsum([len(texts) for texts in task.scored.values()])
    return dict(zip(task.scored, np.split(logits, ends[:-1]), strict=True))


def _batches_per_step(rows: int, window: int) -> int:
    """The step is the same either way. A CPU is as quick with small batches, while a GPU pays for each."""
    import torch

    return math.ceil(rows * window / _GPU_BATCH_TOKENS if torch.cuda.is_available() else rows / _CPU_BATCH_ROWS)
