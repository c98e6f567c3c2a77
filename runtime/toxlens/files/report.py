"""One self-contained HTML page: the distribution of scores, and the worst comments with their words marked."""

import heapq
from collections import Counter
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

from toxlens import Result, Scorer
from toxlens.files.marking import excerpt_start, kinds, pieces
from toxlens.files.pipeline import Scored
from toxlens.files.progress import Progress
from toxlens.files.terminal import defuse
from toxlens.tables import Row, Table, as_cell

WORST_SHOWN = 100
_BINS = 20
_EXCERPT_CHARS = 1_000
_DETAILS_SHOWN = 6
_DETAIL_CHARS = 60


class Report:
    def __init__(self, table: Table, scorer: Scorer) -> None:
        self._table = table
        self._scorer = scorer
        self._bins = [0] * _BINS
        self._kinds: Counter[str] = Counter()
        self._worst: list[tuple[float, int, Row, str, Result]] = []

    def write(self, chunk: Sequence[Scored]) -> None:
        for row, text, result in chunk:
            if not isinstance(result, Result) or result.score is None:
                continue
            self._bins[min(int(result.score * _BINS), _BINS - 1)] += 1
            if result.toxic:
                self._kinds.update(kinds(result))
            keep = heapq.heappush if len(self._worst) < WORST_SHOWN else heapq.heappushpop
            keep(self._worst, (result.score, -row.line, row, text, result))

    def html(self, counts: Progress) -> str:
        scored = sum(self._bins)
        figures = {
            "comments": counts.rows,
            f"toxic ({counts.toxic / max(scored, 1):.1%} of those scored)": counts.toxic,
            "clean": scored - counts.toxic,
        }
        unscored = {"in a script that the model cannot read": counts.unsupported, "not scored": counts.failed}
        figures |= {label: count for label, count in unscored.items() if count}
        template = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))
        return template.substitute(
            name=_text(Path(self._table.name).name),
            column=_text(self._table.text_column),
            model=_text(f"{self._scorer.name} {self._scorer.version}"),
            threshold=f"{self._scorer.threshold:g}",
            figures="".join(f"<li><b>{count:,}</b> {label}</li>" for label, count in figures.items()),
            bars="\n".join(map(self._bar, range(_BINS))),
            kinds="".join(f"<li>{_text(kind)} <b>{count:,}</b></li>" for kind, count in self._kinds.most_common()),
            shown=len(self._worst),
            comments="\n".join(self._comment(*entry[2:]) for entry in sorted(self._worst, reverse=True)),
        )

    def _bar(self, index: int) -> str:
        low, count = index / _BINS, self._bins[index]
        # By square root, or the mass of clean comments would flatten every other bar.
        height = 100 * (count / max(*self._bins, 1)) ** 0.5
        return (
            f'<li class="{"toxic" if low >= self._scorer.threshold else "clean"}" '
            f'title="{low:.2f} to {low + 1 / _BINS:.2f}: {count:,}">'
            f'<span>{_short(count)}</span><i style="height:{height:.1f}%"></i></li>'
        )

    def _comment(self, row: Row, text: str, result: Result) -> str:
        start = excerpt_start(result.spans, _EXCERPT_CHARS)
        body = "".join(
            f"<mark>{_text(piece)}</mark>" if marked else _text(piece)
            for piece, marked in pieces(text, result.spans, start, start + _EXCERPT_CHARS)
        )
        cells = ((name, as_cell(value)) for name, value in row.values.items() if name != self._table.text_column)
        details = [f"{name}: {cell}".removeprefix(": ")[:_DETAIL_CHARS] for name, cell in cells if cell]
        notes = [f"line {row.line:,}", *details[:_DETAILS_SHOWN]]
        return (
            f'<tr class="{"toxic" if result.toxic else "clean"}"><td><b>{result.score:.2f}</b></td>'
            f'<td><p dir="auto">{body.strip()}</p><small>{_text(" · ".join(notes))}</small></td>'
            f"<td>{'<br>'.join(map(_text, kinds(result)))}</td></tr>"
        )


def _text(text: str) -> str:
    return escape(defuse(text.replace("\r", "")))


def _short(count: int) -> str:
    return f"{count // 1000:,}k" if count >= 10_000 else f"{count:,}"
