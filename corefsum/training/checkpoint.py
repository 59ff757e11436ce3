"""A trained model on disk: BART or its adapters, the fusion's weights, and the recipe."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file
from transformers import GenerationConfig

from corefsum.backbone.pretrained import (
    backbone_revision,
    load_bart,
    read_tokenizer,
    without_file_bars,
)
from corefsum.errors import CorefsumError
from corefsum.model.fused_bart import Summarizer
from corefsum.model.recipe import Recipe, generation_options
from corefsum.settings import DECODING, Settings
from corefsum.storage import naming_write_errors, write_json
from corefsum.training import adapters
from corefsum.training.card import CARD, FUSION, naming_damage, read_card, recipe_to_load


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


def load_checkpoint(
    folder: Path, variant: str | None = None, overrides: Mapping[str, Any] | None = None
) -> Summarizer:
    """The trained model in a folder, ready to write summaries."""
    recipe = recipe_to_load(folder, variant, overrides or {})
    with naming_damage(folder):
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
