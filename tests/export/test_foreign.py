"""Other people's classifiers."""

import json

import onnx
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer, BertConfig

from support.tiny import labelled_csv, pretrained
from toxlens import Scorer
from toxlens.cli import main
from toxlens_export.base import ExportError, Options
from toxlens_export.exporter import export
from toxlens_export.heads import read_head

FAMILIES = ["bert", "roberta", "xlm-roberta", "distilbert"]
TEXTS = ["the garden is lovely", "You MORON", "a really very lovely train film idiot book"]
MULTI = {"problem_type": "multi_label_classification"}


def own_logits(folder):
    """What the model gives when it is used in the usual way."""
    model, tokenizer = AutoModelForSequenceClassification.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    with torch.no_grad():
        return torch.cat([model(torch.tensor([tokenizer.encode(text)])).logits for text in TEXTS])


def scores(bundle):
    return [result.score for result in Scorer(bundle).score_many(TEXTS)]


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_fused_quantized_and_scores_as_its_source(tmp_path, family):
    source = pretrained(tmp_path / "source", family)
    export(str(source), tmp_path / "bundle", Options())
    graph = onnx.load(tmp_path / "bundle" / "model.onnx").graph
    operators = [node.op_type for node in graph.node]
    assert operators.count("QAttention") == 2 and operators.count("SkipLayerNormalization") >= 4
    assert operators.count("MatMulInteger") >= 6 and "Softmax" not in operators
    assert {weight.data_type for weight in graph.initializer if len(weight.raw_data) > 20_000} == {
        onnx.TensorProto.INT8
    }
    assert [entry.name for entry in graph.input] == ["input_ids"]
    assert scores(tmp_path / "bundle") == pytest.approx(own_logits(source).softmax(1)[:, 1].tolist(), abs=0.01)
    assert Scorer(tmp_path / "bundle").score("lovely " * 500).supported


@pytest.mark.parametrize("family", FAMILIES)
def test_trimming_changes_no_score_on_its_corpus(tmp_path, family):
    source = pretrained(tmp_path / "source", family)
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(TEXTS))
    options = ["--precision", "fp32", "--trim-to", str(corpus), "--data", str(corpus)]
    assert main(["export", str(source), "--out", str(tmp_path / "bundle"), *options]) == 0
    report = json.loads((tmp_path / "bundle" / "report.json").read_text())
    assert report["vocabulary"] < 400 and report["texts"] == len(TEXTS)
    assert scores(tmp_path / "bundle") == pytest.approx(own_logits(source).softmax(1)[:, 1].tolist(), abs=1e-5)


def test_standard_operators_and_several_labels(tmp_path):
    source = pretrained(tmp_path / "source", "bert", ("identity_attack", "spam", "Toxicity"), **MULTI)
    export(str(source), tmp_path / "bundle", Options(standard_ops=True))
    graph = onnx.load(tmp_path / "bundle" / "model.onnx")
    onnx.checker.check_model(graph, full_check=True)
    assert {entry.domain for entry in graph.opset_import} == {""}
    assert "MatMulInteger" in {node.op_type for node in graph.graph.node}
    expected = own_logits(source).sigmoid()[0].tolist()
    result = Scorer(tmp_path / "bundle").score(TEXTS[0])
    assert result.score == pytest.approx(expected[2], abs=0.01)
    assert result.categories == pytest.approx({"identity_hate": expected[0]}, abs=0.01)
    assert not Scorer(tmp_path / "bundle").score("今天天气很好").supported


def test_a_model_that_quantizes_badly_gets_blockwise_products(tmp_path, monkeypatch):
    monkeypatch.setattr("toxlens_export.graph._MAX_ERROR", 0)
    source = pretrained(tmp_path / "source")
    assert export(str(source), tmp_path / "bundle", Options())["operators"]["MatMulNBits"] >= 6
    assert scores(tmp_path / "bundle") == pytest.approx(own_logits(source).softmax(1)[:, 1].tolist(), abs=0.01)


LOGITS = torch.tensor([[1.0, -2.0, 0.5]])


@pytest.mark.parametrize(
    ("labels", "config", "named", "expected"),
    [
        (["toxic"], {}, [], LOGITS[0, 0].sigmoid()),
        (["LABEL_0"], {}, ["0"], LOGITS[0, 0].sigmoid()),
        (["toxic", "non-toxic"], {}, [], LOGITS[0, :2].softmax(0)[0]),
        (["LABEL_0", "LABEL_1"], {}, ["label_1"], LOGITS[0, :2].softmax(0)[1]),
        (["hate speech", "normal", "offensive"], {}, [], 1 - LOGITS[0].softmax(0)[1]),
        (["insult", "threat", "toxic"], {}, [], LOGITS[0, 2].sigmoid()),
        (["spam", "rude", "mean"], MULTI, ["rude", "mean"], LOGITS[0, 2].sigmoid()),
    ],
)
def test_heads(labels, config, named, expected):
    head = read_head(BertConfig(id2label=dict(enumerate(labels)), **config), named)
    assert head(LOGITS[:, : len(labels)])[0, 0].sigmoid() == pytest.approx(expected.item())


@pytest.mark.parametrize(
    ("labels", "named", "message"),
    [
        (["LABEL_0", "LABEL_1"], [], "--toxic-label"),
        (["negative", "positive"], [], "--toxic-label"),
        (["toxic", "rude", "neutral"], [], "--toxic-label"),
        (["a", "b"], ["c"], "not one of this model's labels: a, b"),
        (["a", "b"], ["a", "b"], "every class"),
    ],
)
def test_an_unclear_head_is_not_guessed(labels, named, message):
    with pytest.raises(ExportError, match=message):
        read_head(BertConfig(id2label=dict(enumerate(labels))), named)


def test_an_encoder_without_a_head_is_refused(tmp_path):
    with pytest.raises(ExportError, match="not a trained sequence classifier"):
        export(str(pretrained(tmp_path / "source", classifier=False)), tmp_path / "bundle", Options())


def test_pickled_weights_are_refused(tmp_path):
    source = pretrained(tmp_path / "source")
    torch.save(load_file(source / "model.safetensors"), source / "pytorch_model.bin")
    (source / "model.safetensors").unlink()
    with pytest.raises(ExportError, match="pickled"):
        export(str(source), tmp_path / "bundle", Options())


def test_a_models_own_code_never_runs(tmp_path):
    source = pretrained(tmp_path / "source")
    (source / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (source / "config.json").write_text(
        json.dumps({"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}})
    )
    with pytest.raises(ExportError, match="cannot load"):
        export(str(source), tmp_path / "bundle", Options())
    assert not (tmp_path / "ran").exists()


def test_a_failed_check_leaves_nothing(tmp_path, capsys):
    source, data = pretrained(tmp_path / "source"), labelled_csv(tmp_path / "data.csv", 30)
    assert main(["export", str(source), "--out", str(tmp_path / "out"), "--data", str(data), "--max-drift", "0"]) == 2
    assert "differs from its source on " in capsys.readouterr().err
    assert sorted(tmp_path.iterdir()) == [data, source]


def test_an_occupied_folder_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ExportError, match="not an empty folder"):
        export("anything", tmp_path, Options())
    assert (tmp_path / "notes.txt").read_text() == "mine"
