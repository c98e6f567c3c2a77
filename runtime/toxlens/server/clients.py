"""Who is being served, and how much memory each may hold with waiting work."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from toxlens.server.engine import Engine
from toxlens.server.limits import ALWAYS_ADMITTED_BYTES, MAX_QUEUED_BYTES, MAX_QUEUED_BYTES_PER_CLIENT
from toxlens.server.protocol import RequestError
from toxlens.server.scheduler import Scheduler, Work

_RESULT_BYTES = 200
_REQUEST_BYTES = 1_000


def queued_size(texts: list[str]) -> int:
    return _REQUEST_BYTES + _RESULT_BYTES * len(texts) + sum(map(sys.getsizeof, texts))


class Service:
    """What all connections share. Only the event loop's thread uses it."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.scheduler = Scheduler(engine.current()[0].threads)
        self.queued_bytes = 0
        self.clients = 0
        self.on_clients_changed: Callable[[], None] = lambda: None

    @contextmanager
    def client(self, *, lasting: bool = False) -> Iterator[Client]:
        """One WebSocket, which is lasting, or one HTTP request. What it leaves waiting is dropped."""
        client = Client(self, lasting)
        self.clients += 1
        self.on_clients_changed()
        try:
            yield client
        finally:
            self.scheduler.drop(client)
            client.release(client.queued_bytes)
            self.clients -= 1
            self.on_clients_changed()


class Client:
    def __init__(self, service: Service, lasting: bool) -> None:
        self._service = service
        self._lasting = lasting
        self._loop = asyncio.get_running_loop()
        self.queued_bytes = 0

    def reserve(self, size: int) -> None:
        own = self.queued_bytes + size
        if own > MAX_QUEUED_BYTES_PER_CLIENT:
            raise RequestError("queue_full", "This client has too much work waiting. Read replies, then send again.")
        if own > ALWAYS_ADMITTED_BYTES and self._service.queued_bytes + size > MAX_QUEUED_BYTES:
            raise RequestError("queue_full", "The server has too much work waiting. Send again shortly.")
        self.queued_bytes = own
        self._service.queued_bytes += size

    def release(self, size: int) -> None:
        self.queued_bytes -= size
        self._service.queued_bytes -= size

    def submit[T](self, texts: list[str], work: Work[T], done: Callable[[list[T] | RequestError], None]) -> None:
        """`work` runs on the scoring threads, a slice at a time, and `done` on the event loop."""

        def hand_over(outcome: list[T] | RequestError) -> None:
            self._loop.call_soon_threadsafe(done, outcome)

        # With nobody else to hold up, the event loop may score, once it has queued all that has arrived.
        alone = self._lasting and self._service.clients == 1
        self._service.scheduler.submit(self, texts, work, hand_over, wake=not alone)
        if alone:
            self._loop.call_soon(self._service.scheduler.run_or_wake)
