"""Reads a `comments:analyze` request, as leniently as Google's JSON parser did."""

import re
from dataclasses import dataclass
from typing import Any

from toxlens.errors import ToxlensError
from toxlens.limits import MAX_TEXT_CHARS
from toxlens.server.protocol import RequestError, parse_object

CATEGORY_BY_ATTRIBUTE = {
    "TOXICITY": None,
    "SEVERE_TOXICITY": "severe_toxic",
    "IDENTITY_ATTACK": "identity_hate",
    "INSULT": "insult",
    "PROFANITY": "obscene",
    "THREAT": "threat",
}
_LANGUAGE = re.compile(r"(en|zh)([-_][a-z0-9]+)*", re.IGNORECASE)
_STATUS_NAMES = {400: "INVALID_ARGUMENT", 429: "RESOURCE_EXHAUSTED", 500: "INTERNAL", 503: "UNAVAILABLE"}
_QUOTED_CHARS = 40


class PerspectiveError(ToxlensError):
    def __init__(self, message: str, error_type: str = "INVALID_REQUEST", status: int = 400) -> None:
        super().__init__(message)
        self.error_type = error_type
        self.status = status

    @classmethod
    def from_refusal(cls, error: RequestError) -> PerspectiveError:
        if error.status == 413:
            return cls(str(error), "COMMENT_TOO_LONG", 413)
        return cls(str(error), status=error.status)

    def to_dict(self) -> dict[str, object]:
        detail = {"@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error", "errorType": self.error_type}
        name = _STATUS_NAMES.get(self.status, _STATUS_NAMES[400])
        return {"error": {"code": self.status, "message": str(self), "status": name, "details": [detail]}}


@dataclass(frozen=True)
class Analysis:
    text: str
    thresholds: dict[str, float]
    """By requested attribute."""
    languages: list[str]
    by_sentence: bool
    drop_unsupported: bool
    client_token: str | None


def parse_analysis(body: bytes) -> Analysis:
    try:
        request = parse_object(body)
    except RequestError as error:
        raise PerspectiveError.from_refusal(error) from None
    text = _text(_field(request, "comment", dict) or {})
    attributes = _field(request, "requestedAttributes", dict)
    if not attributes:
        raise PerspectiveError("Missing requested_attributes.", "NO_REQUESTED_ATTRIBUTES")
    thresholds = {name: _threshold(name, attributes) for name in attributes}
    languages = _languages(request)
    return Analysis(
        text,
        thresholds,
        languages,
        _flag(request, "spanAnnotations"),
        _flag(request, "dropUnsupportedAttributes"),
        _field(request, "clientToken", str),
    )


def unsupported_language(attribute: str, language: str) -> PerspectiveError:
    return PerspectiveError(
        f"Attribute {attribute} does not support request languages: {language[:_QUOTED_CHARS]}. "
        "toxlens reads English (en) and Chinese (zh).",
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
    )


def first_foreign_language(analysis: Analysis) -> str | None:
    return next((language for language in analysis.languages if not _LANGUAGE.fullmatch(language)), None)


def _raw(holder: dict[str, Any], name: str) -> Any:
    """A field by either of its names: spanAnnotations or span_annotations."""
    return holder[name] if name in holder else holder.get(re.sub("(?=[A-Z])", "_", name).lower())


def _field(holder: dict[str, Any], name: str, kind: type) -> Any:
    value = _raw(holder, name)
    if value is not None and not isinstance(value, kind):
        raise PerspectiveError(f"{name} must be {'an object' if kind is dict else 'a string'}.")
    return value


def _flag(request: dict[str, Any], name: str) -> bool:
    value = str(_raw(request, name)).lower()
    if value not in ("true", "false", "1", "0", "none"):
        raise PerspectiveError(f"{name} must be true or false.")
    return value in ("true", "1")


def _text(comment: dict[str, Any]) -> str:
    text: str | None = _field(comment, "text", str)
    if not text:
        raise PerspectiveError("Comment must be non-empty.", "COMMENT_EMPTY")
    if len(text) > MAX_TEXT_CHARS:
        message = f"Comment text too long: {len(text):,} characters; the limit is {MAX_TEXT_CHARS:,}."
        raise PerspectiveError(message, "COMMENT_TOO_LONG")
    if _field(comment, "type", str) not in (None, "PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"):
        raise PerspectiveError("Only PLAIN_TEXT comments are supported.")
    return text


def _threshold(attribute: str, attributes: dict[str, Any]) -> float:
    if attribute not in CATEGORY_BY_ATTRIBUTE:
        known = ", ".join(CATEGORY_BY_ATTRIBUTE)
        raise PerspectiveError(f"Unknown requested attribute: {attribute[:_QUOTED_CHARS]}. toxlens has {known}.")
    parameters = _field(attributes, attribute, dict) or {}
    if _field(parameters, "scoreType", str) not in (None, "PROBABILITY", "SCORE_TYPE_UNSPECIFIED"):
        raise PerspectiveError("The only scoreType is PROBABILITY.")
    written = _raw(parameters, "scoreThreshold")
    try:
        if 0 <= (threshold := float(0 if written is None else written)) <= 1:
            return threshold
    except TypeError, ValueError, OverflowError:
        pass
    raise PerspectiveError("scoreThreshold must be a number from 0 to 1.")


def _languages(request: dict[str, Any]) -> list[str]:
    written = _raw(request, "languages") or []
    languages = [written] if isinstance(written, str) else written
    if not isinstance(languages, list) or not all(isinstance(language, str) for language in languages):
        raise PerspectiveError('languages must be a list of strings, such as ["en"].')
    return [language for language in languages if language]
