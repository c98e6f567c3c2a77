"""Perspective's routes. The API key is ignored."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import islice

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from toxlens.server.clients import Client, Service, queued_size
from toxlens.server.exchange import json_response, read_body, run_while_connected
from toxlens.server.perspective.batch import Part, batch_response, split_batch
from toxlens.server.perspective.discovery import ANALYZE_PATH, BATCH_PATH, VERSION, discovery_document
from toxlens.server.perspective.reply import build_reply, texts_to_score
from toxlens.server.perspective.request import Analysis, PerspectiveError, parse_analysis
from toxlens.server.protocol import RequestError, encode

Reply = tuple[int, str]


async def _discovery(request: Request) -> Response:
    if request.query_params.get("version", VERSION) != VERSION:
        return _error_response(PerspectiveError(f"The only version is {VERSION}."))
    return json_response(encode(discovery_document(f"http://{request.headers['host']}/")))


async def _analyze(request: Request, client: Client) -> Response:
    part = Part("", f"/{ANALYZE_PATH}", await read_body(request, client))
    [(status, reply)] = await _answer(request, client, [part])
    return json_response(reply, status)


async def _batch(request: Request, client: Client) -> Response:
    parts = split_batch(request.headers.get("content-type", ""), await read_body(request, client))
    return batch_response(parts, await _answer(request, client, parts))


async def _answer(request: Request, client: Client, parts: list[Part]) -> list[Reply]:
    """Score all parts as one job. A bad part fails alone. Other clients get the event loop between parts."""
    replies: dict[int, Reply] = {}
    accepted: dict[int, tuple[Analysis, list[str]]] = {}
    reserved = 0
    for position, part in enumerate(parts):
        try:
            accepted[position] = _prepare(part)
        except PerspectiveError as error:
            replies[position] = error.status, encode(error.to_dict())
        else:
            size = queued_size(accepted[position][1])
            client.reserve(size)  # As it goes, since sentences take many times the room of their request.
            reserved += size
        await asyncio.sleep(0)
    client.release(reserved)
    all_texts = [text for _, texts in accepted.values() for text in texts]
    outcomes = iter(await run_while_connected(request, client, all_texts, request.app.state.service.engine.score))
    for position, (analysis, texts) in accepted.items():
        try:
            replies[position] = 200, encode(build_reply(analysis, texts, list(islice(outcomes, len(texts)))))
        except PerspectiveError as error:
            replies[position] = error.status, encode(error.to_dict())
        await asyncio.sleep(0)
    return [replies[position] for position in range(len(parts))]


def _prepare(part: Part) -> tuple[Analysis, list[str]]:
    if part.posted_to != f"/{ANALYZE_PATH}":
        raise PerspectiveError(f"The only call is POST /{ANALYZE_PATH}.")
    analysis = parse_analysis(part.body)
    return analysis, texts_to_score(analysis)


def _post_route(path: str, handle: Callable[[Request, Client], Awaitable[Response]]) -> Route:
    async def endpoint(request: Request) -> Response:
        service: Service = request.app.state.service
        with service.client() as client:
            try:
                return await handle(request, client)
            except RequestError as error:
                return _error_response(PerspectiveError.from_refusal(error))
            except PerspectiveError as error:
                return _error_response(error)

    return Route(f"/{path}", endpoint, methods=["POST"])


def _error_response(error: PerspectiveError) -> Response:
    return json_response(encode(error.to_dict()), error.status)


ROUTES = [Route("/$discovery/rest", _discovery), _post_route(ANALYZE_PATH, _analyze), _post_route(BATCH_PATH, _batch)]
