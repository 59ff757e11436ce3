"""A profile with its overrides: which data it reads, and where its results go."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from corefsum.data.corpora import Corpus, bundled, samsum
from corefsum.data.dialogue import SPLITS, Dialogue
from corefsum.data.reading import read_dialogues
from corefsum.errors import CorefsumError, notice
from corefsum.settings import OPERATIONAL, Overrides, profile_settings
from corefsum.storage import digest, home, read_json, write_json

ANALYSIS_VERSION = 1  # raise it when a change alters what a notebook measures
COLUMN_SETTINGS = {"id_column", "dialogue_column", "summary_column"}


class Study:
    def __init__(self, profile: str, overrides: Overrides = "", keep: bool = False) -> None:
        self.profile, self.keep = profile, keep
        self.settings = profile_settings(profile, overrides)
        standard = profile_settings(profile).model_dump()
        self.changes = {
            name: value
            for name, value in self.settings.model_dump(exclude=OPERATIONAL).items()
            if value != standard[name]
        }
        self.label = f"{profile}-{digest(self.changes)[:6]}" if self.changes else profile
        self.is_demo = profile == "demo"
        self.scratch = home() / "runs" / self.label
        # Only an unchanged `laptop` or `paper` may write over the committed results.
        self.root = self.scratch if self.changes or self.is_demo else home()
        self.results = self.root / "results"
        # What the notebooks show: a demo's own runs are no result, so it shows the committed ones.
        committed = home() / "results"
        self.shown = committed if self.is_demo and committed.is_dir() else self.results

    def __repr__(self) -> str:
        changes = "".join(f", {name}={value}" for name, value in self.changes.items())
        return f"Study({self.profile}{changes})"

    def record_folder(self, variant: str, seed: int) -> Path:
        return self.results / self.label / f"{variant}-seed{seed}"

    def checkpoint_folder(self, variant: str, seed: int) -> Path:
        return self.scratch / "checkpoints" / f"{variant}-seed{seed}"

    @cached_property
    def whole_corpus(self) -> Corpus:
        if self.settings.corpus == "files":
            return {split: self._own_split(split) for split in SPLITS}
        return samsum() if self.settings.corpus == "samsum" else bundled()

    @cached_property
    def corpus(self) -> Corpus:
        """Each split cut to its size, by a hash of the ids: the same for every seed."""
        corpus = {}
        for split, dialogues in self.whole_corpus.items():
            usable = [dialogue for dialogue in dialogues if dialogue.turns]
            size = getattr(self.settings, f"{split}_size")
            chosen = set(sorted((dialogue.id for dialogue in usable), key=digest)[:size])
            corpus[split] = [dialogue for dialogue in usable if dialogue.id in chosen]
            if len(chosen) < len(dialogues):
                empty = len(dialogues) - len(usable)
                notice(
                    f"Using {len(chosen):,} of {len(dialogues):,} {split} dialogues "
                    f"({split}_size={size or 'all'}{f'; {empty} empty' if empty else ''})"
                )
        return corpus

    def _own_split(self, split: str) -> list[Dialogue]:
        path = getattr(self.settings, f"{split}_file")
        columns = self.settings.model_dump(include=COLUMN_SETTINGS)
        dialogues = read_dialogues(home() / Path(path).expanduser(), **columns)
        if bare := next((dialogue for dialogue in dialogues if not dialogue.summary), None):
            raise CorefsumError(f"{path}: dialogue {bare.id!r} has no summary")
        return dialogues

    def analysis(self, name: str, measure: Callable[[], Any], inputs: Any = None) -> Any:
        """A measurement of the public data, made again only when its `inputs` have changed.

        A demo, or a study of another corpus, reads the committed one and measures nothing.
        """
        path = self.results / "analysis" / f"{name}.json"
        if self.is_demo or self.settings.corpus != "samsum":
            return stored_analysis(self.results, name)
        inputs = [ANALYSIS_VERSION, inputs]
        made_here = self.scratch / "analysis" / f"{name}.json"
        committed = home() / "results" / "analysis" / path.name
        for candidate in [made_here, committed] if self.keep else [made_here]:
            if candidate.exists() and (stored := read_json(candidate))["inputs"] == inputs:
                break
        else:
            stored = {"inputs": inputs, "values": measure()}
            write_json(made_here, stored)
        write_json(path, stored)
        return read_json(path)["values"]


def stored_analysis(results: Path, name: str) -> Any:
    """From these results, or else from the committed ones."""
    for folder in (results, home() / "results"):
        if (path := folder / "analysis" / f"{name}.json").exists():
            return read_json(path)["values"]
    raise CorefsumError(f"results/analysis/{name}.json is missing; `make reproduce` makes it")
