import gzip
import json
import subprocess
import sys

import numpy as np
import pytest

from support.tiny import INSULTS, ORDINARY, labelled_csv
from toxlens import Scorer
from toxlens.cli import main
from toxlens_training.bilstm import trainer
from toxlens_training.bilstm.network import load_network, pad
from toxlens_training.bilstm.vocabulary import fit_vocabulary, word_tokenizer
from toxlens_training.recipe import TrainingError

pytestmark = pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")

SMALL = ["--epochs", "8", "--set", "units=32", "--set", "window=40", "--set", "learning_rate=0.01"]
WITHOUT_TORCH = """
import sys

class Absent:
    def find_spec(name, *rest):
        if name in ("torch", "transformers", "optimum"):
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Absent)
from toxlens.cli import main
sys.exit(main(sys.argv[1:]) or main(["export", "whole", "--out", "bundle"]))
"""


def train_arguments(folder, out):
    files = ["--data", folder / "data.csv", "--vectors", folder / "vectors.txt.gz", "--out", folder / out]
    return ["train", "bilstm", *map(str, files), *SMALL, "--set", "train_vectors=false"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Trained and exported where PyTorch cannot be imported."""
    folder = tmp_path_factory.mktemp("bilstm")
    labelled_csv(folder / "data.csv")
    rude = [*INSULTS[:3], *"白痴废物", "cretin"]
    words = [*rude, *ORDINARY, *(f"filler{number}" for number in range(1100))]
    vectors = np.random.default_rng(0).normal(0, 0.3, (len(words), 8))
    vectors[: len(rude), :4] += 1.5
    with gzip.open(folder / "vectors.txt.gz", "wt", encoding="utf-8") as file:
        file.writelines(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, vectors, strict=True))
    command = [sys.executable, "-c", WITHOUT_TORCH, *train_arguments(folder, "whole")]
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    assert "Warning" not in finished.stderr
    return folder


def operators(bundle):
    return json.loads((bundle / "report.json").read_text())["operators"]


def test_the_graph_is_one_quantized_lstm(folder):
    found = operators(folder / "bundle")
    assert found["DynamicQuantizeLSTM"] == 1
    assert not {"Loop", "Scan", "LSTM", "MatMulInteger"} & set(found)
    assert (folder / "bundle" / "model.onnx").stat().st_size < (
        folder / "whole" / "weights.safetensors"
    ).stat().st_size / 2


def test_standard_operators_keep_the_lstm_whole(folder):
    assert main(["export", str(folder / "whole"), "--out", str(folder / "standard"), "--standard-ops"]) == 0
    found = operators(folder / "standard")
    assert found["LSTM"] == 1
    assert not {"Loop", "DynamicQuantizeLSTM"} & set(found)


def test_the_bundle_scores_and_blames(folder):
    texts = ["the garden is lovely", "my moron train", "今天天气很好白痴", "the weather is lovely " * 40 + "idiot", "x"]
    results = Scorer(folder / "bundle").score_many(texts)
    assert [result.toxic for result in results[:4]] == [False, True, True, True]
    assert "moron" in texts[1][slice(*results[1].spans[0])]
    assert results[3].spans[-1][1] == len(texts[3])
    assert str(folder) not in (folder / "bundle" / "manifest.json").read_text()


def test_a_word_known_only_from_the_vectors_is_understood(folder):
    assert "cretin" not in (folder / "data.csv").read_text(encoding="utf-8")
    assert Scorer(folder / "bundle").score("this is my cretin").toxic


def test_padding_changes_nothing(folder):
    network = load_network(folder / "whole")
    padded = network(pad([[5, 9, 3], [4, 4, 7, 8, 9, 10, 11]]))[0]
    assert padded.numpy() == pytest.approx(network.read_one(np.array([[5, 9, 3]]))["logits"][0].numpy(), abs=1e-5)


def test_a_stopped_run_resumes(folder, monkeypatch, capsys):
    save = trainer.save_variables

    def save_then_stop(variables, path):
        save(variables, path)
        if path.name == trainer.PROGRESS:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(trainer, "save_variables", save_then_stop)
        assert main(train_arguments(folder, "stopped")) == 130
    assert main(train_arguments(folder, "stopped")) == 0
    assert "Resuming after epoch 1" in capsys.readouterr().err
    whole, stopped = (load_network(folder / name).classifier.kernel.numpy() for name in ("whole", "stopped"))
    assert stopped == pytest.approx(whole, abs=1e-3)


def test_han_characters_and_marks_are_words_by_themselves():
    words = ["ok", "你", "好", "don", "'", "t", "!", "😀"]
    assert word_tokenizer(words).encode("ok你好 don't!😀 new").tokens == [*words, "UNKNOWN"]


def test_without_vectors_repeated_words_start_at_random():
    tokenizer, embedding = fit_vocabulary(["a b", "a c", "a c"], None, size=10, width=6, seed=0)
    assert set(tokenizer.get_vocab()) == {"PAD", "UNKNOWN", "a"}
    assert embedding.shape == (3, 6) and embedding.std() > 0


def test_a_header_and_words_with_spaces_are_passed_over(tmp_path):
    (tmp_path / "v.vec").write_bytes(b"3 2\r\nThe 1 2 \r\n. . . 3 4\r\nthe 5 6\r\n")
    tokenizer, embedding = fit_vocabulary(["the"], tmp_path / "v.vec", size=10, width=50, seed=0)
    assert embedding[2:].tolist() == [[1, 2]] and tokenizer.token_to_id("the") == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\nb 1\n", "line 2"),
        (b"text,toxic\n", "line 1"),
        (b"a 1 nan\n", "line 1"),
        (b"\xff", "UTF-8"),
        (b"", "no vec"),
    ],
)
def test_a_bad_vector_file_is_named(tmp_path, content, message):
    (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(TrainingError, match=message):
        fit_vocabulary(["a"], tmp_path / "v.txt", size=10, width=4, seed=0)
