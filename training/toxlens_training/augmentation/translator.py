"""Translation between English and a pivot language, with models that run on this machine."""

import warnings
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer
from transformers import logging as transformers_logging

from toxlens_training.augmentation.plan import PIVOTS
from toxlens_training.recipe import TrainingError

_NAMES = {"en": "English", **{code: pivot.name for code, pivot in PIVOTS.items()}}
_MAX_TOKENS = 256
# Room for a translation, and a stop for a model that has begun to repeat itself.
_GROWTH, _SLACK = 2, 8


class Translator:
    """One direction. `models` names a Marian model for each `{source}` and `{target}`, or one T5 for all."""

    def __init__(self, models: str, source: str, target: str) -> None:
        transformers_logging.set_verbosity_error()
        self.name = models.replace("{source}", source).replace("{target}", target)
        self.direction = f"{source} to {target}"
        family = _load(AutoConfig, self.name).model_type
        if family not in ("marian", "t5"):
            raise TrainingError(f"'{self.name}' is a {family} model; the translator must be Marian or T5")
        if family == "marian" and self.name == models:
            raise TrainingError("a Marian model translates one way: write {source} and {target} in --translator")
        self._prompt = f"translate {_NAMES[source]} to {_NAMES[target]}: " if family == "t5" else ""
        self._tokenizer = _load(AutoTokenizer, self.name)
        if target in PIVOTS and not self._spells(PIVOTS[target].sample):
            raise TrainingError(
                f"'{self.name}' cannot write {_NAMES[target]}, since its vocabulary lacks the letters: "
                f"leave {target} out of --pivots, or choose another --translator"
            )

    @cached_property
    def identity(self) -> str:
        """Changes when the model does."""
        files = sorted(Path(self.name).iterdir()) if Path(self.name).is_dir() else []
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return repr([Path(self.name).resolve().as_posix() if files else self.name, self.direction, stamps])

    def __call__(self, sentences: Sequence[str]) -> list[str]:
        model = _model(self.name, self.identity)
        prompts = [self._prompt + sentence for sentence in sentences]
        inputs = self._tokenizer(prompts, return_tensors="pt", padding=True, truncation=True, max_length=_MAX_TOKENS)
        room = min(_GROWTH * inputs["input_ids"].shape[1] + _SLACK, 2 * _MAX_TOKENS - 1)
        with torch.inference_mode():
            written = model.generate(**inputs.to(model.device), max_new_tokens=room, num_beams=1, do_sample=False)
        return [text.strip() for text in self._tokenizer.batch_decode(written, skip_special_tokens=True)]

    def _spells(self, sample: str) -> bool:
        """Whether most of the sample survives the vocabulary. A lost accent does a round trip little harm."""
        kept = self._tokenizer.decode(self._tokenizer(text_target=sample)["input_ids"], skip_special_tokens=True)
        return 2 * sum(map(str.isalpha, kept)) > sum(map(str.isalpha, sample))


@lru_cache(maxsize=1)
def _model(name: str, identity: str) -> Any:
    return _load(AutoModelForSeq2SeqLM, name).eval().to("cuda" if torch.cuda.is_available() else "cpu")


def _load(loader: Any, name: str) -> Any:
    try:
        # Marian's tokenizer recommends a package for punctuation that it then never uses.
        with warnings.catch_warnings(action="ignore"):
            return loader.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # The hub, transformers and sentencepiece each raise their own.
        raise TrainingError(f"cannot load the translator '{name}' (--translator names another): {error}") from error
