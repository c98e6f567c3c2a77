"""The protocol, the guards and the limits, against one real server."""

import hashlib
import hmac
import json
import socket
import sys
from contextlib import ExitStack

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed, InvalidStatus

from support.clients import KIND, RUDE, RUDE_ZH, RUSSIAN, http_client, open_socket, wait_until
from support.server import running_server
from toxlens import Scorer, secret
from toxlens.browser.source import extension_folder
from toxlens.limits import MAX_TEXT_CHARS
from toxlens.server.limits import MAX_CONNECTIONS, MAX_MESSAGE_BYTES, MAX_TEXTS

LONGEST = ("one word after another " * 5_000)[:MAX_TEXT_CHARS]


@pytest.fixture(scope="module")
def home_env(tmp_path_factory):
    return dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "APPDATA"], str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="module")
def server(home_env):
    with running_server(env=home_env) as running:
        yield running
        assert "Traceback" not in running.log()


@pytest.fixture(scope="module")
def http(server):
    with http_client(server) as client:
        yield client


def test_the_greeting_and_health_describe_the_model(server, http):
    scorer = Scorer()
    with open_socket(server) as ws:
        assert ws.greeting == {
            "service": "toxlens",
            "protocol": 1,
            "model": "xlmr",
            "model_version": scorer.version,
            "fallback": False,
            "threshold": 0.5,
            "categories": list(scorer.categories),
            "limits": {"text_chars": MAX_TEXT_CHARS, "texts": MAX_TEXTS, "message_bytes": MAX_MESSAGE_BYTES},
        }
        assert ws.greeting.items() < http.get("/health").json().items()


def test_both_transports_give_python_s_results_in_order(server, http):
    texts = [RUDE, KIND, f"{KIND * 200} {RUDE}", RUDE_ZH, "", RUSSIAN, "nul\0 lone \ud83d", *map(str, range(100))]
    results = [result.to_dict() | {"fallback": False} for result in Scorer().score_many(texts)]
    assert [result["toxic"] for result in results[:2]] == [True, False]
    request = json.dumps({"id": "a", "texts": texts})
    with open_socket(server) as ws:
        assert ws.ask(request) == http.post("/score", content=request).json() == {"id": "a", "results": results}
        assert ws.ask(b'{"texts": []}') == {"id": None, "results": []}


def test_a_text_over_the_limit_fails_alone(http):
    first, long, last = http.post("/score", json={"texts": [RUDE, LONGEST + "!", KIND]}).json()["results"]
    assert (first["toxic"], long["error"]["code"], last["toxic"]) == (True, "text_too_long", False)


