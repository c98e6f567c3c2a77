"""Adapts a bundle to a few new labels without losing what it knows.

Alone, a few hundred corrections would be all that the network is asked to get right, and they are exactly the rows on
which it is unusual. So it also rehearses: it is held to its own scores, categories and spans on other comments.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scipy.special import expit

from toxlens.backends.rereading import SENTENCE_BREAK, SENTENCE_PENALTY
from toxlens.bundle import MANIFEST
from toxlens.limits import MAX_TEXT_CHARS
from toxlens.result import LABELS
from toxlens.scorer import Scorer
from toxlens.text.preparation import fold
from toxlens_training.corpus import Corpus, Example
from toxlens_training.labelled import UNKNOWN, read_texts
from toxlens_training.recipe import Recipe, Source, TrainingError

_WRITTEN = Path(__file__).parent / "written"
_GENTLE = {"epochs": 4.0, "learning_rate": 3e-5, "embedding_learning_rate": 1e-3}
_REHEARSED_FOR_EACH_ROW = 5
# These join the user's held-out rows, which alone are too few and too odd to calibrate on.
_HELD_OUT = 600
_FIXED = ("layers", "vocabulary", "vocabulary_texts")


class Adaptation:
    def __init__(self, bundle: Path) -> None:
        # Other kinds of model must train without PyTorch.
        from toxlens_training.transformer.from_bundle import calibrated_penalty, read_own_manifest

        self._bundle = bundle
        self._manifest = read_own_manifest(bundle)
        self._sentence_penalty = calibrated_penalty(self._manifest)
        self._scorer = Scorer(bundle)
        self.columns = [0, *map(LABELS.index, self._manifest.categories)]

    def model_settings(self, chosen: dict[str, Any]) -> dict[str, Any]:
        if fixed := [key for key in _FIXED if key in chosen]:
            raise TrainingError(f"'{fixed[0]}' cannot change in a bundle: name a pretrained model with --base")
        reading = {key: self._manifest.settings[key] for key in ("window", "overlap")}
        reading["span_score"] = float(expit(self._manifest.settings["span_logit"]))
        reading[SENTENCE_PENALTY] = 0.0 if chosen.get("plain_loss") else self._sentence_penalty
        return {"layers": 0, "vocabulary": 0, **reading, **_GENTLE, **chosen}

    def with_rehearsal(self, corpus: Corpus, seed: int) -> Corpus:
        own = {example.text for example in (*corpus.training, *corpus.validation)}
        written = (" ".join(fold(text).split()) for text in read_texts([_WRITTEN / "en.csv", _WRITTEN / "zh.csv"]))
        texts = [text for text in dict.fromkeys(written) if text and text not in own]
        random.Random(seed).shuffle(texts)
        examples = []
        for text, result in zip(texts, self._scorer.score_many(texts), strict=True):
            if result.score is not None:
                targets = (result.score, *(result.categories.get(name, UNKNOWN) for name in LABELS[1:]))
                examples.append(Example(text, len(corpus.sources), result.score, targets, 1.0, result.spans or None))
        held_out, rehearsed = examples[:_HELD_OUT], examples[_HELD_OUT:]
        weight = min(1.0, _REHEARSED_FOR_EACH_ROW * len(corpus.training) / len(rehearsed))
        source = Source("agreement with the base model", weight=weight)
        training = [*corpus.training, *self._pardoned_sentences(corpus.training), *rehearsed]
        return Corpus([*corpus.sources, source], training, [*corpus.validation, *held_out])

    def _pardoned_sentences(self, rows: list[Example]) -> list[Example]:
        """The runtime also reads sentences alone, so one of them could keep a corrected comment marked."""
        clean = [row for row in rows if self._sentence_penalty and not row.toxic]
        sentences = [
            replace(row, text=sentence, spans=None)
            for row in self._marked(clean)
            for sentence in map(str.strip, SENTENCE_BREAK.split(row.text))
            if 0 < len(sentence) < len(row.text) / 2
        ]
        return self._marked(sentences)

    def _marked(self, rows: list[Example]) -> list[Example]:
        results = self._scorer.score_many(row.text[:MAX_TEXT_CHARS] for row in rows)
        return [row for row, result in zip(rows, results, strict=True) if result.toxic]

    @contextmanager
    def starting_from_bundle(self, settings: Any) -> Iterator[Any]:
        """The trainer's settings, with a checkpoint of the bundle as their base."""
        from toxlens_training.transformer.from_bundle import checkpoint_from_bundle

        with TemporaryDirectory(prefix="toxlens-") as scratch:
            checkpoint_from_bundle(self._bundle, Path(scratch))
            yield replace(settings, base=scratch)


def adaptation_of(recipe: Recipe, folder: Path) -> Adaptation | None:
    """None unless `base` is a bundle. As for a checkpoint, a relative path starts beside the output."""
    if recipe.kind != "xlmr" or "base" not in recipe.model:
        return None
    base = folder.parent / str(recipe.model["base"])
    return Adaptation(base) if (base / MANIFEST).is_file() else None
