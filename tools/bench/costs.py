"""What the variants add to a step, what speed costs in quality, and how fast chats resolve."""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from corefsum.coref.repair import resolve_and_repair
from corefsum.coref.scorer import resolve_by_scorer
from corefsum.data.dialogue import Dialogue
from corefsum.evaluation.evaluator import Evaluator
from corefsum.evaluation.rouge import METRICS, count_words, mean_scores, score_one
from corefsum.model.hardware import device_type
from corefsum.model.summarizer import Example, Summarizer, clusters_for
from corefsum.settings import Settings
from corefsum.training.building import build_model
from corefsum.training.checkpoint import load_checkpoint
from corefsum.training.trainer import Trainer
from tools.bench.contenders import timed

VARIANTS, ROUNDS = ("base", "gnn", "attention", "transformer", "named"), 5


def training_gflop(model: Summarizer, examples: Sequence[Example]) -> float:
    """Useful matrix work, forward and backward. Padding does not count."""
    config, total = model.bart.config, 0
    d, graph = config.d_model, sum(p.numel() for p in model.fusion.parameters() if p.ndim > 1)
    for example in examples:
        n, k = len(example.ids), len(example.labels)
        encoder = n * (4 * d * d + 2 * d * config.encoder_ffn_dim + 2 * n * d)
        decoder = k * (6 * d * d + 2 * d * config.decoder_ffn_dim + 2 * (n + k) * d) + n * 2 * d * d
        total += config.encoder_layers * encoder + config.decoder_layers * decoder
        total += k * d * config.vocab_size + n * graph
    return 6 * total / 1e9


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


def resolver_rate(dialogues: Sequence[Dialogue]) -> float:
    """Dialogues a second, with repair and without the cache."""
    resolve = partial(resolve_and_repair, resolve_by_scorer)
    resolve(dialogues[0])
    return len(dialogues) / timed(lambda: list(map(resolve, dialogues)))
