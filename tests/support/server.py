"""Runs the real `toxlens serve` in a child process."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx


@dataclass
class Server:
    port: int
    process: subprocess.Popen
    log_file: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def log(self):
        return self.log_file.read_text(encoding="utf-8")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_server(*cli_args, port=None, env=None):
    port = port or free_port()
    command = [sys.executable, "-m", "toxlens", "serve", "--port", str(port), *map(str, cli_args)]
    with tempfile.TemporaryDirectory() as folder:
        log_file = Path(folder) / "server.log"
        with log_file.open("wb") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log, env={**os.environ, **(env or {})})
        server = Server(port, process, log_file)
        try:
            _wait_until_healthy(server)
            yield server
        finally:
            process.terminate()
            try:
                process.wait(10)
            finally:
                process.kill()


def _wait_until_healthy(server):
    deadline = time.monotonic() + 60
    with httpx.Client(trust_env=False, timeout=30) as client:
        while server.process.poll() is None and time.monotonic() < deadline:
            try:
                client.get(f"{server.url}/health").raise_for_status()
                return
            except httpx.TransportError:
                time.sleep(0.05)
    raise AssertionError(f"the server did not start:\n{server.log()}")
