"""A comment cut into plain and marked pieces, for showing."""

from collections.abc import Sequence

from toxlens.result import Result, Span


def pieces(text: str, spans: Sequence[Span], start: int, end: int) -> list[tuple[str, bool]]:
    """`text[start:end]` as (piece, whether it is marked), with an ellipsis where it is cut."""
    found = [("…", False)] if start else []
    for span_start, span_end in spans:
        if span_start < end and span_end > start:
            found += [(text[start:span_start], False), (text[max(start, span_start) : min(end, span_end)], True)]
            start = min(end, span_end)
    found.append((text[start:end] + ("…" if end < len(text) else ""), False))
    return found


def excerpt_start(spans: Sequence[Span], length: int) -> int:
    """Where an excerpt of about this length must start to show the first marked word."""
    return 0 if not spans or spans[0][1] <= length else max(0, spans[0][0] - length // 3)


def kinds(result: Result) -> list[str]:
    """The categories more likely than not, strongest first."""
    ranked = sorted(result.categories.items(), key=lambda item: -item[1])
    return [name.replace("_", " ") for name, score in ranked if result.toxic and score >= 0.5]
