"""Run records: `run.json` and `predictions.jsonl`, which hold all that analysis needs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from corefsum.errors import CorefsumError
from corefsum.evaluation.rouge import mean_scores
from corefsum.storage import digest, read_json, write_json, write_text

# Every record of a study has these. One that `corefsum evaluate` made has `model` in their place.
RUN_FIELDS = [
    "study",
    "profile",
    "changes",
    "is_result",
    "variant",
    "seed",
    "settings",
    "method_version",
    "input_format",
    "backbone_revision",
    "resolver_version",
    "data_sha256",
    "dialogues",
    "history",
    "lambda",
    "heads",
    "validation_loss",
    "bundled",
    "seconds",
    "peak_memory_gb",
    "signatures",
]


@dataclass(frozen=True)
class Record:
    """One model's scored summaries, and how they were made."""

    run: dict[str, Any]
    predictions: list[dict[str, Any]]

    @property
    def variant(self) -> str:
        return self.run["variant"]

    @property
    def seed(self) -> int:
        return self.run["seed"]

    @property
    def test_digest(self) -> str | None:
        return self.run["data_sha256"].get("test")

    def scores(self, metric: str, part: str = "f", scorer: str = "rouge-score") -> np.ndarray:
        return np.array([row[scorer][metric][part] for row in self.predictions])

    def column(self, name: str) -> np.ndarray:
        """A number for each dialogue; NaN where it has none."""
        return np.array([row.get(name) for row in self.predictions], dtype=float)

    def mean_scores(self) -> dict[str, dict[str, Any]]:
        """For each scorer, its signature and its means, as `corefsum score` gives them."""
        return {
            scorer: {"signature": signature, **mean_scores([p[scorer] for p in self.predictions])}
            for scorer, signature in self.run["signatures"].items()
        }

    def __repr__(self) -> str:
        if "model" in self.run:
            return f"Record({self.run['model']})"
        return f"Record({self.run['study']}/{self.variant}-seed{self.seed})"


def write_record(folder: Path, run: dict[str, Any], predictions: Sequence[dict[str, Any]]) -> None:
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in predictions)
    write_text(folder / "predictions.jsonl", "".join(f"{line}\n" for line in lines))
    write_json(folder / "run.json", {**run, "predictions_sha256": digest(predictions)})


def read_record(folder: Path) -> Record:
    """The run record in a folder."""
    run = read_json(folder / "run.json", required=["predictions_sha256"])
    if "model" not in run and (missing := [key for key in RUN_FIELDS if key not in run]):
        raise CorefsumError(
            f"{folder / 'run.json'} is damaged: it lacks {missing[0]!r}; run it again"
        )
    try:
        lines = (folder / "predictions.jsonl").read_bytes().splitlines()
        predictions = [json.loads(line) for line in lines if line.strip()]
    except (OSError, ValueError):
        predictions = []
    if digest(predictions) != run["predictions_sha256"]:
        raise CorefsumError(f"{folder}: predictions.jsonl is not this run's; run it again")
    return Record(run, predictions)


def read_records(results: Path, pattern: str = "*/*") -> list[Record]:
    return [read_record(path.parent) for path in sorted(results.glob(f"{pattern}/run.json"))]


def summaries_by_id(rows: list[dict[str, Any]]) -> dict[str, str]:
    return {row["id"]: row["summary"] for row in rows}
