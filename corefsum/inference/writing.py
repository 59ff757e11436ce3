"""Run a model over a stream of tasks, in batches, and give back its texts in the tasks' order."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import ceil
from typing import Any, NamedTuple

import torch

from corefsum.errors import without_step_bars
from corefsum.inference.batch_loop import each_batch
from corefsum.inference.loading import Loaded
from corefsum.inference.remembered import recall, remember
from corefsum.model.batching import within_budget
from corefsum.model.reader import Example

BATCH_TOKENS = 2048
# Tasks are sorted into even batches within a window. The first is small, to print a result early.
FIRST_WINDOW, WINDOW = 4, 64


class Task(NamedTuple):
    example: Example | None  # None if there is nothing for the model to write
    finish: Callable[[list[str]], Any]  # is given the model's texts, the likeliest first
    characters: int = 0  # how far it moves the progress bar


def in_order(loaded: Loaded, tasks: Iterator[Task], bar: Any) -> Iterator[Any]:
    """What each task's `finish` returns, as soon as all earlier tasks are done."""
    size = FIRST_WINDOW
    while window := _next_window(tasks, size):
        written: dict[int, list[str]] = {}
        work = _write(loaded, window)
        for place, task in enumerate(window):
            while place not in written:
                written |= (found := next(work))
                bar.update(sum(window[done].characters for done in found))
            yield task.finish(written[place])
        size = WINDOW


@without_step_bars()
def _next_window(tasks: Iterator[Task], size: int) -> list[Task]:
    """`size` tasks that need the model, and those between them that do not."""
    window = []
    for task in tasks:
        window.append(task)
        size -= task.example is not None
        if not size:
            break
    return window


def _write(loaded: Loaded, window: list[Task]) -> Iterator[dict[int, list[str]]]:
    examples = [task.example for task in window]
    inputs = {i: [loaded.fingerprint, e.ids, e.links] for i, e in enumerate(examples) if e}
    known = {i: recall(inputs[i]) if i in inputs else [] for i in range(len(window))}
    yield {place: texts for place, texts in known.items() if texts is not None}
    left = [place for place, texts in known.items() if texts is None]
    lengths = [len(example.ids) if example else 0 for example in examples]
    size = min(loaded.model.batch_size, ceil(len(left) / torch.get_num_threads()))
    batches = sorted(within_budget(left, lengths, BATCH_TOKENS, size), key=min)
    for found in each_batch(partial(_texts, loaded), examples, batches):
        for place, texts in found.items():
            remember(inputs[place], texts)
        yield found


def _texts(loaded: Loaded, batches: Sequence[Sequence[Example]]) -> Iterator[list[list[str]]]:
    """Only the shipped model's beams are chosen among. Any other model gives its likeliest."""
    model = loaded.model
    if hasattr(model, "beams_of_batches"):
        yield from model.beams_of_batches(batches)
    elif loaded.is_shipped:
        count = model.recipe.beams
        for batch in batches:
            output = model.bart.generate(**model.encode(batch), num_return_sequences=count)
            decoded = model.tokenizer.backend_tokenizer.decode_batch(output.tolist())
            texts = [" ".join(text.split()) for text in decoded]
            yield [texts[start : start + count] for start in range(0, len(texts), count)]
    else:
        yield from ([[text] for text in texts] for texts in model.generate_batches(batches))
