"""A `results/` folder, read into groups of runs that may be compared with each other."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from corefsum.errors import notice
from corefsum.evaluation.rating_analysis import (
    analyse_labels,
    mean_labels,
    read_labels,
    summary_digest,
)
from corefsum.evaluation.ratings import KINDS, MIN_DIALOGUES, MIN_RATERS
from corefsum.evaluation.records import Record, read_records
from corefsum.report.reported import MODELS
from corefsum.report.runs import CONTROLS, LABELS, Runs, as_setting, label
from corefsum.settings import OPERATIONAL, Settings
from corefsum.storage import digest, write_json
from corefsum.training.study import stored_analysis

__all__ = ["CONTROLS", "LABELS", "Results", "Runs", "label"]

PILOTS = ("laptop-ed4c9a",)  # too small to say anything, so left out beside any other study
SHARED = ("study", "data_sha256", "method_version", "input_format", "backbone_revision")
EQUAL_LENGTH = "equal_length"  # the folder of summaries that were decoded again
SHIPPED = "shipped"  # its study, and its name among rated systems
RATING_FILES = {"person": "ratings", "model": "ratings_model"}


def _conditions(record: Record) -> dict[str, Any]:
    """What compared runs must share. A setting that an older record lacks had its default."""
    settings = Settings().model_dump() | record.run["settings"]
    shared = {name: settings[name] for name in settings.keys() - OPERATIONAL - {"precision"}}
    return shared | {key: record.run[key] for key in SHARED}


def _resolver(record: Record) -> str | None:
    return record.run.get("resolver_version")


def comparable(records: Sequence[Record]) -> list[list[Record]]:
    """A run that reads no links has no resolver, and joins the runs of each one."""
    alike: dict[str, list[Record]] = {}
    for record in records:
        alike.setdefault(digest(_conditions(record)), []).append(record)
    return [
        _each_seed_once([record for record in group if _resolver(record) in (None, version)])
        for group in alike.values()
        for version in sorted(set(filter(None, map(_resolver, group))), reverse=True) or [""]
    ]


def _each_seed_once(records: Sequence[Record]) -> list[Record]:
    """A copy of a run is no new seed, and would make seeds look as if they agreed."""
    first: dict[tuple[str, int], Record] = {}
    for record in records:
        if (
            first.setdefault((record.variant, record.seed), record).predictions
            != record.predictions
        ):
            notice(f"{record} is stored twice with different summaries; only the first is reported")
    return list(first.values())


def what_differs(groups: Sequence[Sequence[Record]]) -> list[dict[str, Any]]:
    """For each group, its conditions that are not the same in them all."""
    each = [
        _conditions(group[0])
        | {"resolver_version": next(filter(None, map(_resolver, group)), None)}
        for group in groups
    ]
    for conditions in each:
        conditions["data_sha256"] = digest(conditions["data_sha256"])[:6]
    names = sorted({name for one in each for name in one})
    names = [name for name in names if any(one.get(name) != each[0].get(name) for one in each)]
    return [{name: one.get(name) for name in names} for one in each]


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder, records = folder, read_records(folder)
        reported = [record for record in records if record.run["study"] not in PILOTS] or records
        self.pilots = sorted({r.run["study"] for r in records} - {r.run["study"] for r in reported})
        studies: dict[str, list[list[Record]]] = {}
        for group in comparable(reported):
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

    def ratings(self, kind: str = "person") -> Any:
        """Ratings belong to these runs alone. People's and models' are never pooled."""
        if not (found := self._own(RATING_FILES[kind]) or self._labelled.get(kind)):
            return None
        enough = found["raters"] >= MIN_RATERS and found["dialogues"] >= MIN_DIALOGUES
        return {"enough": enough, "tests_paper": True, "baseline": label("base")} | found

    def _labels(self, name: str) -> tuple[Any, Runs] | None:
        """An exported rating study, and the runs whose summaries it rated."""
        if not (path := self.folder / "analysis" / f"{name}.json").exists():
            return None
        labels = read_labels(path)
        if not (runs := next((runs for runs in self.groups if _wrote(runs, labels)), None)):
            notice(f"{path} is left out: it rates summaries that no runs here wrote")
            return None
        return labels, runs

    @cached_property
    def _labelled(self) -> dict[str, Any]:
        if not (exported := self._labels("labels")):
            return {}
        labels, runs = exported
        about = _rated_runs(runs) | {"shipped_source": self._shipped_source(labels)}
        each = {kind: analyse_labels(labels, kind) for kind in KINDS}
        return {kind: found | about for kind, found in each.items() if found}

    def _shipped_source(self, labels: dict[str, Any]) -> str | None:
        """None unless the shipped summarizer's record holds the summaries that were rated."""
        if not (rated := _rated(labels, SHIPPED)):
            return None
        for runs in self.groups:
            if runs.name == SHIPPED and rated <= _written(runs.records[0]):
                return runs.source
        notice("The shipped summarizer's ratings are left out: they are of other summaries")
        return None

    def example_labels(self, runs: Runs) -> tuple[str, Any] | None:
        """The kind of rater, and their labels for these runs' summaries of bundled dialogues."""
        exported = self._labels("example_labels")
        if not exported or exported[1] is not runs:
            return None
        each = ((kind, mean_labels(exported[0], kind)) for kind in KINDS)
        return next(((kind, means) for kind, means in each if means), None)

    def store_ratings(self, found: dict[str, Any], runs: Runs) -> None:
        path = self.folder / "analysis" / f"{RATING_FILES[found.get('kind', 'person')]}.json"
        write_json(path, {"values": found | _rated_runs(runs)})


def _written(record: Record) -> set[tuple[str, str]]:
    rows = [*record.predictions, *record.run["bundled"]]
    return {(row["id"], summary_digest(row["summary"])) for row in rows}


def _rated(labels: dict[str, Any], system: str) -> set[tuple[str, str]]:
    items = labels["items"].values()
    return {(item["id"], item["summary_digest"]) for item in items if system in item["systems"]}


def _wrote(runs: Runs, labels: dict[str, Any]) -> bool:
    """Are the rated summaries of the paper's models those of these runs' first seeds?"""
    rated = {name: own for name in MODELS if (own := _rated(labels, name))}
    return bool(rated) and all(
        runs.has(name) and own <= _written(runs.variants[name][0]) for name, own in rated.items()
    )


def _rated_runs(runs: Runs) -> dict[str, Any]:
    return {
        "source": runs.source,
        "is_full_scale": runs.is_full_scale,
        "tests_paper": runs.tests_paper,
        "baseline": runs.label("base"),
    }
