"""A training run as data: what to learn from, and how."""

import math
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, get_args, get_origin

from toxlens.errors import ToxlensError

RECIPES = Path(__file__).parent / "recipes"


class TrainingError(ToxlensError):
    """The recipe, the data or the output folder does not allow training."""


@dataclass(frozen=True)
class Source:
    path: str
    """Relative to the data folder; `./` and `../` are relative to the recipe."""
    weight: float = 1.0
    """How often each row is seen in an epoch. Below 1, a random share of the rows is."""
    easy_share: float = 1.0
    """The share of the plainly clean rows that is kept."""
    trust_clean: float = 1.0
    trust_toxic: float = 1.0
    """How far this source's labels mean what toxlens means. At 0 they only train the source's own head."""
    swearing_only: float = 1.0
    """The target for a toxic row whose only category is `obscene`."""
    implies: list[str] = field(default_factory=list)
    """Categories that every toxic row of this source has."""
    where: dict[str, str] = field(default_factory=dict)
    """Keeps only the rows with these cells."""
    presume_clean: bool = False
    """For a table without labels."""
    exclude: list[str] = field(default_factory=list)
    """Tables whose texts must not be learnt from."""
    teachers: dict[str, float] = field(default_factory=dict)
    """Bundles, with their weights, whose scores label the rows."""
    teacher_share: float = 1.0
    """Below 1, the teachers' score is blended with the table's own label."""
    remixes: float = 0.0
    """For each row, how many new texts are made from the source's rows, for the teachers to label."""
    bare_share: float = 0.0
    """The share of rows drawn that lose their punctuation."""
    max_rows: int = 0
    """Reads only this many rows, spread evenly over the table; 0 reads all."""
    column: str = ""
    label_column: str = ""
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if self.remixes and not self.teachers:
            raise TrainingError(f"{self.path} has 'remixes', which need 'teachers' to label them")
        if self.teacher_share > 1:
            raise TrainingError("'teacher_share' must be at most 1")

    @property
    def has_own_labels(self) -> bool:
        return not self.teachers or self.teacher_share < 1

    @property
    def name(self) -> str:
        path = Path(self.path)
        return f"{path.parent.name}/{path.name.partition('.')[0]}".lstrip("/")


@dataclass(frozen=True)
class Recipe:
    kind: str
    sources: list[Source]
    name: str = ""
    seed: int = 0
    validation_share: float = 0.2
    max_validation_rows: int = 5_000
    """For each source."""
    toxic_rate: float = 0.0
    """The share of toxic comments that scores are calibrated for. 0 keeps the validation rows' own."""
    threshold: float = 0.5
    """The score from which a comment is toxic. 0 takes the one with the best F1 on the held-out rows."""
    cross_validate: bool = False
    """Whether further rows are held out in turn, and the final model then learns from all of them."""
    unlabelled: list[str] = field(default_factory=list)
    """Tables of comments for self-training."""
    model: dict[str, Any] = field(default_factory=dict)
    """The settings of this kind's trainer."""

    def __post_init__(self) -> None:
        require_positive(self, "validation_share", "max_validation_rows")
        if max(self.validation_share, self.toxic_rate, self.threshold) >= 1:
            raise TrainingError("'validation_share', 'toxic_rate' and 'threshold' must be below 1")


@dataclass(frozen=True)
class Locations:
    """Where a recipe's paths point on this machine. Kept apart so that checkpoints name no machine's folders."""

    data: Path = Path()
    recipe: Path = Path()

    def of(self, path: str) -> Path:
        return (self.recipe if path.startswith(("./", "../")) else self.data) / path


def find_recipe(name: str) -> Path:
    built_in = RECIPES / f"{name}.toml"
    return built_in if built_in.is_file() and not Path(name).is_file() else Path(name)


def load_recipe(path: Path) -> Recipe:
    content = _read_toml(path)
    sources = [source for name in content.pop("include", []) for source in _read_toml(path.parent / name)["sources"]]
    for source in content.pop("sources", []):
        # Naming an included source again changes it.
        same = [other for other in sources if all(other.get(key) == source.get(key) for key in ("path", "where"))]
        if same:
            same[0].update(source)
        else:
            sources.append(source)
    if not sources:
        raise TrainingError(f"{path} has no [[sources]]")
    if not isinstance(defaults := content.pop("all_sources", {}), dict):
        raise TrainingError(f"'all_sources' in {path} must be a table")
    content["sources"] = [settings_from(Source, defaults | source, f"a source in {path}") for source in sources]
    return settings_from(Recipe, content, str(path))


def settings_from[Settings](kind: type[Settings], values: dict[str, Any], where: str) -> Settings:
    """Builds a dataclass from a TOML table. A misspelt key is an error, not a silent default."""
    types: dict[str, Any] = {known.name: known.type for known in fields(kind)}  # type: ignore[arg-type]
    for key, value in values.items():
        if key not in types:
            raise TrainingError(f"{where} has an unknown key '{key}'; the keys are {', '.join(types)}")
        if not _is_of_type(value, types[key]):
            name = types[key] if get_origin(types[key]) is list else types[key].__name__
            raise TrainingError(f"'{key}' in {where} must be of type {name}, not {value!r}")
        if isinstance(value, int | float) and value < 0:
            raise TrainingError(f"'{key}' in {where} must not be negative")
    try:
        return kind(**values)
    except TypeError as error:
        raise TrainingError(f"{where} is incomplete: {error}") from error


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        if not getattr(settings, name) > 0:
            raise TrainingError(f"'{name}' must be above 0")


def _is_of_type(value: object, wanted: Any) -> bool:
    if get_origin(wanted) is list:
        return isinstance(value, list) and all(_is_of_type(item, *get_args(wanted)) for item in value)
    if wanted is float:
        return isinstance(value, int | float) and math.isfinite(value)
    return isinstance(value, get_origin(wanted) or wanted)


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise TrainingError(f"{path} is not valid TOML in UTF-8: {error}") from error
