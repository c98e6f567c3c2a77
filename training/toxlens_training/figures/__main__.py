"""Writes the model card's figures: `python -m toxlens_training.figures DATA_FOLDER OUT_FOLDER [BUNDLE ...]`."""

import json
import sys
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from opencc import OpenCC

from toxlens.bundle import BUNDLED
from toxlens.scorer import Scorer
from toxlens_training.evaluation import Scored, figures_of, groups_of, score_rows
from toxlens_training.figures.derived import chinese_categories, held_out_jigsaw, long_comments
from toxlens_training.labelled import Labelled, read_labelled
from toxlens_training.metrics import format_figures

# These count all swearing as toxic.
_WITH_OBSCENE = ("en/jigsaw", "en/olid")
_ENDINGS = {"en": "en/toxic_spans", "zh": "zh/sccd"}
_GROUP_COLUMNS = ("functionality", "source", "group")


def measure_bundle(scorer: Scorer, data: Path) -> dict[str, dict[str, Any]]:
    figures, sets = {}, {}
    for path in [*sorted(data.glob("test/*/*.csv.gz")), data / "behaviours.csv"]:
        name = path.relative_to(data).as_posix().removeprefix("test/").partition(".")[0]
        scored = sets[name] = score_rows(scorer, list(read_labelled(path)))
        figures[name] = figures_of(scored, intervals=True)
        if name in _WITH_OBSCENE:
            figures[f"{name} with obscene"] = figures_of(scored.with_obscene(), intervals=True)
        if name.startswith("zh/"):
            figures[name]["same_verdict_in_other_script"] = _same_verdict_in_other_script(scorer, scored)
        if identities := [
            at for at, row in enumerate(scored.rows) if row.cells.get("functionality", "").startswith("ident_")
        ]:
            figures[f"{name} ident_*"] = figures_of(scored.subset(identities), intervals=True)
            for value, group in groups_of(scored.subset(identities), "target_ident").items():
                figures[f"{name} ident_* {value}"] = figures_of(group)
        for column in set(_GROUP_COLUMNS) & set(scored.rows[0].cells):
            figures |= {f"{name} {value}": figures_of(group) for value, group in groups_of(scored, column).items()}
    derived = {"zh model-labelled": chinese_categories(data)}
    # Another recipe may have learnt from those rows.
    if scorer.name in BUNDLED:
        derived["en/jigsaw held out"] = held_out_jigsaw(data)
    for language, toxic in _ENDINGS.items():
        # Only comments that it gets right alone, so that what is measured is the effect of length.
        derived[f"{language} long"] = list(
            long_comments(_right(sets[f"{language}/ordinary"], False), _right(sets[toxic], True))
        )
    return figures | {name: figures_of(score_rows(scorer, rows), intervals=True) for name, rows in derived.items()}


def _right(scored: Scored, toxic: bool) -> list[Labelled]:
    return list(compress(scored.rows, (scored.toxic == toxic) & ((scored.scores >= scored.threshold) == toxic)))


def _same_verdict_in_other_script(scorer: Scorer, scored: Scored) -> float:
    traditional, simplified = OpenCC("s2tw").convert, OpenCC("tw2s").convert
    texts = [simplified(row.text) if simplified(row.text) != row.text else traditional(row.text) for row in scored.rows]
    pairs = zip(scored.results, scorer.score_many(texts), strict=True)
    return float(np.mean([before.toxic == after.toxic for before, after in pairs]))


def _rounded(figures: Any) -> Any:
    return json.loads(json.dumps(figures), parse_float=lambda number: round(float(number), 4))


if __name__ == "__main__":
    data_folder, out_folder = map(Path, sys.argv[1:3])
    out_folder.mkdir(exist_ok=True)
    for model in sys.argv[3:] or BUNDLED:
        bundle = Scorer(model)
        measured = measure_bundle(bundle, data_folder)
        print(bundle, format_figures(measured), sep="\n")
        lines = [
            json.dumps({"set": name, "model_version": bundle.version, **_rounded(row)})
            for name, row in measured.items()
        ]
        (out_folder / f"{bundle.name}.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")
