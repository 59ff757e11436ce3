"""Every setting, the stage that each belongs to, and the profiles."""

import shlex
from collections.abc import Collection, Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from corefsum.errors import CorefsumError

Overrides = Mapping[str, Any] | str  # or "name=value name=value"
BART_BASE, BART_LARGE_CNN = "facebook/bart-base", "facebook/bart-large-cnn"


class Settings(BaseModel):
    """The defaults are the `laptop` profile. Stored runs that lack a setting had its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    name: str | None = Field(default=None, pattern=r"^\w[\w-]{0,63}$")

    corpus: Literal["samsum", "bundled", "files"] = "samsum"
    train_file: str | None = None
    validation_file: str | None = None
    test_file: str | None = None
    data_file: str | None = None  # one file, split three ways
    split_seed: int = 0
    held_out: float = Field(default=0.1, gt=0, lt=0.5)  # for validation, and again for test
    id_column: str | None = None
    dialogue_column: str | None = None
    summary_column: str | None = None
    train_size: PositiveInt | None = 2048  # None is the whole split
    validation_size: PositiveInt | None = 256
    test_size: PositiveInt | None = None
    resolver: str = "default"

    backbone: str = BART_BASE
    lora_rank: int = Field(default=0, ge=0, le=1024)  # 0 trains every weight
    source_tokens: int = Field(default=1024, ge=16)
    summary_tokens: int = Field(default=128, ge=4)  # of a reference, in training
    hide_speakers: bool = False  # each tag after a speaker's first reads "Someone"
    graph_layers: PositiveInt = 2
    name_format: str = Field(
        default="{pronoun} {name}", pattern=r"^([^{}\n]|\{pronoun\}|\{name\})*$"
    )

    epochs: PositiveInt = 1
    batch_size: PositiveInt = 8
    learning_rate: PositiveFloat = 5e-5
    graph_learning_rate: PositiveFloat = 1e-3
    schedule: Literal["linear", "constant"] = "linear"
    warmup: float = Field(default=0.06, ge=0, le=1)
    weight_decay: float = Field(default=0.01, ge=0)
    label_smoothing: float = Field(default=0.1, ge=0, lt=1)
    first_token_loss: bool = True  # whether the <s> that decoding forces is also a target
    clip_norm: PositiveFloat = 1.0
    selection: Literal["last", "rouge2"] = "last"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"

    beams: PositiveInt = 5
    length_penalty: float = Field(default=1.0, ge=-10, le=10)
    early_stopping: bool | Literal["never"] = True
    min_tokens: int = Field(default=8, ge=0)
    max_tokens: int = Field(default=100, ge=4)
    no_repeat_ngram: int = Field(default=3, ge=0)

    batch_tokens: PositiveInt = 2048  # padded tokens in one pass; a step may take several passes
    generation_batch: PositiveInt = 8
    save_seconds: float = Field(default=180, ge=0)

    @property
    def any_chat_resolver(self) -> str:
        """The authors' links cover only SAMSum, so the default resolver reads other chats."""
        return "default" if self.resolver == "released" else self.resolver


COLUMNS = {"id_column", "dialogue_column", "summary_column"}
SPLIT_FILES = {"train_file", "validation_file", "test_file"}
SIZES = {"train_size", "validation_size", "test_size"}
# These choose dialogues and links. A stage depends on what they chose, and not on how.
DATA = {"corpus", "data_file", "split_seed", "held_out", "resolver"} | SPLIT_FILES | SIZES | COLUMNS
DECODING = {
    "beams",
    "length_penalty",
    "early_stopping",
    "min_tokens",
    "max_tokens",
    "no_repeat_ngram",
}
READING = DECODING | {"resolver", "source_tokens"}  # what a trained model may be given anew
# These decide how the work is cut up or filed, not what is computed.
OPERATIONAL = {"name", "batch_tokens", "generation_batch", "save_seconds"}
TRAINING = set(Settings.model_fields) - DATA - DECODING - OPERATIONAL

PAPERS_SCHEDULE = {
    "learning_rate": 2e-5,
    "schedule": "constant",
    "warmup": 0.0,
    "selection": "rouge2",
}
PROFILES: dict[str, dict[str, Any]] = {
    "demo": {"corpus": "bundled", "train_size": 48, "epochs": 2},
    "laptop": {},
    "hidden-speakers": {"hide_speakers": True},
    "converged": {**PAPERS_SCHEDULE, "epochs": 7, "early_stopping": False},
    "full": {"train_size": None, "validation_size": None, "beams": 4, "early_stopping": False},
    "large": {
        "backbone": BART_LARGE_CNN,
        "train_size": None,
        "lora_rank": 8,
        "learning_rate": 6e-4,
        # BART-large has the same state before and after <s>. Taught to write <s> in the first
        # place, it would repeat it in the second, and then open with a stray token.
        "first_token_loss": False,
        "beams": 4,
        "batch_tokens": 1024,
    },
    "paper": {
        "resolver": "released",
        "train_size": None,
        "validation_size": None,
        "epochs": 20,
        **PAPERS_SCHEDULE,
        "batch_tokens": 4096,
        "generation_batch": 32,
    },
}


def profile_settings(profile: str, overrides: Overrides = "") -> Settings:
    if profile not in PROFILES:
        raise CorefsumError(f"Unknown profile {profile!r}; choose from {', '.join(PROFILES)}")
    given = read_overrides(overrides)
    files = {key: str(given[key]) for key in given if key.endswith("_file") and given[key]}
    if files or given.get("corpus") == "files":
        if set(files) not in (SPLIT_FILES, {"data_file"}):
            raise CorefsumError(
                "Your own corpus needs either train_file, validation_file and test_file, "
                "or one data_file to split"
            )
        given = {"resolver": "default", **given, **files, "corpus": "files"}
    return checked(PROFILES[profile] | given)


def checked(values: Mapping[str, Any]) -> Settings:
    try:
        settings = Settings(**values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise CorefsumError(f"Setting {error['loc'][0]}={error['input']}: {error['msg']}") from None
    if settings.min_tokens > settings.max_tokens:
        raise CorefsumError("The setting min_tokens is larger than max_tokens")
    return settings


def read_overrides(
    overrides: Overrides, allowed: Collection[str] = frozenset(Settings.model_fields)
) -> dict[str, Any]:
    given = _parse(overrides) if isinstance(overrides, str) else dict(overrides)
    if unknown := sorted(set(given) - set(allowed)):
        fault = "Inapplicable" if unknown[0] in Settings.model_fields else "Unknown"
        known = ", ".join(sorted(allowed))
        raise CorefsumError(f"{fault} setting {unknown[0]!r}; the settings here are {known}")
    return given


def _parse(text: str) -> dict[str, Any]:
    try:
        pairs = dict(word.split("=", 1) for word in shlex.split(text))
    except ValueError:
        raise CorefsumError(f"Write settings as name=value, not {text!r}") from None
    return {name: None if name in SIZES and v == "all" else v for name, v in pairs.items()}
