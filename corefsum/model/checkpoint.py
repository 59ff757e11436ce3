"""A trained model on disk: a `save_pretrained` folder, the fusion's weights, and the recipe."""

import shutil
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from corefsum.data.backbone import load_bart, read_tokenizer
from corefsum.errors import CorefsumError, first_line
from corefsum.model.recipe import INPUT_FORMAT, Recipe
from corefsum.model.summarizer import Summarizer
from corefsum.storage import naming_write_errors, read_json, write_json

CARD, FUSION = "corefsum.json", "fusion.safetensors"


def save_checkpoint(model: Summarizer, folder: Path, **training: Any) -> None:
    """The folder appears whole or not at all."""
    scratch, old = (folder.with_name(f"{folder.name}.{tag}.partial") for tag in ("new", "old"))
    for leftover in (scratch, old):
        shutil.rmtree(leftover, ignore_errors=True)
    try:
        with naming_write_errors(folder):
            model.bart.save_pretrained(scratch)
            model.tokenizer.save_pretrained(scratch)
            save_file(model.fusion.state_dict(), scratch / FUSION)
            write_json(scratch / CARD, {"recipe": model.recipe.model_dump(), **training})
        if folder.exists():
            folder.rename(old)
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    shutil.rmtree(old, ignore_errors=True)


def read_card(folder: Path) -> dict[str, Any]:
    if not (folder / CARD).is_file():
        raise CorefsumError(
            f"No trained model in {folder}; `corefsum train --variant attention --profile demo` "
            "makes one in minutes, in runs/demo/checkpoints/attention-seed1"
        )
    return read_json(folder / CARD)


def load_checkpoint(folder: Path) -> Summarizer:
    try:
        recipe = Recipe(**read_card(folder)["recipe"])
        if recipe.input_format != INPUT_FORMAT:
            raise CorefsumError(f"{folder} needs a newer corefsum, for its input format")
        bart = load_bart(str(folder), use_safetensors=True)
        model = Summarizer(bart, read_tokenizer(str(folder)), recipe)
        model.fusion.load_state_dict(load_file(folder / FUSION))
    except (KeyError, OSError, RuntimeError, SafetensorError, ValidationError) as error:
        raise CorefsumError(f"The model in {folder} is damaged: {first_line(error)}") from None
    return model.eval()
