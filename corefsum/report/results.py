"""A `results/` folder, read into groups of runs that may be compared with each other."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from corefsum.evaluation.records import Record, read_records
from corefsum.report.grouping import comparable, what_differs
from corefsum.report.rated import ratings_of_runs
from corefsum.report.reported import MODELS
from corefsum.report.runs import Runs, as_setting
from corefsum.storage import digest
from corefsum.study.study import stored_analysis

EQUAL_LENGTH = "equal_length"  # the folder of summaries that were decoded again


class Results:
    """A folder of run records, in groups that may be compared."""

    def __init__(self, folder: Path) -> None:
        self.folder, records = folder, read_records(folder)
        studies: dict[str, list[list[Record]]] = {}
        for group in comparable(records):
            studies.setdefault(group[0].run["study"], []).append(group)
        self.groups = [
            Runs(group, [as_setting(*pair) for pair in differs.items()])
            for groups in studies.values()
            for group, differs in zip(groups, what_differs(groups), strict=True)
        ]
        self.groups.sort(key=lambda r: (not r.tests_paper, -r.examples_seen, -len(r.records)))
        self.is_own_corpus = bool(self.groups) and all(runs.is_own_corpus for runs in self.groups)
        self._fill_swap_baseline()

    def _fill_swap_baseline(self) -> None:
        """Older records lack this column, which depends only on the test dialogues."""
        for runs in self.groups:
            if runs.settings["corpus"] == "samsum" and (passed := self._own("swap_baseline")):
                known = 100 * runs.frame["dialogue"].map(passed).astype(float)
                runs.frame["swap_baseline"] = runs.frame["swap_baseline"].fillna(known)

    @property
    def frame(self) -> pd.DataFrame:
        """A row for each system, seed and dialogue, in each group that it is compared in."""
        frames = [runs.frame.assign(source=runs.source) for runs in self.groups]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    def largest_with(self, *variants: str, study: str | None = None) -> Runs | None:
        """In the named study, or else among the groups that can test the paper's BART-base."""
        groups = (r for r in self.groups if (r.name == study if study else r.tests_paper))
        return next((runs for runs in groups if runs.has(*variants)), None)

    @property
    def compared(self) -> list[tuple[Runs, str]]:
        """Each variant that has a baseline to be compared with, and its group."""
        return [(runs, name) for runs in self.groups for name in runs.others]

    @property
    def judged_models(self) -> list[tuple[Runs, str]]:
        """Each model, in the largest group that compares it with BART-base."""
        return [
            (runs, name)
            for runs, name in self.compared
            if name in runs.models and runs is self.largest_with(name, "base")
        ]

    @property
    def lead(self) -> Runs | None:
        """What the plots show: the largest group with the paper's four models, or the fullest."""
        fullest = max(self.groups, key=lambda r: (r.tests_paper, len(r.others)), default=None)
        return self.largest_with(*MODELS) or fullest

    def decoded_again(self, runs: Runs) -> Runs | None:
        """Those of these runs that have also written summaries of one forced length."""
        forced = {
            (record.run.get("history_sha256"), record.run["data_sha256"]["test"]): record
            for record in read_records(self.folder / EQUAL_LENGTH)
        }
        again = []
        for run in (record.run for record in runs.records):
            if found := forced.get((digest(run["history"]), run["data_sha256"]["test"])):
                again.append(
                    Record(
                        run | {"settings": run["settings"] | found.run["settings"]},
                        found.predictions,
                    )
                )
        return Runs(again) if again else None

    def analysis(self, name: str) -> Any:
        return stored_analysis(self.folder, name)

    def _own(self, name: str) -> Any:
        """An analysis in this very folder, if there is one."""
        return self.analysis(name) if (self.folder / "analysis" / f"{name}.json").exists() else None

    @cached_property
    def _ratings(self) -> dict[str, Any]:
        return ratings_of_runs(self.folder / "analysis", self.groups)

    def ratings(self, kind: str = "person") -> Any:
        """What this kind of rater said of these runs. People and models are never pooled."""
        return self._ratings.get(kind)
