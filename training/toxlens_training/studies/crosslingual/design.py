"""What each model of the study learns from, and how."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from toxlens_training.defaults import default_recipe

BASE = "FacebookAI/xlm-roberta-base"
COMPACT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
POSTS = "train/zh/ptt"
ENGLISH = "train/en/jigsaw"
THESIS_THRESHOLD = 0.4
_POSTS_RATIO = 1_331 / 258


@dataclass(frozen=True)
class Part:
    """One table's share of the training rows. It is cut to `ratio` and to its size, and then balanced."""

    table: str
    rows: int = 0
    """At most; 0 takes all."""
    rows_per_post: float = 0.0
    """The same, for each PTT post that is trained on."""
    ratio: float | None = None
    """Clean rows for each toxic one."""
    balance: str = ""
    passes: int = 1
    """In each epoch."""


@dataclass(frozen=True)
class Model:
    name: str
    parts: tuple[Part, ...]
    settings: Mapping[str, Any] = field(default_factory=dict)
    kind: str = "xlmr"
    least_steps: int = 200
    """`batch_rows` is halved until a run has this many. A new head learns little in a few dozen."""
    start: Model | None = None
    """Trained once, and carried on from."""
    teachers: tuple[Model, ...] = ()
    """Together they label the unlabelled posts, which join the training rows."""


_SHARED = {"vocabulary": 0, "plain_loss": True, "batch_rows": 64, "dropout": 0.1, "save_seconds": 600}


def _base(rate: float, **settings: Any) -> dict[str, Any]:
    return {**_SHARED, "base": BASE, "layers": 0, "learning_rate": rate, "embedding_learning_rate": rate, **settings}


def _thesis_models(english_rows: int, english_epochs: int) -> list[Model]:
    def model(name: str, rate: float, *parts: Part, epochs: int = 5) -> Model:
        # 328 tokens with the two that open and close a text.
        return Model(name, parts, _base(rate, epochs=epochs, pooling="first", window=326))

    posts, english = Part(POSTS), Part(ENGLISH, english_rows, ratio=10)
    oversampled = replace(posts, balance="oversample")
    return [
        model("M_o", 3e-5, english, epochs=english_epochs),
        model("M_ro", 3e-5, replace(english, balance="oversample"), epochs=english_epochs),
        model("M_ru", 3e-5, replace(english, balance="undersample"), epochs=english_epochs),
        model("M_c", 4e-5, posts),
        model("M_cro", 4e-5, oversampled),
        model("M_cru", 4e-5, replace(posts, balance="undersample")),
        # Only the English is scaled down: each post is still seen five times.
        model("M_mix", 3.5e-5, replace(posts, passes=5 // english_epochs), english, epochs=english_epochs),
        model("M_mro", 3.5e-5, oversampled, Part(ENGLISH, 2 * 1_331, ratio=1)),
        model("M_mru", 3.5e-5, Part(POSTS, 500, ratio=1), Part(ENGLISH, 500, ratio=1)),
        model("M_msp", 3.5e-5, posts, Part(ENGLISH, rows_per_post=1, ratio=_POSTS_RATIO)),
    ]


SCALED = _thesis_models(english_rows=22_000, english_epochs=1)
UNSCALED = [
    replace(model, name=f"{model.name}_thesis", least_steps=0)
    for model in _thesis_models(english_rows=220_000, english_epochs=5)
]


def _compact(name: str, *parts: Part, **settings: Any) -> Model:
    rates = {"learning_rate": 1e-4, "embedding_learning_rate": 5e-4}
    return Model(f"compact{name}", parts, {**_SHARED, "base": COMPACT, "layers": 6, "epochs": 4, **rates, **settings})


SVM = Model("svm", (Part(POSTS),), kind="svm")
SWEEPS = [
    _compact("", Part(POSTS)),
    *(_compact(f"_{way}d", Part(POSTS, balance=way)) for way in ("oversample", "undersample")),
    _compact("_weighted", Part(POSTS), toxic_weight=_POSTS_RATIO),
    _compact("_focal", Part(POSTS), focal_gamma=2.0),
    *(
        _compact(f"_english_{share:g}", Part(POSTS), Part(ENGLISH, rows_per_post=share, ratio=_POSTS_RATIO))
        for share in (0.3, 1, 3, 9)
    ),
    *(Model(f"svm_{way}d", (Part(POSTS, balance=way),), kind="svm") for way in ("oversample", "undersample")),
    Model("svm_ratio_scaled", (Part(POSTS),), default_recipe("svm", []).model, kind="svm"),
]

_OTHER_SOURCES = (
    Part("train/zh/insults"),
    Part("train/zh/sccd", 12_000),
    Part("train/zh/cold", 4_000),
    Part(ENGLISH, 6_000, ratio=2),
)
FIRST_STAGE = Model("first_stage", _OTHER_SOURCES, _base(4e-5, epochs=1, batch_rows=96))
_STAGED = Model("base_staged", (Part(POSTS),), _base(2.5e-5, epochs=4), start=FIRST_STAGE)
FINALISTS = [
    SVM,
    _STAGED,
    Model(
        "base_self_trained", (Part(POSTS, passes=3),), _base(3e-5, epochs=1), start=FIRST_STAGE, teachers=(_STAGED, SVM)
    ),
    Model("base", (Part(POSTS),), _base(3e-5, epochs=4)),
]
TEACHERS = {teacher.name for model in FINALISTS for teacher in model.teachers}
