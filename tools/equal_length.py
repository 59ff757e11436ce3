"""Decode a study's models again, with every summary forced to the same number of tokens.

That number is the validation references' mean. The records go to `results/equal_length/STUDY/`.
"""

import argparse

from corefsum.errors import CorefsumError, exit_on_mistakes
from corefsum.evaluation.records import read_record
from corefsum.study.running import train_only
from corefsum.study.study import Study
from tools.measurements import EqualLength, Run


def main(args: argparse.Namespace) -> None:
    study = Study(args.profile or "laptop", args.set)
    if study.settings.corpus != "samsum":
        raise CorefsumError("This reads SAMSum; for your own files use corefsum evaluate --test")
    if not (paths := sorted((study.results / study.label).glob("*/run.json"))):
        raise CorefsumError(f"The study {study.label} has no runs yet; `make reproduce` makes them")
    for path in paths:
        record = read_record(path.parent)
        run = Run(study, record.variant, record.seed)
        train_only(*run)
        print(EqualLength().take(run), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("profile", "set"):
        parser.add_argument(f"--{option}", default="")
    exit_on_mistakes(lambda: main(parser.parse_args()))
