"""A fresh model for a run, with the heads that it replaces."""

import random
from pathlib import Path
from typing import Any

import torch

from corefsum.backbone.device import device_type
from corefsum.backbone.pretrained import backbone_revision, load_bart, load_tokenizer
from corefsum.coref.clusters import Clusters
from corefsum.data.dialogue import Dialogue
from corefsum.model.fused_bart import Summarizer
from corefsum.model.probe import RELEASED_HEADS, choose_heads, probe_heads
from corefsum.model.recipe import Recipe
from corefsum.model.variants import variant
from corefsum.settings import BART_BASE, Settings
from corefsum.training.adapters import add_adapters

Validation = list[tuple[Dialogue, Clusters]]


def build_model(settings: Settings, name: str, seed: int, validation: Validation) -> Summarizer:
    """`validation` is what the probe reads, for a backbone other than BART-base."""
    tokenizer, picks_heads = load_tokenizer(settings.backbone), variant(name).picks_heads
    recipe = Recipe(variant=name, **settings.model_dump())
    heads = _probed_heads(settings.backbone, recipe, validation) if picks_heads else ()
    bart = load_bart(settings.backbone)
    if picks_heads == "random":
        everyone, chooser = range(bart.config.encoder_attention_heads), random.Random(seed)
        heads = tuple(
            (layer, chooser.choice([head for head in everyone if head != probed]))
            for layer, probed in heads
        )
    torch.manual_seed(seed)
    chosen: dict[str, Any] = {"heads": heads}
    if settings.lora_rank:
        add_adapters(bart, settings.lora_rank)
        chosen["backbone_revision"] = backbone_revision(settings.backbone)
        if Path(settings.backbone).is_dir():  # the checkpoint must find it from any folder
            chosen["backbone"] = str(Path(settings.backbone).resolve())
    return Summarizer(bart, tokenizer, recipe.model_copy(update=chosen))


def _probed_heads(
    backbone: str, recipe: Recipe, validation: Validation
) -> tuple[tuple[int, int], ...]:
    last = variant(recipe.variant).head_layers
    if backbone == BART_BASE and last <= len(RELEASED_HEADS):
        return RELEASED_HEADS[-last:]
    reader = Summarizer(load_bart(backbone, "eager"), load_tokenizer(backbone), recipe)
    examples = [reader.example(*pair) for pair in validation]
    encoder = reader.bart.get_encoder().to(device_type()).eval()
    return choose_heads(
        probe_heads(encoder, [(example.ids, example.links) for example in examples]), last
    )
