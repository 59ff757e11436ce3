"""Train the shipped summarizer, and put its adapters into the package."""

import shutil
from pathlib import Path

from safetensors.torch import load_file, save_file

from corefsum.errors import exit_on_mistakes
from corefsum.evaluation.loading import SHIPPED
from corefsum.evaluation.run import train_only
from corefsum.storage import replacing
from corefsum.training import adapters
from corefsum.training.study import Study

# docs/summarizer.md gives the reasons.
VARIANT, OVERRIDES = "named", "name=shipped train_size=2048 validation_size=128"


def package(checkpoint: Path, destination: Path) -> None:
    """Half precision halves the download. The corrections are merged in fp32 when loaded."""
    shutil.copytree(checkpoint, destination, dirs_exist_ok=True)
    weights = load_file(checkpoint / adapters.WEIGHTS)
    with replacing(destination / adapters.WEIGHTS) as scratch:
        save_file({name: weight.half() for name, weight in weights.items()}, scratch)


def main() -> None:
    package(train_only(Study("large", OVERRIDES), VARIANT), SHIPPED)
    print(SHIPPED)


if __name__ == "__main__":
    exit_on_mistakes(main)
