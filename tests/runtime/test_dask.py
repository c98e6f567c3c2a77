"""docs/python.md's Dask example, on a real cluster of two processes."""

import pickle
import re
from pathlib import Path

import pandas as pd
from distributed import Client, LocalCluster

from support.clients import KIND, RUDE, RUDE_ZH, RUSSIAN
from toxlens import Scorer

DOCS = Path(__file__).resolve().parents[2] / "docs" / "python.md"


def test_the_documented_example_scores_a_corpus_on_two_workers(tmp_path, monkeypatch):
    comments = [RUDE, KIND, RUDE_ZH, RUSSIAN, "NA", "007", "", "two\nlines"]
    monkeypatch.chdir(tmp_path)
    Path("comments").mkdir()
    for part in range(4):
        pd.DataFrame({"id": range(len(comments)), "text": comments}).to_csv(f"comments/{part}.csv", index=False)
    [example] = [code for code in re.findall(r"```python\n(.*?)```", DOCS.read_text("utf-8"), re.S) if "dd." in code]
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        exec(example, {"__name__": "example"})
        scorer = Scorer(threads=1)
        assert len(pickle.dumps(scorer)) < 500
        assert list(client.run(scorer.score, RUDE).values()) == [scorer.score(RUDE)] * 2
    scored = pd.concat(pd.read_csv(path) for path in sorted(Path("scored").iterdir()))
    scores = [None if pd.isna(score) else score for score in scored["toxlens_score"]]
    assert scores == [result.score for result in scorer.score_many(comments)] * 4
