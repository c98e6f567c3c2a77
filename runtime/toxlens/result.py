"""The verdict on one text."""

from dataclasses import dataclass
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
        return {
            "score": self.score,
            "toxic": self.toxic,
            "categories": dict(self.categories),
            "spans": [list(span) for span in self.spans],
            "model": self.model,
            "model_version": self.model_version,
            "supported": self.supported,
        }
