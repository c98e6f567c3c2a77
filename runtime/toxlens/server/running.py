"""Runs the app on uvicorn until a signal, or idleness, stops it."""

import asyncio
import logging
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from toxlens.server.app import create_app
from toxlens.server.clients import Service
from toxlens.server.limits import MAX_CONNECTIONS, MAX_MESSAGE_BYTES
from toxlens.server.protocol import RequestError, error_reply

_SILENT_CONNECTION_SECONDS = 30

log = logging.getLogger("toxlens")


def serve(service: Service, listener: socket.socket, idle_seconds: float | None) -> None:
    config = uvicorn.Config(
        create_app(service),
        http=_LimitedProtocol,
        ws="websockets-sansio",
        # Past this the socket is closed, which also loses its other requests. Below it, the refusal is a reply.
        ws_max_size=2 * MAX_MESSAGE_BYTES,
        # On loopback, compression and pings only cost CPU.
        ws_per_message_deflate=False,
        ws_ping_interval=None,
        lifespan="off",
        proxy_headers=False,
        log_config=None,
        log_level="error",
        access_log=False,
        timeout_keep_alive=_SILENT_CONNECTION_SECONDS,
        timeout_graceful_shutdown=5,
    )
    asyncio.run(_Server(config, service, idle_seconds).serve([listener]))


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service, idle_seconds: float | None) -> None:
        super().__init__(config)
        self._service = service
        self._idle_seconds = idle_seconds
        self._idle_timer: asyncio.TimerHandle | None = None
        self._stop = asyncio.Event()

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second."""
        self._service.on_clients_changed = self._restart_idle_timer
        self._restart_idle_timer()
        await self._stop.wait()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.scheduler.close()
        await super().shutdown(sockets)
        self._service.scheduler.join()  # Python must not exit under a running model.
        log.info("Stopped.")

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn's own raises the signal again afterwards, which ends Ctrl-C in a traceback."""
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            try:
                loop.add_signal_handler(number, self._on_signal)
            except NotImplementedError:  # Windows
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(self._on_signal))
        yield

    def _on_signal(self) -> None:
        self.force_exit = self._stop.is_set()
        self._stop.set()

    def _restart_idle_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        if self._idle_seconds is not None and not self._service.clients:
            self._idle_timer = asyncio.get_running_loop().call_later(self._idle_seconds, self._stop.set)


class _LimitedProtocol(H11Protocol):
    """Every connection starts here, a WebSocket too. uvicorn's own limit leaves surplus connections open."""

    _refused = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._refused = len(self.connections) > MAX_CONNECTIONS
        if self._refused:
            self.connections.discard(self)
            error = RequestError("too_many_connections", f"The limit is {MAX_CONNECTIONS} connections.")
            body = error_reply(None, error)
            head = (
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nRetry-After: 1\r\nConnection: close"
            )
            transport.write(f"HTTP/1.1 429 Too Many Requests\r\n{head}\r\n\r\n{body}".encode())
        # A refused one lingers: closing with its request unread would reset it before it saw the reply.
        seconds = 1 if self._refused else _SILENT_CONNECTION_SECONDS
        self.timeout_keep_alive_task = self.loop.call_later(seconds, transport.close)

    def data_received(self, data: bytes) -> None:
        if not self._refused:
            super().data_received(data)