@pytest.mark.parametrize(
    ("message", "status", "code", "request_id"),
    [
        (b"", 400, "invalid_json", None),
        (b'{"id": 1, "texts": [', 400, "invalid_json", None),
        (b'{"texts": ["\xff"]}', 400, "invalid_json", None),
        (b"[" * 100_000, 400, "invalid_json", None),
        (b'["hi"]', 400, "invalid_request", None),
        (b'{"id": NaN, "texts": []}', 400, "invalid_request", None),
        (b'{"id": 1, "texts": "hi"}', 400, "invalid_request", 1),
        (b'{"id": 1, "texts": ["hi", null]}', 400, "invalid_request", 1),
        (json.dumps({"id": 1, "texts": [""] * (MAX_TEXTS + 1)}).encode(), 413, "too_many_texts", 1),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_request_fails_whole_and_the_connection_lives(server, http, message, status, code, request_id):
    response = http.post("/score", content=message)
    assert (response.status_code, response.json()["error"]["code"], response.json()["id"]) == (status, code, request_id)
    with open_socket(server) as ws:
        assert ws.ask(message) == response.json()
        assert ws.ask({"texts": [RUDE]})["results"][0]["toxic"]


def test_an_oversized_message_is_refused(server, http):
    message = b" " * (MAX_MESSAGE_BYTES + 1)
    for content in (message, iter([message])):
        response = http.post("/score", content=content)
        assert (response.status_code, response.json()["error"]["code"]) == (413, "message_too_large")
    with open_socket(server) as ws:
        reply = ws.ask(message)
        assert reply["error"]["code"] == "message_too_large"
        with pytest.raises(ConnectionClosed):
            ws.ask(message * 2)


def test_wrong_routes_get_json_errors(http):
    assert [http.get(path).json()["error"]["code"] for path in ("/nope", "/score")] == [
        "not_found",
        "method_not_allowed",
    ]


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [
        ("chrome-extension://abcdefghijklmnopabcdefghijklmnop", True),
        ("moz-extension://0b7f1c2e-1111-4222-8333-444455556666", True),
        ("http://127.0.0.1:{port}", True),
        ("http://localhost:{port}", True),
        ("https://example.com", False),
        ("null", False),
        ("http://127.0.0.1:1", False),
        ("http://localhost", False),
        ("http://127.0.0.1:{port}.example.com", False),
        ("https://chrome-extension.example.com", False),
    ],
)
def test_only_extensions_and_the_server_s_own_page_are_let_in(server, http, origin, allowed):
    origin = origin.format(port=server.port)
    assert http.post("/score", json={"texts": []}, headers={"Origin": origin}).status_code == (200 if allowed else 403)
    with ExitStack() as stack:
        if not allowed:
            stack.enter_context(pytest.raises(InvalidStatus, match="403"))
        assert stack.enter_context(open_socket(server, origin=origin)).greeting["service"] == "toxlens"


@pytest.mark.parametrize("host", ["example.com", "localhost.example.com", "127.0.0.1.example.com:80", ""])
def test_a_foreign_host_is_refused_everywhere(http, host):
    for path in ("/", "/health", "/score", "/ws", "/$discovery/rest"):
        assert http.get(path, headers={"Host": host}).status_code == 403


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [tuple(entry.laddr) for entry in sockets if entry.status == "LISTEN"] == [("127.0.0.1", server.port)]


def test_the_page_names_the_real_folder_and_cannot_be_framed(http):
    page = http.get("/")
    assert str(extension_folder()) in page.text and "{{" not in page.text
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert [http.get(f"/{name}").status_code for name in ("page.js", "page.css", "icon.svg")] == [200] * 3


def test_the_greeting_proves_the_secret_once_there_is_one(server, home_env, monkeypatch):
    for name, value in home_env.items():
        monkeypatch.setenv(name, value)

    def proof(query):
        with open_socket(server, query) as ws:
            return ws.greeting.get("proof")

    assert proof("?challenge=00ff") is None
    key = secret.ensure_secret()
    assert key == secret.ensure_secret() == secret.read_secret()
    assert sys.platform == "win32" or [path.stat().st_mode & 0o777 for path in secret.config_folder().iterdir()] == [
        0o600
    ]
    assert proof("?challenge=00ff") == hmac.new(key.encode(), b"00ff:%d" % server.port, hashlib.sha256).hexdigest()
    assert proof("") is proof("?challenge=not:hex") is None
    secret.remove_secret()
    assert proof("?challenge=00ff") is None


def test_a_short_comment_overtakes_long_ones_and_a_closed_connection_s_work_is_dropped(server, http):
    with open_socket(server) as ws:
        ws.send({"id": "long", "texts": [LONGEST[:20_000]] * 400})
        assert ws.ask({"id": "short", "texts": [KIND]})["id"] == "short"
        assert http.post("/score", json={"texts": [RUDE]}).json()["results"][0]["toxic"]
    body = json.dumps({"texts": [LONGEST[:20_000]] * 400}).encode()
    with socket.create_connection(("127.0.0.1", server.port)) as upload:
        upload.sendall(b"POST /score HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        wait_until(lambda: http.get("/health").json()["queued_bytes"] > len(body))
    process = psutil.Process(server.process.pid)
    wait_until(lambda: process.cpu_percent(0.3) == 0, seconds=20)  # The work would take minutes.
    assert http.get("/health").json()["queued_bytes"] == 0


def test_a_full_queue_refuses_bulk_work_and_still_serves_a_tab(server, http):
    request = json.dumps({"id": "bulk", "texts": [LONGEST[:4_000]] * 2_000})
    with open_socket(server) as first, open_socket(server) as second, open_socket(server) as tab:
        for ws, count, holder in [(first, 8, "This client"), (second, 5, "The server")]:
            for _ in range(count):
                ws.send(request)
            error = ws.receive()["error"]
            assert error["code"] == "queue_full" and error["message"].startswith(holder)
        response = http.post("/score", content=request)
        assert (response.status_code, response.headers["retry-after"]) == (429, "1")
        assert tab.ask({"texts": [RUDE]})["results"][0]["toxic"]
    wait_until(lambda: http.get("/health").json()["queued_bytes"] == 0)


def test_connections_past_the_limit_are_told_so(server):
    with ExitStack() as stack:
        for _ in range(MAX_CONNECTIONS):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        response = stack.enter_context(http_client(server)).get("/health")
        assert (response.status_code, response.json()["error"]["code"]) == (429, "too_many_connections")
    with http_client(server) as client:
        wait_until(lambda: client.get("/health").status_code == 200)


PIECES = st.sampled_from([RUDE, RUDE_ZH, " ", "😀", "ﬁ", "İ", "\ud83d", "\0", "\u200b", "e\u0301", "\r\n", "ＦＵＣＫ"])
TEXTS = st.lists(PIECES | st.text(max_size=4), max_size=6).map("".join)
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "texts", "x"]), inner),
    max_leaves=5,
)


@given(st.lists(TEXTS, max_size=3))
def test_spans_lie_in_order_inside_the_text_as_sent(http, texts):
    results = http.post("/score", content=json.dumps({"texts": texts})).json()["results"]
    for text, result in zip(texts, results, strict=True):
        edges = [edge for span in result["spans"] for edge in span]
        assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
        assert all(start < end for start, end in result["spans"])


@given(st.lists(st.lists(TEXTS, max_size=2), max_size=3), st.lists(JSON.map(json.dumps) | st.binary(), max_size=3))
def test_every_request_gets_exactly_one_reply(server, batches, junk):
    requests = [{"id": f"good {number}", "texts": texts} for number, texts in enumerate(batches)]
    with open_socket(server) as ws:
        for message in [*junk[:1], *requests, *junk[1:]]:
            ws.send(message)
        replies = [ws.receive() for _ in [*requests, *junk]]
        assert ws.ask({"id": "last", "texts": [KIND]})["id"] == "last"
    assert all(("error" in reply) != ("results" in reply) for reply in replies)
    for request in requests:
        assert [len(reply["results"]) for reply in replies if reply["id"] == request["id"]] == [len(request["texts"])]
