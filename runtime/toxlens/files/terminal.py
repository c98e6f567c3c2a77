"""The readable table. A comment can never send the terminal a command."""

import os
import re
import shutil
import unicodedata
from collections.abc import Sequence
from typing import TextIO

from toxlens.files.marking import excerpt_start, kinds, pieces
from toxlens.files.pipeline import Problem, Scored
from toxlens.result import Result
from toxlens.tables import Table, as_cell

# Control characters but tab and newline, and the marks that reorder text.
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LINE_SPACE = re.compile(r"[ \t\r\n]+")
_LEAST_COMMENT_WIDTH = 44
_OTHER_WIDTH = 10
_MARKED, _ALARM, _QUIET = "1;4;31", "31", "2"


def defuse(text: str) -> str:
    """Show control characters as JSON would."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class TableWriter:
    """On a terminal, one line a comment, with as many other columns as fit. Elsewhere nothing is cut."""

    def __init__(self, out: TextIO, table: Table) -> None:
        self._out = out
        self._terminal = out.isatty()
        self._colour = self._terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._others = [name for name in table.columns if name != table.text_column]
        self._room = 0
        if self._terminal:
            free = shutil.get_terminal_size().columns - len(self._lead("", "", "", [])) - 1
            self._others = self._others[: max(0, free - _LEAST_COMMENT_WIDTH) // (_OTHER_WIDTH + 2)]
            self._room = max(20, free - len(self._others) * (_OTHER_WIDTH + 2))
        header = self._lead("line", "score", "verdict", self._others) + _one_line(table.text_column)
        out.write(self._paint(header, _QUIET) + "\n")

    def write(self, chunk: Sequence[Scored]) -> None:
        for row, text, outcome in chunk:
            score, verdict = _describe(outcome)
            result = outcome if isinstance(outcome, Result) else None
            lead = self._lead(str(row.line), score, verdict, [as_cell(row.values.get(name)) for name in self._others])
            lead = self._paint(lead, _ALARM) if result and result.toxic else lead
            self._out.write(f"{lead}{self._comment(text, result)}\n")
        self._out.flush()

    def _lead(self, line: str, score: str, verdict: str, others: Sequence[str]) -> str:
        return f"{line:>6}  {score:>5}  {self._padded(verdict, 20)}" + "".join(
            self._padded(cell, _OTHER_WIDTH) for cell in others
        )

    def _padded(self, cell: str, width: int) -> str:
        shown = _one_line(cell)
        if self._terminal and _width(shown[: 4 * width]) > width:
            shown = _clip(shown, width - 1) + "…"
        return shown + " " * max(2, width + 2 - _width(shown))

    def _comment(self, text: str, result: Result | None) -> str:
        if not self._terminal:
            return _one_line(text)
        spans, room, shown = result.spans if result else (), self._room - 1, ""
        start = excerpt_start(spans, room if text.isascii() else room // 2)
        for piece, marked in pieces(text, spans, start, start + 4 * room):
            whole = _one_line(piece if shown else piece.lstrip())
            part = _clip(whole, room)
            shown += self._paint(part, _MARKED) if marked else part
            room -= _width(part)
            if part != whole:
                return shown + "…"
        return shown

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._colour and text else text


def _describe(outcome: Result | Problem) -> tuple[str, str]:
    if isinstance(outcome, Problem):
        return "-", outcome.code.replace("_", " ")
    if outcome.score is None:
        return "-", "unsupported script"
    return f"{outcome.score:.2f}", ": ".join(["toxic", *kinds(outcome)[:1]]) if outcome.toxic else "clean"


def _one_line(text: str) -> str:
    return defuse(_LINE_SPACE.sub(" ", text))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in spacing)


def _clip(text: str, room: int) -> str:
    for index, character in enumerate(text):
        room -= _width(character)
        if room < 0:
            return text[:index]
    return text
