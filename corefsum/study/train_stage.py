"""The train stage: data, links and training settings → a checkpoint."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from corefsum.backbone.memory import peak_memory_gb
from corefsum.backbone.precision import settled
from corefsum.backbone.pretrained import load_tokenizer
from corefsum.coref.clusters import Clusters
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError, notice
from corefsum.model.fused_bart import Summarizer
from corefsum.model.reader import Example
from corefsum.storage import read_json, write_json
from corefsum.study.identity import Identity, changed_inputs, provenance
from corefsum.study.keeping import set_aside, take_over, why_unfit
from corefsum.study.study import Study
from corefsum.training.building import build_model
from corefsum.training.card import TOKENIZER_FILES, read_card, whole_recipe
from corefsum.training.checkpoint import save_checkpoint, set_decoding
from corefsum.training.processes import first_process_decides, make_accelerator
from corefsum.training.state import STATE_FILE, read_notes
from corefsum.training.trainer import Trainer

IDENTITY_FILE = "identity.json"
TRAINING_FACTS = {"truncated", "history", "peak_memory_gb", "commit", "packages", "hardware"}
# Scores the model after an epoch. It is given a folder in which to keep its progress.
Validate = Callable[[Summarizer, Path, int], dict[str, float]]


def train(
    study: Study, identity: Identity, clusters: dict[str, list[Clusters]], validate: Validate
) -> Path:
    """The checkpoint's folder. Nothing is trained if these inputs have been trained on before."""
    folder = study.checkpoint_folder(identity["variant"], identity["seed"])
    work = study.scratch / "unfinished" / folder.name
    if first_process_decides(partial(_reuse_checkpoint, study, folder, identity)):
        return folder
    world, settings = make_accelerator(), study.settings
    precision = settled(settings.precision)
    trained_as = identity | {"settings": identity["settings"] | {"precision": precision}}
    first_process_decides(partial(_prepare_work, study, work, identity, trained_as))
    curve = study.scratch / "curves" / f"{folder.name}.csv"
    if world.is_main_process:
        notice(f"Training {folder.name} in {precision} on {world.device}; the loss goes to {curve}")

    facts: dict[str, Any] = {**provenance(), "processes": world.num_processes}
    validation = list(zip(study.corpus["validation"], clusters["validation"], strict=True))
    model = build_model(settings, identity["variant"], identity["seed"], validation)
    examples = {s: model.examples(study.corpus[s], clusters[s]) for s in ("train", "validation")}
    facts["truncated"] = {s: count_cuts(model, s, study.corpus[s], examples[s]) for s in examples}
    facts["history"] = Trainer(model, settings, identity["seed"]).fit(
        examples["train"], partial(validate, model, work), work / STATE_FILE, curve
    )
    if world.is_main_process:
        set_aside(study, folder, "checkpoints")
        facts["peak_memory_gb"] = peak_memory_gb()
        save_checkpoint(model, folder, identity=trained_as, training=facts)
        shutil.rmtree(work)
    world.wait_for_everyone()
    return folder


def count_cuts(
    model: Summarizer, split: str, dialogues: list[Dialogue], examples: list[Example]
) -> dict[str, list[str]]:
    """For each limit, the ids of the examples that it cut."""
    pairs = list(zip(dialogues, examples, strict=True))
    cuts = {
        "source_tokens": [dialogue.id for dialogue, example in pairs if example.source_cut],
        "summary_tokens": [dialogue.id for dialogue, example in pairs if example.summary_cut],
    }
    for limit, ids in cuts.items():
        if ids and make_accelerator().is_main_process:
            size = getattr(model.recipe, limit)
            notice(f"{len(ids)} {split} example(s) were cut to {limit}={size}; see run.json")
    return cuts


def _reuse_checkpoint(study: Study, folder: Path, identity: Identity) -> bool:
    def changes(candidate: Path) -> list[str]:
        card = read_card(candidate)
        if "identity" not in card or not set(card.get("training", ())) >= TRAINING_FACTS:
            raise CorefsumError(f"The model in {candidate} does not say how it was trained")
        changed = changed_inputs(card["identity"], identity, "train")
        if not changed and candidate == folder:
            _restore_tokenizer(study, folder)
        whole_recipe(candidate)
        return changed

    fault = why_unfit(folder, changes) if folder.exists() else None
    if (fault or not folder.exists()) and not take_over(study, folder, changes):
        if fault:
            notice(f"Training {folder.name} again: {fault}")
        return False
    set_decoding(folder, study.settings)
    return True


def _restore_tokenizer(study: Study, folder: Path) -> None:
    """Training never changes the tokenizer, so the backbone's serves."""
    is_whole = all((folder / name).exists() for name in TOKENIZER_FILES)
    if not is_whole and not study.settings.lora_rank:
        notice(f"{folder} had lost its tokenizer; the backbone's takes its place")
        load_tokenizer(study.settings.backbone).save_pretrained(folder)


def _prepare_work(study: Study, work: Path, identity: Identity, trained_as: Identity) -> None:
    """Leave in `work` the state to resume from, or nothing."""

    def changes(candidate: Path) -> list[str]:
        read_notes(candidate / STATE_FILE)
        return changed_inputs(read_json(candidate / IDENTITY_FILE), identity, "train")

    if not (work / STATE_FILE).exists():
        shutil.rmtree(work, ignore_errors=True)  # it holds no finished step
    elif fault := why_unfit(work, changes):
        notice(f"Not resuming {work.name}: {fault}")
        set_aside(study, work, "unfinished")
    if not work.exists():
        take_over(study, work, changes)
    for half_written in [*work.glob("*.partial"), *work.glob(".tmp*")]:
        half_written.unlink()
    write_json(work / IDENTITY_FILE, trained_as)
