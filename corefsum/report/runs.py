"""A group of runs that may be compared with each other, and the differences between them."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from corefsum.evaluation.intervals import (
    SEEDS_NEEDED,
    Estimate,
    Interval,
    Variance,
    dialogue_variance,
    seed_variance,
)
from corefsum.evaluation.records import Record
from corefsum.report.frame import as_frame
from corefsum.report.reported import FUSIONS, MODELS

SHOWN = "base-shown"  # the baseline that sees the speakers, among runs that do not
LABELS = MODELS | {
    "named": "Named (not in the paper)",
    "gnn-identity": "Identity GNN (not in the paper)",
    SHOWN: "BART-base, speakers shown",
}
# Each control, and the model that it is a control for.
CONTROLS = {
    "attention-shuffled": "attention",
    "attention-released": "attention",
    "attention-unrepaired": "attention",
    "transformer-shuffled": "transformer",
    "transformer-released": "transformer",
    "transformer-random": "transformer",
}
RIVALS = ("gnn", "transformer")  # which the paper says that Coref-Attention beats


def label(variant: str) -> str:
    return LABELS.get(variant, variant)


def in_order(variant: str) -> tuple[bool, int, str]:
    """Our models, then anyone else's, then the controls."""
    known = [*LABELS, *CONTROLS]
    return variant in CONTROLS, known.index(variant) if variant in known else len(known), variant


def as_setting(name: str, value: Any) -> str:
    """A report may be shared, so it gives no more of a path than its last part."""
    return f"{name}={PurePath(value).name if PurePath(str(value)).is_absolute() else value}"


def in_epochs(count: int) -> str:
    return "one epoch" if count == 1 else f"{count} epochs"


