"""A rating study's labels, which hold no text and so may be committed, and what they show."""

import secrets
from pathlib import Path
from typing import Any

import krippendorff
import numpy as np

from corefsum.errors import CorefsumError, notice
from corefsum.evaluation.intervals import bootstrap
from corefsum.evaluation.ratings import (
    ERRORS,
    KINDS,
    MIN_DIALOGUES,
    MIN_RATERS,
    Answer,
    RatingStudy,
)
from corefsum.storage import digest, read_json, write_json, write_text

MEASURES = ("score", *ERRORS)
Labels = dict[str, Any]  # laid out in docs/rating.md


def summary_digest(summary: str) -> str:
    """How exported labels name a summary without holding its text."""
    return digest(summary)[:12]


def labels_of(study: RatingStudy) -> Labels:
    """People are numbered, since these may be published. Models keep their names."""
    if not (study.folder / "key.json").exists():
        raise CorefsumError(f"{study.folder} has no key.json; whoever made the study has it")
    key, items = read_json(study.folder / "key.json", ["systems"]), {}
    ids = key.get("ids") or [f"page-{number}" for number in range(1, len(study.pages) + 1)]
    for dialogue, page in zip(ids, study.pages, strict=True):
        for code, summary in page["summaries"].items():
            writers = key["systems"][code]  # the first release stored one name
            items[code] = {
                "id": dialogue,
                "systems": [writers] if isinstance(writers, str) else writers,
                "summary_digest": summary_digest(summary),
                "faceval": key.get("faceval", {}).get(code),
            }
    active = [(r, answers) for r in study.raters() if (answers := study.answers(r.rater))]
    raters = [
        {
            "name": rater.rater if rater.kind == "model" else f"person {number}",
            "kind": rater.kind or "person",
            "answers": answers,
        }
        for number, (rater, answers) in enumerate(active, 1)
    ]
    return {"study": study.folder.name, "items": items, "raters": raters}


def export_labels(study: RatingStudy, path: Path, source: dict[str, Any] | None = None) -> Path:
    """`source` says which runs were rated."""
    write_json(path, {"source": source or {}, **labels_of(study)})
    return path


def add_labels(
    study: RatingStudy, path: Path, kind: str, source: dict[str, Any] | None = None
) -> None:
    """Export one kind of rater, and keep those whom other copies of the study exported there.

    Sheets are never committed, so a fresh clone has labels that it could not make again.
    """
    if not (token := study.folder / "origin.txt").exists():
        write_text(token, secrets.token_hex(4))
    labels, origin = labels_of(study), token.read_text()
    stored = read_labels(path) if path.exists() else {"items": {}, "raters": []}
    before = stored["raters"] if stored["items"] == labels["items"] else []
    own = [rater | {"origin": origin} for rater in labels["raters"] if rater["kind"] == kind]
    others = [r for r in before if r.get("origin") != origin and not _is_part_of(r, own)]
    raters = [*others, *(rater for rater in own if not _is_part_of(rater, others))]
    people = (rater for rater in raters if rater["kind"] == "person")
    for number, person in enumerate(people, 1):
        person["name"] = f"person {number}"
    if raters != before:
        write_json(path, {"source": source or {}, **labels, "raters": raters})


def _is_part_of(rater: dict[str, Any], others: list[dict[str, Any]]) -> bool:
    """One sheet that reached two copies of a study is still one rater's."""
    alike = (other for other in others if other["kind"] == rater["kind"])
    return any(rater["answers"].items() <= other["answers"].items() for other in alike)


def read_labels(path: Path) -> Labels:
    return read_json(path, ["items", "raters"])


class Finished:
    """What one kind of rater gave. Only a rater's whole pages count, so that every system has the
    same raters and dialogues."""

    def __init__(self, labels: Labels, kind: str) -> None:
        if kind not in KINDS:
            raise CorefsumError(f"A rater is a person or a model, not {kind!r}")
        self.items = list(labels["items"].values())
        raters = [rater["answers"] for rater in labels["raters"] if rater["kind"] == kind]
        self.pages: list[set[str]] = []  # the ids that each rater finished
        self.unfinished, rows = 0, []
        for answers in raters:
            row = np.array([_numbers(answers.get(code)) for code in labels["items"]])
            ids = np.array([item["id"] for item in self.items])
            gaps = set(ids[np.isnan(row[:, 0])].tolist())
            begun = {labels["items"][code]["id"] for code in answers}
            self.unfinished += len(begun & gaps)
            if begun - gaps:
                row[[name in gaps for name in ids]] = np.nan
                rows.append(row)
                self.pages.append(begun - gaps)
        self.values = np.array(rows)  # (raters, items, measures)

    def means(self) -> dict[str, dict[str, dict[str, float]]]:
        """By dialogue, system and measure. An item counts for each system that wrote it."""
        rated = set[str]().union(*self.pages)
        means: dict[str, dict[str, dict[str, float]]] = {}
        for index, item in enumerate(self.items):
            if item["id"] in rated:
                mean = dict(
                    zip(MEASURES, np.nanmean(self.values[:, index], 0).tolist(), strict=True)
                )
                means.setdefault(item["id"], {}).update(dict.fromkeys(item["systems"], mean))
        return means


