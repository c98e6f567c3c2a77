"""Easy data augmentation (Wei and Zou, 2019): each new sentence is the old one after one kind of small change."""

import random
from collections.abc import Callable, Mapping
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from toxlens.text.preparation import fold
from toxlens_training.augmentation.synonyms import to_traditional
from toxlens_training.words import HAN, word_spans

Synonyms = Callable[[str], list[str]]

_CHINESE_STOP_WORDS = (
    "我 你 妳 您 他 她 它 我们 你们 他们 她们 自己 这 那 这个 那个 这些 那些 这样 那样 什么 怎么 为什么 谁 哪 "
    "的 地 得 了 着 过 吗 呢 吧 啊 是 有 在 和 与 跟 或 或者 但 但是 可是 而 而且 因为 所以 如果 就 就是 都 也 还 "
    "又 才 很 太 把 被 让 给 对 从 到 向 为 会 能 要 可以 一 一个 个 不 没 没有 别 不是 不要 不会 不能"
)
# Negations are among them, so that none is replaced by a word that does not negate.
_STOP_WORDS = {*ENGLISH_STOP_WORDS, *_CHINESE_STOP_WORDS.split(), "did", "does", "doing", "just", "having"}
_ALPHABETIC = regex.compile(r"[[\p{L}\p{N}]--\p{Han}]", regex.V1)
_SPACES = regex.compile("  +")


class _Word(NamedTuple):
    text: str
    after: str
    """The spaces and punctuation up to the next word, which stay in place."""


class Eda:
    def __init__(self, synonyms: Mapping[str, Synonyms], alpha: float, seed: int) -> None:
        """`synonyms` is by language. Words of a language that it lacks are only swapped and deleted."""
        self._lexicons = synonyms
        self._synonyms = cache(self._look_up)
        self._alpha = alpha
        self._seed = seed

    def variants(self, text: str, copies: int) -> list[tuple[str, str]]:
        """Each operation's name and its sentence. They depend on the seed and this text alone."""
        spans = word_spans(text)
        if not spans:
            return []
        words = [_Word(text[start:end], text[end:until]) for (start, end), (until, _) in pairwise([*spans, (None, 0)])]
        traditional = any(fold(character) != character for character in HAN.findall(text))
        synonyms = [self._synonyms(word.text, traditional) for word in words]
        chance = random.Random(f"{self._seed}:{text}".encode(errors="replace"))
        changes = max(1, int(self._alpha * len(words)))
        operations: dict[str, Callable[[], list[_Word]]] = {
            "synonym": lambda: _replace(words, synonyms, changes, chance),
            "insertion": lambda: _insert(words, synonyms, changes, chance),
            "swap": lambda: _swap(words, changes, chance),
            "deletion": lambda: _delete(words, self._alpha, chance),
        }
        names = chance.choices(list(operations), k=copies)
        return [(name, text[: spans[0][0]] + _join(operations[name]())) for name in names]

    def _look_up(self, word: str, traditional: bool) -> list[str]:
        language = "zh" if HAN.match(word) else "en"
        # WordNet lists letters and numbers too, as chemical symbols and the like.
        trivial = fold(word) in _STOP_WORDS or (language == "en" and (len(word) < 3 or word.isdecimal()))
        if trivial or language not in self._lexicons:
            return []
        found = self._lexicons[language](word)
        return list(map(to_traditional, found)) if traditional and language == "zh" else found


def _replace(words: list[_Word], synonyms: list[list[str]], changes: int, chance: random.Random) -> list[_Word]:
    changed = list(words)
    replaceable = [at for at, found in enumerate(synonyms) if found]
    for at in chance.sample(replaceable, min(changes, len(replaceable))):
        changed[at] = _Word(chance.choice(synonyms[at]), words[at].after)
    return changed


def _insert(words: list[_Word], synonyms: list[list[str]], changes: int, chance: random.Random) -> list[_Word]:
    changed = list(words)
    choices = list(filter(None, synonyms))
    for _ in range(changes if choices else 0):
        changed.insert(chance.randrange(len(changed)), _Word(chance.choice(chance.choice(choices)), ""))
    return changed


def _swap(words: list[_Word], changes: int, chance: random.Random) -> list[_Word]:
    texts = [word.text for word in words]
    for _ in range(changes if len(words) > 1 else 0):
        one, other = chance.sample(range(len(words)), 2)
        texts[one], texts[other] = texts[other], texts[one]
    return [_Word(text, word.after) for text, word in zip(texts, words, strict=True)]


def _delete(words: list[_Word], alpha: float, chance: random.Random) -> list[_Word]:
    changed = [_Word("", word.after) if chance.random() < alpha else word for word in words]
    return changed if any(word.text for word in changed) else [_Word(chance.choice(words).text, words[-1].after)]


def _join(words: list[_Word]) -> str:
    parts = [part for word in words for part in word if part]
    # Two words of an alphabet that have come to touch need a space; Chinese ones do not.
    spaced = (
        f"{part} " if _ALPHABETIC.match(part[-1]) and _ALPHABETIC.match(following) else part
        for part, following in pairwise([*parts, ""])
    )
    return str(_SPACES.sub(" ", "".join(spaced)).strip())
