"""Every setting of a run, and the three profiles."""

import shlex
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError

from corefsum.coref.resolvers import resolver_version
from corefsum.errors import CorefsumError
from corefsum.model.recipe import ModelSettings

Overrides = Mapping[str, Any] | str  # or "name=value name=value"


class Settings(ModelSettings):
    """The defaults are the `laptop` profile."""

    backbone: str = "facebook/bart-base"
    corpus: Literal["samsum", "bundled", "files"] = "samsum"
    train_file: str | None = None
    validation_file: str | None = None
    test_file: str | None = None
    id_column: str | None = None
    dialogue_column: str | None = None
    summary_column: str | None = None
    train_size: PositiveInt | None = 2048  # None is the whole split
    validation_size: PositiveInt | None = 256
    test_size: PositiveInt | None = None

    epochs: PositiveInt = 1
    batch_size: PositiveInt = 8
    learning_rate: PositiveFloat = 5e-5
    graph_learning_rate: PositiveFloat = 1e-3
    schedule: Literal["linear", "constant"] = "linear"
    warmup: float = Field(default=0.06, ge=0, le=1)
    weight_decay: float = Field(default=0.01, ge=0)
    label_smoothing: float = Field(default=0.1, ge=0, lt=1)
    clip_norm: PositiveFloat = 1.0
    selection: Literal["last", "rouge2"] = "last"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"

    batch_tokens: PositiveInt = 2048  # padded tokens in one pass; a step may take several passes
    generation_batch: PositiveInt = 8
    save_seconds: float = Field(default=180, ge=0)


# These decide how the work is cut up, not what is computed, so changing one makes no new run.
OPERATIONAL = {"batch_tokens", "generation_batch", "save_seconds"}

PROFILES: dict[str, dict[str, Any]] = {
    "demo": {"corpus": "bundled", "train_size": 48, "epochs": 4},
    "laptop": {},
    "paper": {
        "resolver": "released",
        "train_size": None,
        "validation_size": None,
        "epochs": 20,
        "learning_rate": 2e-5,
        "schedule": "constant",
        "warmup": 0.0,
        "selection": "rouge2",
        "batch_tokens": 4096,
        "generation_batch": 32,
    },
}


def profile_settings(profile: str, overrides: Overrides = "") -> Settings:
    if profile not in PROFILES:
        raise CorefsumError(f"Unknown profile {profile!r}; choose from {', '.join(PROFILES)}")
    given = _parse(overrides) if isinstance(overrides, str) else dict(overrides)
    if unknown := sorted(set(given) - set(Settings.model_fields)):
        known = ", ".join(sorted(Settings.model_fields))
        raise CorefsumError(f"Unknown setting {unknown[0]!r}; the settings are {known}")
    files = {key: str(given[key]) for key in given if key.endswith("_file") and given[key]}
    if files or given.get("corpus") == "files":
        if len(files) < 3:
            raise CorefsumError("Your own corpus needs train_file, validation_file and test_file")
        given = {"resolver": "default", **given, **files, "corpus": "files"}
    try:
        settings = Settings(**{**PROFILES[profile], **given})
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise CorefsumError(f"Setting {error['loc'][0]}={error['input']}: {error['msg']}") from None
    resolver_version(settings.resolver)
    if settings.min_tokens > settings.max_tokens:
        raise CorefsumError("The setting min_tokens is larger than max_tokens")
    return settings


def _parse(text: str) -> dict[str, Any]:
    try:
        pairs = dict(word.split("=", 1) for word in shlex.split(text))
    except ValueError:
        raise CorefsumError(f"Write settings as name=value, not {text!r}") from None
    return {
        name: None if name.endswith("_size") and value == "all" else value
        for name, value in pairs.items()
    }
