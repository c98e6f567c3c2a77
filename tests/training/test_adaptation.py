import csv
import json
import random

import numpy as np
import pytest
import torch

from support.tiny import labelled_csv, pretrained
from toxlens import Scorer
from toxlens.bundle import Manifest, find_bundle, read_manifest
from toxlens.cli import main
from toxlens_export import graph
from toxlens_training import adaptation
from toxlens_training.checkpoint import read_description, write_description
from toxlens_training.recipe import TrainingError
from toxlens_training.transformer.from_bundle import checkpoint_from_bundle
from toxlens_training.transformer.hardware import encoder_options
from toxlens_training.transformer.network import Network
from toxlens_training.transformer.settings import Settings


def tiny_checkpoint(folder, family):
    from transformers import AutoModel

    pretrained(folder, family, classifier=False, pad_token_id=1)
    network = Network(AutoModel.from_pretrained(folder, **encoder_options()), 2)
    network.set_exits({1: 0.25})
    with torch.no_grad():
        for weight in network.parameters():
            weight.add_(0.05 * torch.randn_like(weight))
    network.encoder.config.exit_shifts = {"1": [-1.0, -0.5]}
    network.save(folder)
    reading = {"prefix": [0], "suffix": [2], "window": 30, "overlap": 4, "span_logit": 0, "exit_bars": {"1": 0.25}}
    reading |= {"exit_shifts": {"1": [-1.0, -0.5]}, "sentence_penalty": 3.0}
    calibration = [[0.5, 1.0], [2.0, -1.0]]
    write_description(folder, Manifest("t", "transformer", ["insult"], calibration, 0.5, ["Latin"], "folded", reading))
    return network.state_dict()


@pytest.mark.parametrize(
    ("family", "precision", "operator", "tolerance"),
    [
        ("bert", "fp32", "Attention", 1e-6),
        ("xlm-roberta", "int8", "QAttention", 0.01),
        ("bert", "int8", "MatMulNBits", 0.01),
    ],
)
def test_a_bundle_gives_back_its_weights(tmp_path, monkeypatch, family, precision, operator, tolerance):
    monkeypatch.setattr(graph, "_MAX_ERROR", -1 if operator == "MatMulNBits" else 100)
    expected = tiny_checkpoint(tmp_path / "first", family)
    assert main(["export", str(tmp_path / "first"), "--out", str(tmp_path / "bundle"), "--precision", precision]) == 0
    assert operator in json.loads((tmp_path / "bundle" / "report.json").read_text())["operators"]

    checkpoint_from_bundle(tmp_path / "bundle", tmp_path / "again")
    network = Network.load(tmp_path / "again")
    assert network.encoder.config.model_type == family
    assert read_description(tmp_path / "again").calibration == [[1, 0], [1, 0]]
    assert network.exit_bars == {1: 0.25 * 0.5 + 1}
    assert network.encoder.config.exit_shifts == {"1": [-0.5, -1.0]}
    assert read_description(tmp_path / "again").settings["sentence_penalty"] == 1.5
    for head in ("classifier", "exits.1.classifier"):
        expected[f"{head}.weight"] *= torch.tensor([[0.5], [2.0]])
        expected[f"{head}.bias"] = expected[f"{head}.bias"] * torch.tensor([0.5, 2.0]) + torch.tensor([1.0, -1.0])
    torch.testing.assert_close(network.state_dict(), expected, atol=tolerance, rtol=0)


def test_other_bundles_are_refused(tmp_path, capsys):
    with pytest.raises(TrainingError, match="not an xlmr model"):
        checkpoint_from_bundle(find_bundle("svm"), tmp_path / "checkpoint")
    command = ["train", "xlmr", "--data", str(labelled_csv(tmp_path / "data.csv")), "--out", str(tmp_path / "out")]
    assert main([*command, "--base", "svm"]) == main([*command, "--set", "layers=2"]) == 2
    assert "'layers' cannot change" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_plain_loss_adapts_without_rereading():
    settings = adaptation.Adaptation(find_bundle("xlmr")).model_settings
    assert Settings(**settings({"plain_loss": True})).sentence_penalty == 0 < settings({})["sentence_penalty"]


def test_corrections_adapt_the_bundled_model_and_keep_the_rest(tmp_path, monkeypatch):
    # A tenth of the usual rehearsal, for speed.
    every_text = adaptation.read_texts
    monkeypatch.setattr(adaptation, "read_texts", lambda paths: list(every_text(paths))[::10])
    monkeypatch.setattr(adaptation, "_HELD_OUT", 100)
    chance = random.Random(0)
    openings = ["you are such a", "what a", "typical", "go home,", "spoken like a", "another", "he is a", "look, a"]
    rows = [
        (f"{opening} {'teapot' if toxic else chance.choice(['friend', 'gardener', 'poet'])} {ending}".strip(), toxic)
        for opening in openings
        for ending in ["", "again", "today", "honestly", "as usual"]
        for toxic in (0, 1)
    ]
    quotation = "We read the play in class. It was first staged in spring. You are a fool. That line opens act two."
    rows += [(f"{quotation} See page {page}.", 0) for page in range(4)]
    with (tmp_path / "corrections.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([("text", "toxic"), *rows])
    assert main(["train", "xlmr", "--data", str(tmp_path / "corrections.csv"), "--out", str(tmp_path / "ours")]) == 0
    assert main(["export", str(tmp_path / "ours"), "--out", str(tmp_path / "bundle")]) == 0

    bundled, adapted = Scorer("xlmr"), Scorer(tmp_path / "bundle")
    assert not bundled.score("she is a teapot").toxic and adapted.score("she is a teapot").toxic
    assert bundled.score(quotation).toxic and not adapted.score(quotation).toxic
    assert adapted.score("The footbridge opens in spring. " * 9 + "Go kill yourself. The path stays open.").toxic
    assert adapted.categories == bundled.categories
    texts = ["Shut up, you stupid idiot.", "你这个白痴，滚出去", "Thanks for the lovely recipe!", "今天天气很好"]
    before, after = bundled.score_many(texts), adapted.score_many(texts)
    assert [result.toxic for result in after] == [True, True, False, False]
    assert "idiot" in "".join(texts[0][start:end] for start, end in after[0].spans)
    categories = [[list(result.categories.values()) for result in results] for results in (before, after)]
    assert np.abs(np.subtract(*categories)).mean() < 0.05
    assert read_manifest(tmp_path / "bundle").provenance["model"]["base"] == "xlmr"
    assert len({read_manifest(scorer.folder).settings["span_logit"] for scorer in (bundled, adapted)}) == 1
