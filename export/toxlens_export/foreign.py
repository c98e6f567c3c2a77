"""Sequence classifiers from a folder or the Hugging Face hub. No code of theirs runs, and nothing is unpickled."""

import re
from pathlib import Path
from typing import Any

from torch import Tensor
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer
from transformers import logging as transformers_logging
from transformers.utils import SAFE_WEIGHTS_INDEX_NAME, SAFE_WEIGHTS_NAME, cached_file

from toxlens.bundle import Manifest
from toxlens.text.scripts import KNOWN_SCRIPTS, letters_of
from toxlens_export.base import Converted, ExportError, Options
from toxlens_export.heads import read_head
from toxlens_export.transformer import Classifier, convert_classifier

_FAMILIES = ("bert", "roberta", "xlm-roberta", "distilbert")
_OVERLAP_SHARE = 8
# English vocabularies list the letters of many scripts, but have longer pieces only in those that they read.
_MIN_SCRIPT_PIECES = 100
_MIN_HAN_CHARACTERS = 2_000
# Embeddings are often padded past their vocabulary, but only a little.
_MIN_VOCABULARY_SHARE = 0.9
_LEFT_FROM_PRETRAINING = re.compile(r"pooler\.|_ids$|^(cls\.(predictions|seq_relationship)|lm_head)\.|^vocab_")
_TOKENIZER_FILES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")


def convert(source: str, staging: Path, options: Options) -> Converted:
    transformers_logging.set_verbosity_error()
    config = _load(AutoConfig, source)
    if config.model_type not in _FAMILIES:
        raise ExportError(f"'{source}' is a {config.model_type} model; toxlens exports {', '.join(_FAMILIES)}")
    _require_stock_classifier(source, config)
    _require_safetensors(source)
    model, loading = _load(
        AutoModelForSequenceClassification,
        source,
        use_safetensors=True,
        attn_implementation="eager",
        dtype="float32",
        output_loading_info=True,
    )
    if loading["missing_keys"]:
        raise ExportError(f"'{source}' is not a trained sequence classifier: it lacks {min(loading['missing_keys'])}")
    if unused := [name for name in loading["unexpected_keys"] if not _LEFT_FROM_PRETRAINING.search(name)]:
        raise ExportError(f"'{source}' has layers that a {config.model_type} classifier lacks, such as {min(unused)}")
    head = read_head(config, options.toxic_labels)
    tokenizer = _load_tokenizer(source, config)
    manifest = Manifest(
        name=Path(source).resolve().name,
        kind="transformer",
        categories=list(head.categories),
        calibration=[[1.0, 0.0]] * (1 + len(head.categories)),
        threshold=0.5,
        scripts=_scripts(tokenizer),
        preparation="verbatim",
        settings=_windows(tokenizer, config),
        provenance={
            "source": Path(source).resolve().name if Path(source).is_dir() else source,
            "head": "softmax" if head.rivals else "independent",
            "toxic_labels": [config.id2label[at] for at in head.toxic],
        },
    )
    # A regressor's one output is already a score, not a logit.
    is_score = config.problem_type == "regression"

    def outputs_of(classifier: Any, ids: Tensor, mask: Tensor) -> dict[str, Tensor]:
        logits = classifier(input_ids=ids, attention_mask=mask).logits
        return {"logits": head(logits.logit(1e-4) if is_score else logits)}

    return convert_classifier(
        Classifier(manifest, tokenizer, model.eval(), lambda same: same, outputs_of), staging, options
    )


def _require_stock_classifier(source: str, config: Any) -> None:
    """Such models' weights can fit a stock classifier, which would then compute something else."""
    if "AutoModelForSequenceClassification" in (getattr(config, "auto_map", None) or {}):
        raise ExportError(f"'{source}' needs code of its own, which toxlens never runs")
    for architecture in config.architectures or ():
        if architecture.endswith(("ForTokenClassification", "ForMultipleChoice")):
            raise ExportError(f"'{source}' is a {architecture}, not a sequence classifier")


def _require_safetensors(source: str) -> None:
    """Without them, transformers would have the hub open a pull request that converts the owner's model."""
    for name in (SAFE_WEIGHTS_NAME, SAFE_WEIGHTS_INDEX_NAME):
        if cached_file(source, name, _raise_exceptions_for_missing_entries=False):
            return
    raise ExportError(
        f"'{source}' has no {SAFE_WEIGHTS_NAME}, and pickled weights can run code: save it as safetensors"
    )


def _load_tokenizer(source: str, config: Any) -> Any:
    if Path(source).is_dir() and not any(any(Path(source).glob(name)) for name in _TOKENIZER_FILES):
        raise ExportError(f"'{source}' has no tokenizer: save it there too, with tokenizer.save_pretrained")
    loaded = _load(AutoTokenizer, source)
    if not loaded.is_fast:
        raise ExportError(f"'{source}' uses {type(loaded).__name__}, which is Python code that a bundle cannot hold")
    tokenizer = loaded.backend_tokenizer
    tokenizer.no_padding()
    # The runtime never makes a special token from text, so those need no row.
    special = {at for at, token in tokenizer.get_added_tokens_decoder().items() if token.special}
    size = max({*tokenizer.get_vocab().values()} - special, default=0) + 1
    if not _MIN_VOCABULARY_SHARE * config.vocab_size <= size <= config.vocab_size:
        raise ExportError(
            f"the tokenizer of '{source}' is cut short or is another model's: "
            f"it has {size:,} pieces, and the model {config.vocab_size:,}"
        )
    return tokenizer


def _load(loader: Any, source: str, **options: Any) -> Any:
    try:
        return loader.from_pretrained(source, trust_remote_code=False, **options)
    except Exception as error:  # The hub, transformers and safetensors each raise their own.
        if loader is AutoTokenizer:
            raise ExportError(f"the tokenizer of '{source}' is missing or damaged: {error}") from error
        raise ExportError(f"cannot load '{source}' as a checkpoint, model folder or hub name: {error}") from error


def _windows(tokenizer: Any, config: Any) -> dict[str, Any]:
    framed = tokenizer.encode("a")
    content = [at for at, sequence in enumerate(framed.sequence_ids) if sequence is not None]
    prefix, suffix = framed.ids[: content[0]], framed.ids[content[-1] + 1 :]
    reserved = config.pad_token_id + 1 if "roberta" in config.model_type else 0
    window = config.max_position_embeddings - reserved - len(prefix) - len(suffix)
    return {"prefix": prefix, "suffix": suffix, "window": window, "overlap": window // _OVERLAP_SHARE}


def _scripts(tokenizer: Any) -> list[str]:
    """The scripts that the vocabulary covers in earnest."""
    pieces = tokenizer.decode_batch([[at] for at in range(tokenizer.get_vocab_size())])
    scripts = []
    for script in KNOWN_SCRIPTS:
        letters = letters_of([script])
        shortest, enough = (1, _MIN_HAN_CHARACTERS) if script == "Han" else (2, _MIN_SCRIPT_PIECES)
        covered = sum(len(letters.findall(piece)) >= shortest for piece in pieces if not piece.isascii()) >= enough
        if script == "Latin" or covered:
            scripts.append(script)
    return scripts
