"""All that a trained model must remember in order to read and write as it did in its run."""

from typing import Any

from corefsum.settings import Settings

INPUT_FORMAT = 1  # of `backbone.tokenize`; a change voids every run and checkpoint


class Recipe(Settings):
    """The settings, and what was chosen when the model was built."""

    variant: str = "base"
    heads: tuple[tuple[int, int], ...] = ()  # (layer, head), both from zero
    backbone_revision: str | None = None  # adapters fit no other
    input_format: int = INPUT_FORMAT


# What `transformers` calls each decoding setting.
GENERATION_NAMES = {
    "beams": "num_beams",
    "length_penalty": "length_penalty",
    "early_stopping": "early_stopping",
    "min_tokens": "min_length",
    "max_tokens": "max_length",
    "no_repeat_ngram": "no_repeat_ngram_size",
}


def generation_options(settings: Settings) -> dict[str, Any]:
    options = {theirs: getattr(settings, ours) for ours, theirs in GENERATION_NAMES.items()}
    if settings.beams == 1:  # transformers refuses to save beam options without beams
        options |= {"length_penalty": 1.0, "early_stopping": False}
    return options
