"""People's labels that others collected: FacEval (Wang et al.) and DialSummEval (Gao and Wan)."""

from typing import Any

import krippendorff
import numpy as np
import pandas as pd
from scipy.stats import binomtest

from corefsum.data.downloads import fetch
from corefsum.evaluation.rouge import METRICS, score_one

PAPERS, PLAIN = "This paper's BART-large", "BART-large, trained by FacEval"
FACEVAL_SYSTEMS = {
    "human_ref": "Reference",
    "bart_large": PLAIN,
    "co-ref bart large": PAPERS,
    "mv-bart_large": "Multi-View BART",
    "condigsum bart large": "ConDigSum",
}
ERROR_TYPES = ["SubObjE", "ProE", "NegE", "ParE", "HalE", "OtherE"]
WRONG_PERSON = ERROR_TYPES[:2]
DIMENSIONS = ("consistency", "relevance", "fluency", "coherence")


def mcnemar(a: np.ndarray, b: np.ndarray) -> float:
    """The exact two-sided test, on the dialogues where only one of two systems errs."""
    only_a, only_b = int((a & ~b).sum()), int((b & ~a).sum())
    return float(binomtest(only_a, only_a + only_b).pvalue) if only_a + only_b else 1.0


def _faceval_labels() -> pd.DataFrame:
    return pd.read_csv(fetch("human/FacEval_human_result.csv"), dtype=str)


def faceval_summaries() -> dict[str, dict[str, bool]]:
    """By dialogue, each model-written summary, and whether its annotators found a wrong person.

    Where several systems wrote one summary and its labels disagree, it is left out.
    """
    labels = _faceval_labels().query("Model != 'human_ref'")
    wrong = labels[WRONG_PERSON].eq("yes").any(axis=1)
    found: dict[str, dict[str, bool]] = {}
    for (dialogue, summary), marks in wrong.groupby(
        [labels["DocID"], labels["Summary"].str.strip()]
    ):
        if marks.nunique() == 1:
            found.setdefault(dialogue, {})[summary] = bool(marks.all())
    return found


def faceval_systems() -> dict[str, dict[str, str]]:
    """By system and dialogue, the summaries that FacEval labelled."""
    return {
        FACEVAL_SYSTEMS[system]: dict(zip(own["DocID"], own["Summary"].str.strip(), strict=True))
        for system, own in _faceval_labels().groupby("Model")
    }


def faceval() -> dict[str, Any]:
    labels = _faceval_labels()
    labels = labels.assign(Model=labels["Model"].map(FACEVAL_SYSTEMS))
    # The file's own "w/ Error" column has gaps, so the six types decide.
    marked = labels.set_index(["DocID", "Model"])[ERROR_TYPES].eq("yes")
    measures = {}
    for measure, types in (("any error", ERROR_TYPES), ("who did what", WRONG_PERSON)):
        wrong = marked[types].any(axis=1).unstack()
        papers, plain = wrong[PAPERS].to_numpy(bool), wrong[PLAIN].to_numpy(bool)
        measures[measure] = {
            "counts": {name: int(wrong[name].sum()) for name in FACEVAL_SYSTEMS.values()},
            "p": mcnemar(papers, plain),
            "paper_minus_plain": (papers.astype(int) - plain).tolist(),
        }
    return {"dialogues": labels["DocID"].nunique(), **measures}


def dialsummeval() -> dict[str, Any]:
    """Spearman's ρ between ROUGE and the mean of three raters. System A is the reference."""
    rows = pd.read_json(fetch("human/human_judgment.jsonl"), lines=True, dtype={"id": str})
    references = rows[rows["model_id"] == "A"].set_index("id")["summary"]
    rows = rows[rows["model_id"] != "A"]
    scores = [score_one(row.summary, references[row.id]) for row in rows.itertuples()]
    rows = rows.assign(**{metric: [score[metric]["f"] for score in scores] for metric in METRICS})
    dimensions = {}
    for dimension in DIMENSIONS:
        ratings = np.array([[rater[dimension] for rater in row] for row in rows["annotations"]])
        table = rows[["model_id", *METRICS]].assign(people=ratings.mean(axis=1))
        levels = {
            "summary": table.drop(columns="model_id"),
            "system": table.groupby("model_id").mean(),
        }
        dimensions[dimension] = {
            "alpha": float(krippendorff.alpha(ratings.T, level_of_measurement="ordinal")),
            **{k: v.corr("spearman")["people"][list(METRICS)].to_dict() for k, v in levels.items()},
        }
    return {"summaries": len(rows), "systems": rows["model_id"].nunique(), "dimensions": dimensions}


def peoples_labels() -> dict[str, Any]:
    """What FacEval's and DialSummEval's annotators found."""
    return {"faceval": faceval(), "dialsummeval": dialsummeval()}
