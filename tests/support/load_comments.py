"""Comments in any number, for the load and file benchmarks."""

import random
from itertools import count, cycle
from pathlib import Path

from toxlens.tables import open_table

ROOT = Path(__file__).resolve().parents[2]


def endless_comments():
    """English and Chinese, real where ../shared has them, else model-written. A number makes each one unique."""
    real = [ROOT.parent / "shared" / "data" / "test" / name for name in ("en/cad.csv.gz", "zh/cold.csv.gz")]
    paths = real if real[0].exists() else sorted((ROOT / "training" / "toxlens_training" / "written").glob("*.csv"))
    texts = []
    for path in paths:
        with open_table(path) as table:
            texts += [record[table.text_column] for record in table.records()]
    random.Random(0).shuffle(texts)
    return (f"{text} {number}" for text, number in zip(cycle(texts), count()))
