"""Reads what another model's outputs mean, and asks rather than guesses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from toxlens.result import CATEGORIES
from toxlens_export.base import ExportError

_NAMES = {
    "toxic": ("toxic", "toxicity", "offensive", "abusive"),
    "severe_toxic": ("severe_toxic", "severe_toxicity"),
    "obscene": ("obscene", "obscenity", "profanity"),
    "threat": ("threat",),
    "insult": ("insult",),
    "identity_hate": ("identity_hate", "identity_attack"),
}
_HATE = ("hate", "hateful", "hate_speech", "hatespeech")
_CLEAN = re.compile(r"(non|not|no)_?(toxic|toxicity|offensive|abusive|hate|hateful)|neutral|neither|normal|clean|ok")


@dataclass(frozen=True)
class Head:
    """Turns a model's outputs into independent logits: toxic first, then the categories."""

    toxic: list[int]
    rivals: list[int]
    """The other classes of a softmax. None for independent outputs."""
    categories: dict[str, int]

    def __call__(self, logits: Tensor) -> Tensor:
        if self.rivals:
            return logits[:, self.toxic].logsumexp(1, keepdim=True) - logits[:, self.rivals].logsumexp(1, keepdim=True)
        columns = [logits[:, [at]] for at in self.categories.values()]
        return torch.cat([logits[:, self.toxic].amax(1, keepdim=True), *columns], dim=1)


def read_head(config: Any, toxic_labels: Sequence[str]) -> Head:
    labels = [str(config.id2label[at]) for at in range(config.num_labels)]
    names = [_plain(label) for label in labels]
    if config.problem_type == "regression" and len(labels) > 1:
        raise ExportError("this model is a regressor with several outputs, not a classifier")
    categories = {category: names.index(name) for category in CATEGORIES for name in _NAMES[category] if name in names}
    # Older multi-label models do not declare it. With categories and no clean class, it cannot be a softmax.
    undeclared = config.problem_type is None and bool(categories) and not any(map(_CLEAN.fullmatch, names))
    independent = len(labels) == 1 or config.problem_type == "multi_label_classification" or undeclared
    toxic = [_position(label, labels) for label in toxic_labels] or _recognised(names, independent)
    if not toxic:
        raise ExportError(f"cannot tell which of {', '.join(labels)} means toxic: name it with --toxic-label")
    if independent:
        return Head(sorted(set(toxic)), [], categories)
    rivals = [at for at in range(len(labels)) if at not in toxic]
    if not rivals:
        raise ExportError("--toxic-label names every class, so every text would be toxic")
    return Head(sorted(set(toxic)), rivals, {})


def _plain(label: str) -> str:
    return re.sub(r"[\s-]+", "_", label.strip().lower())


def _position(wanted: str, labels: list[str]) -> int:
    for at, label in enumerate(labels):
        if _plain(label) == _plain(wanted):
            return at
    if wanted.isdecimal() and int(wanted) < len(labels):
        return int(wanted)
    raise ExportError(f"--toxic-label '{wanted}' is not one of this model's labels: {', '.join(labels)}")


def _recognised(names: list[str], independent: bool) -> list[int]:
    toxic = [at for at, name in enumerate(names) if name in (*_NAMES["toxic"], *_HATE)]
    # In a softmax every class must be placed: an unknown one could be either side.
    placed = independent or all(at in toxic or _CLEAN.fullmatch(name) for at, name in enumerate(names))
    return toxic if placed else []
