"""A stand-in for the server, for tests that need exact scores or a program that misbehaves on the port."""

import json
import threading
from contextlib import contextmanager, suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from toxlens.limits import MAX_TEXT_CHARS


def result(score, spans=(), **categories):
    return {"score": score, "toxic": score >= 0.5, "spans": spans, "categories": categories, "fallback": False}


class ScriptedServer:
    def __init__(self):
        self.port = 0
        self.greeting = {
            "service": "toxlens",
            "protocol": 1,
            "model": "scripted",
            "fallback": False,
            "threshold": 0.5,
            "categories": ["insult", "obscene", "threat"],
            "limits": {"text_chars": MAX_TEXT_CHARS},
        }
        self.answers = {}
        self.received = []
        self.connections = 0
        self.may_answer = threading.Event()
        self.may_answer.set()

    def handle(self, socket):
        self.connections += 1
        with suppress(ConnectionClosed):
            if self.greeting:
                socket.send(json.dumps(self.greeting))
            for message in socket:
                request = json.loads(message)
                self.received += request["texts"]
                self.may_answer.wait()
                results = [self.answers.get(text, result(0.01)) for text in request["texts"]]
                socket.send(json.dumps({"id": request["id"], "results": results}))


@contextmanager
def scripted_server():
    def health(connection, request):
        return connection.respond(200, "{}") if request.path == "/health" else None

    scripted = ScriptedServer()
    with serve(scripted.handle, "127.0.0.1", 0, process_request=health, close_timeout=0.1) as server:
        scripted.port = server.socket.getsockname()[1]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield scripted
        finally:
            scripted.may_answer.set()
