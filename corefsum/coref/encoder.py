"""Frozen BART-base's encoder, run only as far as the scorer reads it."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn.functional import embedding, gelu, layer_norm, linear

from corefsum.backbone.device import device_type
from corefsum.backbone.pretrained import WEIGHTS, bare_tokenizer, bart_base_file
from corefsum.backbone.tokens import tokenize

DEPTH, HEADS, WIDTH = 6, 12, 768
BOS, EOS, FIRST_POSITION = 0, 2, 2
LAYERS = (0, 3, 6)  # whose states are read; 0 is the embeddings
Part = Callable[[Tensor], Tensor]
Encoder = dict[str, Part]  # by BART's names, such as "layers.0.fc1"
# Shows each layer's usual inputs to `Int8Linear`. Changing it changes the resolver's version.
SAMPLE = """Maya: Has anyone heard from Oliver? He promised me his notes.
Dev: No, but I saw his sister at the station on Friday, and she said they were moving house!
Maya: Oh, that explains it :) Can you send me yours by 10?"""


class Reading(NamedTuple):
    states: Tensor  # (chosen tokens, 3 · 768)
    attention: Tensor  # (72 heads, chosen tokens, chosen tokens)


class Int8Linear:
    """A linear layer in 8-bit integers, with a scale for each token and each output.

    A few of BART's channels dwarf the rest, and would take all the 255 steps. So each channel is
    centred, and shares its range with its weights (SmoothQuant, Xiao et al. 2023).
    """

    def __init__(self, weight: Tensor, bias: Tensor, sample: Tensor) -> None:
        centre = sample.mean(dim=0)
        spread = (sample - centre).abs().amax(dim=0).clamp(min=0.3)  # the sample leaves some idle
        self.gain = (weight.abs().amax(dim=0) / spread).sqrt()
        self.shift, self.bias = -centre * self.gain, linear(centre, weight, bias)
        self.weight, self.weight_step = _to_int8(weight / self.gain)

    def __call__(self, inputs: Tensor) -> Tensor:
        integers, step = _to_int8(torch.addcmul(self.shift, inputs, self.gain))
        product = torch._int_mm(integers, self.weight.T).float().mul_(step)
        return torch.addcmul(self.bias, product, self.weight_step.T, out=product)


def _to_int8(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Integers, and each row's step. It overwrites `rows`."""
    step = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True)) / 127
    return rows.mul_(1 / step).round_().to(torch.int8), step


def has_fast_int8() -> bool:
    """Without these instructions, torch multiplies integers far more slowly than floats."""
    return device_type() == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_vnni"))


@cache
def frozen_encoder() -> Encoder:
    """Straight from the file of weights: importing `transformers` would take four seconds."""
    with safe_open(bart_base_file(WEIGHTS), "pt", device_type()) as file:
        keys = filter(lambda key: key.startswith("encoder."), file.keys())
        weights = {key.removeprefix("encoder."): file.get_tensor(key) for key in keys}
        weights["embed_tokens.weight"] = file.get_tensor("shared.weight")
    encoder: Encoder = {}
    for name in {name.rpartition(".")[0] for name in weights}:
        weight, bias = weights[f"{name}.weight"], weights.get(f"{name}.bias")
        if bias is None:
            encoder[name] = partial(embedding, weight=weight)
        elif weight.ndim == 1:
            encoder[name] = partial(layer_norm, normalized_shape=[WIDTH], weight=weight, bias=bias)
        else:
            encoder[name] = partial(linear, weight=weight, bias=bias)
    return encoder


@cache
def fastest_encoder() -> Encoder:
    exact = frozen_encoder()
    if not has_fast_int8():
        return exact
    quantized = dict(exact)

    def quantizing(name: str, part: partial[Tensor], sample: Tensor) -> Tensor:
        quantized[name] = Int8Linear(**part.keywords, sample=sample)
        return part(sample)

    watched: Encoder = {
        name: partial(quantizing, name, part)
        for name, part in exact.items()
        if isinstance(part, partial) and part.func is linear
    }
    hidden = _embedded(exact, tokenize(bare_tokenizer(), SAMPLE).ids)
    for depth in range(DEPTH):
        hidden, _ = _through(exact | watched, depth, hidden, hidden)
    return quantized


def read_tokens(encoder: Encoder, ids: list[int], chosen: Tensor) -> Reading:
    """The states of the `chosen` tokens, and their attention to one another."""
    hidden = _embedded(encoder, ids)  # (tokens, 768)
    chosen = chosen.to(hidden.device) + 1  # after <s>
    states, attention = [hidden[chosen]], []
    for depth in range(DEPTH - 1):
        hidden, weights = _through(encoder, depth, hidden, hidden)
        states.append(hidden.index_select(0, chosen))
        attention.append(weights.index_select(1, chosen))
    # No later layer reads the other tokens.
    hidden, weights = _through(encoder, DEPTH - 1, states[-1], hidden)
    states.append(hidden)
    attention.append(weights)
    columns = chosen.expand(HEADS, len(chosen), -1)
    return Reading(
        torch.cat([states[depth] for depth in LAYERS], dim=1).cpu(),
        torch.cat([rows.gather(2, columns) for rows in attention]).cpu(),
    )


def _embedded(encoder: Encoder, ids: list[int]) -> Tensor:
    framed = torch.tensor([BOS, *ids, EOS], device=device_type())
    positions = torch.arange(len(framed), device=framed.device) + FIRST_POSITION
    hidden = encoder["embed_tokens"](framed) + encoder["embed_positions"](positions)
    return encoder["layernorm_embedding"](hidden)


def _through(
    encoder: Encoder, depth: int, asking: Tensor, context: Tensor
) -> tuple[Tensor, Tensor]:
    """One layer's output for the `asking` tokens, and their weights (heads, asking, context)."""

    def apply(name: str, states: Tensor) -> Tensor:
        return encoder[f"layers.{depth}.{name}"](states)

    def by_head(name: str, states: Tensor) -> Tensor:
        return apply(f"self_attn.{name}", states).view(len(states), HEADS, -1).transpose(0, 1)

    queries = by_head("q_proj", asking).mul_((WIDTH // HEADS) ** -0.5)
    weights = (queries @ by_head("k_proj", context).mT).softmax(dim=-1)
    heard = (weights @ by_head("v_proj", context)).transpose(0, 1).flatten(1)
    hidden = apply("self_attn_layer_norm", apply("self_attn.out_proj", heard).add_(asking))
    widened = gelu(apply("fc1", hidden))
    return apply("final_layer_norm", apply("fc2", widened).add_(hidden)), weights
