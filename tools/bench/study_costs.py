"""A study's two costs, training and generation with BART-base, beside the peers'."""

from statistics import median
from typing import Any

from corefsum.backbone.device import device_type
from corefsum.backbone.precision import matmul_gflops, settled
from corefsum.errors import notice
from corefsum.model.batching import training_batches
from corefsum.storage import digest
from corefsum.study.identity import METHOD_VERSION
from corefsum.study.study import Study
from corefsum.training.building import build_model
from corefsum.training.checkpoint import load_checkpoint
from tools.bench import contenders, costs
from tools.bench.racing import apart, each_apart, race, ratio

TIMED_BATCHES, GENERATED, FINE_TUNING, VALIDATED, REPEATS = 8, 24, 128, 48, 2
GPU_SCALE = 4  # times as many dialogues are timed there, or a contender would end in a moment
PEERS = {"train": ("trainer", "grouped"), "generate": ("released", "stock")}


def measure(study: Study) -> dict[str, Any]:
    settings = study.settings.model_copy(update={"precision": settled(study.settings.precision)})
    train, validation, _ = study.corpus.values()
    model = build_model(settings, "base", 1, [])
    examples = [model.example(dialogue, []) for dialogue in train]
    lengths = [len(example.ids) for example in examples]
    # Batches spread evenly over a real epoch's lengths stand for the whole of it.
    epoch = sorted(
        training_batches(lengths, settings.batch_size, "bench"), key=lambda b: lengths[b[-1]]
    )
    scale = GPU_SCALE if device_type() == "cuda" else 1
    stride = max(len(epoch) // (scale * TIMED_BATCHES), 1)
    batches = epoch[stride // 2 :: stride][: scale * TIMED_BATCHES]
    chosen = sorted(index for batch in batches for index in batch)
    gflop = {"train": costs.training_gflop(model, [examples[i] for i in chosen]) / len(chosen)}

    models = study.scratch / "bench" / digest([METHOD_VERSION, settings.model_dump()])[:8]
    quality = {}
    for who in ("ours", "trainer"):
        own = settings if who == "ours" else settings.model_copy(update={"precision": "fp32"})
        if not (models / who).exists():
            notice(f"Fine-tuning a model with {who}; it is kept for the next time")
            apart(contenders.train, who, own, train[:FINE_TUNING], models / who)
        quality[who], _ = apart(costs.quality, own, validation[:VALIDATED], models / who)
    model, generated = (
        load_checkpoint(models / "ours").to(device_type()),
        validation[: scale * GENERATED],
    )
    read = [model.example(dialogue, []) for dialogue in generated]
    gflop["generate"] = costs.generation_gflop(model, model.bart.config, read)

    work = {
        "train": (each_apart(contenders.train, settings, [train[i] for i in chosen]), len(chosen)),
        "generate": (
            each_apart(contenders.generate, settings, generated, models / "ours"),
            len(generated),
        ),
    }
    ours = {"ours": settings.precision, "ours_fp32": "fp32"}
    times = {task: race(task, [*ours, *PEERS[task]], *work[task], REPEATS) for task in work}
    ratios = {}
    for task, peers in PEERS.items():
        for peer in peers:
            equal = "ours" if peer == "grouped" else "ours_fp32"
            ratios[f"{task}_vs_{peer}"] = ratio(times[task], peer)
            ratios[f"{task}_vs_{peer}_equal_precision"] = ratio(times[task], peer, equal)
    limits = {who: matmul_gflops(precision) for who, precision in ours.items()}
    shares = {
        task: {who: costs.share_of(limits[who], gflop[task], times[task][who]) for who in ours}
        for task in work
    }

    steps, _ = apart(costs.variant_steps, settings, [train[i] for i in batches[len(batches) // 2]])
    for step in steps.values():
        pairs = zip(step["seconds"], steps["base"]["seconds"], strict=True)
        step["time_over_base"] = median(own / base for own, base in pairs) - 1
        step["arithmetic_over_base"] = step["gflop"] / steps["base"]["gflop"] - 1
    peak, reached, share = shares["train"]["ours"].values()
    return {
        "precision": settings.precision,
        "ratios": ratios,
        "times": times,
        "shares": shares,
        "variants": steps,
        "gflops": {"matmul": peak, "training": reached, "share": share},
        "quality": {"trained_on": FINE_TUNING, "validated_on": VALIDATED, **quality},
    }
