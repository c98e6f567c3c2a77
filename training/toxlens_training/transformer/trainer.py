"""The fine-tuning loop."""

import sys
import time
from typing import Any

import torch
from scipy.special import logit
from tokenizers import Tokenizer
from torch import nn
from tqdm import tqdm

from toxlens.backends.rereading import SENTENCE_PENALTY, SUSPECT_PIECES
from toxlens.backends.sequence import Windower
from toxlens.bundle import TOKENIZER
from toxlens.result import LABELS
from toxlens_training.run import Fitted, Job
from toxlens_training.transformer.exits import fit_exits
from toxlens_training.transformer.hardware import CPU, best_device
from toxlens_training.transformer.objective import Objective
from toxlens_training.transformer.precision import ReducedWeights, reduced_precision
from toxlens_training.transformer.progress import PROGRESS, restore_progress, save_progress
from toxlens_training.transformer.reading import framing, network_logits
from toxlens_training.transformer.sampling import Plan
from toxlens_training.transformer.settings import Settings
from toxlens_training.transformer.starting import starting_network
from toxlens_training.transformer.suspects import suspect_pieces

_WARM_UP_SHARE = 0.05
_HEAD_SPEED_UP = 5
_LOSS_STEPS = 50
# In a small run each row is somebody's correction, which an early exit must not undo.
_SMALL_RUN_ROWS = 10_000


def fit(job: Job, settings: Settings) -> Fitted:
    torch.manual_seed(job.recipe.seed)
    device, corpus = best_device(), job.corpus
    network = starting_network(job, settings, device)
    tokenizer, reading = Tokenizer.from_file(str(job.folder / TOKENIZER)), framing(settings.window, settings.overlap)
    windower = Windower(tokenizer, reading)
    plan = Plan(corpus, tokenizer, windower, settings, job.recipe.seed)
    # An exit's head may be new, and so start as noise.
    averaged = [weight for name, weight in network.named_parameters() if not name.startswith("exits.")]
    start = [weight.detach().clone() for weight in averaged] if settings.base_share else []
    _optimise(Objective(network, job.columns, len(corpus.sources), settings).to(device), plan, job, settings)
    for weight, at_start in zip(averaged, start, strict=False):
        weight.detach().lerp_(at_start, settings.base_share)
    network.eval()
    if network.exits:
        guarded = [*corpus.validation, *(corpus.training if len(corpus.training) < _SMALL_RUN_ROWS else ())]
        fit_exits(network, windower, guarded, settings.exit_cost)
    network.save(job.folder)

    logits = network_logits(network, windower, [example.text for example in corpus.validation])
    (job.folder / PROGRESS).unlink(missing_ok=True)
    # XLM-R carries what it learns in one of the two languages over to the other.
    scripts = list(dict.fromkeys(["Latin", "Han", *corpus.scripts()]))
    reading["span_logit"] = round(float(logit(settings.span_score)), 3)
    if network.exits:
        reading |= {key: getattr(network.encoder.config, key) for key in ("exit_bars", "exit_shifts")}
    if settings.sentence_penalty:
        pieces = suspect_pieces(network, [LABELS[column] for column in job.columns])
        reading |= {SENTENCE_PENALTY: settings.sentence_penalty, SUSPECT_PIECES: pieces}
    return Fitted("transformer", reading, logits, scripts)


def _optimise(objective: Objective, plan: Plan, job: Job, settings: Settings) -> None:
    embedding = objective.network.encoder.get_input_embeddings()
    device = embedding.weight.device
    body = [weight for weight in objective.network.encoder.parameters() if weight is not embedding.weight]
    heads = [weight for name, weight in objective.named_parameters() if not name.startswith("network.encoder.")]
    groups: list[dict[str, Any]] = [{"params": body}, {"params": heads, "lr": settings.learning_rate * _HEAD_SPEED_UP}]
    # A step touches few of the embedding's rows, which are most of the weights. A GPU is quicker to update them all.
    embedding.sparse = device == CPU
    rows: dict[str, Any] = {"params": [embedding.weight], "lr": settings.embedding_learning_rate, "betas": (0.9, 0.99)}
    optimizers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(groups, settings.learning_rate, betas=(0.9, 0.99), fused=True),
        torch.optim.SparseAdam(**rows) if embedding.sparse else torch.optim.Adam(**rows, fused=True),
    ]
    peaks = [[group["lr"] for group in optimizer.param_groups] for optimizer in optimizers]
    done = restore_progress(job.folder, objective, optimizers)
    resuming = f"; resuming after step {done:,}" if done else ""
    print(f"about {plan.tokens:,} tokens in {plan.steps:,} steps{resuming}", file=sys.stderr)

    objective.train()
    reduced_weights = ReducedWeights(objective.network.encoder, device)
    saved, recent_loss = time.monotonic(), torch.zeros((), device=device)
    interval = 1 if sys.stderr.isatty() else 60
    bar = tqdm(plan.steps_after(done, device), initial=done, total=plan.steps, mininterval=interval)
    for step, batches in enumerate(bar, done + 1):
        pace = min(step / (_WARM_UP_SHARE * plan.steps), (1 - (step - 1) / plan.steps) / (1 - _WARM_UP_SHARE), 1)
        with reduced_weights.in_use():
            for batch in batches:
                with reduced_precision(device):
                    # Every row weighs the same, however many share its batch.
                    loss = objective(batch) / plan.rows_per_step
                loss.backward()
                recent_loss += loss.detach()
        nn.utils.clip_grad_norm_([*body, *heads], 2.0)
        for optimizer, rates in zip(optimizers, peaks, strict=True):
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * pace
            optimizer.step()
            optimizer.zero_grad()
        if (step - done) % _LOSS_STEPS == 0:
            bar.set_postfix_str(f"loss {recent_loss.item() / _LOSS_STEPS:.3f}", refresh=False)
            recent_loss.zero_()
        if time.monotonic() - saved >= settings.save_seconds:
            save_progress(job.folder, step, objective, optimizers)
            saved = time.monotonic()
