"""Decode a study's models again, with every summary forced to the same number of tokens.

That number is the validation references' mean. The records go to `results/equal_length/STUDY/`.
"""

import argparse
from pathlib import Path
from statistics import fmean

from corefsum.backbone.pretrained import load_tokenizer
from corefsum.backbone.tokens import tokenize
from corefsum.errors import CorefsumError, exit_on_mistakes
from corefsum.evaluation.records import read_record, write_record
from corefsum.report.results import EQUAL_LENGTH
from corefsum.storage import digest
from corefsum.study.evaluate_stage import OF_THE_WORK, evaluate
from corefsum.study.running import train_only
from corefsum.study.study import Study
from corefsum.training.card import read_card

SPECIAL_TOKENS = 3  # BART opens a summary with two, and ends it with one


def decode_again(study: Study, variant: str, seed: int) -> Path:
    tokenizer = load_tokenizer(study.settings.backbone)
    lengths = [len(tokenize(tokenizer, d.summary or "").ids) for d in study.corpus["validation"]]
    tokens = round(fmean(lengths)) + SPECIAL_TOKENS
    work = study.settings.model_dump(include=OF_THE_WORK)
    checkpoint = train_only(study, variant, seed)
    forced = {"min_tokens": tokens, "max_tokens": tokens}
    record = read_record(evaluate(checkpoint, "test", None, work | forced, variant))
    # By this the report knows that a run's record is of the same weights.
    origin = {"history_sha256": digest(read_card(checkpoint)["training"]["history"])}
    folder = study.results / EQUAL_LENGTH / study.label / checkpoint.name
    write_record(folder, record.run | origin, record.predictions)
    return folder


def main(args: argparse.Namespace) -> None:
    study = Study(args.profile or "laptop", args.set)
    if study.settings.corpus != "samsum":
        raise CorefsumError("This reads SAMSum; for your own files use corefsum evaluate --test")
    if not (paths := sorted((study.results / study.label).glob("*/run.json"))):
        raise CorefsumError(f"The study {study.label} has no runs yet; `make reproduce` makes them")
    for path in paths:
        record = read_record(path.parent)
        print(decode_again(study, record.variant, record.seed), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("profile", "set"):
        parser.add_argument(f"--{option}", default="")
    exit_on_mistakes(lambda: main(parser.parse_args()))
