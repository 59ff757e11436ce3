"""Choose a variant or a decoding on validation data. No model here sees the test split.

Each score's record goes to `results/validation/STUDY/`.
"""

import argparse
from pathlib import Path

from corefsum.errors import CorefsumError, exit_on_mistakes
from corefsum.evaluation.records import read_record
from corefsum.study.running import train_only
from corefsum.study.study import Study
from tools.measurements import OnValidation, Run


def score_line(folder: Path) -> str:
    record = read_record(folder)
    scores = (f"{record.scores(metric).mean():6.2f}" for metric in ("rouge1", "rouge2", "rougeL"))
    return f"{' '.join(scores)} {record.column('words').mean():6.1f}  {folder.name}"


def main(args: argparse.Namespace) -> None:
    study = Study(args.profile or "laptop", args.set)
    if study.settings.corpus != "samsum":
        raise CorefsumError("This reads SAMSum; for your own files use corefsum evaluate --test")
    print("   R-1    R-2    R-L  Words", flush=True)
    for variant in args.variants.split() or ["base"]:
        train_only(study, variant)
        for decoding in args.decodings.split(","):
            print(score_line(OnValidation(decoding).take(Run(study, variant))), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("profile", "set", "variants", "decodings"):
        parser.add_argument(f"--{option}", default="")
    exit_on_mistakes(lambda: main(parser.parse_args()))
