"""Any model, by the name that a user gives: our checkpoint, another folder, or a Hub id."""

import re
from pathlib import Path

from corefsum.errors import CorefsumError
from corefsum.evaluation.shipped import DEMO, SHIPPED, load_default
from corefsum.evaluation.stock import load_stock
from corefsum.model.summarizer import Summarizer
from corefsum.settings import READING, Overrides, read_overrides
from corefsum.storage import users_path
from corefsum.training.checkpoint import CARD, FUSION, load_checkpoint

HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


def locate(model: str | Path) -> str:
    """The model's folder if it has one, and otherwise its Hub id."""
    folder = users_path(model)
    if model == "shipped" and not folder.exists():
        return str(SHIPPED)
    if any((folder / file).is_file() for file in (CARD, FUSION, "config.json")):
        return str(folder)
    if not folder.exists() and HUB_ID.fullmatch(str(model)):
        return str(model)
    raise CorefsumError(
        f"No trained model in {model}; `corefsum train --variant attention --profile demo` "
        f"makes one in minutes, in {DEMO}"
    )


def load_model(model: str | Path | None, variant: str | None, settings: Overrides) -> Summarizer:
    overrides = read_overrides(settings, READING)
    if model is None and variant is None:
        return load_default(overrides)
    name = locate(model or SHIPPED)
    if Path(name, CARD).exists() or Path(name, FUSION).exists():
        return load_checkpoint(Path(name), variant, overrides)
    if variant:
        raise CorefsumError(f"{model} is not one of our checkpoints, so it has no variant")
    return load_stock(name, overrides)
