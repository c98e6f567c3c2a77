"""The `[model]` table of an `xlmr` recipe."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    base: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """A model with XLM-R's tokenizer, by hub name or folder, or a toxlens checkpoint to carry on from."""
    layers: int = 6
    """How many of the base model's first layers to keep; 0 keeps all."""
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
    dropout: float = 0.0
    save_seconds: float = 120.0
