"""Gives training rows their teachers' labels. Held-out rows keep their own, and are never remixed."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from toxlens.result import Span
from toxlens_training.corpus import Corpus, Example, identity, target_matrix
from toxlens_training.metrics import Array
from toxlens_training.recipe import Source
from toxlens_training.remixing import remixes
from toxlens_training.teachers import Opinions, opinions_of

# A source's own rows, or its remixes.
Group = tuple[int, bool]


def taught(corpus: Corpus) -> Corpus:
    rows: defaultdict[int, list[Example]] = defaultdict(list)
    for example in corpus.training:
        rows[example.source].append(example)
    texts = _texts_to_label(corpus, rows)
    opinions: dict[tuple[str, Group], Opinions] = {}
    for teacher in dict.fromkeys(name for source in corpus.sources for name in source.teachers):
        groups = [group for group in texts if teacher in corpus.sources[group[0]].teachers]
        found = opinions_of(teacher, [texts[group] for group in groups])
        opinions |= {(teacher, group): opinion for group, opinion in zip(groups, found, strict=True)}

    for group, group_texts in texts.items():
        index, remixed = group
        source = corpus.sources[index]
        scores = _mean_scores([opinions[name, group].logits for name in source.teachers], [*source.teachers.values()])
        spans = _spans(opinions[max(source.teachers, key=source.teachers.__getitem__), group].blamed)
        if remixed:
            rows[index] += _as_taught(group_texts, group, scores, spans)
        elif source.has_own_labels:
            rows[index] = list(_blended(rows[index], source, scores, spans))
        else:
            rows[index] = list(_as_taught(group_texts, group, scores, spans))
    return replace(corpus, training=[example for examples in rows.values() for example in examples])


def _texts_to_label(corpus: Corpus, rows: dict[int, list[Example]]) -> dict[Group, list[str]]:
    held_out = {identity(example.text) for example in corpus.validation}
    texts = {}
    for index, examples in rows.items():
        source = corpus.sources[index]
        if source.teachers:
            own = texts[index, False] = [example.text for example in examples]
            # Whatever the recipe's seed, so that every student finds the same labels on disk.
            made = remixes(own, round(source.remixes * len(own)), random.Random(source.path))
            texts[index, True] = [text for text in made if identity(text) not in held_out]
    return texts


def _mean_scores(logits: Sequence[Array], weights: Sequence[float]) -> Array:
    """From the weighted mean logit of the teachers that can judge each; NaN where none can."""
    shares = np.array(weights)[:, None, None] * ~np.isnan(np.stack(logits))
    with np.errstate(invalid="ignore"):
        return np.asarray(expit(np.nansum(logits * shares, axis=0) / shares.sum(axis=0)))


def _spans(blamed: Array) -> dict[int, tuple[Span, ...]]:
    spans = defaultdict(list)
    for text, start, end in blamed.tolist():
        spans[text].append((start, end))
    return {text: tuple(found) for text, found in spans.items()}


def _as_taught(texts: list[str], group: Group, scores: Array, spans: dict[int, tuple[Span, ...]]) -> Iterator[Example]:
    index, remixed = group
    for at, (text, targets) in enumerate(zip(texts, scores.tolist(), strict=True)):
        if not math.isnan(targets[0]):
            yield Example(text, index, targets[0], tuple(targets), 1.0, spans.get(at), remixed)


def _blended(
    examples: list[Example], source: Source, scores: Array, spans: dict[int, tuple[Span, ...]]
) -> Iterator[Example]:
    """A label that the source is not trusted for leaves the row to the teachers."""
    both = np.stack([target_matrix(examples), scores])
    weights = np.array([1 - source.teacher_share, source.teacher_share])[:, None, None] * ~np.isnan(both)
    weights[0, :, 0] *= [example.trust for example in examples]
    totals = weights.sum(axis=0)
    with np.errstate(invalid="ignore"):
        blend = np.where(totals > 0, np.nansum(both * weights, axis=0) / totals, both[0])
    for at, (row, targets, trust) in enumerate(zip(examples, blend.tolist(), totals[:, 0].tolist(), strict=True)):
        yield Example(row.text, row.source, row.label, tuple(targets), trust, row.spans or spans.get(at))
