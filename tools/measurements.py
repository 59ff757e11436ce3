"""What is measured from a checkpoint besides its study's test, and where each result is kept."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from corefsum.backbone.pretrained import load_tokenizer
from corefsum.backbone.tokens import tokenize
from corefsum.evaluation.records import read_record, write_record
from corefsum.report.results import EQUAL_LENGTH
from corefsum.settings import DECODING, read_overrides
from corefsum.storage import digest, home
from corefsum.study.evaluate_stage import OF_THE_WORK, evaluate
from corefsum.study.keeping import why_unfit
from corefsum.study.study import Study
from corefsum.training.card import read_card
from tools import renaming

SPECIAL_TOKENS = 3  # BART opens a summary with two, and ends it with one


class Run(NamedTuple):
    study: Study
    variant: str
    seed: int = 1

    @property
    def checkpoint(self) -> Path:
        return self.study.checkpoint_folder(self.variant, self.seed)

    @property
    def record(self) -> Path:
        return self.study.record_folder(self.variant, self.seed)


class Decoding:
    """The model summarizes a split of SAMSum again, with some of its settings changed."""

    split = "test"

    def folder(self, run: Run) -> Path:
        raise NotImplementedError

    def changes(self, run: Run) -> dict[str, Any]:
        raise NotImplementedError

    def is_stored(self, run: Run, history: str | None) -> bool:
        """`history` is the hash that ties it to the run's own record, where there is one."""

        def changed(folder: Path) -> list[str]:
            stored = read_record(folder).run.get("history_sha256", history)
            return ["the model"] if history and stored != history else []

        return not why_unfit(self.folder(run), changed)

    def take(self, run: Run) -> Path:
        settings = run.study.settings.model_dump(include=OF_THE_WORK) | self.changes(run)
        record = read_record(evaluate(run.checkpoint, self.split, None, settings, run.variant))
        history = read_card(run.checkpoint)["training"]["history"]
        origin = {"history_sha256": digest(history), "validation_history": history["validation"]}
        write_record(self.folder(run), record.run | origin, record.predictions)
        return self.folder(run)


class EqualLength(Decoding):
    """Every summary has as many tokens as the validation references have on average."""

    def folder(self, run: Run) -> Path:
        return run.study.results / EQUAL_LENGTH / run.study.label / run.record.name

    def changes(self, run: Run) -> dict[str, Any]:
        tokenizer = load_tokenizer(run.study.settings.backbone)
        references = (dialogue.summary or "" for dialogue in run.study.corpus["validation"])
        tokens = round(fmean(len(tokenize(tokenizer, text).ids) for text in references))
        return dict.fromkeys(("min_tokens", "max_tokens"), tokens + SPECIAL_TOKENS)


class AuthorsLinks(Decoding):
    """The test dialogues come with the authors' links, whichever the model learned from."""

    def folder(self, run: Run) -> Path:
        return run.record / "authors_links"

    def changes(self, run: Run) -> dict[str, Any]:
        return {"resolver": "released"}


@dataclass
class OnValidation(Decoding):
    overrides: str = ""
    split = "validation"

    def folder(self, run: Run) -> Path:
        changes = (f"{name}={value}" for name, value in sorted(self.changes(run).items()))
        name = "-".join([run.record.name, *changes])
        return home() / "results" / "validation" / run.study.label / name

    def changes(self, run: Run) -> dict[str, Any]:
        return read_overrides(self.overrides, DECODING | {"validation_size"})


class Renaming:
    """How often the summaries are reworded when only the speakers' names change."""

    def is_stored(self, run: Run, history: str | None) -> bool:
        return renaming.is_measured(run.checkpoint.name)

    def take(self, run: Run) -> Path:
        return renaming.measure(str(run.checkpoint))
