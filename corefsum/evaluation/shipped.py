"""The summarizer that comes with the package: adapters here, and a backbone that is downloaded."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache

from corefsum.errors import CorefsumError, notice
from corefsum.model.summarizer import Summarizer
from corefsum.storage import users_path
from corefsum.training.checkpoint import CARD, load_checkpoint, whole_recipe

SHIPPED = Path(__file__).with_name("summarizer_weights")
BACKBONE_GB = 1.6
DEMO = "runs/demo/checkpoints/attention-seed1"


def load_default(overrides: Mapping[str, Any]) -> Summarizer:
    """The shipped summarizer. If its backbone can't be had, the demo's model stands in."""
    try:
        recipe = whole_recipe(SHIPPED)
        name, revision = recipe.backbone, recipe.backbone_revision
        if not try_to_load_from_cache(name, "model.safetensors", revision=revision):
            notice(f"Downloading {name} ({BACKBONE_GB} GB), once")
        model = load_checkpoint(SHIPPED, overrides=overrides)
    except CorefsumError as error:
        if not (users_path(DEMO) / CARD).exists():
            raise
        model = load_checkpoint(users_path(DEMO), overrides=overrides)
        notice(f"Using the demo's much weaker model, {DEMO}. {error}")
    else:
        notice("Using the shipped summarizer (for non-commercial use)")
    return model
