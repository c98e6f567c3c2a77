"""Fits XLM-R's vocabulary to prepared text, and trims it to the pieces that are used."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any

import regex
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from torch import Tensor

from toxlens.text.preparation import fold
from toxlens_training.recipe import TrainingError

SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")
START, PAD, END, UNKNOWN = range(len(SPECIALS))
# So unlikely that a comment which spells "</s>" is split into ordinary pieces.
_SPECIAL_SCORE = -200.0
_NEW_PIECE_SCORE = -14.0
_EMOJI = regex.compile(r"\p{Emoji_Presentation}")
_TEXTS_AT_ONCE = 5_000


def fit_vocabulary(original: Any, embeddings: Tensor, texts: Iterable[str], size: int) -> tuple[Any, Tensor]:
    """A tokenizer for prepared text with at most `size` pieces (0 keeps all), and its rows of the embedding."""
    model = json.loads(original.to_str())["model"]
    if model["type"] != "Unigram" or tuple(piece for piece, _ in model["vocab"][: len(SPECIALS)]) != SPECIALS:
        raise TrainingError("the base model must use XLM-R's tokenizer")
    scores, rows = _folded_pieces(model["vocab"])
    vectors = {piece: embeddings[row] for piece, row in rows.items()}

    # XLM-R lacks many emoji. Their Unicode names say what they show, which is a better start than nothing.
    for emoji in _EMOJI.findall("".join(map(chr, range(0x2300, 0x1FB00)))):
        if emoji not in scores and fold(emoji) == emoji and (name := unicodedata.name(emoji, "")):
            scores[emoji] = _NEW_PIECE_SCORE
            vectors[emoji] = embeddings[original.encode(name.lower(), add_special_tokens=False).ids].mean(0)

    counts, unknown = _count_pieces(_tokenizer(scores), texts)
    # Sorted, because a set of strings has another order in every process.
    for character, count in sorted(unknown.items()):
        if count > 1 and character not in scores:
            scores[character], vectors[character], counts[character] = _NEW_PIECE_SCORE, embeddings[UNKNOWN], count
    if size:
        ranked = sorted(scores, key=lambda piece: (not _is_essential(piece), -counts[piece], -scores[piece]))
        scores = {piece: scores[piece] for piece in ranked[: size - len(SPECIALS)]}
    return _tokenizer(scores), torch.cat(
        [embeddings[: len(SPECIALS)], torch.stack([vectors[piece] for piece in scores])]
    )


def _folded_pieces(vocabulary: Sequence[tuple[str, float]]) -> tuple[dict[str, float], dict[str, int]]:
    """Prepared text has no capitals or Traditional forms, so "▁London" lends its row to "▁london"."""
    scores: dict[str, float] = {}
    rows: dict[str, int] = {}
    for row, (piece, score) in enumerate(vocabulary):
        folded = fold(piece)
        if row < len(SPECIALS) or not folded or " " in folded or piece == "<mask>":
            continue
        # Pieces that lose an accent belong to other languages, and would only disturb English words.
        if folded.lstrip("▁").isascii() and not piece.lstrip("▁").isascii():
            continue
        if folded == piece or folded not in scores:
            scores[folded], rows[folded] = score, row
    return scores, rows


def _tokenizer(scores: dict[str, float]) -> Any:
    pieces = [*((special, _SPECIAL_SCORE) for special in SPECIALS), *scores.items()]
    tokenizer = Tokenizer(models.Unigram(pieces, UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    return tokenizer


def _count_pieces(tokenizer: Any, texts: Iterable[str]) -> tuple[Counter[str], Counter[str]]:
    counts: Counter[str] = Counter()
    unknown: Counter[str] = Counter()
    for part in batched(texts, _TEXTS_AT_ONCE, strict=False):
        for encoding in tokenizer.encode_batch(part):
            # Once for each text, so that one spammed word does not earn a place.
            counts.update(set(encoding.tokens))
            if UNKNOWN in encoding.ids:
                pairs = zip(encoding.ids, encoding.tokens, strict=True)
                unknown.update({character for at, piece in pairs if at == UNKNOWN for character in piece})
    return counts, unknown


def _is_essential(piece: str) -> bool:
    """Single characters from which any English or Chinese comment can be spelt."""
    if len(piece) != 1:
        return False
    return piece == "▁" or bool(_EMOJI.match(piece) or piece.encode("gb2312", errors="ignore"))
