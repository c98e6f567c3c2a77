"""Resampling and augmentation of a corpus. Both come after the split, and neither touches the held-out rows."""

from dataclasses import dataclass, field, replace

from toxlens.text.preparation import PREPARATIONS, fold
from toxlens_training.augmentation.plan import Augmentation
from toxlens_training.augmentation.table import METHOD, ORIGINAL, is_augmented, read_families
from toxlens_training.corpus import Corpus, Example, identity, prepare_row
from toxlens_training.labelled import read_labelled
from toxlens_training.recipe import Locations, Recipe, Source, TrainingError
from toxlens_training.resampling import Resampling, resample

_ORIGINALS = {METHOD: ORIGINAL}


@dataclass(frozen=True)
class Shaping:
    resampling: Resampling = field(default_factory=Resampling)
    augmentation: Augmentation = field(default_factory=Augmentation)
    preparation: str = "folded"


def with_originals_only(recipe: Recipe, locations: Locations) -> Recipe:
    """Split as they stand, augmented tables would hold out near copies of training rows. `shape` adds the rest back."""
    sources = [
        replace(source, where=source.where | _ORIGINALS)
        if METHOD not in source.where and is_augmented(locations.of(source.path), source.column, source.encoding)
        else source
        for source in recipe.sources
    ]
    return replace(recipe, sources=sources)


def shape(corpus: Corpus, shaping: Shaping, locations: Locations, seed: int) -> Corpus:
    corpus = resample(corpus, shaping.resampling, seed)
    variants: dict[str, list[str]] = {}
    for source in corpus.sources:
        if source.where.get(METHOD) == ORIGINAL:
            if shaping.augmentation.methods:
                raise TrainingError(f"{source.path} is already augmented: leave out --augment")
            variants |= _stored_variants(source, locations)
    if shaping.augmentation.methods:
        from toxlens_training.augmentation.variants import make_variants

        made = make_variants((example.text for example in corpus.training), shaping.augmentation, seed)
        variants = {text: [variant.text for variant in family] for text, family in made.items()}
    if not variants:
        return corpus

    held_out = {"", *(identity(example.text) for example in corpus.validation)}
    added = [
        replace(example, text=text, spans=None)
        for example in corpus.training
        for text in (" ".join(fold(variant).split()) for variant in variants.get(example.text, ()))
        if identity(text) not in held_out
    ]
    return replace(corpus, training=[*corpus.training, *added])


def with_preparation(corpus: Corpus, preparation: str) -> Corpus:
    """Held-out rows too, since the bundle will prepare every text this way."""
    if preparation == "folded":
        return corpus

    def prepared(examples: list[Example]) -> list[Example]:
        texts = (" ".join(PREPARATIONS[preparation].apply(example.text).split()) for example in examples)
        return [replace(example, text=text, spans=None) for example, text in zip(examples, texts, strict=True) if text]

    validation = prepared(corpus.validation)
    held_out = {identity(example.text) for example in validation}
    training = [example for example in prepared(corpus.training) if identity(example.text) not in held_out]
    if any(len({example.toxic for example in part}) < 2 for part in (training, validation)):
        raise TrainingError("too few different rows are left after --preprocess")
    return Corpus(corpus.sources, training, validation)


def _stored_variants(source: Source, locations: Locations) -> dict[str, list[str]]:
    options = {"column": source.column, "label_column": source.label_column, "encoding": source.encoding}
    rows = read_labelled(locations.of(source.path), presume_clean=source.presume_clean, **options)
    return {prepare_row(original)[0]: texts for original, texts in read_families(rows)}
