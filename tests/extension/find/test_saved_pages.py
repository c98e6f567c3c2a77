"""Real pages against their answer key. `pytest -s` prints the figures."""

import json
from statistics import mean

import pytest


@pytest.mark.parametrize("use_rules", [True, False], ids=["with rules", "generic finder alone"])
def test_real_pages(tab, shared, use_rules):
    folder = shared / "pages"
    index = json.loads((folder / "index.json").read_text())
    results = {entry["file"]: tab.grade(folder, entry, useRules=use_rules) for entry in index}
    threads = [result for result in results.values() if result["bodies"]]
    recall, precision = (mean(result[figure] for result in threads) for figure in ("recall", "precision"))
    stray = sum(len(result["wrong"]) for result in results.values() if not result["bodies"])
    print(f"\n{len(threads)} pages: recall {recall:.3f}, precision {precision:.3f}; {stray} marks on the other pages")
    faults = {name: result["missed"][:2] + result["wrong"][:2] for name, result in results.items()}
    assert (recall >= 0.97, precision >= 0.95, stray) == (True, True, 0), {k: v for k, v in faults.items() if v}
