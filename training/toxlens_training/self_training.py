"""Self-training: models trained on the labelled rows label further comments, and the final model learns from both."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from toxlens.result import CATEGORIES
from toxlens_training.corpus import Corpus, Example, identity, prepare_row
from toxlens_training.labelled import UNKNOWN, Labelled, read_texts
from toxlens_training.metrics import Array
from toxlens_training.recipe import Locations, Recipe, Source, TrainingError
from toxlens_training.shaping import Shaped, prepared_again

Teacher = Callable[[Sequence[str]], Array]
"""The calibrated log-odds of toxic for prepared texts."""

# Most comments are plainly clean. They teach little, and would take most of a network's time.
_PLAINLY_CLEAN = -2.5
_PLAINLY_CLEAN_KEPT = 0.1
_SURELY_TOXIC = 0.7
# Together the new rows weigh this many times the labelled ones, at most.
_WEIGHT = 2.0


def read_unlabelled(recipe: Recipe, locations: Locations, shaped: Shaped) -> list[str]:
    """Prepared and distinct, and without the labelled comments: a held-out one must not be learnt from."""
    first = recipe.sources[0]
    texts = read_texts([locations.of(path) for path in recipe.unlabelled], first.column, first.encoding)
    folded = (prepare_row(Labelled(text, UNKNOWN, (), None, {}, 0))[0] for text in texts)
    distinct = {identity(text): text for text in (prepared_again(text, shaped.preparation) for text in folded)}
    labelled = {"", *(identity(row.text) for row in (*shaped.corpus.training, *shaped.corpus.validation))}
    if new := [text for key, text in distinct.items() if key not in labelled]:
        return new
    raise TrainingError(f"{', '.join(recipe.unlabelled)} has no comments besides the labelled ones")


def with_pseudo_labels(shaped: Shaped, texts: Sequence[str], teachers: Sequence[Teacher], seed: int) -> Shaped:
    """The first teacher is the quick one, and chooses which texts the others read."""
    corpus = shaped.corpus
    chance = random.Random(seed)
    quick = teachers[0](texts)
    share = max(_PLAINLY_CLEAN_KEPT, len(corpus.training) / len(texts))
    kept = [at for at, odds in enumerate(quick) if odds > _PLAINLY_CLEAN or chance.random() < share]
    chosen = [texts[at] for at in kept]
    opinions = np.column_stack([quick[kept], *(teacher(chosen) for teacher in teachers[1:])])
    held_out = [row.text for row in corpus.validation]
    trusted = jury(corpus.validation, np.column_stack([teacher(held_out) for teacher in teachers]))
    scores = trusted.predict_proba(opinions)[:, 1].tolist()
    unknown = [UNKNOWN] * len(CATEGORIES)
    rows = [
        Example(text, len(corpus.sources), score, (score, *unknown), 1.0, None)
        for text, score in zip(chosen, scores, strict=True)
        # A second opinion is worth learning. A lone model's doubts only harden its own mistakes.
        if len(teachers) > 1 or not expit(_PLAINLY_CLEAN) < score < _SURELY_TOXIC
    ]
    source = Source("unlabelled", weight=min(1.0, _WEIGHT * len(corpus.training) / max(len(rows), 1)))
    taught = Corpus([*corpus.sources, source], [*corpus.training, *rows], corpus.validation)
    # The teachers have learnt from the further folds' held-out rows, so those can no longer check anything.
    return replace(shaped, corpus=taught, further=(), every_row=shaped.every_row and [*shaped.every_row, *rows])


def jury(held_out: Sequence[Example], opinions: Array) -> LogisticRegression:
    """How far to trust each teacher, from log-odds of [rows, teachers]."""
    toxic, trust = zip(*((row.toxic, row.trust) for row in held_out), strict=True)
    return LogisticRegression().fit(opinions, toxic, sample_weight=trust)
