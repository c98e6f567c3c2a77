"""The routes."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute

from toxlens.server import home, protocol
from toxlens.server.clients import Service
from toxlens.server.exchange import error_response, json_response, read_body, run_while_connected
from toxlens.server.guard import Guard
from toxlens.server.perspective import routes as perspective
from toxlens.server.protocol import RequestError
from toxlens.server.session import run_session, status


def create_app(service: Service) -> Starlette:
    app = Starlette(
        routes=[
            WebSocketRoute("/ws", run_session),
            Route("/score", _score, methods=["POST"]),
            Route("/health", _health),
            *perspective.ROUTES,
            *home.ROUTES,
        ],
        middleware=[Middleware(Guard)],
        exception_handlers={404: _not_found, 405: _wrong_method, ClientDisconnect: _gone},
    )
    app.state.service = service
    return app


async def _score(request: Request) -> Response:
    service: Service = request.app.state.service
    request_id = None
    with service.client() as client:
        try:
            message = protocol.parse_object(await read_body(request, client))
            request_id = protocol.id_of(message)
            texts = protocol.texts_of(message)
            results = await run_while_connected(request, client, texts, service.engine.score_to_json)
        except RequestError as error:
            return error_response(error, request_id)
    return json_response(protocol.results_reply(request_id, results))


async def _health(request: Request) -> Response:
    service: Service = request.app.state.service
    load = {"clients": service.clients, "queued_bytes": service.queued_bytes}
    return json_response(protocol.encode({"status": "ok", **status(service), **load}))


async def _not_found(_request: Request, _error: Exception) -> Response:
    routes = "POST /score, POST /v1alpha1/comments:analyze, GET /health, and the WebSocket /ws"
    return error_response(RequestError("not_found", f"No such route. There are {routes}."))


async def _wrong_method(request: Request, error: Exception) -> Response:
    allowed = getattr(error, "headers", {}).get("Allow", "")
    response = error_response(RequestError("method_not_allowed", f"This route takes {allowed}, not {request.method}."))
    response.headers["Allow"] = allowed
    return response


async def _gone(_request: Request, _error: Exception) -> Response:
    return Response(status_code=400)
