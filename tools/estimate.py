"""How long some training will take, from a few steps timed on this machine."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from corefsum.errors import notice
from corefsum.inference.batch_loop import each_batch
from corefsum.model.batching import training_batches
from corefsum.model.reader import Example
from corefsum.model.variants import variant
from corefsum.study.study import Study
from corefsum.training.building import build_model
from corefsum.training.trainer import Trainer
from tools.entries import Training
from tools.measurements import Decoding

SAMPLE, SECONDS = 256, 4  # dialogues to choose from, and the least time to spend on each measure
SEARCH_STEPS = 1.5  # for each token of a reference: a batch goes on until its last beam ends
SCORING = 0.25  # a pass without gradients, as a share of a training step


class Pace(NamedTuple):
    """Seconds for one dialogue."""

    training: float
    decoding: float


def time_steps(study: Study) -> Pace:
    settings, model = study.settings, build_model(study.settings, "base", 1, [])
    examples = [model.example(dialogue, []) for dialogue in study.corpus["train"][:SAMPLE]]
    trainer = Trainer(model, settings, 1)
    training = _seconds(partial(trainer.step, step=0, steps=100), examples, settings.batch_size)

    def decode(batch: list[Example]) -> None:
        everyone = [list(range(len(batch)))]
        next(each_batch(model.eval().generate_batches, batch, everyone, settings.precision))

    # An untrained model would write on to the limit.
    steps = min(settings.max_tokens, round(SEARCH_STEPS * fmean(len(e.labels) for e in examples)))
    with model.decoding({"min_tokens": steps, "max_tokens": steps}):
        return Pace(training, _seconds(decode, examples, settings.generation_batch))


def _seconds(work: Callable[[list[Example]], Any], examples: list[Example], size: int) -> float:
    """Batches of the usual length come first, since a CPU has time for only one or two."""
    lengths = [len(example.ids) for example in examples]
    batches, usual = training_batches(lengths, size, "timing"), fmean(lengths)
    batches.sort(key=lambda batch: abs(fmean(lengths[index] for index in batch) - usual))
    work([examples[index] for index in batches[0]])  # the first call also sets things up
    started, dialogues = time.monotonic(), 0
    for batch in batches:
        work([examples[index] for index in batch])
        dialogues += len(batch)
        if time.monotonic() - started > SECONDS:
            break
    return (time.monotonic() - started) / dialogues


def seconds_for(entry: Training, pace: Pace) -> float:
    settings, sizes = entry.study.settings, {s: len(d) for s, d in entry.study.corpus.items()}
    scored = sizes["validation"] * settings.epochs
    decoded = scored if settings.selection == "rouge2" else 0
    decoded += sum(sizes[m.split] for m in entry.measurements if isinstance(m, Decoding))
    if entry.tested:
        conditions = 3 if variant(entry.run.variant).uses_links else 1
        scored += conditions * (sizes["validation"] + sizes["test"])
        decoded += sizes["test"]
    trained = sizes["train"] * settings.epochs
    return (trained + SCORING * scored) * pace.training + decoded * pace.decoding


def say_how_long(entries: Sequence[Training]) -> None:
    paces: dict[str, Pace] = {}
    for entry in entries:
        if (backbone := entry.study.settings.backbone) not in paces:
            notice(f"Timing a few steps of {backbone}")
            paces[backbone] = time_steps(entry.study)
    hours = sum(seconds_for(e, paces[e.study.settings.backbone]) for e in entries) / 3600
    notice(f"{len(entries)} model(s) to train and test: roughly {hours:.1f} hours at this pace")
