"""A blind rating study for Tables 5 and 6: its items, its raters' answers, and their analysis."""

import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import krippendorff
import numpy as np
from filelock import FileLock

from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError
from corefsum.evaluation.significance import bootstrap
from corefsum.storage import digest, read_json, write_json

SCALE = {-2: "unacceptable", 0: "acceptable, but incomplete", 2: "good"}
ERRORS = ("missing information", "redundant information", "wrong reference", "incorrect reasoning")
KINDS = ("person", "model")  # of rater; never pooled
MIN_RATERS, MIN_DIALOGUES = 2, 50  # no verdict until this many raters have each finished this many
Answer = dict[str, Any]  # "score": a key of SCALE or None; "errors": some of ERRORS


class RatingStudy:
    """Raters need only `items.json`. Which system wrote what is kept apart, in `key.json`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pages: list[dict[str, Any]] = read_json(folder / "items.json")["pages"]
        self.codes = {code for page in self.pages for code in page["summaries"]}

    @classmethod
    def create(
        cls,
        parent: Path,
        dialogues: Sequence[Dialogue],
        systems: Mapping[str, Mapping[str, str]],
        size: int = 100,
        seed: int = 0,
    ) -> "RatingStudy":
        """The folder is named for its content: new summaries never inherit old answers."""
        chosen = sorted(dialogues, key=lambda dialogue: digest([seed, dialogue.id]))[:size]
        content = [[d.text, {s: systems[s][d.id] for s in systems}] for d in chosen]
        name = digest([seed, content])[:6]
        pages, key, shuffler = [], dict[str, str](), random.Random(seed)
        for number, dialogue in enumerate(chosen, 1):
            order = shuffler.sample(sorted(systems), len(systems))
            own = {f"item-{name}-{number}-{slot}": system for slot, system in enumerate(order, 1)}
            summaries = {code: systems[system][dialogue.id] for code, system in own.items()}
            pages.append(
                {"dialogue": dialogue.text, "reference": dialogue.summary, "summaries": summaries}
            )
            key |= own
        if not (parent / name / "items.json").exists():
            write_json(parent / name / "key.json", {"systems": key})
            write_json(parent / name / "items.json", {"pages": pages})
        return cls(parent / name)

    def answers(self, rater: str) -> dict[str, Answer]:
        path = self._answers_file(rater)
        return read_json(path)["answers"] if path.exists() else {}

    def save(self, rater: str, answers: Mapping[str, Answer]) -> None:
        path = self._answers_file(rater)
        with FileLock(self.folder / "answers.lock"):
            write_json(path, {"rater": rater, "answers": {**self.answers(rater), **answers}})

    def _answers_file(self, rater: str) -> Path:
        if not (name := " ".join(rater.casefold().split())):
            raise CorefsumError("A rater needs a name")
        return (
            self.folder / f"answers-{re.sub(r'[^a-z0-9]', '', name)[:20]}-{digest(name)[:6]}.json"
        )

    def analyse(self) -> dict[str, Any] | None:
        """Means with intervals over dialogues, and Krippendorff's α. None until a page is rated."""
        key = read_json(self.folder / "key.json")["systems"]
        systems = sorted(set(key.values()))
        raters = [read_json(path)["answers"] for path in sorted(self.folder.glob("answers-*.json"))]
        values = np.full((len(raters), len(self.pages), len(systems), 1 + len(ERRORS)), np.nan)
        for rater, answers in enumerate(raters):
            for number, page in enumerate(self.pages):
                for code in page["summaries"]:
                    if (answer := answers.get(code)) and answer["score"] is not None:
                        marks = [100 * (error in answer["errors"]) for error in ERRORS]
                        values[rater, number, systems.index(key[code])] = [answer["score"], *marks]
        # Only a rater's whole pages count, so that every system has the same raters and dialogues.
        whole = ~np.isnan(values).any(axis=(2, 3))
        if not whole.any():
            return None
        values[~whole] = np.nan
        values = values[whole.any(axis=1)][:, whole.any(axis=0)]
        means, measures = np.nanmean(values, axis=0), {}
        for index, measure in enumerate(("score", *ERRORS)):
            each = dict(zip(systems, means[..., index].T, strict=True))
            measures[measure] = {
                "alpha": _alpha(values[..., index].reshape(len(values), -1)),
                "mean": {system: bootstrap(each[system]) for system in systems},
                "minus_base": {
                    system: bootstrap(each[system] - each["base"], len(systems) - 1)
                    for system in systems
                    if system != "base" and "base" in each
                },
            }
        return {"raters": len(values), "dialogues": len(means), "measures": measures}


def _alpha(ratings: np.ndarray) -> float | None:
    """Undefined unless two raters share items, and those have more than one value."""
    shared = ratings[:, (~np.isnan(ratings)).sum(axis=0) > 1]
    if len(np.unique(shared[~np.isnan(shared)])) < 2:
        return None
    return float(krippendorff.alpha(shared, level_of_measurement="ordinal"))
