"""Models that read token ids: transformers and the Bi-LSTM.

The graph takes `input_ids` [1, tokens] and gives `logits` [1, labels], and optionally `token_logits` [1, tokens].
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from toxlens.backends.base import Floats, Mapper, Reading, open_session
from toxlens.bundle import TOKENIZER
from toxlens.result import Span
from toxlens.text.windows import window_starts

_LONG_TEXT_CHARS = 5_000


class Windower:
    """Turns a prepared text into the inputs of a graph."""

    def __init__(self, tokenizer: Any, settings: dict[str, Any]) -> None:
        self._tokenizer = tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # A comment that spells "[SEP]" or "</s>" is text, not a control token.
        self._tokenizer.encode_special_tokens = True
        self.prefix: list[int] = settings["prefix"]
        self.suffix: list[int] = settings["suffix"]
        self.size: int = settings["window"]
        self.overlap: int = settings["overlap"]

    def encode(self, text: str) -> Any:
        if len(text) > _LONG_TEXT_CHARS:
            # Only the batch call lets go of the GIL, which a long text would hold for tens of milliseconds.
            return self._tokenizer.encode_batch([text], add_special_tokens=False)[0]
        return self._tokenizer.encode(text, add_special_tokens=False)

    def windows(self, ids: list[int]) -> list[list[int]]:
        starts = window_starts(len(ids), self.size, self.overlap)
        return [[*self.prefix, *ids[start : start + self.size], *self.suffix] for start in starts]


class SequenceBackend:
    slice_chars = 1_000

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._session = open_session(folder)
        self._windower = Windower(Tokenizer.from_file(str(folder / TOKENIZER)), settings)
        self._outputs = [output.name for output in self._session.get_outputs()]
        self._span_logit: float = settings["span_logit"] if "token_logits" in self._outputs else 0.0

    def read(self, texts: Sequence[str], spread: Mapper) -> Reading:
        encodings = [self._windower.encode(text) for text in texts]
        outputs = [list(spread(self._run, self._windower.windows(encoding.ids))) for encoding in encodings]
        # A comment is as toxic as its worst window.
        logits = [text[0][0] if len(text) == 1 else np.max([window[0] for window in text], axis=0) for text in outputs]
        return Reading(np.concatenate(logits), lambda row: self._blame(encodings[row].offsets, outputs[row]))

    def _run(self, window: list[int]) -> list[Floats]:
        # Alone and unpadded: dynamic int8 scales activations by the whole input, so neighbours would move a score.
        outputs: list[Floats] = self._session.run(self._outputs, {"input_ids": np.array([window], dtype=np.int64)})
        return outputs

    def _blame(self, offsets: list[Span], outputs: list[list[Floats]]) -> list[Span]:
        if "token_logits" not in self._outputs or not offsets:
            return []
        windower = self._windower
        blame = np.full(len(offsets), -np.inf, dtype=np.float32)
        for start, window in zip(window_starts(len(offsets), windower.size, windower.overlap), outputs, strict=True):
            covered = blame[start : start + windower.size]
            np.maximum(covered, window[1][0, len(windower.prefix) :][: len(covered)], out=covered)
        # A toxic text always shows at least its worst word.
        return [offsets[token] for token in np.flatnonzero(blame >= min(self._span_logit, blame.max()))]
