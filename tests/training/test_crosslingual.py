import csv
import gzip
import re
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from support.tiny import INSULTS, labelled_rows, pretrained
from toxlens.errors import ToxlensError
from toxlens_training.studies.crosslingual import __main__ as command
from toxlens_training.studies.crosslingual import schedule
from toxlens_training.studies.crosslingual.choice import Evidence, name_of
from toxlens_training.studies.crosslingual.data import Data
from toxlens_training.studies.crosslingual.design import BASE, FINALISTS, FIRST_STAGE, SCALED, SWEEPS, UNSCALED
from toxlens_training.studies.crosslingual.intervals import accuracy_difference, accuracy_interval, auc_difference
from toxlens_training.studies.crosslingual.plan import planned
from toxlens_training.studies.crosslingual.runs import Logits, Run, cross_validation
from toxlens_training.studies.crosslingual.task import carry_out, task_for
from toxlens_training.studies.crosslingual.thresholds import verdicts

MODELS = {model.name: model for model in (*SCALED, *UNSCALED, *FINALISTS, *SWEEPS)}


def write_table(path, rows, header=("text", "toxic")):
    path.parent.mkdir(parents=True, exist_ok=True)
    with gzip.open(f"{path}.csv.gz", "wt", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def rows_of(name, count):
    return [(f"{name}{at} {text}", label) for at, (text, label) in enumerate(labelled_rows(count, name))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crosslingual")
    posts, test = [*rows_of("post", 59), ("幹 爛\n幹你娘 操", 1)], rows_of("test", 30)
    write_table(folder / "train/zh/ptt", posts)
    write_table(folder / "test/zh/ptt", test)
    write_table(folder / "train/en/jigsaw", rows_of("english", 600))
    for name in ("insults", "sccd", "cold"):
        write_table(folder / "train/zh" / name, [*rows_of(name, 21), test[0]])
    moods = [(text, "hate") for text, _ in [*rows_of("hate", 20), posts[0]]]
    signed = (f"{max((text for text, _ in test), key=len)} -- signature", "hate")
    write_table(folder / "unlabelled/zh/ptt_moods", [*moods, signed, ("開心", "happy")], ("text", "board"))
    return folder


def pretend_training(task, failing=()):
    """Every model spots the insults through some noise, and the self-trained one through the least."""
    if task.run.model.name in failing:
        raise MemoryError
    chance = np.random.default_rng(list(task.run.name.encode()))
    noise = 1 if task.run.model.teachers else 8
    return {
        name: np.array([3 if any(word in text for word in INSULTS) else -3 for text in texts])
        + chance.normal(0, noise, len(texts))
        for name, texts in task.scored.items()
    }


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize(
    ("name", "posts", "english"),
    [
        ("M_o", (0, 0), (400, 40)),
        ("M_ro", (0, 0), (400, 400)),
        ("M_ru", (0, 0), (40, 40)),
        ("M_cro", (39, 39), (0, 0)),
        ("M_cru", (21, 21), (0, 0)),
        ("M_mix", (5 * 39, 5 * 21), (400, 40)),
        ("M_mix_thesis", (39, 21), (400, 40)),
        ("M_msp", (39, 21), (50, 10)),
    ],
)
def test_each_model_gets_its_clean_and_toxic_rows(folder, name, posts, english):
    counts = Counter((row.text.startswith("english"), row.toxic) for row in Data(folder).training(Run(MODELS[name])))
    assert [counts[language, toxic] for language in (False, True) for toxic in (False, True)] == [*posts, *english]


def test_held_out_and_test_posts_are_never_learnt(folder):
    data = Data(folder)
    assert (np.sum([data.held_out(run) for run in cross_validation(FIRST_STAGE)], axis=0) == 1).all()
    for run in (run for model in (FIRST_STAGE, *SWEEPS) for run in cross_validation(model)):
        unseen = [*data.test, *np.array(data.posts)[data.held_out(run)]]
        assert not {row.text for row in unseen} & {row.text for row in data.training(run)}
    assert [row.text[:4] for row in data.unlabelled] == ["hate"] * 20
    assert data.varied.tolist() == [True] * 59 + [False]


def test_a_failure_stops_only_what_needs_it_and_the_study_resumes(folder, tmp_path, monkeypatch, capsys):
    arguments = [str(folder), str(tmp_path / "work"), str(tmp_path), "--preset", "repeated"]
    monkeypatch.setattr(command, "start_worker", lambda threads: ThreadPoolExecutor(1))
    monkeypatch.setattr("toxlens_training.studies.crosslingual.plan.SWEEPS", SWEEPS[:1])
    monkeypatch.setattr("toxlens_training.studies.crosslingual.plan._SMALLER_BATCHES", ())
    monkeypatch.setattr(schedule, "carry_out", partial(pretend_training, failing=("first_stage", "M_ro")))
    assert command.main(arguments) == 1
    assert "base_self_trained-0-2" in capsys.readouterr().err
    assert {row["model"] for row in table(tmp_path / "crosslingual.csv")} == {
        "M_best",
        *(model.name for model in SCALED if model.name != "M_ro"),
    }

    monkeypatch.setattr(schedule, "carry_out", pretend_training)
    assert command.main([*arguments, "--plot", str(tmp_path / "plot.png")]) == 0
    printed = capsys.readouterr().out
    assert sorted(re.findall("finished M_.*", printed)) == ["finished M_ro-0-all", "finished M_ro-1-all"]
    assert "M_best is base_self_trained," in printed
    assert "| M_best | 3 | " in printed and "(88.3) |" in printed
    best = [row for row in table(tmp_path / "crosslingual.csv") if row["model"] == "M_best"]
    assert [(row["seed"], row["auc"]) for row in best] == [("0", "1.0000"), ("1", "1.0000"), ("2", "1.0000")]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")

    # The choice is the same whatever the test's labels are.
    other = shutil.copytree(folder, tmp_path / "other")
    write_table(other / "test/zh/ptt", [(text, 1 - label) for text, label in rows_of("test", 30)])
    assert name_of(Evidence(Data(other), Logits(tmp_path / "work/logits.csv")).best()) == "base_self_trained"


def test_sweeps_are_compared_on_the_splits_that_both_have(folder, tmp_path):
    data, logits = Data(folder), Logits(tmp_path / "logits.csv")
    for name, seed, sign in (("compact", 0, 1), ("compact", 1, -1), ("compact_focal", 0, 1)):
        for run in cross_validation(MODELS[name], seed):
            logits.save(run, {"posts": sign * (data.toxic[data.held_out(run)] - 0.5)}, seconds=1)
    assert command.main([str(folder), str(tmp_path), str(tmp_path), "--report-only"]) == 0
    [focal] = table(tmp_path / "crosslingual-sweeps.csv")
    assert [float(focal[figure]) for figure in ("auc", "gain", "low", "high")] == [1, 0, 0, 0]


def test_best_row_never_mixes_two_models(folder, tmp_path, capsys):
    data, logits = Data(folder), Logits(tmp_path / "logits.csv")
    for name, sign, seeds in (("compact", -1, 3), ("compact_focal", 1, 1)):
        right = {"posts": sign * (data.toxic - 0.5), "test": sign * (data.test_toxic - 0.5)}
        for run in cross_validation(MODELS[name]):
            logits.save(run, {"posts": right["posts"][data.held_out(run)]}, seconds=1)
        for seed in range(seeds):
            logits.save(Run(MODELS[name], seed), right, seconds=1)
    assert command.main([str(folder), str(tmp_path), str(tmp_path), "--report-only"]) == 0
    assert "compact_focal leads in cross-validation" in capsys.readouterr().out
    assert [row["auc"] for row in table(tmp_path / "crosslingual.csv")] == ["0.0000"] * 3


def test_chosen_models_run_with_what_they_need(folder, tmp_path):
    evidence = Evidence(Data(folder), Logits(tmp_path / "logits.csv"))
    runs = planned("repeated", evidence, set(), only=["M_c", "base_staged"])
    assert {run.model.name for run in runs} == {"M_c", "first_stage", "base_staged"}


def test_the_default_preset_is_the_ten_and_refuses_other_names(folder, tmp_path):
    evidence = Evidence(Data(folder), Logits(tmp_path / "logits.csv"))
    assert list(planned("scaled", evidence, set())) == list(map(Run, SCALED))
    with pytest.raises(ToxlensError, match="scaled has no compact;"):
        command.main([str(folder), str(tmp_path), str(tmp_path), "--only", "M_c", "compact"])


def test_only_the_winner_meets_the_test_and_only_after_every_sweep(folder, tmp_path):
    evidence = Evidence(Data(folder), Logits(tmp_path / "logits.csv"))
    for name, sign in (("compact", -1), ("compact_focal", 1)):
        runs = planned("sweeps", evidence, set(), only=["compact", "compact_focal"])
        assert {run.fold for run in runs} == {0, 1, 2}
        for run in cross_validation(MODELS[name]):
            evidence.logits.save(run, {"posts": sign * evidence.data.toxic[evidence.data.held_out(run)]}, seconds=1)
    runs = planned("sweeps", evidence, set(), only=["compact", "compact_focal"])
    assert [run.name for run in runs if run.fold is None] == [f"compact_focal-{seed}-all" for seed in range(3)]


def test_the_thesis_preset_is_the_ten_at_the_published_batch(folder, tmp_path):
    evidence = Evidence(Data(folder), Logits(tmp_path / "logits.csv"))
    tasks = [task_for(run, evidence, tmp_path, {BASE: BASE}) for run in planned("thesis", evidence, set())]
    assert [(task.settings["batch_rows"], task.settings["epochs"]) for task in tasks] == [(64, 5)] * 10


def test_a_second_stage_trains_from_the_first_and_leaves_only_logits(folder, tmp_path):
    evidence = Evidence(Data(folder), Logits(tmp_path / "logits.csv"))
    bases = {BASE: str(pretrained(tmp_path / "base", classifier=False, max_position_embeddings=130))}
    quick = {"learning_rate": 2e-3, "embedding_learning_rate": 1e-2, "batch_rows": 16, "epochs": 2}
    for run in (Run(FIRST_STAGE), Run(MODELS["base_staged"], fold=1)):
        task = task_for(run, evidence, tmp_path, bases)
        logits = carry_out(replace(task, settings=task.settings | quick))
    assert roc_auc_score(evidence.data.toxic[evidence.data.held_out(run)], logits["posts"]) > 0.9
    assert {name: len(values) for name, values in logits.items()} == {"posts": 20, "unlabelled": 20}
    assert not task.folder.exists()


def test_prior_corrections_follow_the_share_of_toxic_posts():
    chance = np.random.default_rng(0)
    toxic = np.arange(20_000) % 10 == 0
    known = chance.normal(np.where(toxic, 1, -1))
    new = np.sort(chance.normal(np.repeat([1, -1], [6_000, 14_000])))
    # For these two normal curves, the best cut is half the log-odds of a clean post.
    cuts = {"calibrated": np.log(9) / 2, "equal_priors": 0, "estimated_prior": np.log(7 / 3) / 2, "recall_80": 0.16}
    for rule, cut in cuts.items():
        assert new[verdicts(rule, known, toxic, new)][0] == pytest.approx(cut, abs=0.06)


def test_intervals():
    right = np.arange(400) < 353
    assert accuracy_interval(0.8825, 400) == pytest.approx((0.8825, 0.847, 0.910), abs=0.001)
    # Twelve posts gained and none lost: 3 points, which only pairing can tell from chance.
    assert accuracy_difference([right], [np.arange(400) < 341]) == pytest.approx((0.03, 0.0133, 0.0467), abs=0.001)
    toxic, (first, second) = np.arange(60) < 20, np.random.default_rng(0).normal(size=(2, 60)).round(1)
    gain, low, high = auc_difference([first], [second], toxic)
    assert gain == pytest.approx(roc_auc_score(toxic, first) - roc_auc_score(toxic, second))
    assert low < 0 < high
