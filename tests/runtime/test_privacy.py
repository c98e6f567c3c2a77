"""Serving and scoring reach no other machine and leave no comment on disk."""

import os
import re
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from support.clients import RUDE, http_client, open_socket

MARKER = "zebraquartz"
COMMENT = f"{MARKER} {RUDE}"
# Python's audit hook cannot see onnxruntime's C++, so strace watches too where the machine allows it.
AUDITED = """
import sys
def audit(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        print("OUTBOUND", event, file=sys.stderr)
sys.addaudithook(audit)
from toxlens.cli import main
sys.exit(main())
"""
STRACE = ["strace", "-f", "-qq", "-e", "trace=connect,open,openat,creat,mkdir,mkdirat"]

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture(params=["audit hook", "strace"])
def watched(request, tmp_path):
    """Starts a command in an empty home, without the setting that this test run has, and then checks what it did."""
    home, trace = tmp_path / "home", tmp_path / "trace"
    home.mkdir()
    tracer = [*STRACE, "-o", trace] if request.param == "strace" else []
    if tracer and (not shutil.which("strace") or subprocess.run([*tracer, "true"], capture_output=True).returncode):
        pytest.skip("strace does not run here")
    env = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    env |= dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"], str(home))
    started = []

    def start(*arguments):
        command = [*tracer, sys.executable, "-B", "-c", AUDITED, *arguments]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(subprocess.Popen(command, cwd=home, env=env, encoding="utf-8", start_new_session=True, **pipes))
        return started[0]

    def finish(stdin=""):
        out, log = started[0].communicate(stdin, timeout=60)
        assert started[0].returncode == 0
        assert "OUTBOUND" not in log and MARKER not in log
        assert list(home.iterdir()) == []
        if tracer:
            calls = trace.read_text()
            assert "model.onnx" in calls
            assert not re.findall(r".*(?:AF_INET|O_WRONLY|O_RDWR|O_CREAT|mkdir).*", calls)
        return out

    yield SimpleNamespace(start=start, finish=finish, traced=bool(tracer))
    if started and started[0].poll() is None:
        os.killpg(started[0].pid, signal.SIGKILL)


def test_scoring(watched):
    watched.start("score")
    assert '"toxic":true' in watched.finish(COMMENT)


def test_serving(watched):
    process = watched.start("serve", "--port", "0")
    port = int(re.search(r"127\.0\.0\.1:(\d+)", process.stderr.readline())[1])
    server = SimpleNamespace(port=port, url=f"http://127.0.0.1:{port}")
    with open_socket(server) as ws, http_client(server) as http:
        assert ws.ask({"texts": [COMMENT, COMMENT * 9_000]})["results"][0]["toxic"]
        assert "error" in ws.ask(COMMENT)
        body = {"comment": {"text": COMMENT}, "requestedAttributes": {"TOXICITY": {}}, "doNotStore": False}
        assert http.post("/v1alpha1/comments:analyze", json=body).status_code == 200
        assert http.get(f"/score?texts={MARKER}").status_code == 405
        assert http.get("/").status_code == 200
        ws.connection.send(MARKER.encode() + b"\xff", text=True)
    started = psutil.Process(process.pid)
    (started.children()[0] if watched.traced else started).terminate()
    assert watched.finish() == ""
