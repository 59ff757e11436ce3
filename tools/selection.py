"""Which entries the variables of `make reproduce` and `make controls` ask for."""

import argparse

from corefsum.backbone.device import device_type
from corefsum.errors import CorefsumError, notice
from corefsum.model.variants import VARIANTS, variant
from corefsum.study.study import Study
from tools.entries import Entry, Training
from tools.everything import analyses, controls, everything, models


def chosen(
    args: argparse.Namespace, overrides: str, seeds: list[int], variants: list[str]
) -> tuple[Study, list[Entry]]:
    """The study that the notebooks will show, and the work to do before them."""
    has_gpu = device_type() == "cuda"
    study = Study(args.profile or ("paper" if has_gpu else "laptop"), overrides, args.keep == "1")
    if args.target == "controls":
        return study, controls(study, seeds)
    is_own_study = bool(study.label != study.profile or args.seeds or variants)
    is_plain = not (is_own_study or args.profile or args.all)
    if args.all == "1" or args.only or (has_gpu and is_plain):
        if is_own_study or args.profile not in ("", "paper"):
            raise CorefsumError(
                "ALL and ONLY take the list as it stands. Besides them give only PROFILE=paper, "
                "or SET with batch_tokens, generation_batch or save_seconds"
            )
        entries = everything(overrides, study.keep, with_paper=study.profile == "paper")
    elif variants:
        for name in variants:
            variant(name)  # refuses an unknown one before any work
        return study, models(study, seeds, variants)
    else:
        entries = [*analyses(study), *models(study, seeds)]
    listed = {e.run.variant for e in everything("", False, True) if isinstance(e, Training)}
    if others := " ".join(name for name in VARIANTS if name not in listed):
        notice(f'This does not train {others}; VARIANTS="base {others}" does')
    return study, entries
