"""Run a model over a split: shared among processes, and saved batch by batch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object

from corefsum.coref.clusters import Clusters
from corefsum.coref.exchange import swap_names
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError, NewerFormatError, notice, progress
from corefsum.model.batching import within_budget
from corefsum.model.hardware import autocast
from corefsum.model.summarizer import Example, Summarizer
from corefsum.settings import Settings
from corefsum.storage import read_json, write_json
from corefsum.training.processes import make_accelerator


class Evaluator:
    """`task` names a piece of work, both on the progress bar and on disk."""

    def __init__(self, model: Summarizer, settings: Settings, folder: Path) -> None:
        self.model, self.settings, self.folder = model, settings, folder

    def summaries(self, task: str, examples: Sequence[Example]) -> list[str]:
        return self._map(task, examples, lambda at: self.model.generate([examples[i] for i in at]))

    def loss(self, task: str, examples: Sequence[Example]) -> float:
        """Cross-entropy a token, without label smoothing."""
        measure = self.model.negative_log_likelihood
        losses = self._map(task, examples, lambda at: measure([examples[i] for i in at]).tolist())
        return round(sum(losses) / self.model.count_targets(examples), 5)

    def swap_test(
        self, task: str, dialogues: Sequence[Dialogue], clusters: Sequence[Clusters]
    ) -> dict[str, bool]:
        """By id: is the reference likelier than the reference with two names exchanged?"""
        ids, true, false = [], [], []
        for dialogue, own in zip(dialogues, clusters, strict=True):
            if swapped := swap_names(dialogue):
                ids.append(dialogue.id)
                true.append(self.model.example(dialogue, own))
                false.append(self.model.example(replace(dialogue, summary=swapped), own))

        def prefers_true(at: list[int]) -> list[bool]:
            encoded = self.model.encode([true[i] for i in at])
            measure = self.model.negative_log_likelihood
            a, b = (measure([side[i] for i in at], encoded) for side in (true, false))
            return (a < b).tolist()

        return dict(zip(ids, self._map(task, true, prefers_true), strict=True))

    def _map(
        self, task: str, examples: Sequence[Example], run: Callable[[list[int]], list[Any]]
    ) -> list[Any]:
        world, settings = make_accelerator(), self.settings
        path = self.folder / f"{task.replace(' ', '-')}.json"
        done = _finished(path)
        world.wait_for_everyone()  # all must have read the same file before it is written again
        lengths = [len(example.ids) for example in examples]
        left = (index for index in range(len(examples)) if index not in done)
        batches = within_budget(left, lengths, settings.batch_tokens, settings.generation_batch)
        quiet = not world.is_main_process
        self.model.eval()
        with progress(None, task, total=len(examples), initial=len(done), disable=quiet) as bar:
            for start in range(0, len(batches), world.num_processes):
                results = []
                if start + world.process_index < len(batches):
                    batch = batches[start + world.process_index]
                    with torch.no_grad(), autocast(settings.precision):
                        results = list(zip(batch, run(batch), strict=True))
                done.update(results := gather_object(results))
                bar.update(len(results))
                if world.is_main_process:
                    write_json(path, {"done": list(done.items())})
        return [done[index] for index in range(len(examples))]


def _finished(path: Path) -> dict[int, Any]:
    try:
        return dict(read_json(path, required=["done"])["done"]) if path.exists() else {}
    except NewerFormatError:
        raise
    except CorefsumError as error:
        notice(f"{error}; that part is done again")
        return {}
