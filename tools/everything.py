"""The one list of all that the report is made from, and the parts of it that targets take."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from corefsum.backbone.device import device_type
from corefsum.backbone.pretrained import load_bart
from corefsum.data.corpora import samsum
from corefsum.evaluation import peoples_labels, rescore_released, swap_baseline
from corefsum.model.probe import authors_validation_rows, probe_heads
from corefsum.model.variants import variant
from corefsum.report import CONTROLS
from corefsum.report.experiments import RELEASED
from corefsum.report.summarizer_tables import TESTED
from corefsum.storage import home
from corefsum.study import corpus_statistics, measure_resolvers, resolve_bundled, scorer_versions
from corefsum.study.running import score_only
from corefsum.study.study import Study
from tools import name_formats, planted_links, renaming
from tools.entries import Analysis, Entry, Tool, Training
from tools.measurements import AuthorsLinks, EqualLength, OnValidation, Renaming, Run
from tools.notes.lessons import SAMSUM_ADAPTERS

MODELS = ("base", "gnn", "attention", "transformer", "named")
LAPTOP_CONTROLS = (
    "attention-shuffled",
    "attention-released",
    "attention-unrepaired",
    "transformer-shuffled",
    "transformer-random",
)
# What the `full` profile's decoding was chosen from.
DECODINGS = [
    OnValidation(f"beams=4 validation_size=256 {search}")
    for search in (
        "early_stopping=true",
        "early_stopping=true length_penalty=2",
        "early_stopping=false",
        "early_stopping=false length_penalty=2",
        "early_stopping=never length_penalty=2",
    )
]
TRIALS = "name=large-trials train_size=2048 validation_size=128"


def models(study: Study, seeds: Sequence[int], variants: Sequence[str] = MODELS) -> list[Entry]:
    return [Training(Run(study, name, seed)) for seed in seeds for name in variants]


def controls(study: Study, seeds: Sequence[int]) -> list[Entry]:
    """With two more seeds of `base`. The authors released no links without repair."""
    is_repaired = study.settings.resolver == "released"
    possible = [name for name in CONTROLS if variant(name).repairs_links or not is_repaired]
    return [*models(study, (2, 3), ["base"]), *models(study, seeds, possible)]


def analyses(study: Study) -> list[Entry]:
    if study.is_demo or study.settings.corpus != "samsum":
        return []  # these read the committed ones
    backbone = study.settings.backbone
    return [
        Analysis(study, "corpus", _statistics),
        Analysis(study, "bundled", resolve_bundled, scorer_versions()),
        Analysis(study, "resolvers", measure_resolvers, scorer_versions()),
        Analysis(study, "probe", partial(_probe, backbone), backbone),
        Analysis(study, "rescored", rescore_released),
        Analysis(study, "swap_baseline", _swap_baseline),
        Analysis(study, "human", peoples_labels),
    ]


def everything(overrides: str, keep: bool, with_paper: bool) -> list[Entry]:
    """`overrides` may only change how the work is divided."""
    laptop, full, hidden, converged, paper = (
        Study(profile, overrides, keep)
        for profile in ("laptop", "full", "hidden-speakers", "converged", "paper")
    )
    trials = Study("large", f"{TRIALS} {overrides}", keep)
    shipped = Study("large", f"name=shipped generation_batch=16 {overrides}", keep)
    equal, authors, validation = EqualLength(), AuthorsLinks(), OnValidation()
    papers_schedule = [
        *(Training(Run(paper, name), [equal]) for name in MODELS),
        *controls(paper, [1]),
    ]
    return [
        *analyses(laptop),
        *(papers_schedule if with_paper else []),
        Training(Run(full, "base"), [equal, *DECODINGS]),
        *(Training(Run(full, name), [equal]) for name in MODELS[1:]),
        *(
            Training(Run(full, name, seed), [equal])
            for name in ("base", "attention")
            for seed in (2, 3)
        ),
        *models(laptop, [1]),
        *models(laptop, (2, 3), ["base"]),
        *models(laptop, [1], LAPTOP_CONTROLS),
        # The experiments of docs/experiments.md.
        *models(hidden, [1]),
        Tool(
            hidden,
            "analysis/planted_links",
            partial(planted_links.measure, hidden),
            partial(planted_links.is_stored, hidden),
        ),
        *(Training(Run(full, name), [authors, equal]) for name in RELEASED),
        *(
            Training(Run(converged, name, seed), [authors] if name == "attention" else [])
            for seed in (1, 2)
            for name in ("base", "attention")
        ),
        # What was chosen or tried on validation data.
        Training(Run(laptop, "gnn-identity"), [validation], tested=False),
        Training(Run(full, "gnn-identity"), [OnValidation("validation_size=256")], tested=False),
        Tool(laptop, "analysis/name_formats", name_formats.compare_formats, name_formats.is_stored),
        # The shipped summarizer, and the trials that chose it.
        Training(Run(trials, "named"), [validation, Renaming()], published=True),
        Training(Run(trials, "base"), [validation, Renaming()], tested=False),
        *(
            Training(Run(trials, name), [validation], tested=False)
            for name in ("attention", "named-addressed", "named-margin")
        ),
        Tool(
            shipped,
            "shipped/test",
            partial(_test_shipped, shipped),
            (home() / "results" / TESTED / "run.json").exists,
        ),
        Tool(
            shipped,
            "shipped/renaming",
            partial(renaming.measure, "shipped"),
            partial(renaming.is_measured, "shipped"),
        ),
    ]


def _statistics() -> Any:
    return corpus_statistics(samsum())


def _swap_baseline() -> Any:
    return swap_baseline(samsum()["test"])


def _probe(backbone: str) -> Any:
    encoder = load_bart(backbone, "eager").get_encoder().to(device_type()).eval()
    return probe_heads(encoder, authors_validation_rows())


def _test_shipped(study: Study) -> Path:
    record = score_only(study, SAMSUM_ADAPTERS)
    return shutil.copytree(record, home() / "results" / TESTED, dirs_exist_ok=True)
