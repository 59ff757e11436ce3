"""One run, from settings to record. Started again, it redoes only what was not finished."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from statistics import fmean
from typing import Any

from filelock import FileLock, Timeout

from corefsum.data.corpora import all_bundled
from corefsum.errors import CorefsumError, notice
from corefsum.evaluation.evaluator import Evaluator
from corefsum.evaluation.records import Record, read_record, write_record
from corefsum.evaluation.rouge import SCORERS, score_one, signature
from corefsum.evaluation.testing import make_examples, measure
from corefsum.model.checkpoint import load_checkpoint, read_card, save_checkpoint
from corefsum.model.hardware import naming_memory_errors, peak_memory_gb
from corefsum.model.summarizer import Example, clusters_for
from corefsum.model.variants import variant
from corefsum.storage import digest, read_json, write_json
from corefsum.training.building import build_model
from corefsum.training.identity import effective_settings, provenance, run_identity, same_run
from corefsum.training.study import Study
from corefsum.training.trainer import Trainer, make_accelerator


def run(study: Study, name: str, seed: int = 1) -> Record:
    """Train and test one variant, or return the record of a finished run that matches."""
    return Run(study, name, seed).finish()


class Run:
    def __init__(self, study: Study, name: str, seed: int) -> None:
        variant(name)  # refuses an unknown name before any data is fetched
        self.study, self.name, self.seed = study, name, seed
        self.settings = effective_settings(study)
        self.identity = run_identity(study, self.settings, name, seed)
        self.record = study.record_folder(name, seed)
        self.checkpoint = study.checkpoint_folder(name, seed)
        self.work = study.scratch / "unfinished" / self.record.name
        self.world = make_accelerator()

    def finish(self) -> Record:
        if self.study.keep and (record := self._matching_record()):
            return record
        with self._lock(), naming_memory_errors():
            with self.world.main_process_first():  # the others then find the clusters cached
                self._resolve()
            trained = self._is_trained()
            # A record that came with the clone has no checkpoint beside it, and so is made anew.
            finished = trained and not self.work.exists() and self._matching_record()
            self.world.wait_for_everyone()
            if not finished:
                self._tidy_work()
                if not trained:
                    self._train()
                self._test()
        return read_record(self.record)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        self.work.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.work.with_name(f"{self.work.name}.lock"))
        try:
            if self.world.is_main_process:
                lock.acquire(blocking=False)
        except Timeout:
            raise CorefsumError(f"Another process is working on {self.record.name}") from None
        try:
            yield
        finally:
            lock.release()

    def _resolve(self) -> None:
        settings, self.corpus = self.settings, dict(self.study.corpus)
        trained_on = {dialogue.text for dialogue in self.corpus["train"]}
        self.corpus["bundled"] = [d for d in all_bundled() if d.text not in trained_on]
        self.clusters, self.unaligned = {}, {}
        for split, dialogues in self.corpus.items():
            resolver = settings.any_chat_resolver if split == "bundled" else settings.resolver
            self.clusters[split], self.unaligned[split] = clusters_for(
                self.name, resolver, dialogues
            )
        self.identity["links_sha256"] = digest([self.clusters[s] for s in self.study.corpus])

    def _matching_record(self) -> Record | None:
        with suppress(CorefsumError, FileNotFoundError):
            record = read_record(self.record)
            return record if same_run(record.run, self.identity) else None
        return None

    def _is_trained(self) -> bool:
        with suppress(CorefsumError, KeyError):
            return same_run(read_card(self.checkpoint)["identity"], self.identity)
        return False

    def _tidy_work(self) -> None:
        """Remove the work of a different run, and files that a kill left half written."""
        if self.world.is_main_process:
            owner = self.work / "identity.json"
            if not owner.exists() or not same_run(read_json(owner), self.identity):
                shutil.rmtree(self.work, ignore_errors=True)
                write_json(owner, self.identity)
            for folder in (self.work, self.record):
                for path in [*folder.glob("*.partial"), *folder.glob(".tmp*")]:
                    path.unlink()
        self.world.wait_for_everyone()

    def _train(self) -> None:
        settings, corpus, clusters = self.settings, self.corpus, self.clusters
        if self.world.is_main_process:
            notice(f"Training {self.record.name} in {settings.precision} on {self.world.device}")
        origin = provenance()
        validation = list(zip(corpus["validation"], clusters["validation"], strict=True))
        model = build_model(settings, self.name, self.seed, validation)
        examples = {split: make_examples(model, corpus[split], clusters[split]) for split in corpus}
        truncated = {split: self._count_cuts(split, examples[split]) for split in self.study.corpus}
        evaluator = Evaluator(model, settings, self.work)

        def validate(epoch: int) -> dict[str, float]:
            scores = {"loss": evaluator.loss(f"epoch {epoch + 1} loss", examples["validation"])}
            if settings.selection == "rouge2":
                written = evaluator.summaries(f"epoch {epoch + 1} ROUGE", examples["validation"])
                scores["rouge2"] = fmean(
                    score_one(summary, dialogue.summary or "")["rouge2"]["f"]
                    for summary, (dialogue, _) in zip(written, validation, strict=True)
                )
            return scores

        state_file = self.work / "state.safetensors"
        history = Trainer(model, settings, self.seed).fit(examples["train"], validate, state_file)
        if self.world.is_main_process:
            training = {
                **origin,
                "processes": self.world.num_processes,
                "truncated": truncated,
                "history": history,
                "peak_memory_gb": peak_memory_gb(),
            }
            save_checkpoint(model, self.checkpoint, identity=self.identity, training=training)
            state_file.unlink(missing_ok=True)
        self.world.wait_for_everyone()

    def _count_cuts(self, split: str, examples: list[Example]) -> dict[str, list[str]]:
        pairs = list(zip(self.corpus[split], examples, strict=True))
        cuts = {
            "source_tokens": [dialogue.id for dialogue, example in pairs if example.source_cut],
            "summary_tokens": [dialogue.id for dialogue, example in pairs if example.summary_cut],
        }
        for limit, ids in cuts.items():
            if ids and self.world.is_main_process:
                size = getattr(self.settings, limit)
                notice(f"{len(ids)} {split} example(s) were cut to {limit}={size}; see run.json")
        return cuts

    def _test(self) -> None:
        model = load_checkpoint(self.checkpoint).to(self.world.device)
        training_texts = {dialogue.text for dialogue in self.study.whole_corpus["train"]}
        evaluator, started = Evaluator(model, self.settings, self.work), time.monotonic()
        predictions, figures = measure(evaluator, self.corpus, self.clusters, training_texts)
        if self.world.is_main_process:
            training = read_card(self.checkpoint)["training"]
            write_record(
                self.record, self._describe(model, training, started) | figures, predictions
            )
            shutil.rmtree(self.work)
            notice(f"The model is in {self.checkpoint}")
        self.world.wait_for_everyone()

    def _describe(self, model: Any, training: dict[str, Any], started: float) -> dict[str, Any]:
        peaks = training["peak_memory_gb"]
        return {
            "study": self.study.label,
            "profile": self.study.profile,
            "changes": self.study.changes,
            "is_result": not self.study.is_demo,
            **self.identity,
            "dialogues": {split: len(dialogues) for split, dialogues in self.study.corpus.items()},
            "unaligned": self.unaligned,
            "heads": model.recipe.heads,
            "lambda": model.fusion.learned_lambda(),
            "signatures": {scorer: signature(scorer) for scorer in SCORERS},
            **training,
            "peak_memory_gb": {d: max(gb, peaks.get(d, 0)) for d, gb in peak_memory_gb().items()},
            "seconds": {
                "training": round(training["history"]["seconds"]),
                "testing": round(time.monotonic() - started),
            },
        }
