"""Chooses what the network sees, and in what order. The same seed gives the same plan, so a run can resume."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from toxlens.backends.sequence import Windower
from toxlens.text.windows import window_starts
from toxlens_training.corpus import Corpus, Example
from toxlens_training.metrics import Array
from toxlens_training.transformer.network import batches_by_length
from toxlens_training.transformer.settings import Settings
from toxlens_training.transformer.variations import Variations

# A clean row that a bag of pieces already scores below this teaches little.
_EASY_BELOW = 0.08


@dataclass(frozen=True, slots=True)
class Sample:
    example: Example
    ids: list[int]
    blamed: list[bool] | None
    """For each id, whether it lies in a toxic span; None where the example has no spans."""


class Guide:
    """A logistic regression on pieces: seconds to fit, and enough to tell where a network's time is well spent."""

    def __init__(self, rows: Sequence[Sequence[int]], toxic: Sequence[bool], pieces: int) -> None:
        distinct = [sorted(set(row)) for row in rows]
        bounds = np.cumsum([0, *map(len, distinct)])
        columns = np.fromiter((piece for row in distinct for piece in row), dtype=np.int32)
        features = normalize(sparse.csr_matrix((np.ones(len(columns)), columns, bounds), shape=(len(rows), pieces)))
        model = LogisticRegression(C=4, solver="liblinear", dual=True, tol=0.1, random_state=0).fit(features, toxic)
        self.scores: Array = model.predict_proba(features)[:, 1]
        self.piece_weights: Array = model.coef_[0]


def plan_batches(corpus: Corpus, windower: Windower, settings: Settings, seed: int) -> list[list[Sample]]:
    chance = random.Random(seed)
    rows = [windower.encode(example.text).ids for example in corpus.training]
    guide = Guide(rows, [example.toxic for example in corpus.training], 1 + max(map(max, rows)))
    easy = [not row.toxic and score < _EASY_BELOW for row, score in zip(corpus.training, guide.scores, strict=True)]
    plainly_clean = [row for row in compress(corpus.training, easy) if row.trust >= 0.5 and row.label < _EASY_BELOW]
    variations = Variations(plainly_clean, cache(lambda word: _suspicion(windower.encode(word).ids, guide)), chance)

    def varied(example: Example, ids: list[int]) -> Sample:
        original = example
        if settings.disguised_share and chance.random() < settings.disguised_share:
            example = variations.disguised(example)
        if settings.mixed_share and plainly_clean and chance.random() < settings.mixed_share:
            example = variations.mixed(example)
        return _sample(example, ids if example is original else windower.encode(example.text).ids, windower, guide)

    plan: list[list[Sample]] = []
    epochs = settings.epochs
    while epochs > 0:
        samples = []
        for example, ids, is_easy in zip(corpus.training, rows, easy, strict=True):
            source = corpus.sources[example.source]
            draws = min(epochs, 1) * source.weight * (source.easy_share if is_easy else 1)
            samples += [varied(example, ids) for _ in range(int(draws + chance.random()))]
        for example in variations.clean_insertions(int(min(epochs, 1) * settings.clean_insertions)):
            samples.append(varied(example, windower.encode(example.text).ids))
        chance.shuffle(samples)
        lengths = [len(sample.ids) for sample in samples]
        batches = [[samples[index] for index in batch] for batch in batches_by_length(lengths, settings.batch_tokens)]
        chance.shuffle(batches)
        plan += batches
        epochs -= 1
    return plan


def _sample(example: Example, ids: list[int], windower: Windower, guide: Guide) -> Sample:
    # The runtime scores a text by its worst window, so that is the window to learn from, for both classes.
    starts = window_starts(len(ids), windower.size, windower.overlap)
    start = (
        starts[0] if len(starts) == 1 else max(starts, key=lambda at: _suspicion(ids[at : at + windower.size], guide))
    )
    window = slice(start, start + windower.size)
    blamed = None
    if example.spans:
        offsets = windower.encode(example.text).offsets[window]
        inside = [any(low < end and high > begin for begin, end in example.spans) for low, high in offsets]
        blamed = [*[False] * len(windower.prefix), *inside, *[False] * len(windower.suffix)]
    return Sample(example, [*windower.prefix, *ids[window], *windower.suffix], blamed)


def _suspicion(ids: list[int], guide: Guide) -> Any:
    return np.square(guide.piece_weights.take(list(set(ids)), mode="clip").clip(min=0)).sum()
