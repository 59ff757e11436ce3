"""Ours and the peers. Each is called in a process of its own, and returns its timed seconds."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from transformers import (
    DataCollatorForSeq2Seq,
    PrinterCallback,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)
from transformers.trainer_pt_utils import get_length_grouped_indices

from corefsum.backbone.device import device_type
from corefsum.backbone.precision import autocast
from corefsum.backbone.pretrained import load_bart
from corefsum.data.dialogue import Dialogue
from corefsum.model.batching import training_batches, within_budget
from corefsum.model.fused_bart import Summarizer
from corefsum.model.reader import Example
from corefsum.settings import Settings
from corefsum.training.building import build_model
from corefsum.training.checkpoint import load_checkpoint, save_checkpoint
from corefsum.training.trainer import Trainer
from tools.bench.racing import timed


def _at_its_precision(who: str, settings: Settings) -> tuple[str, Settings]:
    if who == "ours_fp32":
        return "ours", settings.model_copy(update={"precision": "fp32"})
    return who, settings


def train(
    who: str, settings: Settings, dialogues: Sequence[Dialogue], save_to: Path | None = None
) -> float:
    """One epoch, after a step of warm-up unless the model is to be kept."""
    who, settings = _at_its_precision(who, settings)
    model = build_model(settings, "base", 1, [])
    examples = [model.example(dialogue, []) for dialogue in dialogues]
    epoch = _our_epoch(model, settings) if who == "ours" else _peer_epoch(model, settings, who)
    if not save_to:
        epoch(sorted(examples, key=lambda example: len(example.ids))[: settings.batch_size])
    seconds = timed(lambda: epoch(examples))
    if save_to:
        save_checkpoint(model, save_to)
    return seconds


def _our_epoch(model: Summarizer, settings: Settings) -> Callable[[list[Example]], None]:
    trainer = Trainer(model, settings, 1)

    def epoch(examples: list[Example]) -> None:
        batches = training_batches([len(e.ids) for e in examples], settings.batch_size, "bench")
        for step, batch in enumerate(batches):
            trainer.step([examples[index] for index in batch], step, len(batches))

    return epoch


def _peer_epoch(model: Summarizer, settings: Settings, who: str) -> Callable[[list[Example]], None]:
    """`trainer` has the library's defaults; `grouped` adds length grouping and our precision."""
    model.bart.set_attn_implementation("sdpa")
    precision = settings.precision if who == "grouped" else "fp32"

    def epoch(examples: list[Example]) -> None:
        if who == "grouped":
            # On a corpus it sorts pools of 50 batches; on so few dialogues they would shrink.
            lengths = [len(example.ids) for example in examples]
            order = get_length_grouped_indices(lengths, settings.batch_size, mega_batch_mult=50)
            examples = [examples[index] for index in order]
        with tempfile.TemporaryDirectory() as folder:
            arguments = Seq2SeqTrainingArguments(
                folder,
                num_train_epochs=1,
                per_device_train_batch_size=settings.batch_size,
                label_smoothing_factor=settings.label_smoothing,
                train_sampling_strategy="sequential" if who == "grouped" else "random",
                bf16=precision == "bf16",
                fp16=precision == "fp16",
                use_cpu=device_type() == "cpu",
                save_strategy="no",
                disable_tqdm=True,
            )
            trainer = Seq2SeqTrainer(
                model.bart,
                arguments,
                DataCollatorForSeq2Seq(model.tokenizer, model.bart),
                [{"input_ids": example.ids, "labels": example.labels} for example in examples],
            )
            trainer.remove_callback(PrinterCallback)
            trainer.train()

    return epoch


def generate(who: str, settings: Settings, dialogues: Sequence[Dialogue], folder: Path) -> float:
    """`released` is the authors' recipe, and `stock` is `generate` on batches in file order."""
    who, settings = _at_its_precision(who, settings)
    model = load_checkpoint(folder).to(device_type())
    examples = [model.example(dialogue, []) for dialogue in dialogues]
    stock = None if who == "ours" else load_bart(str(folder), "sdpa").to(device_type())

    def ours(examples: list[Example]) -> None:
        lengths, size = [len(example.ids) for example in examples], settings.generation_batch
        for batch in within_budget(range(len(examples)), lengths, settings.batch_tokens, size):
            with autocast(settings.precision):
                model.generate([examples[index] for index in batch])

    def peer(examples: list[Example]) -> None:
        assert stock is not None
        size = 2 if who == "released" else 8
        for start in range(0, len(examples), size):
            ids = [example.ids for example in examples[start : start + size]]
            batch = model.tokenizer.pad({"input_ids": ids}, return_tensors="pt").to(stock.device)
            stock.generate(**batch, use_cache=who == "stock")

    write = ours if who == "ours" else peer
    write([min(examples, key=lambda example: len(example.ids))])
    return timed(lambda: write(examples))
