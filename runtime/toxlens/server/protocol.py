"""The messages of `/ws` and `/score`, without I/O."""

import json
import math
from typing import Any

from toxlens.errors import ToxlensError
from toxlens.limits import MAX_TEXT_CHARS
from toxlens.server.limits import MAX_ID_CHARS, MAX_MESSAGE_BYTES, MAX_TEXTS

VERSION = 1
LIMITS = {"text_chars": MAX_TEXT_CHARS, "texts": MAX_TEXTS, "message_bytes": MAX_MESSAGE_BYTES}

_STATUS_BY_CODE = {
    "invalid_json": 400,
    "invalid_request": 400,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "text_too_long": 413,
    "too_many_texts": 413,
    "message_too_large": 413,
    "queue_full": 429,
    "too_many_connections": 429,
    "scoring_failed": 500,
    "shutting_down": 503,
}

RequestId = str | int | float | None

# ASCII output, so that a lone surrogate in an id can be echoed.
encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class RequestError(ToxlensError):
    """Why a request, or one text in it, is refused. The message never quotes a comment."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.status = _STATUS_BY_CODE[code]

    def to_dict(self) -> dict[str, object]:
        return {"error": {"code": self.code, "message": str(self)}}


def check_size(size: int) -> None:
    if size > MAX_MESSAGE_BYTES:
        raise RequestError("message_too_large", f"The request is over the limit of {MAX_MESSAGE_BYTES:,} bytes.")


def parse_object(message: str | bytes) -> dict[str, Any]:
    check_size(len(message if isinstance(message, bytes) or message.isascii() else message.encode()))
    try:
        request = json.loads(message, strict=False)
    except json.JSONDecodeError as error:
        raise RequestError("invalid_json", f"Not JSON: {error.msg} at character {error.pos}.") from None
    except UnicodeDecodeError:
        raise RequestError("invalid_json", "The request is not UTF-8.") from None
    except ValueError, RecursionError:
        raise RequestError("invalid_json", "The JSON is nested too deeply or holds too long a number.") from None
    if not isinstance(request, dict):
        raise RequestError("invalid_request", "The request must be a JSON object.")
    return request


def id_of(request: dict[str, Any]) -> RequestId:
    value = request.get("id")
    if isinstance(value, dict | list) or (isinstance(value, float) and not math.isfinite(value)):
        raise RequestError("invalid_request", '"id" must be a number or a string.')
    if len(str(value)) > MAX_ID_CHARS:
        raise RequestError("invalid_request", f'"id" is over the limit of {MAX_ID_CHARS} characters.')
    return value


def texts_of(request: dict[str, Any]) -> list[str]:
    texts = request.get("texts")
    if not isinstance(texts, list):
        raise RequestError("invalid_request", '"texts" must be a list of strings, as in {"texts": ["hello"]}.')
    if len(texts) > MAX_TEXTS:
        raise RequestError("too_many_texts", f"{len(texts):,} texts; the limit is {MAX_TEXTS:,} a request.")
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise RequestError("invalid_request", f'"texts"[{position}] is not a string.')
    return texts


def results_reply(request_id: RequestId, encoded_results: list[str]) -> str:
    return f'{{"id":{encode(request_id)},"results":[{",".join(encoded_results)}]}}'


def error_reply(request_id: RequestId, error: RequestError) -> str:
    return encode({"id": request_id, **error.to_dict()})
