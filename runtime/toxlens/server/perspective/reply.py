"""From verdicts to a `comments:analyze` reply."""

import re
from itertools import accumulate, pairwise

from toxlens import Result
from toxlens.server.engine import Outcome, Verdict
from toxlens.server.perspective.request import (
    CATEGORY_BY_ATTRIBUTE,
    Analysis,
    PerspectiveError,
    first_foreign_language,
    unsupported_language,
)
from toxlens.server.protocol import RequestError

MAX_SENTENCES = 2_000

_CLOSERS = "[\"'”’」』）)\\]]*+"
# Possessive and anchored to the start of a run, or a row of dots would take quadratic time.
_SENTENCE_END = re.compile(rf"(?<![.!?…])[.!?…]++{_CLOSERS}\s+|[。！？]++{_CLOSERS}\s*|\n\s*")
_ABBREVIATION = re.compile(r"\b(mr|mrs|ms|dr|prof|st|vs|e\.g|i\.e)$", re.IGNORECASE)
_HAN = re.compile("[\u3400-\u9fff]")
_LATIN_WORD = re.compile("[A-Za-z]+")


def sentences(text: str) -> list[str]:
    """Pieces that join to the whole text. Past MAX_SENTENCES, neighbours share a piece."""
    first_word = len(text) - len(text.lstrip())
    ends = [
        match.end()
        for match in _SENTENCE_END.finditer(text, first_word)
        if match.end() < len(text) and not _ABBREVIATION.search(text, max(0, match.start() - 5), match.start())
    ]
    step = len(ends) // MAX_SENTENCES + 1
    return [text[start:end] for start, end in pairwise([0, *ends[step - 1 :: step], len(text)])]


def texts_to_score(analysis: Analysis) -> list[str]:
    """The comment, then its sentences if they are wanted and it has several."""
    if not analysis.drop_unsupported and (language := first_foreign_language(analysis)):
        raise unsupported_language(next(iter(analysis.thresholds)), language)
    pieces = sentences(analysis.text) if analysis.by_sentence else []
    return [analysis.text, *pieces] if len(pieces) > 1 else [analysis.text]


def build_reply(analysis: Analysis, texts: list[str], outcomes: list[Outcome]) -> dict[str, object]:
    verdicts = [_verdict(outcome) for outcome in outcomes]
    whole = verdicts[0].result
    # Without spanAnnotations, Perspective gave one span for the whole comment, and many clients read their score there.
    first = 1 if len(texts) > 1 else 0
    bounds = pairwise(accumulate(map(_utf16_length, texts[first:]), initial=0))
    spans = [(begin, end, verdict.result) for (begin, end), verdict in zip(bounds, verdicts[first:], strict=True)]
    scores = {}
    for attribute, threshold in analysis.thresholds.items():
        if _is_available(attribute, analysis, whole) and (entry := _entry(attribute, threshold, whole, spans)):
            scores[attribute] = entry
    detected = _detect_languages(analysis.text) if whole.supported else ["und"]
    reply = {"attributeScores": scores, "languages": analysis.languages or detected, "detectedLanguages": detected}
    token = {} if analysis.client_token is None else {"clientToken": analysis.client_token}
    fallback = any(verdict.fallback for verdict in verdicts)
    return reply | token | {"model": whole.model, "modelVersion": whole.model_version, "fallback": fallback}


def _verdict(outcome: Outcome) -> Verdict:
    if isinstance(outcome, RequestError):
        raise PerspectiveError.from_refusal(outcome)
    return outcome


def _is_available(attribute: str, analysis: Analysis, whole: Result) -> bool:
    if _value(attribute, whole) is not None and not first_foreign_language(analysis):
        return True
    if analysis.drop_unsupported:
        return False
    if not whole.supported:
        raise unsupported_language(attribute, "und")
    raise PerspectiveError(f"The model {whole.model} has no score for {attribute}.")


def _value(attribute: str, result: Result) -> float | None:
    category = CATEGORY_BY_ATTRIBUTE[attribute]
    return result.score if category is None else result.categories.get(category)


def _entry(attribute: str, threshold: float, whole: Result, spans: list[tuple[int, int, Result]]) -> dict[str, object]:
    def score(result: Result) -> dict[str, object] | None:
        value = _value(attribute, result)
        return None if value is None or value < threshold else {"value": value, "type": "PROBABILITY"}

    span_scores = [
        {"begin": begin, "end": end, "score": kept} for begin, end, result in spans if (kept := score(result))
    ]
    return {key: value for key, value in (("spanScores", span_scores), ("summaryScore", score(whole))) if value}


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _detect_languages(text: str) -> list[str]:
    """By script alone."""
    return ["zh" if len(_HAN.findall(text)) > len(_LATIN_WORD.findall(text)) else "en"]
