"""Which runs the study makes, and with what settings."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from toxlens_training.defaults import default_recipe
from toxlens_training.recipe import Recipe, Source
from toxlens_training.studies.augmentation.data import FEW

SEEDS = (0, 1, 2)
ALPHAS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.5)
SHARES = (0.01, 0.02, FEW, 0.1, 0.2, 0.5, 1.0)
PAPER_MODELS = ("lr", "svm", "bilstm")
PIVOTS = ("de", "fr", "hi", "es")
# F1 and recall of each of `PAPER_MODELS`.
PAPER = {
    "baseline": ((0.677, 0.527), (0.724, 0.598), (0.756, 0.686)),
    "eda": ((0.736, 0.629), (0.745, 0.662), (0.771, 0.711)),
    "bt_de": ((0.702, 0.566), (0.736, 0.626), (0.761, 0.809)),
    "bt_fr": ((0.694, 0.559), (0.731, 0.623), (0.782, 0.770)),
    "bt_hi": ((0.706, 0.571), (0.742, 0.635), (0.783, 0.742)),
    "bt_es": ((0.708, 0.576), (0.744, 0.641), (0.787, 0.749)),
    "bt_all": ((0.726, 0.610), (0.746, 0.657), (0.783, 0.768)),
    "bt_all_eda": ((0.738, 0.640), (0.746, 0.672), (0.776, 0.752)),
    "oracle": ((0.801, 0.724), (0.813, 0.739), (0.816, 0.795)),
}
PAPER_VOCABULARY = {
    "baseline": 29_978,
    "bt_de": 31_676,
    "bt_fr": 32_748,
    "bt_hi": 36_975,
    "bt_es": 33_460,
    "bt_all": 41_167,
}
EXPLAINED = ("baseline", "eda", "bt_es", "oracle")
VECTORS = "lexicons/glove.6B.50d.subset.txt.gz"
WITH_SVM = "_with_svm"
_QUICKER = {"batch_size": 128, "patience": 1}


class Cell(NamedTuple):
    model: str
    condition: str
    seed: int


@dataclass(frozen=True)
class Condition:
    share: float = FEW
    alpha: float = 0.0
    """Of EDA; 0 is none."""
    pivots: tuple[str, ...] = ()
    repeats: int = 0
    """Unchanged copies tell how much of an augmentation's gain is only from having more rows."""


@dataclass(frozen=True)
class Model:
    kind: str
    settings: dict[str, Any] = field(default_factory=dict)
    as_in_paper: bool = False
    self_trained: bool = False
    with_svm: bool = False
    """Adds a row for its log-odds and an SVM's together, weighed on the held-out rows."""

    def recipe(self, table: str, unlabelled: str, share: float, seed: int) -> Recipe:
        recipe = replace(default_recipe(self.kind, [Source(table)]), seed=seed)
        settings = (self.settings or recipe.model) | (_QUICKER if self.kind == "bilstm" and share > FEW else {})
        recipe = replace(recipe, model=settings, unlabelled=[unlabelled] * self.self_trained)
        # A network never learns from its held-out rows, and the paper's linear models need no cross-validation.
        return replace(recipe, max_validation_rows=1_000) if self.settings and share < 1 else recipe


def with_alpha(alpha: float) -> str:
    return "eda" if alpha == 0.1 else f"eda_alpha_{alpha}"


def with_share(share: float) -> str:
    return {FEW: "baseline", 1.0: "oracle"}.get(share, f"share_{share}")


CONDITIONS = {
    **{with_share(share): Condition(share) for share in SHARES},
    **{with_alpha(alpha): Condition(alpha=alpha) for alpha in ALPHAS},
    **{f"bt_{pivot}": Condition(pivots=(pivot,)) for pivot in PIVOTS},
    "bt_all": Condition(pivots=PIVOTS),
    "bt_all_eda": Condition(alpha=0.1, pivots=PIVOTS),
    **{f"repeated_{repeats}": Condition(repeats=repeats) for repeats in (2, 4, 10)},
}

_WORDS = {"word_orders": [1], "character_orders": [], "bits": 20, "window": 100_000, "ignore_unseen": True}
_TRANSFORMER = {
    "layers": 0,
    "vocabulary": 0,
    "window": 254,
    "epochs": 3.0,
    "batch_tokens": 2_048,
    "embedding_learning_rate": 1e-4,
    "dropout": 0.1,
    "plain_loss": True,
}
_FOR_A_CPU = {"window": 126, "epochs": 2.0, "batch_tokens": 512, "dropout": 0.0}
_BASE = {"base": "FacebookAI/xlm-roberta-base", "learning_rate": 3.5e-5}
_SUPERVISED = {
    "svm_default": Model("svm"),
    "xlmr_base": Model("xlmr", {**_TRANSFORMER, **_BASE}),
    "xlmr_minilm": Model("xlmr", {**_TRANSFORMER, "learning_rate": 6e-5}),
}
MODELS = {
    "lr": Model("lr", {**_WORDS, "c": 30.0}, as_in_paper=True),
    "svm": Model("svm", {**_WORDS, "c": 1.0}, as_in_paper=True),
    "bilstm": Model("bilstm", {"vectors": VECTORS}, as_in_paper=True),
    "xlmr_minilm_short": Model("xlmr", {**_TRANSFORMER, **_FOR_A_CPU, "learning_rate": 7e-5}),
    "xlmr_base_short": Model("xlmr", {**_TRANSFORMER, **_FOR_A_CPU, **_BASE, "save_seconds": 600}, with_svm=True),
    **_SUPERVISED,
    **{f"{name}_self_trained": replace(model, self_trained=True) for name, model in _SUPERVISED.items()},
}


def cells() -> Iterator[Cell]:
    """One seed of everything before any second seed. Runs on the same rows are neighbours, and share the work."""
    for seed in SEEDS:
        for condition in dict.fromkeys([*PAPER, *CONDITIONS]):
            share = CONDITIONS[condition].share
            models = ["lr", "svm"]
            models += ["bilstm"] if condition in PAPER or share != FEW else []
            models += ["svm_default"] if condition in ("eda", "bt_all") or share != FEW else []
            # More labels take a network more than minutes, and a seed hardly matters to the rest without augmentation.
            if seed == SEEDS[0] or share == FEW:
                yield from (Cell(model, condition, seed) for model in models)
        yield from (Cell(name, "baseline", seed) for name, model in MODELS.items() if not model.as_in_paper)
