"""Any model, by the name that a user gives: ours, the shipped one, another folder, or a Hub id."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corefsum.backbone.device import device_type
from corefsum.errors import CorefsumError, first_line, notice
from corefsum.inference.int8 import Int8Summarizer, why_not_int8
from corefsum.settings import READING, Overrides, read_overrides
from corefsum.storage import users_path
from corefsum.training.card import CARD, FUSION, recipe_to_load

SHIPPED_WEIGHTS = Path(__file__).with_name("summarizer_weights")
DEMO = "runs/demo/checkpoints/attention-seed1"
HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
ENGINES = ("auto", "torch", "int8")


def locate(model: str | Path) -> str:
    """The model's folder if it has one, and otherwise its Hub id."""
    folder = users_path(model)
    if model == "shipped" and not folder.exists():
        return str(SHIPPED_WEIGHTS)
    if any((folder / file).is_file() for file in (CARD, FUSION, "config.json")):
        return str(folder)
    if not folder.exists() and HUB_ID.fullmatch(str(model)):
        return str(model)
    raise CorefsumError(
        f"No trained model in {model}; `corefsum train --variant attention --profile demo` "
        f"makes one in minutes, in {DEMO}"
    )


def load_model(
    model: str | Path | None, variant: str | None, settings: Overrides, engine: str = "torch"
) -> Any:
    """With the engine `auto`, the shipped summarizer runs in int8 on a CPU, and others on torch."""
    overrides = read_overrides(settings, READING)
    if engine not in ENGINES:
        raise CorefsumError(f"Unknown engine {engine!r}; choose from {', '.join(ENGINES)}")
    if model is None and variant is None:
        return _load_default(overrides, engine)
    name = locate(model or SHIPPED_WEIGHTS)
    if Path(name) == SHIPPED_WEIGHTS:
        return _load_shipped(variant, overrides, engine)
    if Path(name, CARD).exists() or Path(name, FUSION).exists():
        return _load_ours(Path(name), variant, overrides, engine)
    if variant or engine == "int8":
        lacking = "variant" if variant else "int8 engine"
        raise CorefsumError(f"{model} is not one of our checkpoints, so it has no {lacking}")
    from corefsum.inference.stock import load_stock

    return load_stock(name, overrides).to(device_type())


def _load_default(overrides: Mapping[str, Any], engine: str) -> Any:
    """The shipped summarizer. If its backbone can't be had, the demo's model stands in."""
    try:
        model = _load_shipped(None, overrides, engine)
    except CorefsumError as error:
        if not (users_path(DEMO) / CARD).exists():
            raise
        model = _load_ours(users_path(DEMO), None, overrides, engine)
        notice(f"Using the demo's much weaker model, {DEMO}. {error}")
    else:
        notice("Using the shipped summarizer (for non-commercial use)")
    return model


def _load_shipped(variant: str | None, overrides: Mapping[str, Any], engine: str) -> Any:
    recipe = recipe_to_load(SHIPPED_WEIGHTS, variant, overrides)
    if engine == "auto" and device_type() == "cpu" and not why_not_int8(recipe):
        try:
            return Int8Summarizer(SHIPPED_WEIGHTS, recipe)
        except OSError as error:
            notice(f"Using the slower engine, since the cache is unusable: {first_line(error)}")
    return _load_ours(SHIPPED_WEIGHTS, variant, overrides, engine)


def _load_ours(folder: Path, variant: str | None, overrides: Mapping[str, Any], engine: str) -> Any:
    if engine != "int8":
        from corefsum.training.checkpoint import load_checkpoint  # it imports transformers

        return load_checkpoint(folder, variant, overrides).to(device_type())
    recipe = recipe_to_load(folder, variant, overrides)
    if reason := why_not_int8(recipe):
        raise CorefsumError(f"The int8 engine cannot run this: {reason}")
    return Int8Summarizer(folder, recipe)
