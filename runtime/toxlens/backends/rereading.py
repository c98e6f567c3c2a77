"""Calm sentences drown a rude one in a window's score, so a long text's suspect sentences are read again, alone."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from toxlens.backends.base import Floats
from toxlens.text.joined import Indices

SENTENCE_PENALTY = "sentence_penalty"
SUSPECT_PIECES = "suspect_pieces"

# Chosen on held-out comments. In shorter texts, and around less suspect tokens, a second reading finds little.
_DROWNING_TOKENS = 20
_DROWNED_SHARE = 0.5
_SUSPECT_TOKEN = -1.5
_PLAINLY_TOXIC = 1.0
_DOUBT = 2.0
_REACH = 32
SENTENCE_BREAK = re.compile(
    r"""(?: [。!?] | \.\.
        | (?<!\b[a-z]) (?<!\b[dm][rs]) (?<!\bmrs) \. (?![a-z0-9])  # Not after an initial or a title, nor in an address.
        ) [。.!?]*
    | [ ]{2,}  # Prepared text has spaces for line breaks.
    | (?<=[^ -~。]{4}) [ ]  # In Chinese one is enough, unless the characters are spaced out.
    """,
    re.VERBOSE,
)


class Passage(NamedTuple):
    """What a graph made of some of a text's tokens."""

    start: int
    logits: Floats
    blame: Floats
    """Each token's logit; empty if the graph gives none."""


class Rereading:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._penalty: float = settings.get(SENTENCE_PENALTY, 0.0)
        self._pieces = frozenset(settings.get(SUSPECT_PIECES, ()))

    def suspect_tokens(self, ids: list[int], windows: Sequence[Passage]) -> list[int]:
        """In order. The token head finds what is rude in context; the pieces find what a calm window hides from it."""
        if not self._penalty or len(ids) <= _DROWNING_TOKENS:
            return []
        # Toxic, and with a word to show for it.
        if any(min(window.logits[0, 0], window.blame.max(initial=-np.inf)) > _PLAINLY_TOXIC for window in windows):
            return []
        blamed = (window for window in windows if window.blame.max(initial=-np.inf) > _SUSPECT_TOKEN)
        worst = {window.start + int(window.blame.argmax()) for window in blamed}
        return sorted(worst.union(at for at, piece in enumerate(ids) if piece in self._pieces))

    def discounted(self, sentence: Passage) -> Passage:
        """Out of context a sentence is easily misread: it counts only if clearly toxic, and is never quite sure."""
        excess = sentence.logits - self._penalty
        return sentence._replace(logits=np.minimum(excess * _DOUBT, excess / _DOUBT))


def sentences_around(tokens: Sequence[int], text: str, offsets: Indices) -> Iterator[slice]:
    """The sentences that hold these tokens, as slices of all tokens.

    A very long one is cut around its token. One that is most of the text has had its say, and is left out.
    """
    covered = 0
    for token in tokens:
        if token >= covered:
            low, high = max(token - _REACH, 0), min(token + _REACH + 1, len(offsets))
            ends = [found.end() for found in SENTENCE_BREAK.finditer(text, offsets[low, 0], offsets[high - 1, 1])]
            breaks = low + offsets[low:high, 0].searchsorted(ends)
            covered = int(breaks[breaks > token].min(initial=high))
            start = int(breaks[breaks <= token].max(initial=low))
            if covered - start <= _DROWNED_SHARE * len(offsets):
                yield slice(start, covered)
