"""The progress bar, and the counts for the summary."""

from collections.abc import Sequence
from typing import Any, Self

from toxlens.files.pipeline import Problem, Scored
from toxlens.files.source import Source

_NAMED_FAILURES = 5


class Progress:
    def __init__(self, source: Source, *, quiet: bool, show_bar: bool) -> None:
        self.rows = self.toxic = self.unsupported = self.failed = self._empty = 0
        self._source = source
        self._quiet = quiet
        self._failures: list[str] = []
        self._bar = _bar(source) if show_bar and not quiet else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def write(self, chunk: Sequence[Scored]) -> None:
        self.rows += len(chunk)
        for row, text, outcome in chunk:
            if isinstance(outcome, Problem):
                self.failed += 1
                if self.failed <= _NAMED_FAILURES:
                    self._failures.append(f"toxlens: line {row.line} was not scored: {outcome.message}")
            elif outcome.toxic:
                self.toxic += 1
            elif not outcome.supported:
                self.unsupported += 1
            elif not text.strip():  # They are clean, so a wrong column would otherwise pass for good news.
                self._empty += 1
        if self._bar is not None:
            self._bar.set_postfix_str(f"{self.rows:,} rows, {self.toxic:,} toxic", refresh=False)
            self._bar.update(min(self._source.bytes_read, self._bar.total or self._source.bytes_read) - self._bar.n)

    def summary(self) -> list[str]:
        if self._quiet:
            return self._failures
        table = self._source.table
        origin = "" if table.format == "lines" else f" from column {table.text_column!r}"
        rest = {
            "empty": self._empty,
            "in a script that the model cannot read": self.unsupported,
            "not scored": self.failed,
        }
        counts = [f"{self.toxic:,} toxic", *(f"{count:,} {label}" for label, count in rest.items() if count)]
        return [*self._failures, f"{self.rows:,} comment{'s' * (self.rows != 1)}{origin}: {', '.join(counts)}."]


def _bar(source: Source) -> Any:
    from tqdm import tqdm

    if source.identity:
        layout = "{percentage:3.0f}% |{bar}| {elapsed}, {remaining} left{postfix}"
        return tqdm(total=source.identity.st_size, bar_format=layout, leave=False, delay=0.3, miniters=0)
    return tqdm(bar_format="{elapsed}{postfix}", leave=False, delay=0.3, miniters=0)
