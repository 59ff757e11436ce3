"""Any model, by the name that a user gives: ours, the shipped one, another folder, or a Hub id."""

import json
import re
import sys
import threading
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from corefsum import __version__
from corefsum.backbone.device import device_type
from corefsum.backbone.pretrained import backbone_revision
from corefsum.errors import CorefsumError, first_line, notice
from corefsum.inference.int8 import Int8Summarizer, why_not_int8
from corefsum.model.variants import code_digest
from corefsum.settings import READING, Overrides, Settings, checked, read_overrides
from corefsum.storage import digest, users_path
from corefsum.training.card import CARD, FUSION, recipe_to_load

SHIPPED_WEIGHTS = Path(__file__).with_name("summarizer_weights")
DEMO = "runs/demo/checkpoints/attention-seed1"
HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
ENGINES = ("auto", "torch", "int8")
# The study bans any three tokens that repeat, which corrupts the second of two phone numbers or
# dates. A longer ban still stops a loop. And no summary of a short chat reaches this length.
ANY_CHAT = {"no_repeat_ngram": 16, "max_tokens": 512}
LOADING = threading.RLock()  # `transformers` breaks for good if two threads load at once
_notice_once = cache(notice)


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


class Loaded(NamedTuple):
    model: Any
    is_shipped: bool
    fingerprint: str  # of all that decides what it writes


def load_once(
    model: str | Path | None, variant: str | None, settings: Overrides, engine: str
) -> Loaded:
    """For summarizing users' chats. The last two models stay in memory until their files change."""
    name = locate(model or SHIPPED_WEIGHTS)
    overrides = read_overrides(settings, READING)
    if _is_shipped(name):
        overrides = _for_any_chat(overrides)
    changed = [(str(path.resolve()), path.stat().st_mtime_ns) for path in Path(name).glob("*")]
    with LOADING:
        as_text = json.dumps(overrides, default=str)
        return _load_once(name, variant, as_text, engine, digest(changed))


def _is_shipped(name: str) -> bool:
    return Path(name) == SHIPPED_WEIGHTS


def _for_any_chat(overrides: dict[str, Any]) -> dict[str, Any]:
    """The shipped model's decoding, where the user has not chosen another."""
    longest = checked({"min_tokens": 0, **ANY_CHAT, **overrides}).max_tokens
    return ANY_CHAT | {"min_tokens": min(Settings().min_tokens, longest)} | overrides


@lru_cache(maxsize=2)
def _load_once(name: str, variant: str | None, overrides: str, engine: str, _files: str) -> Loaded:
    model = load_model(name, variant, json.loads(overrides), engine)
    if is_shipped := _is_shipped(name):
        _notice_once("Using the shipped summarizer (for non-commercial use)")
    code = [__version__, type(model).__name__, code_digest(model.recipe.variant)]
    return Loaded(
        model, is_shipped, digest([backbone_revision(name), model.recipe.model_dump(), code])
    )


def load_model(
    model: str | Path | None, variant: str | None, settings: Overrides, engine: str = "torch"
) -> Any:
    """With the engine `auto`, the shipped summarizer runs in int8 on a CPU, and others on torch."""
    overrides = read_overrides(settings, READING)
    if engine not in ENGINES:
        raise CorefsumError(f"Unknown engine {engine!r}; choose from {', '.join(ENGINES)}")
    with LOADING:
        return _load(locate(model or SHIPPED_WEIGHTS), variant, overrides, engine)


def _load(name: str, variant: str | None, overrides: Mapping[str, Any], engine: str) -> Any:
    if _is_shipped(name):
        return _load_shipped(Path(name), variant, overrides, engine)
    if Path(name, CARD).exists() or Path(name, FUSION).exists():
        return _load_ours(Path(name), variant, overrides, engine)
    if variant or engine == "int8":
        lacking = "variant" if variant else "int8 engine"
        raise CorefsumError(f"{name} is not one of our checkpoints, so it has no {lacking}")
    from corefsum.inference.stock import load_stock

    return load_stock(name, overrides).to(device_type())


def _load_shipped(
    folder: Path, variant: str | None, overrides: Mapping[str, Any], engine: str
) -> Any:
    recipe = recipe_to_load(folder, variant, overrides)
    # On Windows, torch and CTranslate2 each load a copy of OpenMP, which may abort the process.
    suits_int8 = device_type() == "cpu" and sys.platform != "win32"
    if engine == "auto" and suits_int8 and not why_not_int8(recipe):
        try:
            return Int8Summarizer(folder, recipe)
        except OSError as error:
            notice(f"Using the slower engine, since the cache is unusable: {first_line(error)}")
    return _load_ours(folder, variant, overrides, engine)


def _load_ours(folder: Path, variant: str | None, overrides: Mapping[str, Any], engine: str) -> Any:
    if engine != "int8":
        from corefsum.training.checkpoint import load_checkpoint  # it imports transformers

        return load_checkpoint(folder, variant, overrides).to(device_type())
    recipe = recipe_to_load(folder, variant, overrides)
    if reason := why_not_int8(recipe):
        raise CorefsumError(f"The int8 engine cannot run this: {reason}")
    return Int8Summarizer(folder, recipe)
