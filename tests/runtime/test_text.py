import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from toxlens.text.ngrams import NgramHasher
from toxlens.text.preparation import PREPARATIONS, fold
from toxlens.text.scripts import ScriptCheck
from toxlens.text.spans import locate
from toxlens.text.windows import window_starts

ANY_TEXT = st.text(st.characters(), max_size=40) | st.text("aé ß…ﬁ\u200b\ud800這 😀о/:htp", max_size=40)


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("ＬＯＵＤ Café", "loud cafe"),
        ("mo\u200bro\u00adn\x00", "moron"),
        ("m\u043er\u043en", "moron"),
        ("привет", "привет"),
        ("這裡為什麼", "这里为什么"),
        ("为什么", "为什么"),
        ("see http://a.b/c好", "see             好"),
        ("👍🏽\tit’s", "👍 it's"),
    ],
)
def test_folding(text, folded):
    assert fold(text) == folded


@pytest.mark.parametrize("name", PREPARATIONS)
@given(text=ANY_TEXT)
def test_every_prepared_character_has_an_origin(name, text):
    prepared, origins = PREPARATIONS[name].apply(text), PREPARATIONS[name].origins(text)
    prepared.encode()
    assert len(origins) == len(prepared)
    assert list(origins) == sorted(origins) and all(0 <= at < len(text) for at in origins)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("plain", True),
        ("123 !!! 😀", True),
        ("ㄏㄏ", True),
        ("我の最愛", True),
        ("no idea ¯\\_(ツ)_/¯", True),
        ("the Greek for word is λόγος", True),
        ("ты дурак", False),
        ("ok, это очень плохо", False),
        ("今日は良い天気です", False),
        ("바보", False),
        ("مرحبا", False),
    ],
)
def test_scripts(text, read):
    assert ScriptCheck(["Latin", "Han"]).reads(text) is read


def test_an_english_model_does_not_read_chinese():
    assert not ScriptCheck(["Latin"]).reads("你好 ok 世界")
    assert not ScriptCheck(["Han"]).reads("plain English")


@given(st.integers(0, 2_000), st.integers(20, 200), st.integers(0, 19))
def test_windows_cover_everything_and_overlap(length, size, overlap):
    starts = window_starts(length, size, overlap)
    assert starts[0] == 0 and starts[-1] == max(0, length - size)
    assert all(0 < step <= size - overlap for step in np.diff(starts))


def test_pieces_become_whole_words_of_the_text_as_sent():
    text = "… You ID\u200bIOT, 白痴啊"
    prepared = fold(text)
    pieces = [(prepared.index("dio"), prepared.index("dio") + 3), (prepared.index("白"), prepared.index("啊"))]
    spans = locate(pieces, prepared, PREPARATIONS["folded"].origins(text))
    assert [text[start:end] for start, end in spans] == ["ID\u200bIOT", "白痴"]


@given(st.lists(ANY_TEXT.map(fold), min_size=1, max_size=5))
def test_ngrams_ignore_neighbours(texts):
    hasher = NgramHasher()
    buckets, bounds = hasher.rows(texts)
    for row, text in enumerate(texts):
        assert buckets[bounds[row] : bounds[row + 1]].tolist() == hasher.rows([text])[0].tolist()


def test_ngram_hashes_stay_as_stored_bundles_know_them():
    buckets, _ = NgramHasher((1, 2), (3, 4, 5), 20).rows(["ab cd", "你好"])
    latin = [26627, 181619, 242352, 470812, 601783, 727468, 746055, 843169, 968081]
    assert buckets.tolist() == [*latin, 156807, 747174, 845999]
