import json

import pytest

from support.brittle_bundle import brittle_bundle
from toxlens.cli import main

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


def test_a_missing_column_is_named(evaluate):
    status, output = evaluate("--by", "author")
    assert status == 2 and "no column 'author'" in output.err


@pytest.mark.parametrize("name", ["cold_test.csv", "kaggle_train_sample.csv", "ptt_ch_test.csv"])
def test_published_files_need_no_options(shared, capsys, name):
    path = str(shared / "data" / "as_published" / name)
    assert main(["evaluate", "--model", "svm", "--data", path, "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["figures"][path]["auc"] > 0.8
