import json
import random

import numpy as np
import pytest
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from support.clients import open_socket
from support.server import running_server
from support.tiny import labelled_csv, pretrained
from toxlens.cli import main
from toxlens_training.corpus import Example
from toxlens_training.transformer import trainer
from toxlens_training.transformer.variations import Variations

RECIPE = """
kind = "xlmr"
name = "tiny"
[[sources]]
path = "./data.csv"
[model]
base = "{base}"
layers = 1
vocabulary = 1700
window = 30
overlap = 4
epochs = 6
batch_tokens = 128
learning_rate = 2e-3
embedding_learning_rate = 1e-2
disguised_share = 0.05
mixed_share = 0.05
save_seconds = {save_seconds}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("xlmr")
    labelled_csv(folder / "data.csv")
    pretrained(folder / "base", classifier=False)
    assert train(folder, "whole") == 0
    return folder


def train(folder, out, save_seconds=100):
    (folder / "recipe.toml").write_text(RECIPE.format(base=(folder / "base").as_posix(), save_seconds=save_seconds))
    return main(["train", "--recipe", str(folder / "recipe.toml"), "--out", str(folder / out)])


def test_train_export_serve(folder):
    assert Tokenizer.from_file(str(folder / "whole" / "tokenizer.json")).get_vocab_size() == 1700
    assert main(["export", str(folder / "whole"), "--out", str(folder / "bundle")]) == 0
    assert json.loads((folder / "bundle" / "report.json").read_text())["operators"]["QAttention"] == 1
    texts = ["the garden is lovely", "the weather is really very lovely " * 20 + "moron", "今天 白痴"]
    with running_server("--model", folder / "bundle") as server, open_socket(server) as socket:
        results = socket.ask({"id": 1, "texts": texts})["results"]
    assert socket.greeting["model"] == "tiny"
    assert [result["toxic"] for result in results] == [False, True, True]
    assert results[1]["spans"][-1][1] == len(texts[1])


def test_a_stopped_run_resumes_to_the_same_weights(folder, monkeypatch, capsys):
    save = trainer.save_progress

    def save_then_stop(run_folder, step, *state):
        if step == 7:
            save(run_folder, step, *state)
            raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "save_progress", save_then_stop)
    assert train(folder, "stopped", save_seconds=0) == 130
    assert main(["export", str(folder / "stopped"), "--out", str(folder / "early")]) == 2
    assert "has not finished" in capsys.readouterr().err
    assert train(folder, "stopped", save_seconds=0) == 0
    assert "resuming after step 7" in capsys.readouterr().err
    weights = [(folder / name / "weights.safetensors").read_bytes() for name in ("whole", "stopped")]
    assert weights[0] == weights[1]


def test_the_starting_weights_can_be_averaged_back_in(folder):
    def further(out, share):
        settings = ["--base", str(folder / "whole"), "--epochs", "1", "--set", f"base_share={share}"]
        assert main(["train", "xlmr", "--data", str(folder / "data.csv"), "--out", str(folder / out), *settings]) == 0

    further("plain", 0)
    further("averaged", 0.25)
    start, plain, averaged = (
        load_file(folder / name / "weights.safetensors")["classifier.weight"] for name in ("whole", "plain", "averaged")
    )
    assert not np.allclose(start, plain)
    np.testing.assert_allclose(averaged, 0.25 * start + 0.75 * plain, atol=1e-6)


def test_variations_keep_labels_and_spans():
    clean = Example("my friend made a great cake", 0, 0, (0,) * 6, 1, None)
    rude = Example("what a cretin", 0, 1, (1,) * 6, 1, ((7, 13),))
    variations = Variations([clean], lambda word: word == "cretin", random.Random(0))
    for _ in range(10):
        mixed = variations.mixed(rude)
        assert mixed.toxic and [mixed.text[start:end] for start, end in mixed.spans] == ["cretin"]
    assert len({variations.disguised(rude).text for _ in range(20)}) > 8
    with_group, with_swearing = variations.clean_insertions(5)
    assert len(with_group.text.split()) == len(with_swearing.text.split()) == 7
    assert (with_group.targets, with_swearing.targets) == ((0,) * 6, (0, 0, 1, 0, 0, 0))
