"""All that a trained model must remember in order to read and write as it did in its run."""

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

INPUT_FORMAT = 1  # of `backbone.tokenize`; a change voids every run and checkpoint


class ModelSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    resolver: str = "default"
    source_tokens: int = Field(default=1024, ge=16)
    summary_tokens: int = Field(default=128, ge=4)  # of a reference, in training
    graph_layers: PositiveInt = 2
    name_format: str = Field(
        default="{pronoun} {name}", pattern=r"^([^{}\n]|\{pronoun\}|\{name\})*$"
    )
    beams: PositiveInt = 5
    min_tokens: int = Field(default=8, ge=0)
    max_tokens: int = Field(default=100, ge=4)
    no_repeat_ngram: int = Field(default=3, ge=0)

    @property
    def any_chat_resolver(self) -> str:
        """The authors' links cover only SAMSum, so the default resolver reads other chats."""
        return "default" if self.resolver == "released" else self.resolver


class Recipe(ModelSettings):
    variant: str = "base"
    heads: tuple[tuple[int, int], ...] = ()  # (layer, head), both from zero
    input_format: int = INPUT_FORMAT
