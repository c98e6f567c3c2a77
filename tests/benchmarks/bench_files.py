"""`toxlens score` on a million rows: its memory must not grow with the file."""

import csv
import tempfile
import time
from itertools import islice
from pathlib import Path

import psutil

from support.clients import score_command
from support.load_comments import endless_comments
from toxlens.tables import open_table


def run():
    with tempfile.TemporaryDirectory() as folder:
        return [_score_file(Path(folder), rows) for rows in (100_000, 1_000_000)]


def _score_file(folder, rows):
    source, output = folder / "comments.csv", folder / "scored.csv"
    with source.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        writer.writerows(enumerate(islice(endless_comments(), rows)))
    options = ["--model", "svm", "--quiet", "--report", folder / "report.html"]
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(score_command("--input", source, "--output", output, *options))
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    seconds = time.perf_counter() - began
    assert process.returncode == 0
    with open_table(output) as table:
        in_order = sum(row.values["id"] == str(number) for number, row in enumerate(table.rows))
    assert in_order == rows
    return {
        "rows (svm, CSV to CSV and a report)": rows,
        "input MB": round(source.stat().st_size / 1e6),
        "seconds": round(seconds, 1),
        "rows a second": round(rows / seconds),
        "peak memory MB": round(peak / 1e6),
    }
