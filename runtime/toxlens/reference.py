"""How a `Scorer` travels to another process: as the name of its bundle, not as its weights."""

from functools import lru_cache
from typing import Any

from toxlens.bundle import BUNDLED_FOLDER
from toxlens.errors import BundleError
from toxlens.scorer import Scorer


def reference_to(scorer: Scorer, threads: int | None) -> tuple[Any, ...]:
    # A bundled model is installed at another path on another machine.
    location = scorer.folder.name if scorer.folder.parent == BUNDLED_FOLDER else str(scorer.folder)
    return _reopen, (location, scorer.version, threads)


# A worker is sent the same reference with every task.
@lru_cache(maxsize=4)
def _reopen(location: str, version: str, threads: int | None) -> Scorer:
    folder = BUNDLED_FOLDER / location  # An absolute location replaces the folder.
    scorer = Scorer(folder, threads)
    if scorer.version != version:
        raise BundleError(f"the bundle at {folder} is version {scorer.version} here, but {version} was sent")
    return scorer
