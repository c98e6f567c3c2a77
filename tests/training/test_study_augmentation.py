import csv
import gzip

import numpy as np
import pytest

from support.tiny import labelled_rows
from toxlens_training.augmentation import backtranslation
from toxlens_training.studies.augmentation import __main__ as study
from toxlens_training.studies.augmentation import runs
from toxlens_training.studies.augmentation.data import TABLE, load_split
from toxlens_training.studies.augmentation.design import MODELS, Model
from toxlens_training.studies.augmentation.tables import Tables


@pytest.fixture
def data(tmp_path):
    """Every sixth comment is an insult without being marked toxic, and one comment is there twice."""
    rows = [(f"{text} n{at}", toxic * (at % 2), toxic) for at, (text, toxic) in enumerate(labelled_rows(1_500))]
    (tmp_path / "data" / TABLE).parent.mkdir(parents=True)
    with gzip.open(tmp_path / "data" / TABLE, "wt", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "toxic", "insult"), *rows, rows[0]])
    return tmp_path / "data"


def test_the_split_is_stratified_nested_and_counts_any_label(data):
    split = load_split(data)
    parts = (split.test, split.labelled(1), split.labelled(0.05))
    assert [(len(part), sum(row.toxic for row in part)) for part in parts] == [(300, 100), (1200, 400), (60, 20)]
    test, whole, few = ({row.text for row in part} for part in parts)
    assert not test & whole and set(split.unlabelled(0.05)) == whole - few
    assert few < {row.text for row in split.labelled(0.1)}


@pytest.mark.filterwarnings("ignore:Glyph")
def test_the_study_runs_resumes_and_reports_only_what_ran(data, tmp_path, monkeypatch, capsys):
    translated = []

    def back_translate(texts, pivots, *_):
        translated.extend(texts)
        return {pivot: [f"{text} {pivot}" for text in texts] for pivot in pivots}

    monkeypatch.setattr(backtranslation, "back_translate", back_translate)
    monkeypatch.setattr(study, "_written_by", lambda translator: ["de", "fr", "es"])
    arguments = [str(data), str(tmp_path / "work"), str(tmp_path), "--seeds", "0"]
    arguments += ["--models", "lr", "svm_default_self_trained", "--conditions", "baseline", "bt_hi", "bt_all"]
    assert study.main(arguments) == 0
    with (tmp_path / "augmentation.csv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header == ["model", "condition", "seed", "f1", "recall", "auc"]
    assert [row[:2] for row in rows] == [["lr", "baseline"], ["lr", "bt_all"], ["svm_default_self_trained", "baseline"]]
    assert all(float(row[-1]) > 0.8 for row in rows)
    assert translated and set(translated) <= {row.text for row in load_split(data).labelled(0.05) if row.toxic}

    monkeypatch.delattr(study.Runner, "run")
    assert study.main([*arguments, "--images", str(tmp_path)]) == 0
    assert "| bt_hi | not run | .706 (.571) |" in capsys.readouterr().out
    assert (tmp_path / "augmentation-words.png").stat().st_size and (tmp_path / "augmentation-sweeps.png").exists()


def test_the_svm_makes_up_for_a_blind_partner(data, tmp_path, monkeypatch):
    monkeypatch.setitem(MODELS, "xlmr_base_short", Model("lr", {"c": 1.0}, with_svm=True))
    monkeypatch.setattr(runs, "raw_logits", lambda _, texts: np.random.default_rng(0).normal(size=(len(texts), 1)))
    chosen = ["--seeds", "0", "--models", "xlmr_base_short", "--conditions", "baseline"]
    assert study.main([str(data), str(tmp_path / "work"), str(tmp_path), *chosen]) == 0
    alone, together = (Tables(tmp_path).values(f"xlmr_base_short{end}", "baseline", "auc") for end in ("", "_with_svm"))
    assert alone[0] < 0.6 < 0.8 < together[0]
