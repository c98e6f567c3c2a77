"""One HTTP request: its bounded body, its work, and its reply."""

import asyncio

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from toxlens.server.clients import Client, queued_size
from toxlens.server.protocol import RequestError, RequestId, check_size, error_reply
from toxlens.server.scheduler import Work


def json_response(encoded: str, status: int = 200) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    if status == 429:
        headers["Retry-After"] = "1"
    return Response(encoded, status, headers, "application/json")


def error_response(error: RequestError, request_id: RequestId = None) -> Response:
    return json_response(error_reply(request_id, error), error.status)


async def read_body(request: Request, client: Client) -> bytes:
    check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        check_size(len(body) + len(chunk))
        client.reserve(len(chunk))  # Many slow uploads must not add up past the queue's limit.
        body += chunk
    client.release(len(body))
    return bytes(body)


async def run_while_connected[T](request: Request, client: Client, texts: list[str], work: Work[T]) -> list[T]:
    """Call after `read_body`: the only thing left to receive is then the disconnection."""
    client.reserve(queued_size(texts))
    first: asyncio.Queue[list[T] | Exception] = asyncio.Queue()

    async def watch() -> None:
        await request.receive()
        first.put_nowait(ClientDisconnect())

    client.submit(texts, work, first.put_nowait)
    watcher = asyncio.create_task(watch())
    try:
        outcome = await first.get()
    finally:
        watcher.cancel()
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