class Runs:
    """Records that share their data and settings."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = sorted(records, key=lambda record: (in_order(record.variant), record.seed))
        self.frame = as_frame(self.records)
        self.variants: dict[str, list[Record]] = {}
        for record in self.records:
            self.variants.setdefault(record.variant, []).append(record)
        self.models = [name for name in self.variants if name not in CONTROLS]
        run = self.records[0].run
        self.name, self.profile = run["study"], run["profile"]
        self.settings, self.sizes = run["settings"], run["dialogues"]
        self.is_hidden = self.settings.get("hide_speakers", False)  # read as a control only
        is_compared = self.has("base") and not self.is_hidden
        self.others = [name for name in self.variants if name != "base" and is_compared]
        self.controlled = {c: model for c, model in CONTROLS.items() if self.has(c, model)}
        self.comparisons = max(1, len(self.judged()))
        self.scores = cache(self._scores)

        self.examples_seen = self.sizes["train"] * self.settings["epochs"]
        self.backbone = PurePath(self.settings["backbone"]).name
        self.is_large = self.profile == "large" or "large" in self.backbone
        self.is_own_corpus = self.settings["corpus"] == "files"
        self.is_whole = self.settings["corpus"] == "samsum" and not self.settings["train_size"]
        self.tests_paper = not (self.is_large or self.is_own_corpus or self.is_hidden)
        self.is_full_scale = self.profile == "paper" and not run["changes"]
        changes = [as_setting(*change) for change in sorted(run["changes"].items())]
        self.description = ", ".join([f"the {self.profile} profile", *changes])
        corpus = {"samsum": "SAMSum", "files": "of your"}.get(self.settings["corpus"], "bundled")
        self.data = f"{self.sizes['train']:,} {corpus} dialogues"
        if self.is_whole:
            self.data = "all of SAMSum"
        unusual = {
            self.backbone: self.backbone != "bart-base",
            "the authors' links": self.settings["resolver"] == "released",
            "speakers hidden": self.is_hidden,
            "no result": not run["is_result"],
        }
        marks = (mark for mark, applies in unusual.items() if applies)
        self.title = ", ".join([self.data, in_epochs(self.settings["epochs"]), *marks])

    @property
    def source(self) -> str:
        return f"ours: {self.title}"

    @property
    def about(self) -> str:
        return f"Ours: {self.title}; tested on {self.sizes['test']:,} dialogues."

    def has(self, *variants: str) -> bool:
        return all(variant in self.variants for variant in variants)

    def label(self, variant: str) -> str:
        is_other_baseline = variant == "base" and self.backbone != "bart-base"
        return f"Baseline ({self.backbone})" if is_other_baseline else label(variant)

    def judged(self) -> list[tuple[str, str, str]]:
        """Every (variant, measure, baseline) that gets a verdict: what the correction counts."""
        pairs = [*((name, "base") for name in self.others), *self.controlled.items()]
        return [
            *((a, measure, b) for a, b in pairs for measure in ("rouge2", "swap_own")),
            *((a, m, "base") for a in self.others if a in FUSIONS for m in ("rouge1-p", "words")),
            *(("attention", "rouge2", rival) for rival in RIVALS if self.has("attention", rival)),
        ]

    def _scores(self, variant: str, measure: str) -> pd.DataFrame:
        """A row for each test dialogue, and a column for each of this variant's seeds."""
        rows = self.frame[self.frame["system"] == variant]
        table = rows.pivot(index="dialogue", columns="seed", values=measure)
        return table.reindex(self.frame["dialogue"].unique())

    def values(self, variant: str, measure: str) -> np.ndarray:
        """For each test dialogue, the mean over this variant's seeds."""
        return self.scores(variant, measure).mean(axis=1).to_numpy()

    def column(self, name: str) -> np.ndarray:
        """What is true of each test dialogue, whichever system summarized it."""
        return self.frame.groupby("dialogue", sort=False)[name].first().to_numpy()

    def seed_means(self, measure: str, variant: str = "base") -> list[float]:
        return self.scores(variant, measure).mean().dropna().tolist()

    def seed_noise(self, measure: str = "rouge2") -> Variance:
        return seed_variance(self.seed_means(measure, name) for name in self.variants)

    def estimate(
        self, variant: str, measure: str = "rouge2", baseline: str = "base", among: Any = True
    ) -> Estimate | None:
        """The mean gain over `baseline`. `among` is a mask of the test dialogues that count."""
        gains = self.values(variant, measure) - self.values(baseline, measure)
        if not (kept := ~np.isnan(gains) & among).any():
            return None
        scores = {name: self.scores(name, measure)[kept] for name in self.variants}
        seeds = _seed_share(scores, variant, baseline)
        return Estimate(gains[kept].mean(), dialogue_variance(gains[kept]), seeds)

    def difference(
        self, variant: str, measure: str = "rouge2", baseline: str = "base", unseen: bool = False
    ) -> Interval | None:
        """`unseen` leaves out the test dialogues that are also in the training split."""
        among = self.column("also_in_train") != 1 if unseen else True
        estimate = self.estimate(variant, measure, baseline, among)
        return estimate.interval(self.comparisons) if estimate else None

    def knows_seed_noise(self, measure: str = "rouge2") -> bool:
        return self.seed_noise(measure).freedom >= SEEDS_NEEDED - 1


def intervals_note(groups: Iterable[Runs]) -> str:
    """What these groups' intervals allow for. One seed of each model says nothing about seeds."""
    if not (groups := list(dict.fromkeys(groups))):
        return ""
    unrepeated = [runs.title for runs in groups if not runs.seed_noise().freedom]
    over = "dialogues and seeds"
    if len(unrepeated) == len(groups):
        over = "dialogues alone, as no seed is repeated"
    elif unrepeated:
        over += f" (dialogues alone for {' and '.join(unrepeated)}, where no seed is repeated)"
    fewest, most = (pick(runs.comparisons for runs in groups) for pick in (min, max))
    counts = f"{most}" if fewest == most else f"{fewest} to {most}"
    study = "each study" if groups[1:] else "the whole study"
    return (
        f"The 95% intervals allow for the luck of {over}. They are widened because {study} makes "
        f"{counts} comparisons, and one of so many could stand out by chance (Bonferroni's rule)."
    )


def _seed_share(scores: dict[str, pd.DataFrame], variant: str, baseline: str) -> Variance:
    """What seeds add to the variance of a difference between two models' means."""
    means = {name: table.mean().dropna().tolist() for name, table in scores.items()}
    noise = seed_variance(means.values())
    share = 1 / len(means[variant]) + 1 / len(means[baseline])
    return Variance(noise.value * share, noise.freedom)
