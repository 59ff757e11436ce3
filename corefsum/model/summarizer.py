"""BART with a fusion on its encoder: from dialogue and clusters to logits or a summary."""

from collections.abc import Sequence
from inspect import signature
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache, EncoderDecoderCache, GenerationConfig
from transformers.modeling_outputs import BaseModelOutput

from corefsum.coref.clusters import Clusters
from corefsum.coref.repair import STEPS
from corefsum.coref.resolvers import Resolved, resolve_all
from corefsum.data.backbone import tokenize
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError
from corefsum.model.fusion import Source
from corefsum.model.links import NO_LINK, shuffle_clusters, token_links
from corefsum.model.recipe import Recipe
from corefsum.model.variants import variant

IGNORED = -100


class Example(NamedTuple):
    ids: list[int]
    links: list[int]
    labels: list[int]
    source_cut: int  # tokens that did not fit
    summary_cut: int


class BeamCache(EncoderDecoderCache):
    """A dialogue's beams share its cross-attention, so reordering them need not copy it."""

    def reorder_cache(self, beam_idx: Tensor) -> None:
        self.self_attention_cache.reorder_cache(beam_idx)


def clusters_for(name: str, resolver: str, dialogues: Sequence[Dialogue]) -> Resolved:
    """The clusters that a variant reads."""
    fusion = variant(name)
    if not fusion.uses_links:
        return Resolved([[] for _ in dialogues])
    resolved = resolve_all(dialogues, resolver, STEPS if fusion.repairs_links else ())
    if not fusion.shuffles_links:
        return resolved
    pairs = zip(resolved.clusters, dialogues, strict=True)
    return resolved._replace(clusters=[shuffle_clusters(c, d.text) for c, d in pairs])


class Summarizer(nn.Module):
    def __init__(self, bart: Any, tokenizer: Any, recipe: Recipe) -> None:
        super().__init__()
        window = bart.config.max_position_embeddings
        if max(recipe.source_tokens, recipe.summary_tokens, recipe.max_tokens) > window:
            raise CorefsumError(f"The backbone reads {window} tokens; lower the *_tokens settings")
        self.bart, self.tokenizer, self.recipe = bart, tokenizer, recipe
        self.fusion = variant(recipe.variant)(bart.config, recipe)
        # Backbones bring their own decoding options, so every one is set here.
        bart.generation_config = GenerationConfig(
            num_beams=recipe.beams,
            early_stopping=recipe.beams > 1,
            length_penalty=1.0,
            do_sample=False,
            min_length=recipe.min_tokens,
            max_length=recipe.max_tokens,
            no_repeat_ngram_size=recipe.no_repeat_ngram,
            decoder_start_token_id=bart.config.decoder_start_token_id,
            forced_bos_token_id=tokenizer.bos_token_id,
            forced_eos_token_id=tokenizer.eos_token_id,
            bos_token_id=tokenizer.bos_token_id,
            eos_token_id=tokenizer.eos_token_id,
            pad_token_id=tokenizer.pad_token_id,
        )

    def example(self, dialogue: Dialogue, clusters: Clusters) -> Example:
        text, clusters = self.fusion.rewrite(dialogue, clusters)
        source = tokenize(self.tokenizer, text)
        summary = tokenize(self.tokenizer, " ".join((dialogue.summary or "").split())).ids
        n, k = self.recipe.source_tokens - 2, self.recipe.summary_tokens - 2
        bos, eos = self.tokenizer.bos_token_id, self.tokenizer.eos_token_id
        return Example(
            ids=[bos, *source.ids[:n], eos],
            links=[NO_LINK, *token_links(source, clusters, n), NO_LINK],
            labels=[bos, *summary[:k], eos],
            source_cut=len(source.ids[n:]),
            summary_cut=len(summary[k:]),
        )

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

    def forward(
        self,
        examples: Sequence[Example],
        label_smoothing: float = 0.0,
        encoded: dict[str, Any] | None = None,
    ) -> Tensor:
        """Each summary's loss, summed over its tokens, (batch,)."""
        labels = self._padded([e.labels for e in examples], IGNORED)
        logits = self.logits(encoded or self.encode(examples), labels)
        losses = nn.functional.cross_entropy(
            logits.flatten(0, 1).float(),
            labels.flatten(),
            reduction="none",
            label_smoothing=label_smoothing,
        )
        return losses.view_as(labels).sum(dim=1)

    @torch.no_grad()
    def generate(self, examples: Sequence[Example]) -> list[str]:
        cache = BeamCache(DynamicCache(), DynamicCache())
        # transformers renamed this argument between 5.17 and 5.27.
        name = "cache" if "cache" in signature(self.bart.forward).parameters else "past_key_values"
        output = self.bart.generate(**self.encode(examples), **{name: cache})
        texts = self.tokenizer.batch_decode(
            output, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return [" ".join(text.split()) for text in texts]

    def _padded(self, rows: list[list[int]], value: int) -> Tensor:
        tensors = [torch.tensor(row) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=value).to(self.bart.device)
