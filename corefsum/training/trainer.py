"""The one training loop, for every variant, on one device or many."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch

from corefsum.backbone.device import device_type
from corefsum.backbone.memory import release_free_memory
from corefsum.backbone.precision import DTYPES, autocast, settled
from corefsum.errors import CorefsumError, notice, progress
from corefsum.model.batching import training_batches, within_budget
from corefsum.model.fused_bart import Summarizer
from corefsum.model.reader import Example
from corefsum.settings import Settings
from corefsum.storage import digest
from corefsum.training.adapters import narrow_frozen_weights
from corefsum.training.curve import Curve
from corefsum.training.dropout import QuickDropout
from corefsum.training.processes import make_accelerator, stop_requests
from corefsum.training.state import TrainingState

RELEASE_EVERY = 2  # steps; the memory must be fetched again afterwards, which takes time


def rate_factor(step: int, steps: int, settings: Settings) -> float:
    warmup = round(settings.warmup * steps)
    if step < warmup:
        return (step + 1) / warmup
    return (steps - step) / (steps - warmup) if settings.schedule == "linear" else 1.0


class Trainer:
    """Trains a model, and resumes where an interrupted run stopped."""

    def __init__(self, model: Summarizer, settings: Settings, seed: int) -> None:
        self.model, self.settings, self.seed = model, settings, seed
        self.accelerator = make_accelerator()
        # Precision is set here and not in Accelerate, which allows one for each process's life.
        self.precision = settled(settings.precision)
        if settings.lora_rank and self.precision != "fp32":
            narrow_frozen_weights(model.bart, DTYPES[self.precision])
        self.replica = self.accelerator.prepare(model)
        self.optimizer = torch.optim.AdamW(self._parameter_groups(), fused=True)
        self.scaler = torch.amp.GradScaler(device_type(), enabled=self.precision == "fp16")

    def _parameter_groups(self) -> list[dict[str, Any]]:
        fast, settings = set(self.model.fusion.fast_parameters()), self.settings
        groups: dict[tuple[float, float], list[torch.Tensor]] = {}
        for parameter in filter(lambda weight: weight.requires_grad, self.model.parameters()):
            rate = settings.graph_learning_rate if parameter in fast else settings.learning_rate
            decay = settings.weight_decay if parameter.ndim > 1 else 0.0  # not biases, norms or λ
            groups.setdefault((rate, decay), []).append(parameter)
        return [
            {"params": parameters, "peak_rate": rate, "weight_decay": decay}
            for (rate, decay), parameters in groups.items()
        ]

    def step(self, batch: Sequence[Example], step: int, steps: int) -> float:
        """One update from one batch, however many processes and passes share it."""
        # Seeding each step anew means that resuming needs no stored random state.
        seed = int(digest([self.seed, step, self.accelerator.process_index])[:15], 16)
        torch.manual_seed(seed)
        dropout = QuickDropout(seed) if device_type() == "cpu" else nullcontext()
        passes, weight = self._own_share(batch)
        total = torch.zeros((), device=self.accelerator.device)
        self.model.train()
        for part in passes:
            with nullcontext() if part is passes[-1] else self.accelerator.no_sync(self.replica):
                with autocast(self.precision), dropout:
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

    def _own_share(self, batch: Sequence[Example]) -> tuple[list[list[int]], float]:
        """This process's passes over the batch, and the weight of each token's loss."""
        processes = self.accelerator.num_processes
        own = range(self.accelerator.process_index, len(batch), processes)
        if not own:  # it must still join the exchange of gradients, so it sends zeros
            return [[0]], 0.0
        lengths = [len(example.ids) for example in batch]
        passes = within_budget(own, lengths, self.settings.batch_tokens, len(batch))
        # Gradients are averaged over the processes, and we want the mean over the batch's tokens.
        return passes, processes / self.model.count_targets(batch)

    def fit(
        self,
        examples: Sequence[Example],
        validate: Callable[[int], dict[str, float]],
        state_file: Path,
        curve_file: Path | None = None,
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
        if done < steps:
            history["precisions"] = sorted({*history.get("precisions", ()), self.precision})
        curve = Curve(curve_file if is_main else None, history)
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
            # A step cut in two could not be saved, so a request to stop waits for the step's end.
            with stop_requests() as requests:
                for step in range(len(history["loss"]), (epoch + 1) * per_epoch):
                    loss = self.step([examples[i] for i in batches[step % per_epoch]], step, steps)
                    history["loss"].append(round(loss, 4))
                    if (lam := self.model.fusion.learned_lambda()) is not None:
                        history["lambda"].append(lam)
                    curve.catch_up()
                    bar.set_postfix(loss=f"{loss:.2f}", refresh=False)
                    bar.update()
                    stopping = self._all_stop(requests)
                    save_if(due=stopping or (step + 1) % per_epoch == 0)
                    if stopping:
                        notice(f"Saved at step {step + 1} of {steps}; the same command resumes")
                        break
            if len(history["loss"]) < (epoch + 1) * per_epoch:
                raise KeyboardInterrupt  # another process was told to stop
            if len(history["validation"]) == epoch:
                self._select(state, scores := validate(epoch))
                if is_main:
                    said = ", ".join(f"{name} {score:.3f}" for name, score in scores.items())
                    notice(f"Validation after epoch {epoch + 1} of {len(epochs)}: {said}")
                save_if(due=False)
        bar.close()
        state.restore_best()
        return history

    def _all_stop(self, requests: list[int]) -> bool:
        if requests:
            self.accelerator.set_trigger()
        return self.accelerator.check_trigger()

    def _select(self, state: TrainingState, scores: dict[str, float]) -> None:
        """Note an epoch's validation scores, and whether its weights are the ones to keep."""
        history = state.history
        best = max((past.get("rouge2", 0.0) for past in history["validation"]), default=-1.0)
        history["validation"].append(scores)
        if self.settings.selection == "last":
            history["selected_epoch"] = len(history["validation"])
        elif scores["rouge2"] > best:
            history["selected_epoch"] = len(history["validation"])
            state.keep_as_best()
