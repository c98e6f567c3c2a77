"""Which column holds the comments."""

import re
from collections.abc import Sequence

from toxlens.tables.table import TableError

# Surest first. The last group often names something else: a post's title, a count of replies.
_USUAL_NAMES = [
    set(names.split())
    for names in (
        "commenttext commentbody commentcontent 评论内容 評論內容 留言内容 留言內容",
        "text comment body message content fulltext tweettext reviewtext textoriginal "
        "评论 評論 留言 内容 內容 文本 文字 正文 內文",
        "comments texts messages tweet post reply review sentence textdisplay 回复 回覆 推文",
    )
]
_LISTED_COLUMNS = 40


def _fold(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff]", "", name).casefold()


def text_column_candidates(names: Sequence[str], wanted: str | None) -> list[str]:
    """The best matches for `wanted`, or without it for the usual names."""
    if wanted is not None and wanted in names:
        return [wanted]
    for group in _USUAL_NAMES if wanted is None else [{_fold(wanted)}]:
        if found := [name for name in names if _fold(name) in group]:
            return found
    return []


def find_column(names: Sequence[str], *wanted: str) -> str | None:
    """The first of `wanted` that is there, however it is cased and spaced."""
    return next((name for one in wanted for name in text_column_candidates(names, one)), None)


def choose_text_column(names: Sequence[str], wanted: str | None, hint: str = "") -> str:
    found = text_column_candidates(names, wanted)
    if len(found) == 1:
        return found[0]
    if found:
        problem = f"the comments could be in any of {listed(found)}"
    elif wanted is None:
        problem = "no column has a usual name for comments, such as 'text' or 'comment'"
    else:
        problem = f"there is no column {wanted!r}"
    raise TableError(f"{problem}. Name one with --column. The columns are {listed(names)}.{hint}")


def unique_names(header: Sequence[str]) -> list[str]:
    """Name the second 'id' 'id.1', as pandas does, so that no cell is lost from a dict."""
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for written in header:
        name = base = written.strip()
        while name in names:
            repeats[base] = repeats.get(base, 0) + 1
            name = f"{base}.{repeats[base]}"
        names[name] = None
    return list(names)


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:_LISTED_COLUMNS])
    return shown if len(names) <= _LISTED_COLUMNS else f"{shown} and {len(names) - _LISTED_COLUMNS} more"