def _numbers(answer: Answer | None) -> list[float]:
    if answer is None or answer["score"] is None:
        return [np.nan] * len(MEASURES)
    return [float(answer["score"]), *(100.0 * (error in answer["errors"]) for error in ERRORS)]


def mean_labels(labels: Labels, kind: str = "person") -> dict[str, dict[str, dict[str, float]]]:
    """By dialogue and system: the mean score, and the percentage of raters marking each error."""
    return Finished(labels, kind).means()


def analyse_labels(labels: Labels, kind: str = "person") -> dict[str, Any] | None:
    """Means with intervals over dialogues, and agreement. None until a page is finished."""
    finished = Finished(labels, kind)
    if finished.unfinished:
        notice(f"Left out {finished.unfinished} page(s) that a rater began and did not finish")
    if not (pages := list(finished.means().values())):
        return None
    systems, measures = sorted(pages[0]), {}
    ours = [bool(item["systems"]) for item in finished.items]
    for index, measure in enumerate(MEASURES):
        each = {system: np.array([page[system][measure] for page in pages]) for system in systems}
        measures[measure] = {
            "alpha": _alpha(finished.values[:, ours, index]),
            "mean": {system: bootstrap(each[system]) for system in systems},
            "minus_base": {
                system: bootstrap(each[system] - each["base"], len(systems) - 1)
                for system in systems
                if system != "base" and "base" in each
            },
        }
    return {
        "kind": kind,
        "raters": len(finished.pages),
        "dialogues": len(pages),
        "unfinished": finished.unfinished,
        "enough": sum(len(done) >= MIN_DIALOGUES for done in finished.pages) >= MIN_RATERS,
        "measures": measures,
        "faceval": _agreement_with_faceval(finished),
    }


def _alpha(ratings: np.ndarray) -> float | None:
    """Undefined unless two raters share items, and those have more than one value."""
    shared = ratings[:, (~np.isnan(ratings)).sum(axis=0) > 1]
    if len(np.unique(shared[~np.isnan(shared)])) < 2:
        return None
    return float(krippendorff.alpha(shared, level_of_measurement="ordinal"))


def _agreement_with_faceval(finished: Finished) -> dict[str, Any] | None:
    """Cohen's κ on a wrong person, over every pair of a rater's label and FacEval's."""
    ours = finished.values[..., MEASURES.index("wrong reference")] / 100
    theirs = np.array([item["faceval"] for item in finished.items], dtype=float)
    both = ~np.isnan(ours + theirs)
    if not both.any():
        return None
    counted = np.stack([both, both & (ours == 1), both & (theirs == 1), ours == theirs], axis=-1)
    by_dialogue: dict[str, np.ndarray] = {}
    for item, counts in zip(finished.items, counted.sum(axis=0), strict=True):
        by_dialogue[item["id"]] = by_dialogue.get(item["id"], 0) + counts
    rows = np.array([counts for counts in by_dialogue.values() if counts.any()])
    pairs, by_us, by_them, _ = totals = rows.sum(axis=0)
    kappa = None if np.isnan(_kappa(*totals)) else bootstrap(rows, statistic=_kappa)
    return {
        "summaries": int(both.any(axis=0).sum()),
        "kappa": kappa and kappa.value,
        "kappa_interval": kappa and [kappa.low, kappa.high],
        "flagged": float(100 * by_us / pairs),
        "flagged_by_faceval": float(100 * by_them / pairs),
    }


def _kappa(pairs: Any, by_us: Any, by_them: Any, agreed: Any) -> Any:
    """NaN where both sides always give one and the same label."""
    by_chance = (by_us * by_them + (pairs - by_us) * (pairs - by_them)) / pairs
    with np.errstate(invalid="ignore"):
        return (agreed - by_chance) / (pairs - by_chance)
