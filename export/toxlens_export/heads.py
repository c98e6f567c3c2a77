"""Reads what another model's outputs mean, and asks rather than guesses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from toxlens_export.base import ExportError
from toxlens_training.labelled import CATEGORY_NAMES

_TOXIC = ("toxic", "toxicity", "offensive", "offensive_language", "abusive")
_HATE = ("hate", "hateful", "hate_speech", "hatespeech")
_CLEAN = re.compile(rf"(non|not|no)_?({'|'.join((*_TOXIC, *_HATE))})|neutral|neither|normal|clean|ok|none")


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
    if set(config.id2label) != set(range(config.num_labels)):
        raise ExportError(f"id2label in config.json must number its labels from 0, not {sorted(config.id2label)}")
    labels = [str(config.id2label[at]) for at in range(config.num_labels)]
    names = [_plain(label) for label in labels]
    if config.problem_type == "regression" and len(labels) > 1:
        raise ExportError("this model is a regressor with several outputs, not a classifier")
    categories = {ours: names.index(name) for ours, known in CATEGORY_NAMES.items() for name in known if name in names}
    named = [_position(label, labels) for label in toxic_labels]
    independent = _is_independent(config, names, named, has_categories=bool(categories))
    toxic = named or _recognised(names, independent)
    if not toxic:
        raise ExportError(f"cannot tell which of {', '.join(labels)} means toxic: name it with --toxic-label")
    if independent:
        return Head(sorted(set(toxic)), [], categories)
    rivals = [at for at in range(len(labels)) if at not in toxic]
    if not rivals:
        raise ExportError("every class counts as toxic, so every text would be: name fewer with --toxic-label")
    return Head(sorted(set(toxic)), rivals, {})


def _is_independent(config: Any, names: list[str], named: list[int], *, has_categories: bool) -> bool:
    """Whether each output has a sigmoid of its own. The export's check cannot catch a mistake here."""
    if len(names) == 1 or config.problem_type is not None:
        return len(names) == 1 or config.problem_type == "multi_label_classification"
    # Older multi-label models declare it in other ways, or not at all.
    if getattr(config, "function_to_apply", None) == "sigmoid" or "MultiLabel" in str(config.architectures):
        return True
    if not has_categories or any(map(_CLEAN.fullmatch, names)):
        return False
    # A softmax needs a class for clean texts, and cannot set "toxic" against the kinds of it.
    if {"toxic", "toxicity"} & set(names) or len(set(named)) == len(names):
        return True
    raise ExportError(
        f"cannot tell whether a text has one of {', '.join(names)} or several: in config.json, set problem_type to "
        "single_label_classification or multi_label_classification"
    )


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
    toxic = [at for at, name in enumerate(names) if name in (*_TOXIC, *_HATE)]
    # In a softmax every class must be placed: an unknown one could be either side.
    placed = independent or all(at in toxic or _CLEAN.fullmatch(name) for at, name in enumerate(names))
    return toxic if placed else []
