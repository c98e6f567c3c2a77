"""The page at `/`."""

from html import escape
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from toxlens.browser.source import extension_folder

_FOLDER = Path(__file__).parent / "page"
_ASSET_TYPES = {"page.css": "text/css", "page.js": "text/javascript", "icon.svg": "image/svg+xml"}
_HEADERS = {
    # Inline styles stay allowed for the extension, whose marks this page is there to show.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; "
    "base-uri 'none'; form-action 'none'",
    # Or any site could embed an asset to learn that its reader runs toxlens.
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


async def _page(request: Request) -> Response:
    page = (_FOLDER / "index.html").read_text(encoding="utf-8")
    page = page.replace("{{address}}", escape(request.headers["host"]))
    return HTMLResponse(page.replace("{{extension_folder}}", escape(str(extension_folder()))), headers=_HEADERS)


async def _asset(request: Request) -> Response:
    name = request.url.path.removeprefix("/")
    return Response((_FOLDER / name).read_bytes(), headers=_HEADERS, media_type=_ASSET_TYPES[name])


ROUTES = [Route("/", _page), *(Route(f"/{name}", _asset) for name in _ASSET_TYPES)]
