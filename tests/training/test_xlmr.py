import json
import random
from contextlib import nullcontext

import numpy as np
import onnx
import pytest
import torch
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from support.clients import open_socket
from support.server import running_server
from support.tiny import INSULTS, labelled_csv, pretrained
from toxlens.backends.base import open_session
from toxlens.backends.sequence import Windower
from toxlens.cli import main
from toxlens_training.corpus import Example, load_corpus
from toxlens_training.graphs import graphs_in
from toxlens_training.recipe import Locations, Recipe, Source
from toxlens_training.transformer import hardware, reading, sampling, trainer
from toxlens_training.transformer.exits import highest_bars, matching_shifts
from toxlens_training.transformer.hardware import CPU
from toxlens_training.transformer.narrowing import narrow
from toxlens_training.transformer.network import Network
from toxlens_training.transformer.objective import Objective
from toxlens_training.transformer.precision import ReducedWeights, reduced_precision
from toxlens_training.transformer.reading import framing, windower_in, windows_of
from toxlens_training.transformer.sampling import Batch, Plan
from toxlens_training.transformer.settings import Settings
from toxlens_training.transformer.variations import Variations

RECIPE = """
kind = "xlmr"
name = "tiny"
[[sources]]
path = "./data.csv"
[model]
base = "{base}"
layers = 0
feed_forward = 96
exits = [1]
sentence_penalty = 2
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
    operators = json.loads((folder / "bundle" / "report.json").read_text())["operators"]
    assert (operators["QAttention"], operators["If"]) == (2, 1)
    texts = ["the garden is lovely", "the weather is really very lovely " * 20 + "moron", "今天 白痴"]
    with running_server("--model", folder / "bundle") as server, open_socket(server) as socket:
        results = socket.ask({"id": 1, "texts": texts})["results"]
    assert socket.greeting["model"] == "tiny"
    assert [result["toxic"] for result in results] == [False, True, True]
    assert results[1]["spans"][-1][1] == len(texts[1])


def test_suspect_pieces_keep_their_meaning_in_a_trimmed_bundle(folder):
    def suspects(name):
        tokenizer = Tokenizer.from_file(str(folder / name / "tokenizer.json"))
        settings = json.loads(next((folder / name).glob("[cm]*t.json")).read_text())["settings"]
        assert settings["sentence_penalty"] == 2
        return set(map(tokenizer.id_to_token, settings["suspect_pieces"])), set(tokenizer.get_vocab())

    data = str(folder / "data.csv")
    options = ["--precision", "fp32", "--trim-to", data, "--data", data]
    assert main(["export", str(folder / "whole"), "--out", str(folder / "trimmed"), *options]) == 0
    (listed, every), (kept, fewer) = suspects("whole"), suspects("trimmed")
    assert len(listed) == 300 and "▁moron" in kept
    assert fewer < every and kept == listed & fewer


def test_bf16_weights_give_the_gradients_of_autocast(folder):
    network, ids = Network.load(folder / "whole"), torch.arange(4, 44).reshape(4, 10)

    def gradients(context):
        network.zero_grad()
        with context:
            for batch in ids.split(2):
                with reduced_precision(CPU):
                    loss = network(batch).logits.sum()
                loss.backward()
        return torch.cat([weight.grad.flatten() for weight in network.encoder.encoder.parameters()])

    plain, reduced = gradients(nullcontext()), gradients(ReducedWeights(network.encoder, CPU).in_use())
    assert (plain - reduced).norm() < 0.01 * plain.norm()
    assert {weight.dtype for weight in network.parameters()} == {torch.float32}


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


def test_the_processes_that_feed_a_gpu_change_no_weight(folder, monkeypatch):
    def as_for_a_gpu(prepare, parts, _):
        return hardware.prepared_ahead(prepare, parts, torch.device("cuda"))

    monkeypatch.setattr(hardware, "_MIN_PARTS_FOR_WORKERS", 1)
    monkeypatch.setattr(hardware, "_MAX_WORKERS", 1)
    for module in (sampling, reading):
        monkeypatch.setattr(module, "prepared_ahead", as_for_a_gpu)
    assert train(folder, "fed") == 0
    weights = [(folder / name / "weights.safetensors").read_bytes() for name in ("whole", "fed")]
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


def test_a_clean_window_leaves_before_the_last_layer(folder):
    assert main(["export", str(folder / "whole"), "--out", str(folder / "exits"), "--precision", "fp32"]) == 0
    graph = onnx.load(folder / "exits" / "model.onnx").graph
    assert [sum(node.op_type == "Attention" for node in part.node) for part in graphs_in(graph)] == [1, 1, 0]
    assert not any(part.initializer for part in list(graphs_in(graph))[1:])
    session, network = open_session(folder / "exits"), Network.load(folder / "whole")
    tokenizer = Tokenizer.from_file(str(folder / "exits" / "tokenizer.json"))
    for text, leaves in (("the garden is lovely", True), ("the garden moron", False)):
        ids = torch.tensor([[0, *tokenizer.encode(text).ids, 2]])
        logits, token_logits = session.run(None, {"input_ids": ids.numpy()})
        outputs = network(ids)
        (early,), shift = outputs.exit_logits, torch.tensor(network.encoder.config.exit_shifts["1"])
        expected = early + shift if leaves else 0.7 * outputs.logits + 0.3 * early
        np.testing.assert_allclose(logits, expected.detach(), atol=1e-3)
        assert token_logits.shape == ids.shape and (token_logits.max() < -50) == leaves


def test_exits_lose_no_more_of_any_source_than_their_cost():
    chance = np.random.default_rng(0)
    sources = np.repeat([0, 1], [2000, 200])
    # The small source is the one that early layers get wrong.
    early = chance.normal(np.where(sources, -2, 3)[:, None], 2, (len(sources), 2))
    bars = highest_bars(np.column_stack([early, np.ones(len(sources))]), sources, 0.05)
    assert 0.03 < (early[sources == 1] < bars).any(1).mean() <= 0.05


def test_windows_that_leave_early_average_what_a_full_reading_gives_them():
    # Windows of [first exit, second exit, full reading]. Two leave at the first, one at the second, one stays.
    logits = np.array([[-4, -5, -6], [-5, -5, -9], [0, -4, -5], [1, 1, 3]], dtype=float)[..., None]
    assert matching_shifts(logits, [-3, -3]) == [[-3], [-1]]
    assert matching_shifts(logits, [-20, -20]) == [[0], [0]]


def test_narrowing_drops_the_units_that_matter_least(folder):
    network = Network.load(folder / "whole")
    batches = windows_of(windower_in(folder / "whole", framing(30, 4)), 1, CPU, ["the garden is lovely", "moron"])
    with torch.no_grad():
        for layer in network.encoder.encoder.layer:
            layer.intermediate.dense.weight[::2] = 0
            layer.intermediate.dense.bias[::2] = 1
        before = network(*batches[0].on(CPU)).logits
        narrow(network.encoder, 48, batches)
        assert network.encoder.encoder.layer[1].output.dense.weight.shape == (64, 48)
        np.testing.assert_allclose(network(*batches[0].on(CPU)).logits, before, atol=1e-4)


def test_a_checkpoint_teaches_scores_and_spans(folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    source = Source("data.csv", teachers={str(folder / "whole"): 1}, teacher_share=0.5, remixes=2)
    corpus = load_corpus(Recipe("xlmr", [source]), Locations(folder))
    remixed = [row for row in corpus.training if row.remixed]
    assert len(remixed) > 300 and not {row.text for row in remixed} & {row.text for row in corpus.validation}
    assert {row.targets[0] for row in corpus.validation} == {0, 1}
    assert np.mean([row.toxic == any(word in row.text for word in INSULTS) for row in remixed]) > 0.9
    blamed = ["".join(row.text[start:end] for start, end in row.spans) for row in remixed if row.toxic]
    assert np.mean([any(word in text for word in INSULTS) for text in blamed]) > 0.8


def test_every_row_is_drawn_once_an_epoch_in_steps_of_the_size_asked_for(folder):
    corpus = load_corpus(Recipe("xlmr", [Source("data.csv")]), Locations(folder))
    tokenizer = Tokenizer.from_file(str(folder / "whole" / "tokenizer.json"))
    plan = Plan(corpus, tokenizer, Windower(tokenizer, framing(30, 4)), Settings(epochs=2, batch_rows=16), 0)
    steps = list(plan.steps_after(0, CPU))
    assert len(steps) == plan.steps and {sum(len(batch.ids) for batch in step) for step in steps} <= {15, 16}
    drawn = [
        ids[mask][1:-1].tolist()
        for step in steps
        for batch in step
        for ids, mask in zip(batch.ids, batch.mask, strict=True)
    ]
    assert sorted(drawn) == sorted(2 * [tokenizer.encode(row.text).ids for row in corpus.training])


@pytest.mark.parametrize(("settings", "times"), [({"toxic_weight": 3}, 3), ({"focal_gamma": 2}, 0.25)])
def test_class_weight_and_focal_loss_scale_a_toxic_rows_loss(folder, settings, times):
    network = Network.load(folder / "whole")
    network.set_exits({})
    torch.nn.init.zeros_(network.classifier.weight)
    torch.nn.init.zeros_(network.classifier.bias)
    ids, ones = np.array([[0, 9, 2]]), np.ones(1, dtype=np.float32)
    batch = Batch(ids, ids >= 0, ids * 0, ones[None], ones, ones, np.zeros(1, dtype=int))
    loss = Objective(network, [0], 1, Settings(plain_loss=True, **settings))(batch)
    assert loss.item() == pytest.approx(times * np.log(2))
