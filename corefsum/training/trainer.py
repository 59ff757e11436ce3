"""The one training loop, for every variant, on one device or many."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator

from corefsum.errors import CorefsumError, notice, progress
from corefsum.model.batching import training_batches, within_budget
from corefsum.model.hardware import autocast, device_type, release_free_memory
from corefsum.model.summarizer import Example, Summarizer
from corefsum.settings import Settings
from corefsum.storage import digest
from corefsum.training.dropout import QuickDropout
from corefsum.training.state import TrainingState

RELEASE_EVERY = 2  # steps; the memory must be fetched again afterwards, which takes time


def make_accelerator() -> Accelerator:
    return Accelerator(cpu=device_type() == "cpu")


def rate_factor(step: int, steps: int, settings: Settings) -> float:
    warmup = round(settings.warmup * steps)
    if step < warmup:
        return (step + 1) / warmup
    return (steps - step) / (steps - warmup) if settings.schedule == "linear" else 1.0


class Trainer:
    def __init__(self, model: Summarizer, settings: Settings, seed: int) -> None:
        self.model, self.settings, self.seed = model, settings, seed
        self.accelerator = make_accelerator()
        self.replica = self.accelerator.prepare(model)
        self.optimizer = torch.optim.AdamW(self._parameter_groups(), fused=True)
        # Precision is set here and not in Accelerate, which allows one for each process's life.
        self.scaler = torch.amp.GradScaler(device_type(), enabled=settings.precision == "fp16")

    def _parameter_groups(self) -> list[dict[str, Any]]:
        fast, settings = set(self.model.fusion.fast_parameters()), self.settings
        groups: dict[tuple[float, float], list[torch.Tensor]] = {}
        for parameter in self.model.parameters():
            rate = settings.graph_learning_rate if parameter in fast else settings.learning_rate
            decay = settings.weight_decay if parameter.ndim > 1 else 0.0  # not biases, norms or λ
            groups.setdefault((rate, decay), []).append(parameter)
        return [
            {"params": parameters, "peak_rate": rate, "weight_decay": decay}
            for (rate, decay), parameters in groups.items()
        ]

    def step(self, batch: Sequence[Example], step: int, steps: int) -> float:
        """One update from one batch, however many processes and passes share it."""
        rank, processes = self.accelerator.process_index, self.accelerator.num_processes
        # Seeding each step anew means that resuming needs no stored random state.
        seed = int(digest([self.seed, step, rank])[:15], 16)
        torch.manual_seed(seed)
        lengths, own = [len(e.ids) for e in batch], range(rank, len(batch), processes)
        passes = within_budget(own or [0], lengths, self.settings.batch_tokens, len(batch))
        # A process with no dialogue of its own still joins the exchange of gradients, with zeros.
        weight = bool(own) * processes / sum(len(e.labels) for e in batch)
        total = torch.zeros((), device=self.accelerator.device)
        dropout = QuickDropout(seed) if device_type() == "cpu" else nullcontext()
        self.model.train()
        for part in passes:
            with nullcontext() if part is passes[-1] else self.accelerator.no_sync(self.replica):
                with autocast(self.settings.precision), dropout:
                    losses = self.replica([batch[i] for i in part], self.settings.label_smoothing)
                self.accelerator.backward(self.scaler.scale(losses.sum() * weight))
            total += losses.detach().sum() * weight
        self.scaler.unscale_(self.optimizer)
        norm = self.accelerator.clip_grad_norm_(self.model.parameters(), self.settings.clip_norm)
        loss = self.accelerator.reduce(total, "mean").item()
        if not math.isfinite(loss) or not (self.scaler.is_enabled() or norm.isfinite()):
            raise CorefsumError(
                f"The loss or its gradient is not finite at step {step + 1}; "
                "lower learning_rate, or set precision=fp32"
            )
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak_rate"] * rate_factor(step, steps, self.settings)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        if (step + 1) % RELEASE_EVERY == 0:
            release_free_memory()
        return loss

    def fit(
        self,
        examples: Sequence[Example],
        validate: Callable[[int], dict[str, float]],
        state_file: Path,
    ) -> dict[str, Any]:
        """Train from wherever `state_file` left off, and return the history."""
        settings, is_main = self.settings, self.accelerator.is_main_process
        lengths = [len(example.ids) for example in examples]
        epochs = [
            training_batches(lengths, settings.batch_size, f"{self.seed}/{epoch}")
            for epoch in range(settings.epochs)
        ]
        per_epoch, steps = len(epochs[0]), len(epochs[0]) * len(epochs)
        state = TrainingState(state_file, self.model, self.optimizer, self.scaler)
        history = state.history
        if (done := len(history["loss"])) and is_main:
            notice(f"Resuming at step {done} of {steps}")
        bar = progress(None, "training", total=steps, initial=done, disable=not is_main)
        clock = saved = time.monotonic()

        def save_if(due: bool) -> None:
            nonlocal clock, saved
            history["seconds"] += time.monotonic() - clock
            clock = time.monotonic()
            if is_main and (due or clock - saved >= settings.save_seconds):
                state.save()
                saved = time.monotonic()

        for epoch, batches in enumerate(epochs):
            for step in range(len(history["loss"]), (epoch + 1) * per_epoch):
                loss = self.step([examples[i] for i in batches[step % per_epoch]], step, steps)
                history["loss"].append(round(loss, 4))
                if (lam := self.model.fusion.learned_lambda()) is not None:
                    history["lambda"].append(lam)
                bar.set_postfix(loss=f"{loss:.2f}", refresh=False)
                bar.update()
                save_if(due=settings.selection == "rouge2" and (step + 1) % per_epoch == 0)
            if len(history["validation"]) == epoch:
                scores = validate(epoch)
                earlier = [past.get("rouge2", 0.0) for past in history["validation"]]
                history["validation"].append(scores)
                if settings.selection == "last":
                    history["selected_epoch"] = epoch + 1
                elif scores["rouge2"] > max(earlier, default=-1.0):
                    history["selected_epoch"] = epoch + 1
                    state.keep_as_best()
                save_if(due=False)
        bar.close()
        state.restore_best()
        return history
