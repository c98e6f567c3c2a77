"""The words that the network knows, and the vectors that they start from."""

import gzip
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from toxlens.text.preparation import fold
from toxlens_training.metrics import Array
from toxlens_training.recipe import TrainingError

# Upper case, so that no prepared text spells them.
_SPECIALS = ("PAD", "UNKNOWN")
PAD = 0
# A run of letters and digits, or any other visible character, Han included, by itself.
_WORD = r"[\p{L}\p{N}\p{M}&&[^\p{Han}]]+|\S"
_RANDOM_SPREAD = 0.1


def word_tokenizer(words: Iterable[str]) -> Any:
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate([*_SPECIALS, *words])}, _SPECIALS[1]))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_WORD), "removed", invert=True)
    return tokenizer


def fit_vocabulary(texts: Sequence[str], vectors: Path | None, size: int, width: int, seed: int) -> tuple[Any, Array]:
    """A tokenizer for at most `size` words, and its embedding: as wide as the file's vectors, or else `width`."""
    splitter = word_tokenizer([]).pre_tokenizer

    def split(text: str) -> list[str]:
        return [word for word, _ in splitter.pre_tokenize_str(text)]

    counts = Counter(word for text in dict.fromkeys(texts) for word in dict.fromkeys(split(text)))
    known: dict[str, Array] = {}
    for word, vector in _read_vectors(vectors) if vectors else ():
        # Vector files begin with the commonest words. These serve in comments unlike any that were trained on.
        if word not in known and (word in counts or (len(known) < size and split(word) == [word])):
            known[word] = vector
    # Words met once and without a vector stay unknown, so that the unknown word is trained too.
    seen = [word for word, count in counts.most_common() if count > 1 or word in known]
    words = list(dict.fromkeys([*seen, *known]))[:size]

    width = len(next(iter(known.values()))) if known else width
    embedding = np.random.default_rng(seed).normal(0, _RANDOM_SPREAD, (len(_SPECIALS) + len(words), width))
    for row, word in enumerate(words, len(_SPECIALS)):
        embedding[row] = known.get(word, embedding[row])
    return word_tokenizer(words), embedding.astype(np.float32)


def _read_vectors(path: Path) -> Iterator[tuple[str, Array]]:
    width, number = 0, 1
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="\n") as lines:
            for number, line in enumerate(lines, 1):
                parts = line.rstrip().split(" ")
                # word2vec's and fastText's text files begin with their shape.
                if parts == [""] or (number == 1 and len(parts) == 2 and line.replace(" ", "").strip().isdecimal()):
                    continue
                width = width or len(parts) - 1
                vector = np.array(parts[-width:], dtype=np.float32)
                if not 0 < width < len(parts) or not np.isfinite(vector).all():
                    raise ValueError
                yield fold(" ".join(parts[:-width])), vector
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise TrainingError(
            f"{path}, line {number}: not in GloVe's text format (a word and its numbers on each line, in UTF-8)"
        ) from error
    if not width:
        raise TrainingError(f"{path} holds no vectors")
