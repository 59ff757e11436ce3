"""BART with a fusion on its encoder: from dialogue and clusters to logits or a summary."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from inspect import signature
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache, EncoderDecoderCache, GenerationConfig
from transformers.modeling_outputs import BaseModelOutput

from corefsum.errors import CorefsumError
from corefsum.model.fusion import Source
from corefsum.model.links import NO_LINK
from corefsum.model.reader import Example, Reader
from corefsum.model.recipe import Recipe, generation_options
from corefsum.model.variants import variant

IGNORED = -100
MARGIN = 5.0  # nats by which a reference should beat its false summary


class BeamCache(EncoderDecoderCache):
    """A dialogue's beams share its cross-attention, so reordering them need not copy it."""

    def reorder_cache(self, beam_idx: Tensor) -> None:
        self.self_attention_cache.reorder_cache(beam_idx)


class Summarizer(nn.Module, Reader):
    """BART with a fusion: it scores a summary, or writes one."""

    def __init__(self, bart: Any, tokenizer: Any, recipe: Recipe) -> None:
        super().__init__()
        window = getattr(bart.config, "max_position_embeddings", math.inf)
        if max(recipe.source_tokens, recipe.summary_tokens, recipe.max_tokens) > window:
            raise CorefsumError(f"The backbone reads {window} tokens; lower the *_tokens settings")
        self.bart, self.tokenizer, self.recipe = bart, tokenizer, recipe
        self.frame = tokenizer.bos_token_id, tokenizer.eos_token_id
        self.fusion = variant(recipe.variant)(bart.config, recipe)
        bart.generation_config = self.generation_config()

    def generation_config(self) -> GenerationConfig:
        """Backbones bring their own decoding options, so every one is set here."""
        return GenerationConfig(
            **generation_options(self.recipe),
            do_sample=False,
            decoder_start_token_id=self.bart.config.decoder_start_token_id,
            forced_bos_token_id=self.tokenizer.bos_token_id,
            forced_eos_token_id=self.tokenizer.eos_token_id,
            bos_token_id=self.tokenizer.bos_token_id,
            eos_token_id=self.tokenizer.eos_token_id,
            pad_token_id=self.tokenizer.pad_token_id,
        )

    @contextmanager
    def decoding(self, settings: Mapping[str, Any]) -> Iterator[None]:
        """Decode with other settings inside this block."""
        own, self.recipe = self.recipe, self.recipe.model_copy(update=settings)
        self.bart.generation_config = self.generation_config()
        try:
            yield
        finally:
            self.recipe = own
            self.bart.generation_config = self.generation_config()

    def encode(self, examples: Sequence[Example]) -> dict[str, Any]:
        """The fused encoder's output, as arguments for stock BART."""
        source = Source(
            ids=self._padded([e.ids for e in examples], self.tokenizer.pad_token_id),
            mask=self._padded([[1] * len(e.ids) for e in examples], 0),
            links=self._padded([e.links for e in examples], NO_LINK),
        )
        H = self.fusion(self.bart.get_encoder(), source)
        return {"encoder_outputs": BaseModelOutput(H), "attention_mask": source.mask}

    def logits(self, encoded: dict[str, Any], labels: Tensor) -> Tensor:
        shifted = self.bart.prepare_decoder_input_ids_from_labels(labels)
        return self.bart(**encoded, decoder_input_ids=shifted, use_cache=False).logits

    def negative_log_likelihood(
        self, examples: Sequence[Example], encoded: dict[str, Any] | None = None
    ) -> Tensor:
        """-log p(summary | dialogue), (batch,). This is what evaluation measures."""
        predicted = self._predict([e.labels for e in examples], encoded or self.encode(examples))
        return _cross_entropy(*predicted)

    def training_loss(self, examples: Sequence[Example], label_smoothing: float) -> Tensor:
        """What training lowers, summed over each summary's tokens, (batch,)."""
        encoded = self.encode(examples)
        true = self._predict([e.labels for e in examples], encoded)
        loss = _cross_entropy(*true, label_smoothing)
        if any(e.false_labels for e in examples):
            false = self._predict([e.false_labels or e.labels for e in examples], encoded)
            lead = _cross_entropy(*false) - _cross_entropy(*true)
            has_false = torch.tensor([bool(e.false_labels) for e in examples], device=loss.device)
            loss = loss + has_false * (MARGIN - lead).relu()
        return loss

    def forward(self, examples: Sequence[Example], label_smoothing: float = 0.0) -> Tensor:
        """Several processes share their gradients only through this method."""
        return self.training_loss(examples, label_smoothing)

    def count_targets(self, examples: Sequence[Example]) -> int:
        """The tokens that a loss is summed over."""
        return sum(len(e.labels) - (not self.recipe.first_token_loss) for e in examples)

    def _predict(self, rows: list[list[int]], encoded: dict[str, Any]) -> tuple[Tensor, Tensor]:
        """Logits (targets, vocabulary), and the labels (batch, k) that hold those targets."""
        labels = self._padded(rows, IGNORED)
        shifted = self.bart.prepare_decoder_input_ids_from_labels(labels)
        states = self.bart.model(**encoded, decoder_input_ids=shifted, use_cache=False)[0]
        if not self.recipe.first_token_loss:
            labels[:, 0] = IGNORED
        # Scoring the vocabulary is the decoder's dearest step, so padding is spared it.
        return self.bart.lm_head(states[labels != IGNORED]) + self.bart.final_logits_bias, labels

    def generate(self, examples: Sequence[Example]) -> list[str]:
        return self._search(examples, 1)

    def beams(self, examples: Sequence[Example]) -> list[list[str]]:
        texts = self._search(examples, count := self.recipe.beams)
        return [texts[start : start + count] for start in range(0, len(texts), count)]

    @torch.no_grad()
    def _search(self, examples: Sequence[Example], count: int) -> list[str]:
        cache = BeamCache(DynamicCache(), DynamicCache())
        # transformers renamed this argument between 5.17 and 5.27.
        name = "cache" if "cache" in signature(self.bart.forward).parameters else "past_key_values"
        inputs = self.encode(examples) | {name: cache}
        return self._texts(self.bart.generate(**inputs, num_return_sequences=count))

    def _texts(self, output: Tensor) -> list[str]:
        texts = self.tokenizer.batch_decode(
            output, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return [" ".join(text.split()) for text in texts]

    def _padded(self, rows: list[list[int]], value: int) -> Tensor:
        tensors = [torch.tensor(row) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=value).to(self.bart.device)


def _cross_entropy(logits: Tensor, labels: Tensor, label_smoothing: float = 0.0) -> Tensor:
    is_target = labels != IGNORED
    losses = nn.functional.cross_entropy(
        logits.float(), labels[is_target], reduction="none", label_smoothing=label_smoothing
    )
    return losses.new_zeros(labels.shape).masked_scatter(is_target, losses).sum(dim=1)
