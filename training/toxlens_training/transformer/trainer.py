"""The fine-tuning loop."""

import sys
import time
from itertools import chain
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer
from transformers import logging as transformers_logging

from toxlens.backends.sequence import Windower
from toxlens.bundle import TOKENIZER
from toxlens.text.preparation import fold
from toxlens_training.checkpoint import DESCRIPTION, read_description
from toxlens_training.labelled import read_texts
from toxlens_training.recipe import TrainingError
from toxlens_training.run import Fitted, Job
from toxlens_training.transformer.network import ENCODER_OPTIONS, Network, predict
from toxlens_training.transformer.objective import Objective
from toxlens_training.transformer.progress import PROGRESS, restore_progress, save_progress
from toxlens_training.transformer.sampling import Sample, plan_batches
from toxlens_training.transformer.settings import Settings
from toxlens_training.transformer.vocabulary import END, PAD, START, fit_vocabulary

_WARM_UP_SHARE = 0.05
_HEAD_SPEED_UP = 5
_SPAN_LOGIT = -0.5


def fit(job: Job, settings: Settings) -> Fitted:
    torch.manual_seed(job.recipe.seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = _starting_network(job, settings).to(device)
    reading = {"prefix": [START], "suffix": [END], "window": settings.window, "overlap": settings.overlap}
    windower = Windower(Tokenizer.from_file(str(job.folder / TOKENIZER)), reading)
    plan = plan_batches(job.corpus, windower, settings, job.recipe.seed)
    start = [weight.detach().clone() for weight in network.parameters()] if settings.base_share else []
    _optimise(Objective(network, job.columns, len(job.corpus.sources)).to(device), plan, job, settings)
    for weight, at_start in zip(network.parameters(), start, strict=False):
        weight.detach().lerp_(at_start, settings.base_share)
    network.eval().save(job.folder)

    def logits_of(ids: Tensor, mask: Tensor) -> Any:
        with _reduced_precision(device):
            return network(ids.to(device), mask.to(device))[0]

    logits = predict(logits_of, network.pad_id, windower, [example.text for example in job.corpus.validation])
    (job.folder / PROGRESS).unlink(missing_ok=True)
    # XLM-R carries what it learns in one of the two languages over to the other.
    scripts = list(dict.fromkeys(["Latin", "Han", *job.corpus.scripts()]))
    return Fitted("transformer", {**reading, "span_logit": _SPAN_LOGIT}, logits, scripts)


def _starting_network(job: Job, settings: Settings) -> Network:
    """Also leaves the network's tokenizer in the job's folder."""
    # A relative folder is looked for beside the output, so that a recipe can name an earlier stage.
    checkpoint = job.folder.parent / settings.base
    if (checkpoint / DESCRIPTION).is_file():
        network = Network.load(checkpoint)
        if read_description(checkpoint).kind != "transformer" or network.classifier.out_features != len(job.columns):
            raise TrainingError(f"{checkpoint} is not a transformer with the same categories as this data")
        if 0 < settings.vocabulary < network.encoder.config.vocab_size:
            _refit_vocabulary(network.encoder, Tokenizer.from_file(str(checkpoint / TOKENIZER)), job, settings)
        else:
            (job.folder / TOKENIZER).write_bytes((checkpoint / TOKENIZER).read_bytes())
    else:
        network = Network(_pretrained_encoder(job, settings), len(job.columns))
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = settings.dropout
    return network


def _pretrained_encoder(job: Job, settings: Settings) -> Any:
    transformers_logging.set_verbosity_error()
    try:
        encoder = AutoModel.from_pretrained(settings.base, use_safetensors=True, **ENCODER_OPTIONS)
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
    texts = chain((example.text for example in job.corpus.training), further)
    tokenizer, rows = fit_vocabulary(
        original, encoder.get_input_embeddings().weight.detach(), texts, settings.vocabulary
    )
    # Saved weights belong to the tokenizer that they were trained with.
    if not (job.folder / PROGRESS).exists():
        tokenizer.save(str(job.folder / TOKENIZER), pretty=False)
    encoder.set_input_embeddings(nn.Embedding.from_pretrained(rows, freeze=False))  # type: ignore[no-untyped-call]
    encoder.config.update({"vocab_size": len(rows), "pad_token_id": PAD})


def _reduced_precision(device: torch.device) -> torch.autocast:
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def _optimise(objective: Objective, plan: list[list[Sample]], job: Job, settings: Settings) -> None:
    embedding = objective.network.encoder.get_input_embeddings()
    # A step touches a few hundred of the embedding's rows, which are most of the weights.
    embedding.sparse = True
    body = [weight for weight in objective.network.encoder.parameters() if weight is not embedding.weight]
    heads = [weight for name, weight in objective.named_parameters() if not name.startswith("network.encoder.")]
    groups: list[dict[str, Any]] = [{"params": body}, {"params": heads, "lr": settings.learning_rate * _HEAD_SPEED_UP}]
    optimizers = [
        torch.optim.AdamW(groups, settings.learning_rate, betas=(0.9, 0.99), fused=True),
        torch.optim.SparseAdam([embedding.weight], settings.embedding_learning_rate, betas=(0.9, 0.99)),
    ]
    peaks = [[group["lr"] for group in optimizer.param_groups] for optimizer in optimizers]
    steps = [plan[at : at + settings.batches_per_step] for at in range(0, len(plan), settings.batches_per_step)]
    # Every row weighs the same, however many share its batch.
    rows_per_step = sum(map(len, plan)) / len(steps)
    done = restore_progress(job.folder, objective, optimizers)
    tokens = sum(len(sample.ids) for batch in plan for sample in batch)
    print(
        f"{tokens:,} tokens in {len(steps):,} steps" + (f"; resuming after step {done:,}" if done else ""),
        file=sys.stderr,
    )

    objective.train()
    saved, recent_loss = time.monotonic(), 0.0
    bar = tqdm(range(done, len(steps)), initial=done, total=len(steps), mininterval=1 if sys.stderr.isatty() else 60)
    for step in bar:
        pace = min((step + 1) / (_WARM_UP_SHARE * len(steps)), (1 - step / len(steps)) / (1 - _WARM_UP_SHARE), 1)
        loss = 0.0
        for batch in steps[step]:
            with _reduced_precision(embedding.weight.device):
                batch_loss = objective(batch) / rows_per_step
            batch_loss.backward()
            loss += batch_loss.item()
        nn.utils.clip_grad_norm_([*body, *heads], 2.0)
        for optimizer, rates in zip(optimizers, peaks, strict=True):
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * pace
            optimizer.step()
            optimizer.zero_grad()
        recent_loss += (loss - recent_loss) / min(step - done + 1, 200)
        bar.set_postfix_str(f"loss {recent_loss:.3f}", refresh=False)
        if time.monotonic() - saved >= settings.save_seconds or step + 1 == len(steps):
            save_progress(job.folder, step + 1, objective, optimizers)
            saved = time.monotonic()
