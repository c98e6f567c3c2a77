import json

import pytest

from support.brittle_bundle import brittle_bundle
from toxlens.cli import main
from toxlens.result import CATEGORIES
from toxlens.tables import TableError
from toxlens_training.labelled import read_labelled

# The bundle flags "idiot" alone: two hits, a miss, a false alarm and two passes, one of them unreadable.
ROWS = """text,toxic,site,weight,spans
an idiot,1,a,1,"[[3, 8]]"
an idiot too,1,a,1,"[[0, 8]]"
a fool,1,b,1,
idiot is a word,0,b,1,
lovely,0,b,5,
привет,0,b,1,
"""


@pytest.fixture
def evaluate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    brittle_bundle(tmp_path / "bundle")
    (tmp_path / "a.csv").write_text(ROWS, encoding="utf-8")
    return lambda *options: (main(["evaluate", "--model", "bundle", "--data", "a.csv", *options]), capsys.readouterr())


def test_figures_match_a_count_by_hand(evaluate):
    _, output = evaluate("--format", "json", "--by", "site", "--intervals")
    figures = json.loads(output.out)["figures"]
    expected = {"rows": 6, "unsupported": 1, "precision": 2 / 3, "recall": 2 / 3, "accuracy": 0.8}
    expected |= {"false_alarms": 1 / 7, "auc": 6.5 / 9, "span_f1": (1 + 10 / 13) / 2}
    assert {name: figures["a.csv"][name] for name in expected} == pytest.approx(expected)
    low, high = figures["a.csv"]["intervals"]["accuracy"]
    assert low < 0.8 < high
    assert figures["a.csv site='a'"]["recall"] == 1 and "auc" not in figures["a.csv site='a'"]


def test_the_table_says_what_could_not_be_read(evaluate):
    status, output = evaluate()
    assert status == 0 and "0.667" in output.out and "1 texts are in a script" in output.out


def test_a_spreadsheet_s_spelling_gives_the_same_figures(evaluate, tmp_path):
    (tmp_path / "a.csv").write_text("Text;Toxic;Site;Weight\nan idiot;1;a;1,5\na fool;1;a;0,5\n")
    _, output = evaluate("--format", "json", "--by", "site")
    assert json.loads(output.out)["figures"]["a.csv site='a'"]["recall"] == 0.75
    assert "rows count by their column 'weight'" in evaluate()[1].out


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,0,NaN,", "not a number above 0"),
        ("a,0,-1,", "not a number above 0"),
        ('a,0,"1,234",', "thousands or decimals"),
        ('a,0,1,"[[-3, 1]]"', "column 'spans'"),
        ('a,0,1,"[[0, Infinity]]"', "column 'spans'"),
        pytest.param("a" * 100_001 + ",0,1,", "the limit is 100,000", id="long"),
    ],
)
def test_a_bad_cell_is_named_by_its_line(evaluate, tmp_path, row, message):
    (tmp_path / "a.csv").write_text(f'text,toxic,weight,spans\n"two\nlines",1,1,\n\n{row}\n')
    status, output = evaluate()
    assert status == 2 and "a.csv, line 5: " in output.err and message in output.err


def test_json_rows_may_bring_categories_late_but_never_lack_their_text(tmp_path):
    rows = [{"text": "a", "label": 1, "Identity Attack": 1}, {"text": "b", "label": 1, "insult": 1}, {"body": "c"}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    labelled = read_labelled(tmp_path / "a.jsonl")
    assert next(labelled).categories[CATEGORIES.index("identity_hate")] == 1
    assert next(labelled).categories[CATEGORIES.index("insult")] == 1
    with pytest.raises(TableError, match="line 3: there is no text"):
        next(labelled)


def test_a_missing_column_is_named(evaluate):
    status, output = evaluate("--by", "author")
    assert status == 2 and "no column 'author'" in output.err


@pytest.mark.parametrize("name", ["cold_test.csv", "kaggle_train_sample.csv", "ptt_ch_test.csv"])
def test_published_files_need_no_options(shared, capsys, name):
    path = str(shared / "data" / "as_published" / name)
    assert main(["evaluate", "--model", "svm", "--data", path, "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["figures"][path]["auc"] > 0.8
