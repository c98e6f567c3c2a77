"""Synonyms from Princeton's WordNet and the Chinese Open Wordnet."""

import os
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import opencc

from toxlens.tables import open_table
from toxlens.text.preparation import fold
from toxlens_training.recipe import TrainingError
from toxlens_training.words import HAN

# How WordNet takes an inflected form back to its lemma, by part of speech: ending, and what replaces it.
_ENDINGS = {
    "noun": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "verb": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "adj": "er: est: er:e est:e",
    "adv": "",
}
_OPEN_MULTILINGUAL_FILE = "omw-1.4/cow/wn-data-cmn.tab"


class _Synsets:
    def __init__(self, synsets: Iterable[list[str]]) -> None:
        self._by_word: defaultdict[str, list[list[str]]] = defaultdict(list)
        for synset in synsets:
            for word in synset:
                self._by_word[word].append(synset)

    def beside(self, word: str) -> set[str]:
        return {other for synset in self._by_word.get(word, ()) for other in synset} - {word}


class EnglishSynonyms:
    """Reads WordNet's database files, in a folder or in NLTK's archive."""

    def __init__(self, path: Path | None) -> None:
        usual = [Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet")), *_nltk("wordnet", "wordnet.zip")]
        path = path or next((place for place in usual if place.exists()), None)
        if path is None:
            raise TrainingError(
                "EDA on English needs WordNet: install Debian's wordnet-base, "
                "run `python -m nltk.downloader wordnet`, or give its folder with --wordnet"
            )
        self._synsets: dict[str, _Synsets] = {}
        self._irregular: dict[str, dict[str, list[str]]] = {}
        with _reading(path, "WordNet's database (data.noun, noun.exc and so on)"):
            folder: Any = zipfile.Path(path, "wordnet/") if path.is_file() else path
            for part in _ENDINGS:
                self._synsets[part] = _Synsets(_english_synsets(_lines(folder / f"data.{part}")))
                forms = map(str.split, _lines(folder / f"{part}.exc"))
                self._irregular[part] = {form: lemmas for form, *lemmas in forms}

    def __call__(self, word: str) -> list[str]:
        word = fold(word)
        found: set[str] = set()
        for part, synsets in self._synsets.items():
            rules = (rule.split(":") for rule in _ENDINGS[part].split())
            regular = [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
            # Short stems are symbols and abbreviations: "ass" is not the plural of "as".
            for lemma in (word, *self._irregular[part].get(word, [stem for stem in regular if len(stem) > 2])):
                found |= synsets.beside(lemma)
        return sorted(found - {word})


class ChineseSynonyms:
    """Reads the Open Multilingual Wordnet's `.tab` file or NLTK's archive of it, or a table of `text` and `synset`."""

    def __init__(self, path: Path | None) -> None:
        path = path or next((place for place in _nltk(_OPEN_MULTILINGUAL_FILE, "omw-1.4.zip") if place.exists()), None)
        if path is None:
            raise TrainingError(
                "EDA on Chinese needs the Chinese Open Wordnet: "
                "run `python -m nltk.downloader omw-1.4`, or give its file with --chinese-wordnet"
            )
        members: defaultdict[str, list[str]] = defaultdict(list)
        with _reading(path, "a Chinese wordnet (wn-data-cmn.tab, or a table of text and synset)"):
            for synset, lemma in _chinese_lemmas(path):
                # "+的" and the like mark a particle that the sentence already has.
                if word := fold(lemma.partition("+")[0]):
                    members[synset].append(word)
            if not any(HAN.search(words[0]) for words in members.values()):
                raise ValueError("it has no Chinese words")
        self._synsets = _Synsets(members.values())

    def __call__(self, word: str) -> list[str]:
        return sorted(self._synsets.beside(fold(word)))


@cache
def _traditional_converter() -> Any:
    return opencc.OpenCC("s2tw")


def to_traditional(text: str) -> str:
    return str(_traditional_converter().convert(text))


def _nltk(*names: str) -> list[Path]:
    roots = [*filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep)), str(Path.home() / "nltk_data")]
    roots += [f"{os.environ['APPDATA']}/nltk_data"] if "APPDATA" in os.environ else []
    return [Path(root, "corpora", name) for root in roots for name in names]


@contextmanager
def _reading(path: Path, expected: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, zipfile.BadZipFile) as error:
        raise TrainingError(f"cannot read {path} as {expected}: {error}") from error


def _lines(file: Any) -> list[str]:
    """Without the licence, which is indented or commented."""
    return [line for line in file.read_text(encoding="utf-8").splitlines() if line and line[0] not in " #"]


def _english_synsets(lines: list[str]) -> Iterator[list[str]]:
    for line in lines:
        _, _, _, count, rest = line.split(" ", 4)
        size = int(count, 16)
        if size > 1:
            lemmas = rest.split(" ", 2 * size)[: 2 * size : 2]
            yield [lemma.partition("(")[0].replace("_", " ").lower() for lemma in lemmas]


def _chinese_lemmas(path: Path) -> list[tuple[str, str]]:
    if path.suffix in (".tab", ".zip"):
        file = zipfile.Path(path, _OPEN_MULTILINGUAL_FILE) if path.suffix == ".zip" else path
        rows = [line.split("\t") for line in _lines(file)]
        return [(row[0], row[2]) for row in rows if row[1].endswith("lemma")]
    with open_table(path) as table:
        return [(cells["synset"], cells[table.text_column]) for cells in table.records()]
