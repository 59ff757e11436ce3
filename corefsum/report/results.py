"""A `results/` folder, read into groups of runs that may be compared with each other."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from corefsum.evaluation.records import Record, read_record, read_records
from corefsum.report.grouping import comparable, differences_in_words
from corefsum.report.outside import outside_runs
from corefsum.report.rated import ratings_of_runs
from corefsum.report.reported import MODELS
from corefsum.report.runs import Runs
from corefsum.storage import digest
from corefsum.study.study import stored_analysis

EQUAL_LENGTH = "equal_length"  # the folder of summaries that were decoded again


class Results:
    """A folder of run records, in groups that may be compared."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        paths = sorted([*folder.glob("*/run.json"), *folder.glob("*/*/run.json")])
        records = {path.parent: read_record(path.parent) for path in paths}
        self.groups = [*map(Runs, comparable([r for r in records.values() if "study" in r.run]))]
        self.groups.sort(
            key=lambda r: (not r.tests_paper, not r.is_whole, -r.examples_seen, -len(r.records))
        )
        self.is_own_corpus = bool(self.groups) and all(runs.is_own_corpus for runs in self.groups)
        self._tell_apart()
        self._fill_swap_baseline()
        evaluations = {path: r for path, r in records.items() if "study" not in r.run}
        self.outside = outside_runs(folder, evaluations, self.groups)

    def _tell_apart(self) -> None:
        """Groups that would have one title also name the settings in which they differ."""
        for title in {runs.title for runs in self.groups}:
            alike = [runs for runs in self.groups if runs.title == title]
            marks = differences_in_words([runs.records for runs in alike])
            for runs, own in zip(alike, marks, strict=True):
                runs.title = ", ".join([title, *own])

    def _fill_swap_baseline(self) -> None:
        """Older records lack this column, which depends only on the test dialogues."""
        if (self.folder / "analysis/swap_baseline.json").exists():
            passed = self.analysis("swap_baseline")
            for runs in (runs for runs in self.groups if runs.settings["corpus"] == "samsum"):
                known = 100 * runs.frame["dialogue"].map(passed).astype(float)
                runs.frame["swap_baseline"] = runs.frame["swap_baseline"].fillna(known)

    @property
    def frame(self) -> pd.DataFrame:
        """A row for each system, seed and dialogue, in each group that it is compared in."""
        frames = [runs.frame.assign(source=runs.source) for runs in self.groups]
        if runs := self.outside:
            frames.append(runs.frame.query("system != 'base'").assign(source=runs.source))
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    def largest_with(self, *variants: str, study: str | None = None) -> Runs | None:
        """In the named study, or else among the groups that can test the paper's BART-base."""
        groups = (r for r in self.groups if (r.name == study if study else r.tests_paper))
        return next((runs for runs in groups if runs.has(*variants)), None)

    @property
    def compared(self) -> list[tuple[Runs, str]]:
        """Each variant that has a baseline to be compared with, and its group."""
        return [(r, name) for r in filter(None, [*self.groups, self.outside]) for name in r.others]

    @property
    def judged_models(self) -> list[tuple[Runs, str]]:
        """Each model, in the largest group that compares it with BART-base."""
        return [
            (runs, name)
            for runs, name in self.compared
            if name in runs.models
            and (self.is_own_corpus or runs in (self.outside, self.largest_with(name, "base")))
        ]

    @property
    def lead(self) -> Runs | None:
        """The headline study: the largest group with the paper's four models, or the fullest."""
        fullest = max(self.groups, key=lambda r: (r.tests_paper, len(r.others)), default=None)
        return self.largest_with(*MODELS) or fullest

    def tested_again(self, runs: Runs, pattern: str) -> list[Record]:
        """Those of these runs whose weights also wrote a record in a folder of this pattern."""
        others = read_records(self.folder, pattern)
        by_weights = {(r.run.get("history_sha256"), r.variant, r.test_digest): r for r in others}
        again = []
        for own in runs.records:
            if found := by_weights.get((digest(own.run["history"]), own.variant, own.test_digest)):
                settings = own.run["settings"] | found.run["settings"]
                again.append(Record(own.run | {"settings": settings}, found.predictions))
        return again

    def analysis(self, name: str) -> Any:
        return stored_analysis(self.folder, name)

    @cached_property
    def _ratings(self) -> dict[str, Any]:
        return ratings_of_runs(self.folder / "analysis", self.groups)

    def ratings(self, kind: str = "person") -> Any:
        """What this kind of rater said of these runs. People and models are never pooled."""
        return self._ratings.get(kind)
