"""Other people's classifiers."""

import json
from pathlib import Path

import onnx
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer, BertConfig

from support.brittle_bundle import brittle_bundle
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
    assert export(str(source), tmp_path / "bundle", Options())["operators"]["MatMulNBits"] == 8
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
        (["none", "insult", "threat"], {}, ["insult", "threat"], 1 - LOGITS[0].softmax(0)[0]),
        (["obscene", "insult"], {}, ["obscene", "insult"], LOGITS[0, 0].sigmoid()),
        (["toxic", "spam"], {"function_to_apply": "sigmoid"}, [], LOGITS[0, 0].sigmoid()),
        (["toxic", "spam"], {"architectures": ["BertForMultiLabelSequenceClassification"]}, [], LOGITS[0, 0].sigmoid()),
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
        (["LABEL_0"], [], "--toxic-label"),
        (["other", "insult", "offensive"], ["insult"], "set problem_type"),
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


def cut(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:200])


def configured(**changes):
    def change(folder):
        (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))

    return change


def with_vocab_txt(folder, keep=None, extra=(), tokenizer_class="BertTokenizer"):
    """As older models are saved."""
    vocabulary = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))["model"]["vocab"]
    pieces = [*sorted(vocabulary, key=vocabulary.get)[:keep], *extra]
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": tokenizer_class}))
    (folder / "tokenizer.json").unlink()


def with_another_layer(folder):
    weights = load_file(folder / "model.safetensors") | {"hidden.weight": torch.zeros(64, 64)}
    save_file(weights, folder / "hidden.safetensors", {"format": "pt"})
    (folder / "hidden.safetensors").replace(folder / "model.safetensors")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (cut("config.json"), "config.json is truncated"),
        (cut("tokenizer.json"), "tokenizer.json is truncated"),
        (cut("model.safetensors"), "cannot load"),
        (lambda folder: (folder / "model.safetensors").write_text("version https://git-lfs.github.com"), "git lfs"),
        (lambda folder: (folder / "config.json").unlink(), "holds no model"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokenizer"),
        (lambda folder: (folder / "tokenizer.json").write_text("{}"), "tokenizer of .* is missing or damaged"),
        (lambda folder: with_vocab_txt(folder, keep=500), "cut short"),
        (lambda folder: with_vocab_txt(folder, extra=["added"]), "another model's"),
        (lambda folder: with_vocab_txt(folder, tokenizer_class="BertJapaneseTokenizer"), "Python code"),
        (configured(id2label={"1": "clean", "2": "toxic"}), "from 0"),
        (configured(architectures=["BertForTokenClassification"]), "not a sequence classifier"),
        (configured(auto_map={"AutoModelForSequenceClassification": "own.Model"}), "code of its own"),
        (with_another_layer, "hidden.weight"),
    ],
)
def test_a_faulty_folder_gets_its_cause(tmp_path, change, message):
    change(source := pretrained(tmp_path / "source", "bert"))
    with pytest.raises(ExportError, match=message):
        export(str(source), tmp_path / "new" / "bundle", Options())
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize(
    ("source", "message"),
    [("bundle", "a bundle already"), ("svm", "a bundle already"), ("bundle/model.onnx", "file"), ("./x", "no folder")],
)
def test_what_is_no_source_is_named(tmp_path, monkeypatch, source, message):
    monkeypatch.chdir(tmp_path)
    brittle_bundle(tmp_path / "bundle")
    with pytest.raises(ExportError, match=message):
        export(source, tmp_path / "out", Options())


def test_an_old_one_logit_model_is_exported_into_the_working_folder_inside_it(tmp_path, monkeypatch):
    with_vocab_txt(source := pretrained(tmp_path / "source", "bert", ["LABEL_0"]))
    (source / "onnx").mkdir()
    monkeypatch.chdir(source / "onnx")
    assert main(["export", "..", "--out", ".", "--toxic-label", "LABEL_0", "--precision", "fp32"]) == 0
    assert sorted(map(str, Path().iterdir())) == ["manifest.json", "model.onnx", "report.json", "tokenizer.json"]
    assert scores(Path()) == pytest.approx(own_logits(source).sigmoid()[:, 0].tolist(), abs=1e-5)


def test_trimming_keeps_a_script_s_every_letter_or_disowns_it(tmp_path, monkeypatch):
    monkeypatch.setattr("toxlens_export.foreign._MIN_HAN_CHARACTERS", 1)
    source = pretrained(tmp_path / "source", "bert")

    def trimmed(name, corpus):
        export(str(source), tmp_path / name, Options(int8=False, trim_to=corpus, check_texts=TEXTS))
        return Scorer(tmp_path / name)

    both = trimmed("both", [*TEXTS, "今天"])
    assert both.score("白痴").score != both.score("废物").score
    assert not trimmed("english", [*TEXTS * 100, "今天"]).score("白痴").supported
    with pytest.raises(ExportError, match="a larger corpus"):
        export(str(source), tmp_path / "few", Options(int8=False, trim_to=["a"], check_texts=TEXTS, max_mean_drift=0))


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
