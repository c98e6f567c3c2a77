"""Google's multipart batches, which `new_batch_http_request` sends: HTTP requests inside one request."""

import re
import secrets
from dataclasses import dataclass
from email.message import Message
from http import HTTPStatus
from urllib.parse import unquote, urlsplit

from starlette.responses import Response

from toxlens.server.perspective.request import PerspectiveError

MAX_PARTS = 1_000  # As at Google.

_BLANK_LINE = re.compile(rb"\r?\n\r?\n")
_FOLDED_LINE = re.compile(rb"\r?\n(?=[ \t])")
_CONTENT_ID = re.compile(rb"^content-id:[ \t]*<?([ -;=?-~]{1,900})", re.IGNORECASE | re.MULTILINE)
_REQUEST_LINE = re.compile(rb"POST ([!-~]{1,2000})")


@dataclass(frozen=True)
class Part:
    content_id: str
    posted_to: str | None
    body: bytes


def split_batch(content_type: str, body: bytes) -> list[Part]:
    header = Message()
    header["Content-Type"] = content_type
    boundary = header.get_boundary()
    if header.get_content_type() != "multipart/mixed" or not boundary:
        raise PerspectiveError("A batch must be multipart/mixed, with a boundary.")
    # Split by hand: the email package would take seconds of the event loop for a large batch.
    pieces = (b"\n" + body).split(b"\n--" + boundary.encode(errors="replace"), MAX_PARTS + 1)
    if len(pieces) < 3 or not pieces[-1].startswith(b"--"):
        raise PerspectiveError(f"A batch must hold 1 to {MAX_PARTS:,} requests and end with its closing boundary.")
    return [_part(piece, position) for position, piece in enumerate(pieces[1:-1])]


def _part(piece: bytes, position: int) -> Part:
    envelope, head, body, *_ = [*_BLANK_LINE.split(piece, 2), b"", b""]
    content_id = _CONTENT_ID.search(_FOLDED_LINE.sub(b"", envelope))
    target = _REQUEST_LINE.match(head)
    try:
        path = unquote(urlsplit(target[1].decode()).path) if target else None
    except ValueError:
        path = None
    return Part(content_id[1].decode() if content_id else str(position), path, body)


def batch_response(parts: list[Part], replies: list[tuple[int, str]]) -> Response:
    boundary = f"batch_{secrets.token_hex(16)}"
    body = "".join(
        f"--{boundary}\r\nContent-Type: application/http\r\nContent-ID: <response-{part.content_id}>\r\n\r\n"
        f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nContent-Type: application/json\r\n\r\n{reply}\r\n"
        for part, (status, reply) in zip(parts, replies, strict=True)
    )
    return Response(f"{body}--{boundary}--\r\n", media_type=f"multipart/mixed; boundary={boundary}")
