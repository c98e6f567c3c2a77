"""The scripts that survive trimming to a corpus."""

from collections.abc import Sequence

from toxlens.text.scripts import KNOWN_SCRIPTS, letters_of

# Below this, a script is only the odd quotation or emoticon.
_MIN_SHARE_OF_TEXTS = 0.01


def scripts_of(texts: Sequence[str]) -> list[str]:
    """Latin always, since text in any script borrows its letters."""
    beyond_ascii = [text for text in texts if not text.isascii()]

    def is_used(script: str) -> bool:
        letters = letters_of([script])
        return sum(bool(letters.search(text)) for text in beyond_ascii) >= _MIN_SHARE_OF_TEXTS * len(texts)

    return [script for script in KNOWN_SCRIPTS if script == "Latin" or is_used(script)]
