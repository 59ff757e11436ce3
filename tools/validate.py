"""Choose a variant or a decoding on validation data. No model here sees the test split.

Each score's record goes to `results/validation/STUDY/`.
"""

import argparse
from pathlib import Path
from statistics import fmean

from corefsum.errors import CorefsumError, exit_on_mistakes
from corefsum.evaluation.records import read_record, write_record
from corefsum.settings import DECODING, read_overrides
from corefsum.storage import home
from corefsum.study.evaluate_stage import OF_THE_WORK, evaluate
from corefsum.study.running import train_only
from corefsum.study.study import Study
from corefsum.training.card import read_card


def validate(study: Study, variant: str, checkpoint: Path, decoding: str) -> str:
    """Store the record, and return a line of its scores."""
    changes = read_overrides(decoding, DECODING | {"validation_size"})
    work = study.settings.model_dump(include=OF_THE_WORK)
    folder = evaluate(checkpoint, "validation", None, work | changes, variant)
    name = "-".join([checkpoint.name, *(f"{key}={changes[key]}" for key in sorted(changes))])
    record, history = read_record(folder), read_card(checkpoint)["training"]["history"]
    run = record.run | {"validation_history": history["validation"]}
    write_record(home() / "results/validation" / study.label / name, run, record.predictions)
    scores = (f"{record.scores(metric).mean():6.2f}" for metric in ("rouge1", "rouge2", "rougeL"))
    return f"{' '.join(scores)} {fmean(record.column('words')):6.1f}  {name}"


def main(args: argparse.Namespace) -> None:
    study = Study(args.profile or "laptop", args.set)
    if study.settings.corpus != "samsum":
        raise CorefsumError("This reads SAMSum; for your own files use corefsum evaluate --test")
    print("   R-1    R-2    R-L  Words", flush=True)
    for variant in args.variants.split() or ["base"]:
        checkpoint = train_only(study, variant)
        for decoding in args.decodings.split(","):
            print(validate(study, variant, checkpoint, decoding), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("profile", "set", "variants", "decodings"):
        parser.add_argument(f"--{option}", default="")
    exit_on_mistakes(lambda: main(parser.parse_args()))
