"""The server under load: a tab beside a bulk client, and a soak of 50 clients.

The bulk client sends 100,000 comments. It stops after 15 s if it has not finished, unless TOXLENS_BENCH_FULL is set.
"""

import asyncio
import json
import math
import os
import statistics
import time
from itertools import islice

import psutil
from websockets.asyncio.client import connect

from support.load_comments import endless_comments
from support.server import running_server
from toxlens.limits import MAX_TEXT_CHARS

BULK_SECONDS = math.inf if os.environ.get("TOXLENS_BENCH_FULL") else 15
TAB_PAUSE_SECONDS = 0.02
IN_FLIGHT = 4


def run():
    comments = endless_comments()
    longest = " ".join(islice(comments, 5_000))[:MAX_TEXT_CHARS]
    loads = [
        ("bulk client", "xlmr", 1, _requests(comments, 100_000, 250), BULK_SECONDS),
        ("bulk client, longest texts", "xlmr", 1, _requests(iter([longest] * 100), 100, 1), 8),
        ("bulk client", "svm", 1, _requests(comments, 100_000, 250), BULK_SECONDS),
        ("soak, 50 clients", "svm", 50, _requests(comments, 200_000, 40), math.inf),
    ]
    rows = []
    for name, model, clients, requests, seconds in loads:
        with running_server("--model", model) as server:
            rows.append({"load": name, "model": model} | asyncio.run(_measure(server, clients, requests, seconds)))
    return rows


def _requests(comments, total, size):
    """(id, message, count of texts), encoded beforehand so that the client takes little from the server's cores."""
    return [(at, json.dumps({"id": at, "texts": list(islice(comments, size))}), size) for at in range(total // size)]


async def _measure(server, clients, requests, seconds):
    process, comments = psutil.Process(server.process.pid), endless_comments()
    began, waiting = time.perf_counter(), iter(requests)
    bulk = asyncio.gather(*(_bulk_client(server, waiting, began + seconds) for _ in range(clients)))
    waits, memory = [], []
    async with _connect(server) as tab:
        await tab.recv()
        while not bulk.done():
            await asyncio.sleep(TAB_PAUSE_SECONDS)
            asked = time.perf_counter()
            await tab.send(json.dumps({"texts": [next(comments)]}))
            assert json.loads(await tab.recv())["results"][0]["model"]
            waits.append(1000 * (time.perf_counter() - asked))
            memory.append(process.memory_info().rss / 1e6)
    sent, answered = map(sum, zip(*await bulk, strict=True))
    assert answered == sent
    return {
        "comments": sent,
        "lost": sent - answered,
        "comments a second": round(sent / (time.perf_counter() - began), 1),
        "tab median ms": round(statistics.median(waits), 1),
        "tab p95 ms": round(statistics.quantiles(waits, n=20)[-1], 1),
        "peak MB, first quarter": round(max(memory[: len(memory) // 4])),
        "peak MB": round(max(memory)),
    }


async def _bulk_client(server, requests, deadline):
    sent = answered = 0
    unanswered = set()
    async with _connect(server) as socket:
        await socket.recv()
        while True:
            room = IN_FLIGHT - len(unanswered) if time.perf_counter() < deadline else 0
            for request_id, message, size in islice(requests, room):
                await socket.send(message)
                unanswered.add(request_id)
                sent += size
            if not unanswered:
                return sent, answered
            reply = json.loads(await asyncio.wait_for(socket.recv(), 120))
            unanswered.remove(reply["id"])
            answered += sum("score" in result for result in reply.get("results", []))


def _connect(server):
    return connect(f"ws://127.0.0.1:{server.port}/ws", proxy=None, max_size=None, ping_interval=None)
