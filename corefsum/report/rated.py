"""Tie exported ratings to runs. A rating counts only for the very summaries that were rated."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from corefsum.errors import notice
from corefsum.evaluation.rating_analysis import (
    Labels,
    analyse_labels,
    mean_labels,
    read_labels,
    summary_digest,
)
from corefsum.evaluation.ratings import KINDS
from corefsum.evaluation.records import Record
from corefsum.report.reported import MODELS
from corefsum.report.runs import Runs

SHIPPED = "shipped"  # the shipped summarizer's study, and its name among rated systems


def ratings_of_runs(folder: Path, groups: Sequence[Runs]) -> dict[str, Any]:
    """For each kind of rater, their ratings of the largest group of runs that they rated."""
    for path in sorted(folder.glob("ratings*.json")):
        notice(
            f"{path} is in no table, since it does not say which summaries were rated; "
            "notebook 11 exports the ratings again from ratings/"
        )
    found: dict[str, Any] = {}
    exported = {path: read_labels(path) for path in sorted(folder.glob("labels*.json"))}
    rated = {
        path: next((r for r in groups if _wrote(r, own)), None) for path, own in exported.items()
    }
    for path in (path for path, runs in rated.items() if not runs):
        notice(f"{path} is left out: it rates summaries that no runs here wrote")
    for runs in groups:
        for labels in (exported[path] for path in exported if rated[path] is runs):
            about = {"runs": runs, "shipped": _shipped_runs(labels, groups)}
            for kind in KINDS:
                analysed = analyse_labels(labels, kind)
                if analysed and (kind not in found or analysed["enough"] > found[kind]["enough"]):
                    found[kind] = analysed | about
    return found


def example_labels(folder: Path, runs: Runs) -> tuple[str, Any] | None:
    """The kind of rater, and their labels for these runs' summaries of bundled dialogues."""
    path = folder / "example_labels.json"
    if not path.exists() or not _wrote(runs, labels := read_labels(path)):
        return None
    each = ((kind, mean_labels(labels, kind)) for kind in KINDS)
    return next(((kind, means) for kind, means in each if means), None)


def _shipped_runs(labels: Labels, groups: Sequence[Runs]) -> Runs | None:
    if not (rated := _rated(labels, SHIPPED)):
        return None
    for runs in groups:
        if runs.name == SHIPPED and rated <= _written(runs.records[0]):
            return runs
    notice("The shipped summarizer's ratings are left out: they are of other summaries")
    return None


def _written(record: Record) -> set[tuple[str, str]]:
    rows = [*record.predictions, *record.run["bundled"]]
    return {(row["id"], summary_digest(row["summary"])) for row in rows}


def _rated(labels: Labels, system: str) -> set[tuple[str, str]]:
    items = labels["items"].values()
    return {(item["id"], item["summary_digest"]) for item in items if system in item["systems"]}


def _wrote(runs: Runs, labels: Labels) -> bool:
    """Are the rated summaries of the paper's models those of these runs' first seeds?"""
    rated = {name: own for name in MODELS if (own := _rated(labels, name))}
    return bool(rated) and all(
        runs.has(name) and own <= _written(runs.variants[name][0]) for name, own in rated.items()
    )
