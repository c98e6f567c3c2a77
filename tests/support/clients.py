"""Clients of a running server, and the `score` command in a child process."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
from websockets.sync.client import connect

RUDE = "Shut up, you stupid fucking idiot."
KIND = "Thanks for the helpful article."
RUDE_ZH = "你这个傻逼，脑残废物，赶紧滚吧。"
RUSSIAN = "Сегодня очень хорошая погода"


def http_client(server):
    return httpx.Client(base_url=server.url, trust_env=False, timeout=60)


class Socket:
    def __init__(self, connection):
        self.connection = connection
        self.greeting = self.receive()

    def send(self, request):
        self.connection.send(request if isinstance(request, str | bytes) else json.dumps(request))

    def receive(self):
        return json.loads(self.connection.recv(timeout=60))

    def ask(self, request):
        self.send(request)
        return self.receive()


@contextmanager
def open_socket(server, query="", **options):
    address = f"ws://127.0.0.1:{server.port}/ws{query}"
    with connect(address, proxy=None, max_size=None, ping_interval=None, **options) as connection:
        yield Socket(connection)


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def score_command(*arguments):
    return [sys.executable, "-m", "toxlens", "score", *map(str, arguments)]


def run_score(*arguments, **options):
    return subprocess.run(score_command(*arguments), **{"capture_output": True, "timeout": 120, **options})
