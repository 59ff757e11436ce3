"""Train the shipped summarizer, and put its adapters into the package; or test those."""

import argparse
import shutil
from pathlib import Path

from safetensors.torch import load_file, save_file

from corefsum.errors import exit_on_mistakes
from corefsum.inference.loading import SHIPPED_WEIGHTS
from corefsum.report.summarizer_tables import TESTED
from corefsum.storage import home, replacing
from corefsum.study.running import score_only, train_only
from corefsum.study.study import Study
from corefsum.training import adapters

# docs/summarizer.md gives the reasons. Larger passes are faster, and need more memory.
VARIANT, OVERRIDES = "named", "name=shipped batch_tokens=2048 save_seconds=900"


def package(checkpoint: Path, destination: Path) -> None:
    """Half precision halves the download. The corrections are merged in fp32 when loaded."""
    shutil.copytree(checkpoint, destination, dirs_exist_ok=True)
    weights = load_file(checkpoint / adapters.WEIGHTS)
    with replacing(destination / adapters.WEIGHTS) as scratch:
        save_file({name: weight.half() for name, weight in weights.items()}, scratch)


def main(args: argparse.Namespace) -> None:
    tested = home() / "results" / TESTED
    if args.test:
        study = Study("large", f"{OVERRIDES} generation_batch=16")
        shutil.copytree(score_only(study, SHIPPED_WEIGHTS), tested, dirs_exist_ok=True)
    else:
        package(train_only(Study("large", OVERRIDES), VARIANT), SHIPPED_WEIGHTS)
    print(tested if args.test else SHIPPED_WEIGHTS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true", help="score the package's on the test split")
    exit_on_mistakes(lambda: main(parser.parse_args()))
