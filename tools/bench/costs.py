"""The arithmetic in a task, what the variants add to a step, and what speed costs in quality."""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from corefsum.backbone.device import device_type
from corefsum.data.dialogue import Dialogue
from corefsum.evaluation.rouge import METRICS, count_words, mean_scores, score_one
from corefsum.inference.evaluator import Evaluator
from corefsum.model.fused_bart import Summarizer
from corefsum.model.reader import Example, Reader, clusters_for
from corefsum.settings import Settings
from corefsum.training.building import build_model
from corefsum.training.checkpoint import load_checkpoint
from corefsum.training.trainer import Trainer
from tools.bench.racing import timed

VARIANTS, ROUNDS = ("base", "gnn", "attention", "transformer", "named"), 5


def forward_gflop(config: Any, n: int, k: int, beams: int = 1) -> float:
    """Useful matrix work in reading n tokens, and writing k in each beam. Padding is left out."""
    d = config.d_model
    encoder = n * (4 * d * d + 2 * d * config.encoder_ffn_dim + 2 * n * d)
    decoder = beams * k * (6 * d * d + 2 * d * config.decoder_ffn_dim + 2 * (n + k) * d)
    layers = config.encoder_layers * encoder + config.decoder_layers * (decoder + n * 2 * d * d)
    return 2 * (layers + beams * k * d * config.vocab_size) / 1e9


def training_gflop(model: Summarizer, examples: Sequence[Example]) -> float:
    """The backward pass costs twice the forward one."""
    graph = sum(p.numel() for p in model.fusion.parameters() if p.ndim > 1)
    return 3 * sum(
        forward_gflop(model.bart.config, len(e.ids), len(e.labels)) + 2 * len(e.ids) * graph / 1e9
        for e in examples
    )


def generation_gflop(model: Reader, config: Any, examples: Sequence[Example]) -> float:
    """For each example, as if every beam had stopped where its summary does."""
    written = [text for example in examples for text in model.generate([example])]
    return fmean(
        forward_gflop(config, len(example.ids), model.count_tokens(text) + 2, model.recipe.beams)
        for example, text in zip(examples, written, strict=True)
    )


def share_of(limit: float, gflop: float, times: dict[str, Any]) -> dict[str, float]:
    reached = gflop / times["median"]
    return {"matmul": limit, "reached": reached, "share": reached / limit}


def int8_gops() -> float:
    """As `matmul_gflops`, for 8-bit integers."""
    matrix = torch.randint(-127, 127, (size := 2048, size), dtype=torch.int8)
    return 2 * size**3 / min(timed(lambda: torch._int_mm(matrix, matrix.T)) for _ in range(8)) / 1e9


def variant_steps(settings: Settings, batch: Sequence[Dialogue]) -> dict[str, Any]:
    """The same batch through each variant in turn. They share one BART, to save memory."""
    steps, gflop, shared = {}, {}, None
    for name in VARIANTS:
        clusters = clusters_for(name, settings.resolver, batch).clusters
        model = build_model(settings, name, 1, list(zip(batch, clusters, strict=True)))
        model.bart = shared = shared or model.bart
        examples = [model.example(*pair) for pair in zip(batch, clusters, strict=True)]
        steps[name] = partial(Trainer(model, settings, 1).step, examples, 0, 100)
        steps[name]()
        gflop[name] = training_gflop(model, examples)
    times = [{name: timed(step) for name, step in steps.items()} for _ in range(ROUNDS)]
    return {
        name: {"gflop": gflop[name], "seconds": [one[name] for one in times]} for name in VARIANTS
    }


def quality(settings: Settings, dialogues: Sequence[Dialogue], folder: Path) -> dict[str, float]:
    model = load_checkpoint(folder).to(device_type())
    examples = [model.example(dialogue, []) for dialogue in dialogues]
    with tempfile.TemporaryDirectory() as scratch:
        evaluator = Evaluator(model, settings, Path(scratch))
        loss, written = evaluator.loss("loss", examples), evaluator.summaries("ROUGE", examples)
    scores = mean_scores(
        [score_one(text, d.summary or "") for text, d in zip(written, dialogues, strict=True)]
    )
    words = fmean(map(count_words, written))
    return {"validation_loss": loss, **{m: scores[m]["f"] for m in METRICS}, "words": words}
