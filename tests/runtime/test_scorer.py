import dataclasses
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.clients import KIND, RUDE, RUDE_ZH, RUSSIAN
from toxlens import NotTextError, Scorer, TextTooLongError
from toxlens.bundle import BUNDLED, BUNDLED_FOLDER
from toxlens.limits import MAX_TEXT_CHARS
from toxlens.result import CATEGORIES

KIND_ZH = "谢谢分享，这篇文章很有帮助。"
CALM = (
    "The committee met on Tuesday to go over the plans for the new footbridge. Work should begin in spring, "
    "and the path along the river will stay open. Residents can see the drawings at the library. "
)
CALM_ZH = "委员会周二开会讨论了新人行桥的方案。工程预计春天动工，沿河的步道照常开放。居民可以到图书馆查看图纸。"


@pytest.fixture(scope="module", params=BUNDLED)
def scorer(request):
    return Scorer(request.param)


def test_both_languages(scorer):
    results = scorer.score_many([RUDE, KIND, RUDE_ZH, KIND_ZH])
    assert [result.toxic for result in results] == [True, False, True, False]
    for result in results:
        assert (result.model, result.model_version, result.supported) == (scorer.folder.name, scorer.version, True)
        assert tuple(result.categories) == CATEGORIES
        assert bool(result.spans) == result.toxic
    assert results[0].categories["insult"] > 0.5 > results[0].categories["threat"]


def test_scores_match_the_stored_reference(scorer):
    reference = json.loads(Path(__file__).with_name("reference_scores.json").read_text(encoding="utf-8"))[scorer.name]
    assert scorer.version == reference["version"]
    scores = [result.score for result in scorer.score_many(list(reference["scores"]))]
    # Processors round int8 products differently.
    assert scores == pytest.approx(list(reference["scores"].values()), abs=0.04)


def test_spans_count_code_points_of_the_text_as_sent(scorer):
    text = "😀😀… Thanks for nothing, you ＩＤＩＯＴ"
    assert any(text[start:end].endswith("ＩＤＩＯＴ") and start > 20 for start, end in scorer.score(text).spans)


def test_the_two_chinese_scripts_score_alike(scorer):
    assert scorer.score("你這個廢物，說話沒腦子").score == scorer.score("你这个废物，说话没脑子").score


@pytest.mark.parametrize("text", ["", " \n\t", "\u200b\x00", "https://example.org/a"])
def test_empty_text_is_clean(scorer, text):
    result = scorer.score(text)
    assert (result.score, result.toxic, result.spans, result.supported) == (0, False, (), True)


def test_an_unreadable_script_is_not_clean(scorer):
    result = scorer.score(RUSSIAN)
    assert (result.score, result.toxic, result.supported) == (None, None, False)


@pytest.mark.parametrize("repeats", [3, 40])
@pytest.mark.parametrize(("calm", "rude"), [(CALM, RUDE), (CALM_ZH, RUDE_ZH)], ids=["en", "zh"])
def test_a_long_comment_is_read_to_its_end(scorer, calm, rude, repeats):
    # Numbered, so that the calm part has many different words to drown the insult in.
    start = " ".join(f"{calm} {number * 7919}" for number in range(repeats)) + ". "
    assert not scorer.score(start).toxic
    result = scorer.score(start + rude)
    assert result.toxic and result.spans[-1][0] >= len(start)


@pytest.mark.parametrize(("before", "after"), [(1, 0), (0, 3), (2, 2), (20, 20)])
@pytest.mark.parametrize(
    ("calm", "rude"),
    [(CALM, "Go kill yourself. "), (CALM, "You are a moron\n\n"), (CALM_ZH, "你这个白痴。"), (CALM_ZH, "你去死吧\n")],
)
def test_calm_sentences_do_not_drown_a_rude_one(calm, rude, before, after):
    result = Scorer().score(calm * before + rude + calm * after)
    assert result.toxic
    assert all(0 <= at - len(calm) * before <= len(rude) for span in result.spans for at in span)


@pytest.mark.parametrize(
    ("calm", "harmless"), [(CALM, "Kill the process and start it again. "), (CALM_ZH, "这个笑话笑死我了。")]
)
def test_a_suspect_word_in_a_harmless_sentence_marks_nothing(calm, harmless):
    assert not Scorer().score(calm * 2 + harmless + calm * 2).toxic


@pytest.mark.parametrize("separator", ["\n", " ", "，"])
@pytest.mark.parametrize("insult", ["你就是个傻逼", "去你妈的", "楼主是脑残"])
def test_the_svm_finds_a_chinese_insult_with_no_full_stop_before_it(separator, insult):
    scorer, start = Scorer("svm"), (CALM_ZH * 4).replace("。", separator)
    assert not scorer.score(start + "进度有点落后").toxic
    result = scorer.score(start + insult)
    assert result.toxic and result.spans[-1][0] >= len(start)


@given(
    st.lists(
        st.text(st.characters(), max_size=30) | st.sampled_from([RUDE, RUDE_ZH, CALM * 3, CALM_ZH * 2 + RUDE_ZH]),
        max_size=4,
    )
)
def test_a_result_ignores_its_neighbours_and_its_spans_lie_in_the_text(scorer, texts):
    results = scorer.score_many(texts)
    assert results == [scorer.score(text) for text in texts]
    for text, result in zip(texts, results, strict=True):
        bounds = [at for span in result.spans for at in span]
        assert bounds == sorted(set(bounds)) and all(0 <= at <= len(text) for at in bounds)


def test_threads_change_nothing(scorer):
    texts = [f"{text} {number}" for number in range(20) for text in (RUDE, KIND_ZH, CALM)]
    expected = scorer.score_batch(texts)
    assert Scorer(scorer.name, threads=3).score_many(texts) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scorer.score, texts)) == expected


def test_any_iterable(scorer):
    expected = scorer.score_many([RUDE, KIND])
    for texts in (iter([RUDE, KIND]), pd.Series([RUDE, KIND], index=[7, 3]), np.array([RUDE, KIND])):
        assert scorer.score_many(texts) == expected
    assert scorer.score_many([]) == []


def test_bad_input_is_named(scorer):
    with pytest.raises(NotTextError, match="position 1 is float"):
        scorer.score_many(pd.Series([KIND, None]))
    with pytest.raises(TextTooLongError, match="position 1 has 100,001"):
        scorer.score_many([KIND, "a" * (MAX_TEXT_CHARS + 1)])
    with pytest.raises(NotTextError, match="bytes"):
        scorer.score(b"text")
    for not_texts in (KIND, pd.DataFrame({"text": [KIND]}), {"text": KIND}):
        with pytest.raises(NotTextError, match="one column"):
            scorer.score_many(not_texts)


def test_pickles_by_reference(scorer):
    pickled = pickle.dumps(scorer)
    assert len(pickled) < 200
    assert pickle.loads(pickled).score(RUDE) == scorer.score(RUDE)


def test_results_are_frozen_and_plain_json(scorer):
    result = scorer.score(RUDE)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.score = 0
    assert json.loads(json.dumps(result.to_dict())) == json.loads(json.dumps(dataclasses.asdict(result)))


def test_the_bundled_models_fit_in_40_mb():
    assert sum(path.stat().st_size for path in BUNDLED_FOLDER.glob("*/*")) <= 40_000_000
