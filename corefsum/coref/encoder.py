"""Frozen BART-base's encoder, run only as far as the scorer reads it."""

from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from corefsum.data.backbone import load_bart, load_tokenizer, tokenize
from corefsum.data.device import device_type

LAYERS = (0, 3, 6)  # whose states are read; 0 is the embeddings
# Shows each layer's usual inputs to `Int8Linear`. Changing it changes the resolver's version.
SAMPLE = """Maya: Has anyone heard from Oliver? He promised me his notes.
Dev: No, but I saw his sister at the station on Friday, and she said they were moving house!
Maya: Oh, that explains it :) Can you send me yours by 10?"""


class Reading(NamedTuple):
    states: Tensor  # (chosen tokens, 3 · 768)
    attention: Tensor  # (72 heads, chosen tokens, chosen tokens)


class Int8Linear(nn.Module):
    """A linear layer in 8-bit integers, with a scale for each token and each output.

    A few of BART's channels dwarf the rest, and would take all the 255 steps. So each channel is
    centred, and shares its range with its weights (SmoothQuant, Xiao et al. 2023).
    """

    def __init__(self, linear: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        centre = sample.mean(dim=0)
        spread = (sample - centre).abs().amax(dim=0).clamp(min=0.3)  # the sample leaves some idle
        self.gain = (linear.weight.abs().amax(dim=0) / spread).sqrt()
        self.shift, self.bias = -centre * self.gain, linear(centre)
        self.weight, self.weight_step = _to_int8(linear.weight / self.gain)

    def forward(self, inputs: Tensor) -> Tensor:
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
def frozen_encoder() -> Any:
    return _load().to(device_type())


@cache
def fastest_encoder() -> Any:
    return _in_int8(_load()) if has_fast_int8() else frozen_encoder()


def _load() -> Any:
    return load_bart(attention="eager").get_encoder().eval().requires_grad_(False)


def _in_int8(encoder: Any) -> Any:
    names = {part: name for name, part in encoder.named_modules() if isinstance(part, nn.Linear)}
    samples: dict[nn.Module, Tensor] = {}
    hooks = [
        linear.register_forward_pre_hook(lambda part, inputs: samples.update({part: inputs[0][0]}))
        for linear in names
    ]
    encoder(torch.tensor([_framed(tokenize(load_tokenizer(), SAMPLE).ids)]))
    for hook in hooks:
        hook.remove()
    for linear, name in names.items():
        encoder.set_submodule(name, Int8Linear(linear, samples[linear]))
    return encoder


def _framed(ids: list[int]) -> list[int]:
    tokenizer = load_tokenizer()
    return [tokenizer.bos_token_id, *ids, tokenizer.eos_token_id]


def read_tokens(encoder: Any, ids: list[int], chosen: Tensor) -> Reading:
    """The states of the `chosen` tokens, and their attention to one another."""
    framed = torch.tensor([_framed(ids)], device=encoder.device)
    chosen = chosen.to(encoder.device) + 1  # after <s>
    hidden = encoder.embed_tokens(framed) + encoder.embed_positions(framed)
    hidden = encoder.layernorm_embedding(hidden)[0]  # (tokens, 768)
    states, attention = [hidden[chosen]], []
    for layer in encoder.layers[:-1]:
        hidden, weights = _through(layer, hidden, hidden)
        states.append(hidden.index_select(0, chosen))
        attention.append(weights.index_select(1, chosen))
    # No later layer reads the other tokens.
    hidden, weights = _through(encoder.layers[-1], states[-1], hidden)
    states.append(hidden)
    attention.append(weights)
    columns = chosen.expand(len(weights), len(chosen), -1)
    return Reading(
        torch.cat([states[depth] for depth in LAYERS], dim=1).cpu(),
        torch.cat([rows.gather(2, columns) for rows in attention]).cpu(),
    )


def _through(layer: Any, asking: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
    """One layer's output for the `asking` tokens, and their weights (heads, asking, context)."""
    attention = layer.self_attn

    def by_head(states: Tensor) -> Tensor:
        return states.view(len(states), attention.num_heads, -1).transpose(0, 1)

    queries = by_head(attention.q_proj(asking).mul_(attention.scaling))
    weights = (queries @ by_head(attention.k_proj(context)).mT).softmax(dim=-1)
    heard = (weights @ by_head(attention.v_proj(context))).transpose(0, 1).flatten(1)
    hidden = layer.self_attn_layer_norm(attention.out_proj(heard).add_(asking))
    return layer.final_layer_norm(layer.fc2(gelu(layer.fc1(hidden))).add_(hidden)), weights
