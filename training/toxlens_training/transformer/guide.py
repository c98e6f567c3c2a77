"""A logistic regression on pieces: seconds to fit, and enough to tell where a network's time is well spent."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from toxlens_training.corpus import Example
from toxlens_training.metrics import Array

_TEXTS_AT_ONCE = 20_000
# A clean row that scores below this teaches little.
_EASY_BELOW = 0.08


class Guide:
    def __init__(self, tokenizer: Any, examples: Sequence[Example]) -> None:
        self._tokenizer = tokenizer
        self._model = LogisticRegression(alpha=0.25, solver="newton-cg")
        features = sparse.vstack(list(self._features(examples)))
        self._model.fit(features, [example.toxic for example in examples])
        self._blame = np.square(self._model.coef_[0].clip(min=0))
        scores = self._model.predict_proba(features)[:, 1]
        self.plainly_clean = [
            example
            for example, score in zip(examples, scores, strict=True)
            if example.trust >= 0.5 and max(score, example.label, example.targets[0]) < _EASY_BELOW
        ]

    def easy(self, examples: Sequence[Example]) -> Array:
        scores = chain.from_iterable(self._model.predict_proba(part)[:, 1] for part in self._features(examples))
        pairs = zip(examples, scores, strict=True)
        return np.array([not example.toxic and score < _EASY_BELOW for example, score in pairs], dtype=bool)

    def suspicion(self, ids: Sequence[int]) -> float:
        return float(self._blame.take(np.array(list(set(ids)), dtype=int)).sum())

    def _features(self, examples: Sequence[Example]) -> Iterator[Any]:
        for start in range(0, len(examples), _TEXTS_AT_ONCE):
            texts = [example.text for example in examples[start : start + _TEXTS_AT_ONCE]]
            rows = [set(encoding.ids) for encoding in self._tokenizer.encode_batch_fast(texts)]
            columns = np.fromiter(chain.from_iterable(rows), dtype=np.int32)
            content = (np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)]))
            yield normalize(sparse.csr_matrix(content, shape=(len(rows), self._tokenizer.get_vocab_size())))
