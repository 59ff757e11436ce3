"""A trained model on disk: BART or its adapters, the fusion's weights, and the recipe."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from transformers import GenerationConfig

from corefsum.data.backbone import backbone_revision, load_bart, read_tokenizer, without_file_bars
from corefsum.errors import CorefsumError, NewerFormatError, first_line
from corefsum.model.recipe import INPUT_FORMAT, Recipe, generation_options
from corefsum.model.summarizer import Summarizer
from corefsum.model.variants import VARIANTS
from corefsum.settings import DECODING, Settings, checked
from corefsum.storage import naming_write_errors, read_json, write_json
from corefsum.training import adapters

CARD, FUSION = "corefsum.json", "fusion.safetensors"
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
BART_FILES = ("config.json", "model.safetensors", *TOKENIZER_FILES)


def save_checkpoint(model: Summarizer, folder: Path, **training: Any) -> None:
    """The folder appears whole or not at all."""
    scratch, recipe = folder.with_name(f"{folder.name}.new.partial"), model.recipe
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        with naming_write_errors(folder), without_file_bars():
            if recipe.lora_rank:
                origin = recipe.backbone, recipe.backbone_revision
                adapters.save_adapters(model.bart, scratch, recipe.lora_rank, *origin)
            else:
                model.bart.save_pretrained(scratch)
                model.tokenizer.save_pretrained(scratch)
            save_file(model.fusion.state_dict(), scratch / FUSION)
            write_json(scratch / CARD, {"recipe": recipe.model_dump(), **training})
            scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def read_card(folder: Path) -> dict[str, Any]:
    with _naming_damage(folder):
        return read_json(folder / CARD, required=["recipe"])


def whole_recipe(folder: Path) -> Recipe:
    """Checks every file without loading it: a cut file of weights contradicts its own header."""
    with _naming_damage(folder):
        recipe = Recipe(**read_card(folder)["recipe"])
        if recipe.input_format != INPUT_FORMAT:
            raise NewerFormatError(f"{folder} needs a newer corefsum, for its input format")
        for name in (FUSION, *([adapters.WEIGHTS] if recipe.lora_rank else BART_FILES)):
            with _naming_damage(folder, f"{name}: "):
                if not (folder / name).is_file():
                    raise OSError("it is missing")
                if name.endswith(".json"):
                    json.loads((folder / name).read_bytes())
                else:
                    safe_open(folder / name, "pt")
    return recipe


def load_checkpoint(
    folder: Path, variant: str | None = None, overrides: Mapping[str, Any] | None = None
) -> Summarizer:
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
    recipe = recipe.model_copy(update=checked(stored | dict(overrides or {})).model_dump())
    with _naming_damage(folder):
        if recipe.lora_rank:
            bart = adapters.merge_adapters(_frozen_backbone(recipe), folder, recipe.lora_rank)
        else:
            bart = load_bart(str(folder), use_safetensors=True)
        tokenizer = read_tokenizer(recipe.backbone if recipe.lora_rank else str(folder))
        model = Summarizer(bart, tokenizer, recipe)
        model.fusion.load_state_dict(load_file(folder / FUSION))
    return model.eval()


def set_decoding(folder: Path, settings: Settings) -> None:
    """Give a checkpoint the settings of a study that would have trained the same weights."""
    card = read_card(folder)
    recipe = Recipe(**card["recipe"])
    updated = recipe.model_copy(update=settings.model_dump(include=DECODING | {"resolver"}))
    if updated != recipe:
        if (folder / "generation_config.json").exists():  # what transformers alone would read
            stock = GenerationConfig.from_pretrained(folder).to_dict()
            GenerationConfig(**stock | generation_options(updated)).save_pretrained(folder)
        write_json(folder / CARD, card | {"recipe": updated.model_dump()})


def _frozen_backbone(recipe: Recipe) -> Any:
    name, revision = recipe.backbone, recipe.backbone_revision
    if Path(name).is_dir() and backbone_revision(name) != revision:
        raise CorefsumError(f"{name} has changed since these adapters were trained on it")
    return load_bart(name, revision=revision, use_safetensors=True)


@contextmanager
def _naming_damage(folder: Path, place: str = "") -> Iterator[None]:
    faults = KeyError, OSError, RuntimeError, SafetensorError, TypeError, ValueError
    try:
        yield
    except faults as error:
        cause = place + first_line(error)
        raise CorefsumError(f"The model in {folder} is damaged: {cause}") from None
