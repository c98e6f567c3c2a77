"""How scoring scales with cores and with length, and what starting costs."""

import statistics
import subprocess
from functools import partial

import psutil

from benchmarks.measuring import comments, rate_of, seconds_of, text_of
from support.clients import open_socket, score_command
from support.server import running_server
from toxlens import Scorer
from toxlens.limits import MAX_TEXT_CHARS

TEXTS = {"xlmr": 1_500, "svm": 30_000}


def run():
    cores, lengths, starts = [], [], []
    for model, number in TEXTS.items():
        one_core, every_core = Scorer(model, threads=1), Scorer(model)
        for language in ("en", "zh"):
            case = {"model": model, "language": language}
            one, every = (
                rate_of(scorer.score_many, comments(language, number), 2) for scorer in (one_core, every_core)
            )
            cores.append(
                case | {"one core, a second": round(one), "all cores": round(every), "times": round(every / one, 2)}
            )
            sizes = (1_000, 10_000, MAX_TEXT_CHARS)
            seconds = {
                size: min(seconds_of(one_core.score, text_of(language, size)) for _ in range(2)) for size in sizes
            }
            lengths.append(
                case | {f"µs a character at {size:,}": round(1e6 * seconds[size] / size, 2) for size in sizes}
            )
        first_score = partial(subprocess.run, score_command("--model", model, "hello"), capture_output=True, check=True)
        start = statistics.median(seconds_of(first_score) for _ in range(7))
        starts.append({"model": model, "start to first score, s": round(start, 2)} | _server_memory(model))
    return cores + lengths + starts


def _server_memory(model):
    with running_server("--model", model) as server, open_socket(server) as socket:
        process = psutil.Process(server.process.pid)
        at_start = process.memory_info().rss
        for language in ("en", "zh"):
            socket.ask({"texts": comments(language, 500)})
        return {
            "server at start, MB": round(at_start / 1e6),
            "after 1,000 comments": round(process.memory_info().rss / 1e6),
        }
