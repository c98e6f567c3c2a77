"""Scores a stream of rows on every core while more are read and earlier ones written, in order and in flat memory."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

from toxlens.limits import MAX_TEXT_CHARS
from toxlens.result import Result
from toxlens.tables import Row, as_cell

if TYPE_CHECKING:
    from toxlens import Scorer

# By size, not by count of chunks, or the other cores would run dry while the oldest chunk is one long text.
_CHARS_AHEAD_PER_THREAD = MAX_TEXT_CHARS
_ROW_OVERHEAD_CHARS = 30


class Problem(NamedTuple):
    """Why one row has no score."""

    code: str
    message: str


Scored = tuple[Row, str, Result | Problem]
"""A row, its comment, and the verdict."""


class Sink(Protocol):
    def write(self, chunk: Sequence[Scored]) -> None: ...


class Pipeline:
    def __init__(self, scorer: Scorer, text_column: str, sinks: Sequence[Sink]) -> None:
        self._scorer = scorer
        self._column = text_column
        self._sinks = sinks
        self._pool = ThreadPoolExecutor(scorer.threads, "toxlens")
        self._running: deque[tuple[Future[list[Scored]], int]] = deque()
        self._running_chars = 0
        self._chunk: list[tuple[Row, str, Problem | None]] = []
        self._chunk_chars = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def run(self, rows: Iterable[Row]) -> None:
        for row in rows:
            # Only once another row follows, so that `drain` can spread a lone long text over the cores.
            if self._chunk_chars >= self._scorer.slice_chars:
                self._submit()
            value = row.values.get(self._column)
            if isinstance(value, str) and len(value) <= MAX_TEXT_CHARS:
                text, problem = value, None
            else:
                text = as_cell(value)
                problem = self._problem(row, text)
            self._chunk.append((row, text, problem))
            self._chunk_chars += len(text) + _ROW_OVERHEAD_CHARS
        self.drain()

    def drain(self) -> None:
        """Score and write all that has been read."""
        if self._running:
            if self._chunk:
                self._submit()
            self._write_oldest(keep_chars=0)
        else:
            self._write(_score(self._take_chunk(), self._scorer.score_many))

    def _submit(self) -> None:
        size = self._chunk_chars
        self._running.append((self._pool.submit(_score, self._take_chunk(), self._scorer.score_batch), size))
        self._running_chars += size
        self._write_oldest(keep_chars=_CHARS_AHEAD_PER_THREAD * self._scorer.threads)

    def _problem(self, row: Row, text: str) -> Problem | None:
        if self._column not in row.values:
            return Problem("no_text", f"the row has no {self._column!r}")
        if isinstance(row.values[self._column], dict | list):
            return Problem("no_text", f"{self._column!r} is not text")
        if len(text) > MAX_TEXT_CHARS:
            return Problem("text_too_long", f"{len(text):,} characters; the limit is {MAX_TEXT_CHARS:,}")
        return None

    def _take_chunk(self) -> list[tuple[Row, str, Problem | None]]:
        chunk, self._chunk, self._chunk_chars = self._chunk, [], 0
        return chunk

    def _write_oldest(self, keep_chars: int) -> None:
        while self._running and (self._running_chars > keep_chars or self._running[0][0].done()):
            scoring, size = self._running.popleft()
            self._running_chars -= size
            self._write(scoring.result())

    def _write(self, chunk: list[Scored]) -> None:
        for sink in self._sinks:
            sink.write(chunk)


def _score(chunk: list[tuple[Row, str, Problem | None]], score: Callable[[list[str]], list[Result]]) -> list[Scored]:
    results = iter(score([text for _, text, problem in chunk if problem is None]))
    return [(row, text, problem or next(results)) for row, text, problem in chunk]
