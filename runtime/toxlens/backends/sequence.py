"""Models that read token ids: transformers and the Bi-LSTM.

The graph takes `input_ids` [1, tokens] and gives `logits` [1, labels], and optionally `token_logits` [1, tokens].
"""

import re
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from toxlens.backends.base import Mapper, Reading, open_session
from toxlens.backends.rereading import Passage, Rereading, sentences_around
from toxlens.backends.tokenizing import AnyTokenizer, load_tokenizing
from toxlens.bundle import TOKENIZER
from toxlens.text.joined import Indices, join
from toxlens.text.windows import window_starts

# A tokenizer takes hundreds of bytes a character, so it gets a long text in stretches, cut at a space.
_STRETCH = re.compile(r".{1,4000}(?:\Z|(?<=\S)(?= \S))|.{4000}", re.DOTALL)
_NO_BLAME = np.empty(0, dtype=np.float32)


class Framer:
    """Turns a text's token ids into the inputs of a graph."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.prefix: list[int] = settings["prefix"]
        self.suffix: list[int] = settings["suffix"]
        self.size: int = settings["window"]
        self.overlap: int = settings["overlap"]

    def windows(self, ids: list[int]) -> list[list[int]]:
        return [self.framed(ids[tokens]) for tokens in self.slices(len(ids))]

    def slices(self, length: int) -> list[slice]:
        return [slice(start, start + self.size) for start in window_starts(length, self.size, self.overlap)]

    def framed(self, ids: list[int]) -> list[int]:
        return [*self.prefix, *ids, *self.suffix]


class Windower(Framer):
    """A framer with a `tokenizers` tokenizer, for training and export."""

    def __init__(self, tokenizer: Any, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.encode = AnyTokenizer(tokenizer).encode


class SequenceBackend:
    slice_chars = 1_000

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._tokenizing = load_tokenizing(folder / TOKENIZER)
        self._framer = Framer(settings)
        self._session = open_session(folder, arena=True)
        self._outputs = [output.name for output in self._session.get_outputs()]
        self._blames = "token_logits" in self._outputs
        self._span_logit: float = settings["span_logit"] if self._blames else 0.0
        self._rereading = Rereading(settings)

    def read(self, texts: Sequence[str], spread: Mapper) -> Reading:
        passages = [self._passages(text, spread) for text in texts]
        # A comment is as toxic as its worst passage.
        logits = [text[0].logits if len(text) == 1 else np.max([one.logits for one in text], 0) for text in passages]

        def blame(rows: list[int]) -> tuple[Indices, Indices]:
            placed = zip(rows, join([texts[row] for row in rows])[1], strict=False)
            starts, ends = np.concatenate([self._blame(texts[row], passages[row]) + at for row, at in placed]).T
            return starts, ends

        return Reading(np.concatenate(logits), blame)

    def _passages(self, text: str, spread: Mapper) -> list[Passage]:
        ids = self._ids(text)
        run = partial(self._run, ids)
        windows = list(spread(run, self._framer.slices(len(ids))))
        if suspects := self._rereading.suspect_tokens(ids, windows):
            sentences = spread(run, list(sentences_around(suspects, text, self._offsets(text))))
            return [*windows, *map(self._rereading.discounted, sentences)]
        return windows

    def _ids(self, text: str) -> list[int]:
        return list(chain.from_iterable(map(self._tokenizing.ids, _STRETCH.findall(text))))

    def _offsets(self, text: str) -> Indices:
        stretches = [
            np.array(self._tokenizing.offsets(stretch[0]), dtype=np.int64).reshape(-1, 2) + stretch.start()
            for stretch in _STRETCH.finditer(text)
        ]
        return np.concatenate(stretches)

    def _run(self, ids: list[int], tokens: slice) -> Passage:
        prefix, read = self._framer.prefix, ids[tokens]
        # Alone and unpadded: dynamic int8 scales activations by the whole input, so neighbours would move a score.
        framed = np.array([self._framer.framed(read)], dtype=np.int64)
        outputs = self._session.run(self._outputs, {"input_ids": framed})
        blame = outputs[1][0, len(prefix) : len(prefix) + len(read)] if self._blames else _NO_BLAME
        return Passage(tokens.start, outputs[0], blame)

    def _blame(self, text: str, passages: list[Passage]) -> Indices:
        offsets = self._offsets(text)
        if not self._blames or not len(offsets):
            return offsets[:0]
        blame = np.full(len(offsets), -np.inf, dtype=np.float32)
        for passage in passages:
            covered = blame[passage.start : passage.start + len(passage.blame)]
            np.maximum(covered, passage.blame, out=covered)
        # A toxic text always shows at least its worst word.
        return offsets[blame >= min(self._span_logit, float(blame.max()))]
