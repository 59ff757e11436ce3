"""Anyone's sequence-to-sequence model, read and decoded as its own files say."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, GenerationConfig

from corefsum.backbone.pretrained import pretrained, read_tokenizer
from corefsum.coref.clusters import Clusters
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError
from corefsum.model.fused_bart import Summarizer
from corefsum.model.reader import Example
from corefsum.model.recipe import GENERATION_NAMES, Recipe, generation_options
from corefsum.settings import Settings, checked

# What transformers does about an option that a model leaves unset. Its 20 tokens would cut most
# summaries short, so `max_tokens` keeps our default.
UNSET = {"beams": 1, "early_stopping": False, "min_tokens": 0, "no_repeat_ngram": 0}


class StockSummarizer(Summarizer):
    def generation_config(self) -> GenerationConfig:
        ours = generation_options(self.recipe) | {"do_sample": False, "num_return_sequences": 1}
        ours |= {"min_new_tokens": None, "max_new_tokens": None}  # they would overrule the lengths
        return GenerationConfig(**self.bart.generation_config.to_dict() | ours)

    def count_tokens(self, text: str) -> int:
        return len(self._ids(text, add_special_tokens=False))

    def example(self, dialogue: Dialogue, clusters: Clusters) -> Example:
        task = (getattr(self.bart.config, "task_specific_params", None) or {}).get("summarization")
        text = (task or {}).get("prefix", "") + dialogue.text
        ids = self._ids(text, truncation=True, max_length=self.recipe.source_tokens)
        return Example(ids, [], [], source_cut=len(self._ids(text)) - len(ids), summary_cut=0)

    @torch.no_grad()
    def generate(self, examples: Sequence[Example]) -> list[str]:
        batch = self.tokenizer.pad({"input_ids": [e.ids for e in examples]}, return_tensors="pt")
        return self._texts(self.bart.generate(**batch.to(self.bart.device)))

    def beams(self, examples: Sequence[Example]) -> list[list[str]]:
        return [[text] for text in self.generate(examples)]

    def _ids(self, text: str, **options: Any) -> list[int]:
        return self.tokenizer(text, split_special_tokens=True, verbose=False, **options).input_ids


def load_stock(name: str, overrides: Mapping[str, Any]) -> StockSummarizer:
    model = pretrained(AutoModelForSeq2SeqLM, name, use_safetensors=True, dtype="float32")
    tokenizer = read_tokenizer(name)
    if len(tokenizer) < model.config.vocab_size / 2:  # transformers makes an empty one in silence
        raise CorefsumError(f"The model {name} lacks its tokenizer's files")
    window = getattr(model.config, "max_position_embeddings", tokenizer.model_max_length)
    lengths = ("source_tokens", "summary_tokens", "max_tokens")
    values = UNSET | {limit: min(getattr(Settings(), limit), window) for limit in lengths}
    for ours, theirs in GENERATION_NAMES.items():
        if (value := getattr(model.generation_config, theirs)) is not None:
            values[ours] = value
    if new_tokens := model.generation_config.max_new_tokens:
        values["max_tokens"] = new_tokens + 1
    if "max_tokens" in overrides:
        values["min_tokens"] = min(values["min_tokens"], checked(UNSET | {**overrides}).max_tokens)
    settings = checked(values | {"backbone": name, **overrides})
    return StockSummarizer(model, tokenizer, Recipe(**settings.model_dump())).eval()
