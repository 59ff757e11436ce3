"""Any model, by the name that a user gives: our checkpoint, another folder, or a Hub id."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corefsum.errors import CorefsumError
from corefsum.model.checkpoint import CARD, FUSION, load_checkpoint
from corefsum.model.stock import load_stock
from corefsum.model.summarizer import Summarizer
from corefsum.storage import users_path

HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


def locate(model: str | Path) -> str:
    """The model's folder if it has one, and otherwise its Hub id."""
    folder = users_path(model)
    if any((folder / file).is_file() for file in (CARD, FUSION, "config.json")):
        return str(folder)
    if not folder.exists() and HUB_ID.fullmatch(str(model)):
        return str(model)
    raise CorefsumError(
        f"No trained model in {model}; `corefsum train --variant attention --profile demo` "
        "makes one in minutes, in runs/demo/checkpoints/attention-seed1"
    )


def load_model(model: str | Path, variant: str | None, overrides: Mapping[str, Any]) -> Summarizer:
    name = locate(model)
    if Path(name, CARD).exists() or Path(name, FUSION).exists():
        return load_checkpoint(Path(name), variant, overrides)
    if variant:
        raise CorefsumError(f"{model} is not one of our checkpoints, so it has no variant")
    return load_stock(name, overrides)
