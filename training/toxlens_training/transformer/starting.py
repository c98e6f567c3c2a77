"""The network that a run starts from, cut to the recipe's shape."""

from itertools import chain
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoModel, AutoTokenizer
from transformers import logging as transformers_logging

from toxlens.bundle import TOKENIZER
from toxlens.text.preparation import fold
from toxlens_training.checkpoint import DESCRIPTION, WEIGHTS, read_description
from toxlens_training.labelled import read_texts
from toxlens_training.recipe import TrainingError
from toxlens_training.run import Job
from toxlens_training.transformer.dropout import set_dropout
from toxlens_training.transformer.hardware import encoder_options
from toxlens_training.transformer.narrowing import narrow
from toxlens_training.transformer.network import Network
from toxlens_training.transformer.progress import PROGRESS
from toxlens_training.transformer.reading import framing, windower_in, windows_of
from toxlens_training.transformer.settings import Settings
from toxlens_training.transformer.vocabulary import PAD, fit_vocabulary

_NARROWING_ROWS = 2_000


def starting_network(job: Job, settings: Settings, device: torch.device) -> Network:
    """Also leaves the network's tokenizer in the job's folder."""
    # A relative folder is looked for beside the output, so that a recipe can name an earlier stage.
    checkpoint = job.folder.parent / settings.base
    if (checkpoint / DESCRIPTION).is_file() and read_description(checkpoint).kind != "transformer":
        raise TrainingError(f"{checkpoint} is not a transformer")
    if (checkpoint / WEIGHTS).is_file():
        network = Network.load(checkpoint, device)
        if network.classifier.out_features != len(job.columns):
            raise TrainingError(f"{checkpoint} is not a transformer with the same categories as this data")
        if 0 < settings.vocabulary < network.encoder.config.vocab_size:
            _refit_vocabulary(network.encoder, Tokenizer.from_file(str(checkpoint / TOKENIZER)), job, settings)
        else:
            (job.folder / TOKENIZER).write_bytes((checkpoint / TOKENIZER).read_bytes())
    else:
        network = Network(_pretrained_encoder(job, settings, device), len(job.columns))
    config = network.encoder.config
    if not all(0 < layer < config.num_hidden_layers for layer in settings.exits):
        raise TrainingError(f"'exits' must be layers from 1 to {config.num_hidden_layers - 1}")
    network.set_exits(dict.fromkeys(settings.exits or network.exit_bars, 0.0))
    config.update({"pooling": settings.pooling, "window": settings.window, "overlap": settings.overlap})
    network.to(device)
    if 0 < settings.feed_forward < config.intermediate_size:
        rows = job.corpus.training[:: 1 + len(job.corpus.training) // _NARROWING_ROWS]
        windower = windower_in(job.folder, framing(settings.window, settings.overlap))
        narrow(network.encoder, settings.feed_forward, windows_of(windower, PAD, device, [row.text for row in rows]))
    set_dropout(network, settings.dropout)
    return network


def _pretrained_encoder(job: Job, settings: Settings, device: torch.device) -> Any:
    transformers_logging.set_verbosity_error()
    try:
        encoder = AutoModel.from_pretrained(settings.base, use_safetensors=True, **encoder_options(device))
        original = AutoTokenizer.from_pretrained(settings.base, trust_remote_code=False).backend_tokenizer
    except (OSError, ValueError) as error:
        raise TrainingError(f"cannot load the base model '{settings.base}': {error}") from error
    if settings.layers:
        encoder.encoder.layer = encoder.encoder.layer[: settings.layers]
    encoder.config.num_hidden_layers = len(encoder.encoder.layer)
    _refit_vocabulary(encoder, original, job, settings)
    return encoder


def _refit_vocabulary(encoder: Any, original: Any, job: Job, settings: Settings) -> None:
    original.no_padding()
    further = map(fold, read_texts([job.locations.of(path) for path in settings.vocabulary_texts]))
    texts = chain((example.text for example in job.corpus.training if not example.remixed), further)
    tokenizer, rows = fit_vocabulary(
        original, encoder.get_input_embeddings().weight.detach().cpu(), texts, settings.vocabulary
    )
    # Saved weights belong to the tokenizer that they were trained with.
    if not (job.folder / PROGRESS).exists():
        tokenizer.save(str(job.folder / TOKENIZER), pretty=False)
    encoder.set_input_embeddings(nn.Embedding.from_pretrained(rows, freeze=False))  # type: ignore[no-untyped-call]
    encoder.config.update({"vocab_size": len(rows), "pad_token_id": PAD})
