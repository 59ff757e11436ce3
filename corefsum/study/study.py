"""A profile with its overrides: which data it reads, and where its results go."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from corefsum.coref.resolvers import resolver_version
from corefsum.data.corpora import Corpus
from corefsum.errors import CorefsumError
from corefsum.settings import OPERATIONAL, PROFILES, Overrides, profile_settings
from corefsum.storage import digest, home, read_json, write_json
from corefsum.study.splits import cut_to_size, whole_corpus

ANALYSIS_VERSION = 1  # raise it when a change alters what a notebook measures
EVALUATIONS = "evaluations"  # the folder under runs/ that belongs to no study


class Study:
    """A profile with its overrides: the dialogues to use, and the folders to write to."""

    def __init__(self, profile: str, overrides: Overrides = "", keep: bool = False) -> None:
        self.profile, self.keep = profile, keep
        self.settings = profile_settings(profile, overrides)
        resolver_version(self.settings.resolver)  # refuses an unknown one before any work
        own_name = self.settings.name
        if own_name and own_name.lower() in {*PROFILES, EVALUATIONS, "analysis"}:
            raise CorefsumError(f"The name {own_name!r} is taken; give the study another")
        standard = profile_settings(profile).model_dump()
        self.changes = {
            name: value
            for name, value in self.settings.model_dump(exclude=OPERATIONAL).items()
            if value != standard[name]
        }
        suffix = f"-{digest(self.changes)[:6]}" if self.changes else ""
        self.label = own_name or profile + suffix
        self.is_demo = profile == "demo"
        self.scratch = home() / "runs" / self.label
        # Only a profile as it stands may write over the committed results.
        self.root = self.scratch if self.label != profile or self.is_demo else home()
        self.results = self.root / "results"
        # What the notebooks show: a demo's own runs are no result, so it shows the committed ones.
        committed = home() / "results"
        self.shown = committed if self.is_demo and committed.is_dir() else self.results

    def __repr__(self) -> str:
        changes = "".join(f", {name}={value}" for name, value in self.changes.items())
        return f"Study({self.profile}{changes})"

    def record_folder(self, variant: str, seed: int) -> Path:
        return self.results / self.label / _run_name(variant, seed)

    def checkpoint_folder(self, variant: str, seed: int) -> Path:
        return self.scratch / "checkpoints" / _run_name(variant, seed)

    @cached_property
    def whole_corpus(self) -> Corpus:
        return whole_corpus(self.settings)

    @cached_property
    def corpus(self) -> Corpus:
        return {s: cut_to_size(own, s, self.settings) for s, own in self.whole_corpus.items()}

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


def _run_name(variant: str, seed: int) -> str:
    return f"{variant.replace(':', '.')}-seed{seed}"  # Windows allows no colon in a name


def stored_analysis(results: Path, name: str) -> Any:
    """From these results, or else from the committed ones."""
    for folder in (results, home() / "results"):
        if (path := folder / "analysis" / f"{name}.json").exists():
            return read_json(path)["values"]
    raise CorefsumError(f"results/analysis/{name}.json is missing; `make reproduce` makes it")
