"""Starting, falling back and stopping."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from support.brittle_bundle import brittle_bundle
from support.clients import KIND, RUDE, http_client, open_socket, run_score
from support.server import running_server
from toxlens.bundle import GRAPH
from toxlens.server.engine import Engine


def failed_start(*arguments):
    command = [sys.executable, "-m", "toxlens", "serve", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    return done.stderr


def test_a_damaged_bundle_is_replaced_by_the_svm_openly_and_only_in_the_server(tmp_path):
    bundle = brittle_bundle(tmp_path / "bundle")
    (bundle / GRAPH).write_bytes(b"cut")
    with running_server("--model", bundle) as server, open_socket(server) as ws, http_client(server) as http:
        results = ws.ask({"texts": [RUDE, ""]})["results"]
        for told in (ws.greeting, http.get("/health").json(), *results):
            assert (told["model"], told["fallback"]) == ("svm", True)
        assert results[0]["toxic"]
        assert "damaged" in server.log() and "fallback" in server.log()
    done = run_score("--model", bundle, RUDE)
    assert (done.returncode, done.stdout) == (2, b"")


def test_a_text_that_breaks_the_model_goes_to_the_svm_alone(tmp_path):
    with running_server("--model", brittle_bundle(tmp_path / "bundle")) as server, http_client(server) as http:
        results = http.post("/score", json={"texts": ["idiot", f"poison {RUDE}", KIND]}).json()["results"]
        assert [(result["model"], result["fallback"], result["toxic"]) for result in results] == [
            ("brittle", False, True),
            ("svm", True, True),
            ("brittle", False, False),
        ]
        assert http.get("/health").json()["fallback"] is False
        assert "fallback" in server.log() and "poison" not in server.log()
        body = {"comment": {"text": "hi"}, "requestedAttributes": {"THREAT": {}}}
        assert "no score for THREAT" in http.post("/v1alpha1/comments:analyze", json=body).json()["error"]["message"]


def test_a_model_that_stops_working_is_given_up(tmp_path, caplog):
    engine = Engine(str(brittle_bundle(tmp_path / "bundle")))
    scorer, _ = engine.current()
    scorer.score_batch = lambda texts: 1 / 0
    assert [(verdict.result.toxic, verdict.fallback) for verdict in engine.score([RUDE, KIND])] == [
        (True, True),
        (False, True),
    ]
    assert (engine.describe()["model"], engine.describe()["fallback"]) == ("svm", True)
    assert "Answering from the fallback" in caplog.text


def test_a_missing_model_is_an_error(tmp_path):
    assert "no model at" in failed_start("--port", 0, "--model", tmp_path / "gone")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_it_holds_its_port_sleeps_when_idle_and_stops_cleanly_under_load():
    with running_server() as server, open_socket(server) as ws:
        assert f"Port {server.port} is already in use" in failed_start("--port", server.port)
        process = psutil.Process(server.process.pid)
        wakings = process.num_ctx_switches().voluntary
        time.sleep(1)
        assert process.num_ctx_switches().voluntary == wakings
        ws.send({"id": 1, "texts": [KIND * 10] * 10_000})
        ws.ask({"id": 2, "texts": [KIND]})
        server.process.send_signal(signal.SIGINT)
        with pytest.raises(ConnectionClosed):
            assert ws.receive()["error"]["code"] == "shutting_down"
            ws.receive()
        assert server.process.wait(30) == 0
        assert server.log().splitlines()[1:] == ["Stopped."]


def test_it_exits_when_idle_but_not_under_an_open_socket():
    with running_server("--model", "svm", "--exit-when-idle", 1) as server:
        with open_socket(server) as ws:
            time.sleep(1.3)
            assert ws.ask({"texts": [RUDE]})["results"][0]["toxic"]
        assert server.process.wait(30) == 0
