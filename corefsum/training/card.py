"""What a checkpoint's folder says of itself, read without loading its model."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from corefsum.errors import CorefsumError, NewerFormatError, first_line
from corefsum.model.recipe import INPUT_FORMAT, Recipe
from corefsum.model.variants import VARIANTS
from corefsum.settings import Settings, checked
from corefsum.storage import read_json
from corefsum.training import adapters

CARD, FUSION = "corefsum.json", "fusion.safetensors"
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
BART_FILES = ("config.json", "model.safetensors", *TOKENIZER_FILES)


def read_card(folder: Path) -> dict[str, Any]:
    with naming_damage(folder):
        return read_json(folder / CARD, required=["recipe"])


def whole_recipe(folder: Path) -> Recipe:
    """Checks every file without loading it: a cut file of weights contradicts its own header."""
    with naming_damage(folder):
        recipe = Recipe(**read_card(folder)["recipe"])
        if recipe.input_format != INPUT_FORMAT:
            raise NewerFormatError(f"{folder} needs a newer corefsum, for its input format")
        for name in (FUSION, *([adapters.WEIGHTS] if recipe.lora_rank else BART_FILES)):
            with naming_damage(folder, f"{name}: "):
                if not (folder / name).is_file():
                    raise OSError("it is missing")
                if name.endswith(".json"):
                    json.loads((folder / name).read_bytes())
                else:
                    safe_open(folder / name, "pt")
    return recipe


def recipe_to_load(folder: Path, variant: str | None, overrides: Mapping[str, Any]) -> Recipe:
    """A user's own variant is imported only if `variant` names it too."""
    recipe = whole_recipe(folder)
    if variant not in (None, recipe.variant):
        raise CorefsumError(f"The model in {folder} is {recipe.variant!r}, and not {variant!r}")
    if recipe.variant not in VARIANTS and not variant:
        raise CorefsumError(
            f"The model in {folder} needs code that is not ours. "
            f"If you trust it, name it: --variant {recipe.variant}"
        )
    stored = recipe.model_dump(include=set(Settings.model_fields))
    return recipe.model_copy(update=checked(stored | dict(overrides)).model_dump())


@contextmanager
def naming_damage(folder: Path, place: str = "") -> Iterator[None]:
    faults = KeyError, OSError, RuntimeError, SafetensorError, TypeError, ValueError
    try:
        yield
    except faults as error:
        cause = place + first_line(error)
        raise CorefsumError(f"The model in {folder} is damaged: {cause}") from None
