"""Trains one cell's model as `toxlens train` would, and measures it on the test part."""

import shutil
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from toxlens.bundle import Manifest
from toxlens_training.augmentation.plan import Augmentation
from toxlens_training.calibration import probabilities, tuned_threshold
from toxlens_training.metrics import Array, measure
from toxlens_training.predicting import raw_logits
from toxlens_training.recipe import Locations, Recipe
from toxlens_training.resampling import Resampling
from toxlens_training.run import Run
from toxlens_training.self_training import Teacher, jury
from toxlens_training.shaping import Shaped, Shaping, load_shaped, prepared_again
from toxlens_training.studies.augmentation.data import FEW, Split, load_split, write_table
from toxlens_training.studies.augmentation.design import (
    CONDITIONS,
    EXPLAINED,
    MODELS,
    PAPER,
    SEEDS,
    WITH_SVM,
    Cell,
    Condition,
)
from toxlens_training.studies.augmentation.tables import Tables

_WORDS_KEPT = 10
_EXPLAINED_TEXTS = 6_000


class Runner:
    def __init__(self, data: Path, work: Path, tables: Tables, translation: Augmentation) -> None:
        self._locations, self._work, self._tables, self._translation = (
            Locations(data),
            work.resolve(),
            tables,
            translation,
        )
        self._test_texts: dict[str, list[str]] = {}
        self._latest: tuple[object, Shaped] | None = None

    def run(self, cell: Cell) -> None:
        model, condition = MODELS[cell.model], CONDITIONS[cell.condition]
        self._work.mkdir(parents=True, exist_ok=True)
        rows = [(row.text, int(row.toxic)) for row in self._split.labelled(condition.share)]
        table = write_table(self._work / f"labelled-{condition.share}.csv", ["text", "toxic"], rows)
        unlabelled = self._work / "unlabelled.csv"
        if model.self_trained:
            write_table(unlabelled, ["text"], zip(self._split.unlabelled(condition.share), strict=True))
        recipe = model.recipe(str(table), str(unlabelled), condition.share, cell.seed)
        shaped = self._shaped(recipe, self._shaping(condition, len(rows), model.as_in_paper))
        folder = self._work / "-".join(map(str, cell))
        run = Run(recipe, self._locations, folder)
        manifest = run.train(shaped)
        texts = self._prepared_test(shaped.preparation)
        logits = raw_logits(folder, texts)
        if model.with_svm:
            self._measure_with_svm(cell, folder, shaped, logits, run.teacher("svm", shaped))
        self._measure(cell, folder, manifest, shaped, logits)
        shutil.rmtree(folder)

    @cached_property
    def _split(self) -> Split:
        return load_split(self._locations.data)

    def _shaping(self, condition: Condition, rows: int, as_in_paper: bool) -> Shaping:
        pivots = [pivot for pivot in condition.pivots if pivot in self._translation.pivots]
        methods = ["eda"] * bool(condition.alpha) + ["backtranslation"] * bool(pivots)
        return Shaping(
            Resampling(sizes=[condition.repeats * rows or None]),
            replace(self._translation, methods=methods, pivots=pivots, alpha=condition.alpha or Augmentation.alpha),
            "repaired" if as_in_paper else "folded",
        )

    def _shaped(self, recipe: Recipe, shaping: Shaping) -> Shaped:
        """Augmenting takes longer than fitting a linear model, so neighbouring runs share it."""
        key = (recipe.sources, recipe.seed, recipe.max_validation_rows, shaping)
        if self._latest is None or self._latest[0] != key:
            self._latest = key, load_shaped(replace(recipe, cross_validate=True), self._locations, shaping)
        shaped = self._latest[1]
        return shaped if recipe.cross_validate else replace(shaped, further=(), every_row=())

    def _prepared_test(self, preparation: str) -> list[str]:
        if preparation not in self._test_texts:
            self._test_texts[preparation] = [prepared_again(row.text, preparation) for row in self._split.test]
        return self._test_texts[preparation]

    def _measure_with_svm(self, cell: Cell, folder: Path, shaped: Shaped, logits: Array, svm: Teacher) -> None:
        rows = shaped.corpus.validation
        texts = [row.text for row in rows]
        opinions = np.column_stack([raw_logits(folder, texts)[:, 0], svm(texts)])
        both = jury(rows, opinions)
        threshold = tuned_threshold(both.predict_proba(opinions)[:, 1], rows, 0.0)
        scores = both.predict_proba(np.column_stack([logits[:, 0], svm(self._prepared_test(shaped.preparation))]))
        self._save(cell._replace(model=cell.model + WITH_SVM), scores[:, 1], threshold)

    def _measure(self, cell: Cell, folder: Path, manifest: Manifest, shaped: Shaped, logits: Array) -> None:
        scores = probabilities(logits, manifest.calibration)[:, 0]
        if not MODELS[cell.model].as_in_paper:
            self._save(cell, scores, manifest.threshold)
            return
        if cell.seed == SEEDS[0] and cell.condition in EXPLAINED:
            self._save_words(cell, folder, self._prepared_test(shaped.preparation), logits[:, 0])
        if cell.condition in PAPER and CONDITIONS[cell.condition].share == FEW and cell[::2] == ("lr", SEEDS[0]):
            words = CountVectorizer().fit(row.text for row in shaped.every_row).vocabulary_
            self._tables.vocabulary.save(condition=cell.condition, words=len(words))
        self._save(cell._replace(model=f"{cell.model}_tuned"), scores, manifest.threshold)
        # Last, since this row marks the cell as done. The paper's models keep their own boundary.
        self._save(cell, logits[:, 0], 0.0)

    def _save(self, cell: Cell, scores: Array, threshold: float) -> None:
        figures = measure(np.array([row.toxic for row in self._split.test]), scores, threshold)
        self._tables.of(cell).save(**cell._asdict(), **{name: figures[name] for name in ("f1", "recall", "auc")})

    def _save_words(self, cell: Cell, folder: Path, texts: list[str], logits: Array) -> None:
        # Only these runs need the word segmenter.
        from toxlens_training.report.telling import telling_words

        some = slice(None, None, 1 + len(texts) // _EXPLAINED_TEXTS)
        words = telling_words(lambda shortened: raw_logits(folder, shortened)[:, 0], texts[some], logits[some])
        for rank, word in enumerate(words[:_WORDS_KEPT], 1):
            place = {"model": cell.model, "condition": cell.condition, "rank": rank}
            self._tables.words.save(**place, word=word.text, effect=word.effect)
