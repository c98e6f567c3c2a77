"""Keeps web pages away from the server: any of them can send requests to loopback."""

import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from toxlens.server.exchange import error_response
from toxlens.server.protocol import RequestError

# Any port, for tunnels. A page that points its own name at 127.0.0.1 still sends that name.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_EXTENSION_ORIGIN = re.compile(r"(chrome|moz|safari-web)-extension://[A-Za-z0-9-]+")


def refusal(headers: Headers, port: int) -> str | None:
    hosts = headers.getlist("host")
    if len(hosts) != 1 or not _LOCAL_HOST.fullmatch(hosts[0]):
        return "The Host header must be 127.0.0.1 or localhost."
    own_page = {f"http://{hosts[0]}", f"http://127.0.0.1:{port}", f"http://localhost:{port}"}
    if not all(origin in own_page or _EXTENSION_ORIGIN.fullmatch(origin) for origin in headers.getlist("origin")):
        return "Web pages may not use this server. Extensions, its own page and clients with no Origin header may."
    return None


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reason = refusal(Headers(scope=scope), scope["server"][1])
        app = self._app if reason is None else error_response(RequestError("forbidden", reason))
        await app(scope, receive, send)
