"""Run a model over a stream of tasks, in batches, and give back its texts in the tasks' order."""

from collections.abc import Callable, Iterator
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
        work = _write_all(loaded, window)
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


def _write_all(loaded: Loaded, window: list[Task]) -> Iterator[dict[int, list[str]]]:
    """Texts by their tasks' places in the window, as they come."""
    yield {place: [] for place, task in enumerate(window) if not task.example}
    examples = {place: task.example for place, task in enumerate(window) if task.example}
    inputs = {place: [loaded.fingerprint, e.ids, e.links] for place, e in examples.items()}
    known = {place: texts for place in examples if (texts := recall(inputs[place]))}
    yield known
    places = [place for place in examples if place not in known]
    left = [examples[place] for place in places]
    lengths = [len(example.ids) for example in left]
    size = min(loaded.model.batch_size, ceil(len(left) / torch.get_num_threads()))
    batches = sorted(within_budget(range(len(left)), lengths, BATCH_TOKENS, size), key=min)
    for found in each_batch(loaded.model.beams_of_batches, left, batches):
        for index, texts in found.items():
            remember(inputs[places[index]], texts)
        yield {places[index]: texts for index, texts in found.items()}
