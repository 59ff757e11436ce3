"""Run a model over a split: shared among processes, and saved batch by batch."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from accelerate.utils import gather_object

from corefsum.coref.clusters import Clusters
from corefsum.coref.exchange import swap_names
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError, NewerFormatError, notice, progress
from corefsum.inference.batch_loop import Work, each_batch
from corefsum.model.batching import within_budget
from corefsum.model.fused_bart import Summarizer
from corefsum.model.reader import Example
from corefsum.settings import Settings
from corefsum.storage import read_json, write_json
from corefsum.training.processes import make_accelerator


class Evaluator:
    """`task` names a piece of work, both on the progress bar and on disk."""

    def __init__(self, model: Summarizer, settings: Settings, folder: Path) -> None:
        self.model, self.settings, self.folder = model, settings, folder

    def summaries(self, task: str, examples: Sequence[Example]) -> list[str]:
        return self._map(task, examples, examples, self.model.generate_batches)

    def losses(self, task: str, examples: Sequence[Example]) -> list[float]:
        """Each summary's cross-entropy, summed over its tokens, without label smoothing."""
        measure = self.model.negative_log_likelihood
        return self._map(
            task, examples, examples, partial(map, lambda batch: measure(batch).tolist())
        )

    def loss(self, task: str, examples: Sequence[Example]) -> float:
        """Cross-entropy a token."""
        return round(sum(self.losses(task, examples)) / self.model.count_targets(examples), 5)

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

        def prefers_true(pairs: list[tuple[Example, Example]]) -> list[bool]:
            references, swapped = zip(*pairs, strict=True)
            encoded, measure = self.model.encode(references), self.model.negative_log_likelihood
            return (measure(references, encoded) < measure(swapped, encoded)).tolist()

        pairs = list(zip(true, false, strict=True))
        return dict(zip(ids, self._map(task, true, pairs, partial(map, prefers_true)), strict=True))

    def _map(
        self, task: str, examples: Sequence[Example], items: Sequence[Any], work: Work
    ) -> list[Any]:
        """The work's result for each item. Batches are cut by the lengths of their examples."""
        world, settings = make_accelerator(), self.settings
        path = self.folder / f"{task.replace(' ', '-')}.json"
        done = _finished(path)
        world.wait_for_everyone()  # all must have read the same file before it is written again
        lengths = [len(example.ids) for example in examples]
        left = (index for index in range(len(examples)) if index not in done)
        batches = within_budget(left, lengths, settings.batch_tokens, settings.generation_batch)
        quiet = not world.is_main_process
        self.model.eval()
        share = batches[world.process_index :: world.num_processes]
        own_results = each_batch(work, items, share, settings.precision)
        with progress(None, task, total=len(examples), initial=len(done), disable=quiet) as bar:
            for _ in batches[:: world.num_processes]:
                results = gather_object(list(next(own_results, {}).items()))
                done.update(results)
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
