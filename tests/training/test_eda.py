import csv
import json
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toxlens.cli import main
from toxlens.text.preparation import PREPARATIONS
from toxlens_training.augmentation.eda import Eda
from toxlens_training.augmentation.synonyms import ChineseSynonyms, EnglishSynonyms
from toxlens_training.words import word_spans

WORDS = [f"word{number}" for number in range(30)]


def by_operation(eda, text, copies=400):
    made = {}
    for operation, sentence in eda.variants(text, copies):
        made.setdefault(operation, []).append(sentence)
    return made


def test_each_sentence_is_one_operation_of_the_right_size():
    made = by_operation(Eda({"en": lambda word: [word.upper()]}, alpha=0.1, seed=0), " ".join(WORDS))
    assert len(made) == 4 and all(70 < len(sentences) < 130 for sentences in made.values())
    for sentence in made["synonym"]:
        assert sentence.lower().split() == WORDS and sentence.count("WORD") == 3
    for sentence in made["insertion"]:
        assert [word for word in sentence.split() if word.islower()] == WORDS and sentence.count("WORD") == 3
    for sentence in made["swap"]:
        assert sorted(sentence.split()) == sorted(WORDS)
        assert 0 < sum(old != new for old, new in zip(WORDS, sentence.split(), strict=True)) <= 6
    kept = Counter(word for sentence in made["deletion"] for word in sentence.split())
    assert kept.total() / (len(WORDS) * len(made["deletion"])) == pytest.approx(0.9, abs=0.02)


def test_the_seed_and_the_text_alone_decide():
    text = " ".join(WORDS)
    first, again, other = (Eda({}, 0.1, seed) for seed in (1, 1, 2))
    again.variants("something else", 9)
    assert first.variants(text, 9) == again.variants(text, 9) != other.variants(text, 9)


@given(st.text(st.characters() | st.sampled_from("ab 你們好'*")), st.sampled_from([0.1, 1.0]))
def test_any_text_with_a_word_gives_sentences_with_words(text, alpha):
    made = Eda({}, alpha, 0).variants(text, 9)
    assert len(made) == (9 if word_spans(text) else 0)
    assert all(word_spans(sentence) for _, sentence in made)


def test_english_synonyms(wordnets, tmp_path):
    zipfile.ZipFile(wordnets / "wordnet.zip").extractall(tmp_path)
    for synonyms in (EnglishSynonyms(None), EnglishSynonyms(tmp_path / "wordnet")):
        assert synonyms("Films") == ["motion picture", "movie"]
        assert (synonyms("mice"), synonyms("lovely"), synonyms("garden")) == (["rodent"], ["adorable"], [])
    made = by_operation(Eda({"en": synonyms}, 0.5, 0), "No, it's not a film!")
    assert set(made["synonym"]) == {"No, it's not a movie!", "No, it's not a motion picture!"}


@pytest.mark.usefixtures("wordnets")
def test_chinese_is_changed_by_words_and_keeps_its_script():
    eda = Eda({"zh": ChineseSynonyms(None)}, 0.1, 0)
    assert set(by_operation(eda, "这个问题很简单。")["synonym"]) == {"这个问题很简易。"}
    made = by_operation(eda, "這個問題很簡單。")
    assert set(made["synonym"]) == {"這個問題很簡易。"}
    assert all("問題" in sentence and " " not in sentence for sentence in made["swap"] + made["insertion"])


def test_the_real_chinese_wordnet(shared):
    assert "影片" in ChineseSynonyms(shared / "data" / "lexicons" / "zh_wordnet.csv.gz")("電影")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("F*CK you, a$$hole!!", "fuck you asshole"),
        ("sh!t, s h i t and S.H.I.T", "shit shit and shit"),
        ("fuuuuck that f**king 1d10t", "fuck that fucking idiot"),
        ("I'll ki11 you, b1tches", "ill kill you bitches"),
        ("Shiite classes assess 455 skills as Dickens did", "shiite classes assess 455 skills as dickens did"),
        ("*so* **** good: https://example.org/a", "so good"),
        ("這個，很好！", "这个 很好"),
    ],
)
def test_preprocessing(text, expected):
    repaired = PREPARATIONS["repaired"]
    assert repaired.apply(text).split() == expected.split()
    assert len(repaired.origins(text)) == len(repaired.apply(text))


@pytest.fixture
def augment(wordnets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = '\ufeffid,comment,label,spans\n1,"=An IDIOT,\ntruly",yes,"[[4,9]]"\n2,这部电影很好,no,\n3,,no,\n'
    Path("in.csv").write_text(table, encoding="utf-8")
    return lambda options: main(["augment", "--data", "in.csv", *options.split()])


def test_the_table_keeps_columns_and_labels(augment):
    assert augment("--out out.csv") == augment("--out again.csv") == 0
    assert Path("out.csv").read_bytes() == Path("again.csv").read_bytes()
    with Path("out.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert Counter((row["\ufeffid"], row["label"]) for row in rows) == {
        ("1", "yes"): 10,
        ("2", "no"): 10,
        ("3", "no"): 1,
    }
    assert [row["spans"] for row in rows[:2]] == ["[[4,9]]", ""]
    assert rows[0]["comment"] == "'=An IDIOT,\ntruly" and rows[0]["toxlens_augmentation"] == "original"
    assert len({row["toxlens_family"] for row in rows}) == 3
    assert main(["augment", "--data", "out.csv", "--out", "twice.csv"]) == 2


def test_preprocessing_alone(augment):
    assert augment("--out out.jsonl --preprocess --copies 0") == 0
    rows = map(json.loads, Path("out.jsonl").read_text(encoding="utf-8").splitlines())
    assert [row["comment"] for row in rows] == ["an idiot truly", "这部电影很好", ""]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out in.csv", "is the input file"),
        ("--out out.xlsx", ".csv, .tsv or .jsonl"),
        ("--out out.csv --wordnet .", "as WordNet's database"),
        ("--out out.csv --chinese-wordnet in.csv", "as a Chinese wordnet"),
        ("--out out.csv --pivots es", "applies to backtranslation"),
    ],
)
def test_mistakes_are_named_and_write_nothing(augment, capsys, options, message):
    before = Path("in.csv").read_bytes()
    assert augment(options) == 2
    assert message in capsys.readouterr().err
    assert Path("in.csv").read_bytes() == before and not list(Path().glob("*out*"))


def test_a_missing_wordnet_says_how_to_get_it(augment, wordnets, capsys):
    for archive, advice in (("omw-1.4.zip", "--chinese-wordnet"), ("wordnet.zip", "wordnet-base")):
        (wordnets / archive).unlink()
        assert augment("--out out.csv") == 2
        assert advice in capsys.readouterr().err
