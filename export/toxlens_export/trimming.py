"""Cuts a vocabulary down to what a corpus uses, keeping enough to spell any other word in the same scripts."""

import json
from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import nn

from toxlens.text.scripts import letters_of
from toxlens_export.base import ExportError
from toxlens_export.scripts import scripts_of

_CONTINUATIONS = ("##", "▁")


def trim_vocabulary(
    tokenizer: Any, model: Any, texts: Sequence[str], framing: Sequence[int]
) -> tuple[Any, dict[int, int]]:
    """Trims `model`'s embedding in place. Returns the new tokenizer, and each kept id's new id."""
    content = json.loads(tokenizer.to_str())
    inner = content["model"]
    if inner["type"] not in ("WordPiece", "Unigram", "BPE"):
        raise ExportError(f"cannot trim a {inner['type']} vocabulary")
    ids: dict[str, int] = tokenizer.get_vocab()
    used = {at for encoding in tokenizer.encode_batch(list(texts), add_special_tokens=False) for at in encoding.ids}
    characters = {character for piece, at in ids.items() if at in used for character in piece}
    foreign = letters_of([*scripts_of(texts), "Common"], negate=True)

    def spells(piece: str) -> bool:
        for mark in _CONTINUATIONS:
            piece = piece.removeprefix(mark) or piece
        # BPE's single characters are its 256 bytes, so it keeps them all.
        return len(piece) == 1 and (inner["type"] == "BPE" or piece in characters or not foreign.match(piece))

    kept = {piece for piece, at in ids.items() if at in used or spells(piece)}
    # RoBERTa counts positions from the padding id, so everything up to it keeps its place.
    fixed = {*framing, *range((model.config.pad_token_id or 0) + 1), inner.get("unk_id")}
    kept |= {piece for piece, at in ids.items() if at in fixed or piece == inner.get("unk_token")}
    kept |= {token["content"] for token in content["added_tokens"]}
    if inner["type"] == "BPE":
        for left, right in reversed(inner["merges"]):
            if left + right in kept:
                kept |= {left, right}
        inner["merges"] = [[left, right] for left, right in inner["merges"] if {left, right, left + right} <= kept]

    new_ids = {old: new for new, old in enumerate(sorted(ids[piece] for piece in kept))}
    if inner["type"] == "Unigram":
        inner["vocab"] = [entry for at, entry in enumerate(inner["vocab"]) if at in new_ids]
        inner["unk_id"] = new_ids[inner["unk_id"]]
    else:
        inner["vocab"] = {piece: new_ids[at] for piece, at in inner["vocab"].items() if at in new_ids}
    for token in content["added_tokens"]:
        token["id"] = new_ids[token["id"]]
    # The runtime frames each window itself.
    content["post_processor"] = None

    rows = model.get_input_embeddings().weight.detach()[torch.tensor(list(new_ids))]
    model.set_input_embeddings(nn.Embedding.from_pretrained(rows))  # type: ignore[no-untyped-call]
    model.config.vocab_size = len(rows)
    return Tokenizer.from_str(json.dumps(content)), new_ids
