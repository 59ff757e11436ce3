"""Time ours beside the peers, in turns, and write `results/bench.json`."""

import json
import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from statistics import median
from typing import Any

from corefsum.errors import notice
from corefsum.model.batching import training_batches
from corefsum.model.hardware import matmul_gflops, peak_memory_gb, settled
from corefsum.storage import digest, write_json
from corefsum.training.building import build_model
from corefsum.training.identity import METHOD_VERSION, provenance
from corefsum.training.study import Study
from tools.bench import contenders, costs

REPEATS, TIMED_BATCHES, GENERATED, FINE_TUNING, VALIDATED, RESOLVED = 2, 8, 24, 128, 48, 100
PEERS = {"train": ("trainer", "grouped"), "generate": ("released", "stock")}


def _with_memory(work: Callable[..., Any], *arguments: Any) -> tuple[Any, dict[str, float]]:
    return work(*arguments), peak_memory_gb()


def apart(work: Callable[..., Any], *arguments: Any, ours: bool = True) -> tuple[Any, Any]:
    """In a new process, so that each has its own peak memory, and peers have torch's allocator."""
    os.environ["THP_MEM_ALLOC_ENABLE"] = str(int(ours))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_memory, work, *arguments).result()


def race(work: Callable[..., float], task: str, *arguments: Any) -> dict[str, Any]:
    names, size = ("ours", *PEERS[task]), len(arguments[1])
    runs: dict[str, list[Any]] = {who: [] for who in names}
    for repeat in range(REPEATS):
        for who in reversed(names) if repeat % 2 else names:
            runs[who].append(apart(work, who, *arguments, ours=who == "ours"))
            notice(f"{task}, {who}: {runs[who][-1][0] / size:.3f} s a dialogue")
    found = {}
    for who, own in runs.items():
        seconds = [taken / size for taken, _ in own]
        found[who] = {
            "dialogues": size,
            "seconds_a_dialogue": seconds,
            "median": median(seconds),
            "spread": (max(seconds) - min(seconds)) / median(seconds),
            "peak_memory_gb": own[-1][1],
        }
    return found


def main() -> None:
    study = Study("laptop", " ".join(sys.argv[1:]))
    settings = study.settings.model_copy(update={"precision": settled(study.settings.precision)})
    train, validation, _ = study.corpus.values()
    origin, model = provenance(), build_model(settings, "base", 1, [])
    examples = [model.example(dialogue, []) for dialogue in train]
    lengths = [len(example.ids) for example in examples]
    # Batches spread evenly over a real epoch's lengths stand for the whole of it.
    epoch = sorted(
        training_batches(lengths, settings.batch_size, "bench"), key=lambda b: lengths[b[-1]]
    )
    stride = max(len(epoch) // TIMED_BATCHES, 1)
    batches = epoch[stride // 2 :: stride][:TIMED_BATCHES]
    chosen = sorted(index for batch in batches for index in batch)
    gflop = costs.training_gflop(model, [examples[index] for index in chosen]) / len(chosen)

    models = study.scratch / "bench" / digest([METHOD_VERSION, settings.model_dump()])[:8]
    quality = {}
    for who in ("ours", "trainer"):
        own = settings if who == "ours" else settings.model_copy(update={"precision": "fp32"})
        if not (models / who).exists():
            notice(f"Fine-tuning a model with {who}; it is kept for the next time")
            apart(contenders.train, who, own, train[:FINE_TUNING], models / who)
        quality[who], _ = apart(costs.quality, own, validation[:VALIDATED], models / who)

    times = {
        "train": race(contenders.train, "train", settings, [train[index] for index in chosen]),
        "generate": race(
            contenders.generate, "generate", settings, validation[:GENERATED], models / "ours"
        ),
    }
    steps, _ = apart(costs.variant_steps, settings, [train[i] for i in batches[len(batches) // 2]])
    for step in steps.values():
        pairs = zip(step["seconds"], steps["base"]["seconds"], strict=True)
        step["time_over_base"] = median(own / base for own, base in pairs) - 1
        step["arithmetic_over_base"] = step["gflop"] / steps["base"]["gflop"] - 1
    ratios = {
        f"{task}_vs_{peer}": times[task][peer]["median"] / times[task]["ours"]["median"]
        for task, peers in PEERS.items()
        for peer in peers
    }
    peak, reached = matmul_gflops(settings.precision), gflop / times["train"]["ours"]["median"]
    report = {
        **origin,
        "precision": settings.precision,
        "ratios": ratios,
        "times": times,
        "variants": steps,
        "gflops": {"matmul": peak, "training": reached, "share": reached / peak},
        "quality": {"trained_on": FINE_TUNING, "validated_on": VALIDATED, **quality},
    }
    if settings.resolver == "default":
        report["resolved_a_second"], _ = apart(costs.resolver_rate, validation[:RESOLVED])
    write_json(study.results / "bench.json", report)
    print(json.dumps(ratios))
