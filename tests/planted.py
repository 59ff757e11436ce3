"""Made-up run records, with known effects. They stay in a test's own folder."""

import shutil

import numpy as np
from conftest import REPOSITORY

from corefsum.evaluation.records import Record, read_record, write_record
from corefsum.evaluation.rouge import METRICS, SCORERS
from corefsum.storage import digest

TEMPLATE = read_record(REPOSITORY / "results/laptop/attention-seed1").run
# What makes a planted run one of each profile.
WHOLE = {"dialogues": TEMPLATE["dialogues"] | {"train": 14731}}
LONG = {"selection": "rouge2", "schedule": "constant"}
FULL = {"study": "full", "settings": {"train_size": None}, **WHOLE}
PAPER = {
    "study": "paper",
    "settings": LONG | {"train_size": None, "epochs": 20, "resolver": "released"},
    **WHOLE,
}
CONVERGED = {"study": "converged", "settings": LONG | {"epochs": 7}}
HIDDEN = {"study": "hidden-speakers", "settings": {"hide_speakers": True}}


def made_up(variant, scores, seed=1, study="laptop", words=None, settings=None, **fields):
    """Every ROUGE figure of dialogue n is `scores[n]`."""
    rows = [
        dict.fromkeys(SCORERS, dict.fromkeys(METRICS, dict.fromkeys("fpr", float(score))))
        | {
            "id": str(n),
            "summary": f"{variant} on {n}",
            "words": 20 if words is None else float(words[n]),
        }
        | {"reference_words": 20, "dialogue_words": 50 + n, "speakers": 2, "also_in_train": False}
        | dict.fromkeys(("swap_own", "swap_removed", "swap_shuffled"), n % 4 > 0)
        | {"swap_baseline": n % 4 > 1}
        for n, score in enumerate(scores)
    ]
    run = TEMPLATE | {"variant": variant, "seed": seed, "study": study, "profile": study}
    run |= {"settings": TEMPLATE["settings"] | (settings or {})}
    run |= {
        "history": TEMPLATE["history"] | {"loss": [int(digest([variant, seed, study])[:4], 16)]}
    }
    run |= {"bundled": [row | {"summary": f"{variant} on {row['id']}"} for row in run["bundled"]]}
    run |= {"resolver_version": None if variant == "base" else "default-1"}
    return Record(run | fields, rows)


def plant(folder, variant, shift=0, seed=1, size=200, swaps=None, **fields):
    """The same dialogues for every run, each with its own noise, and a mean of 20 + `shift`."""
    stream = int(digest([variant, seed])[:8], 16)
    scores = np.random.default_rng(0).normal(0, 8, size)
    scores += np.random.default_rng(stream).normal(0, 2, size)
    run = made_up(variant, scores - scores.mean() + 20 + shift, seed, **fields)
    for row, passed in zip(run.predictions, swaps or [], strict=False):
        row["swap_own"] = passed
    place = folder / run.run["study"] / digest(run.run)[:8]
    write_record(place, run.run, run.predictions)
    return place


def with_analyses(folder):
    """The committed measurements that need no training, without any ratings."""
    unrated = shutil.ignore_patterns("ratings*", "*labels*")
    shutil.copytree(REPOSITORY / "results/analysis", folder / "analysis", ignore=unrated)
    return folder


def plant_baseline(folder, shifts=(0, 0.1, -0.1), **fields):
    for seed, shift in enumerate(shifts, 1):
        plant(folder, "base", shift, seed, **fields)
