import json

import numpy as np
import onnx
import pytest
from scipy import sparse

from support.clients import http_client
from support.server import running_server
from support.tiny import labelled_csv
from toxlens import Scorer
from toxlens.cli import main
from toxlens_training.checkpoint import read_description
from toxlens_training.linear import LinearModel, _ratio_scales


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("svm")
    assert main(["train", "svm", "--data", str(labelled_csv(folder / "a.csv")), "--out", str(folder / "mine")]) == 0
    return folder


@pytest.mark.parametrize(("precision", "stored"), [("int8", onnx.TensorProto.INT8), ("fp32", onnx.TensorProto.FLOAT)])
def test_export_keeps_the_scores(folder, tmp_path, precision, stored):
    assert main(["export", str(folder / "mine"), "--out", str(tmp_path), "--precision", precision]) == 0
    weights = max(onnx.load(tmp_path / "model.onnx").graph.initializer, key=lambda tensor: len(tensor.raw_data))
    assert weights.data_type == stored
    assert json.loads((tmp_path / "report.json").read_text())["mean_drift"] < (0.01 if precision == "int8" else 1e-4)
    text = "my lovely moron garden"
    result = Scorer(tmp_path).score(text)
    assert result.toxic and result.categories == {}
    assert [text[start:end] for start, end in result.spans] == ["moron"]


def test_train_export_serve(folder):
    assert main(["export", str(folder / "mine"), "--out", str(folder / "bundle")]) == 0
    with running_server("--model", folder / "bundle") as server, http_client(server) as client:
        results = client.post("/score", json={"id": 1, "texts": ["今天 白痴", "今天 天气 很好"]}).json()["results"]
    assert [(result["toxic"], result["model"]) for result in results] == [(True, "mine"), (False, "mine")]


def test_ratio_scaling_leans_on_the_telling_words(folder, tmp_path):
    data = ["--data", str(folder / "a.csv"), "--set", "ratio_scaling=false"]
    assert main(["train", "svm", *data, "--out", str(tmp_path)]) == 0
    settings = read_description(tmp_path).settings
    scaled, plain = (
        LinearModel.load(path).logits(["moron", "garden"], settings) for path in (folder / "mine", tmp_path)
    )
    assert scaled[0] > plain[0] > 0 > scaled[1]


def test_ratio_scaling_favours_no_ngram_for_the_imbalance_alone():
    toxic = np.arange(100) < 10
    in_a_tenth_of_each_class, in_all, in_none = np.arange(100) % 10 == 0, np.ones(100), np.zeros(100)
    features = sparse.csr_matrix(np.column_stack([in_a_tenth_of_each_class, in_all, *[in_none] * 500]))
    assert _ratio_scales(features, toxic, np.ones(100)) == pytest.approx(0.25)


def test_another_run_or_other_files_are_never_overwritten(folder, capsys):
    weights = (folder / "mine" / "weights.safetensors").read_bytes()
    other = str(labelled_csv(folder / "b.csv", seed=1))
    assert main(["train", "svm", "--data", other, "--out", str(folder / "mine")]) == 2
    assert "other data or settings" in capsys.readouterr().err
    assert main(["train", "svm", "--data", other, "--out", str(folder)]) == 2
    assert "not empty" in capsys.readouterr().err
    assert (folder / "mine" / "weights.safetensors").read_bytes() == weights
