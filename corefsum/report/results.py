"""A `results/` folder, read into groups of runs that may be compared with each other."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from corefsum.evaluation.records import Record, read_records
from corefsum.evaluation.significance import SEEDS_NEEDED, Interval, bootstrap, verdict
from corefsum.report.frame import as_frame
from corefsum.report.reported import MODELS
from corefsum.storage import digest, write_json
from corefsum.training.study import stored_analysis

LABELS = MODELS | {"named": "Named (not in the paper)"}
# Each control, and the model that it is a control for.
CONTROLS = {
    "attention-shuffled": "attention",
    "attention-released": "attention",
    "attention-unrepaired": "attention",
    "transformer-random": "transformer",
}
SHARED = ("study", "data_sha256", "method_version", "input_format", "backbone_revision")


def label(variant: str) -> str:
    return LABELS.get(variant, variant)


class Runs:
    """Records that share their data, settings and precision."""

    def __init__(self, records: list[Record]) -> None:
        order = {name: place for place, name in enumerate([*LABELS, *CONTROLS])}
        self.records = sorted(records, key=lambda r: (order.get(r.variant, len(order)), r.seed))
        self.frame = as_frame(self.records)
        self.variants: dict[str, list[Record]] = {}
        for record in self.records:
            self.variants.setdefault(record.variant, []).append(record)
        self.others = [name for name in self.variants if name != "base" and self.has("base")]
        self.controlled = {c: model for c, model in CONTROLS.items() if self.has(c, model)}
        self.comparisons = max(1, len(self.others) + len(self.controlled))
        run = records[0].run
        self.settings, self.sizes = run["settings"], run["dialogues"]
        self.is_full_scale = run["study"] == "paper"
        self.examples_seen = self.sizes["train"] * self.settings["epochs"]
        changes = [
            f"{name}={Path(value).name if str(value).startswith('/') else value}"
            for name, value in sorted(run["changes"].items())
        ]
        warning = [] if run["is_result"] else ["no result"]
        self.name = run["study"]
        self.source = f"ours ({', '.join([self.name, self.settings['precision'], *warning])})"
        self.description = ", ".join([f"the {run['profile']} profile", *changes])
        self._cached_difference = cache(self._difference)

    def has(self, *variants: str) -> bool:
        return all(variant in self.variants for variant in variants)

    def scores(self, variant: str, measure: str) -> pd.DataFrame:
        """A row for each test dialogue, and a column for each of this variant's seeds."""
        rows = self.frame[self.frame["system"] == variant]
        table = rows.pivot(index="dialogue", columns="seed", values=measure)
        return table.loc[rows["dialogue"].unique()]

    def values(self, variant: str, measure: str) -> np.ndarray:
        """For each test dialogue, the mean over this variant's seeds."""
        return self.scores(variant, measure).mean(axis=1).to_numpy()

    def column(self, name: str) -> np.ndarray:
        """What is true of each test dialogue, whichever system summarized it."""
        return self.frame.groupby("dialogue", sort=False)[name].first().to_numpy()

    def difference(
        self, variant: str, measure: str = "rouge2", baseline: str = "base", unseen: bool = False
    ) -> Interval | None:
        """`unseen` leaves out the test dialogues that are also in the training split."""
        # `cache` keys on a call's spelling, so every argument is passed the same way.
        return self._cached_difference(variant, measure, baseline, unseen)

    def _difference(
        self, variant: str, measure: str, baseline: str, unseen: bool
    ) -> Interval | None:
        gain = self.values(variant, measure) - self.values(baseline, measure)
        gain = gain[~np.isnan(gain) & ~(unseen & (self.column("also_in_train") == 1))]
        return bootstrap(gain, self.comparisons) if len(gain) else None

    def seed_means(self, measure: str, variant: str = "base") -> list[float]:
        return self.scores(variant, measure).mean().dropna().tolist()

    def seed_range(self, measure: str) -> float:
        return float(np.ptp(self.seed_means(measure) or [0.0]))

    def judge(self, gain: Interval, measure: str = "rouge2") -> str:
        words = verdict(gain, self.seed_range(measure))
        words += "" if self.is_full_scale else " at this scale"
        few_seeds = len(self.variants.get("base", [])) < SEEDS_NEEDED
        return words + ("; seed noise is unmeasured" if few_seeds else "")


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder, groups = folder, dict[str, list[Record]]()
        for record in read_records(folder):
            shared = [record.run["settings"]["precision"], *(record.run[key] for key in SHARED)]
            groups.setdefault(digest(shared), []).append(record)
        self.groups = sorted(
            map(Runs, groups.values()), key=lambda runs: (-runs.examples_seen, -len(runs.records))
        )

    def largest_with(self, *variants: str, study: str | None = None) -> Runs | None:
        groups = (runs for runs in self.groups if study in (None, runs.name))
        return next((runs for runs in groups if runs.has(*variants)), None)

    @property
    def compared(self) -> list[tuple[Runs, str]]:
        """Each variant that has a BART-base to be compared with, and its group."""
        return [(runs, name) for runs in self.groups for name in runs.others]

    @property
    def lead(self) -> Runs | None:
        """What the plots show: the largest group with the paper's four models, or the fullest."""
        fullest = max(self.groups, key=lambda runs: len(runs.others), default=None)
        return self.largest_with(*MODELS) or (fullest if fullest and fullest.others else None)

    def analysis(self, name: str) -> Any:
        return stored_analysis(self.folder, name)

    def ratings(self) -> Any:
        """Ratings belong to these runs alone, and never come from the committed results."""
        exists = (self.folder / "analysis" / "ratings.json").exists()
        return self.analysis("ratings") if exists else None

    def store_ratings(self, found: dict[str, Any], runs: Runs) -> None:
        values = {**found, "source": runs.source, "is_full_scale": runs.is_full_scale}
        write_json(self.folder / "analysis" / "ratings.json", {"values": values})
