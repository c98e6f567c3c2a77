"""The verdict on one text."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

CATEGORIES = ("severe_toxic", "obscene", "threat", "insult", "identity_hate")
LABELS = ("toxic", *CATEGORIES)

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Result:
    """What a bundle makes of one text."""

    score: float | None
    """Calibrated 0 to 1: rude, hateful or threatening enough to drive a reader away. None if unsupported."""
    toxic: bool | None
    """Whether `score` reaches the bundle's threshold. None if unsupported."""
    categories: dict[str, float]
    """Scores for the categories that the bundle has. Empty if unsupported."""
    spans: tuple[Span, ...]
    """`[start, end)` in code points of the text as sent: the words that made it toxic."""
    model: str
    """The name of the bundle that answered."""
    model_version: str
    """A short hash of that bundle's content."""
    supported: bool
    """False for text mostly in a script that the bundle cannot read."""

    def to_dict(self) -> dict[str, Any]:
        """The result as it appears in JSON."""
        return shared_dict(self) | {"categories": dict(self.categories), "spans": [list(span) for span in self.spans]}


def shared_dict(result: Result) -> dict[str, Any]:
    """For encoding at once: nothing is copied, and orjson takes half as long over it as over the dataclass."""
    return {
        "score": result.score,
        "toxic": result.toxic,
        "categories": result.categories,
        "spans": result.spans,
        "model": result.model,
        "model_version": result.model_version,
        "supported": result.supported,
    }


_SETTERS = [getattr(Result, field.name).__set__ for field in fields(Result)]


def results_of(scores: Sequence[float], *other_fields: Iterable[Any]) -> list[Result]:
    """Results from a column for each field, in a third of the time that a frozen dataclass's constructor takes."""
    results = [Result.__new__(Result) for _ in scores]
    for setter, column in zip(_SETTERS, (scores, *other_fields), strict=True):
        deque(map(setter, results, column, strict=False), maxlen=0)
    return results
