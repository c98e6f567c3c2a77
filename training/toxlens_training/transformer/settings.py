"""The `[model]` table of an `xlmr` recipe."""

from dataclasses import dataclass, field

from toxlens_training.recipe import TrainingError, require_positive

_POOLINGS = ("attention", "first")


@dataclass(frozen=True)
class Settings:
    base: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """A model with XLM-R's tokenizer, by hub name or folder, or a toxlens checkpoint to carry on from."""
    layers: int = 6
    """How many of the base model's first layers to keep; 0 keeps all."""
    feed_forward: int = 0
    """How many of each layer's feed-forward units to keep; 0 keeps all."""
    pooling: str = "attention"
    exits: list[int] = field(default_factory=list)
    """Layers after which a plainly clean window skips the rest. None keeps the base's."""
    exit_cost: float = 0.005
    """The share of any source's held-out finds that exits may lose."""
    span_score: float = 0.38
    """A token's score from which it is part of a span."""
    sentence_penalty: float = 0.0
    """If set, the bundle reads a long text's most suspect sentences again, and takes this off their logits."""
    vocabulary: int = 42_000
    """How many pieces to keep; 0 keeps all."""
    vocabulary_texts: list[str] = field(default_factory=list)
    """Further tables whose words the vocabulary should cover."""
    window: int = 126
    overlap: int = 14
    epochs: float = 4.0
    batch_tokens: int = 512
    batches_per_step: int = 2
    """A batch holds texts of one length, and so mostly of one source. Several make a less biased step."""
    batch_rows: int = 0
    """If set, a step is this many rows drawn at random, whatever their tokens."""
    learning_rate: float = 1e-4
    embedding_learning_rate: float = 5e-4
    disguised_share: float = 0.0
    """The share of rows drawn whose words are disguised."""
    mixed_share: float = 0.0
    """The share of rows drawn that are put among harmless comments."""
    clean_insertions: int = 0
    """In each epoch, how many harmless comments get each kind of insertion in `written/variations.toml`."""
    base_share: float = 0.0
    """The share of the starting weights in the final ones. After an earlier pass, it undoes some overfitting."""
    plain_loss: bool = False
    """Leaves out the losses of the sources' own heads and of the token head."""
    toxic_weight: float = 1.0
    focal_gamma: float = 0.0
    dropout: float = 0.0
    save_seconds: float = 120.0

    def __post_init__(self) -> None:
        require_positive(self, "window", "batch_tokens", "batches_per_step", "toxic_weight")
        if self.overlap >= self.window:
            raise TrainingError("'overlap' must be below 'window'")
        if not 0 < self.span_score < 1:
            raise TrainingError("'span_score' must be between 0 and 1")
        if self.sentence_penalty and self.plain_loss:
            raise TrainingError("'sentence_penalty' needs the token head, which 'plain_loss' leaves untrained")
        if self.pooling not in _POOLINGS:
            raise TrainingError(f"'pooling' must be {' or '.join(_POOLINGS)}")
