"""One run of a study: train, then test. Each stage is redone only when its own inputs change."""

import shutil
import time
from functools import partial
from pathlib import Path

from corefsum.backbone.memory import naming_memory_errors, peak_memory_gb
from corefsum.backbone.precision import settled
from corefsum.coref.resolvers import Resolved
from corefsum.data.corpora import Corpus, all_bundled
from corefsum.data.dialogue import SPLITS
from corefsum.errors import CorefsumError, notice
from corefsum.evaluation.records import Record, read_record, write_record
from corefsum.evaluation.rouge import check_scorable
from corefsum.inference.evaluator import Evaluator
from corefsum.model.fused_bart import Summarizer
from corefsum.model.reader import clusters_for
from corefsum.settings import DECODING, OPERATIONAL, profile_settings
from corefsum.storage import digest
from corefsum.study.identity import RESOLVER, Identity, changed_inputs, run_identity
from corefsum.study.keeping import is_finished, set_aside, why_unfit
from corefsum.study.measuring import measure, validation_scores
from corefsum.study.study import Study
from corefsum.study.train_stage import train
from corefsum.training.card import read_card
from corefsum.training.checkpoint import load_checkpoint
from corefsum.training.processes import first_process_decides, make_accelerator, sole_owner


def run(study: Study, name: str, seed: int = 1) -> Record:
    """Train and test one variant, or return the record of a finished run that matches."""
    identity, folder = run_identity(study, name, seed), study.record_folder(name, seed)
    # This also refuses a record in a newer format, before any work.
    if is_record_of(study, name, seed, folder) and study.keep:
        return _kept(folder, identity)
    check_scorable([dialogue.references for dialogue in study.corpus["test"]], "The test split")
    with sole_owner(study.scratch / "unfinished" / folder.name), naming_memory_errors():
        checkpoint = _train(study, identity)
        _test(study, identity, checkpoint)
    return read_record(folder)


def is_record_of(study: Study, name: str, seed: int, folder: Path) -> bool:
    """A study that keeps records also accepts those of an earlier version of its resolver."""

    def changes(record: Path) -> list[str]:
        stored = read_record(record).run
        changed = changed_inputs(stored, run_identity(study, name, seed), "evaluate")
        excused = study.keep and stored["settings"].get("resolver") == study.settings.resolver
        return [what for what in changed if not (what == RESOLVER and excused)]

    return folder.exists() and not why_unfit(folder, changes)


def train_only(study: Study, name: str, seed: int = 1) -> Path:
    """The checkpoint, with the test split unread by the model: for choosing on validation data."""
    identity, folder = run_identity(study, name, seed), study.checkpoint_folder(name, seed)
    with sole_owner(study.scratch / "unfinished" / folder.name), naming_memory_errors():
        return _train(study, identity)


def score_only(study: Study, checkpoint: Path) -> Path:
    """The record of a model that was trained elsewhere with this study's data and settings."""
    card = read_card(checkpoint)
    decoding = {name: card["recipe"][name] for name in DECODING & card["recipe"].keys()}
    # Its decoding may have been tuned since it was trained.
    trained = card["identity"] | {"settings": card["identity"]["settings"] | decoding}
    identity = run_identity(study, trained["variant"], trained["seed"])
    if changed := changed_inputs(trained, identity, "evaluate"):
        raise CorefsumError(f"{checkpoint} is of another study: it differs in {', '.join(changed)}")
    folder = study.record_folder(trained["variant"], trained["seed"])
    with sole_owner(study.scratch / "unfinished" / folder.name), naming_memory_errors():
        _test(study, identity, checkpoint)
    return folder


def _kept(folder: Path, identity: Identity) -> Record:
    record = read_record(folder)
    if (old := record.run["resolver_version"]) != (new := identity["resolver_version"]):
        notice(f"Keeping {folder.name}, whose links are by {old}; it is not pooled with {new}")
    return record


def _resolve(study: Study, identity: Identity, corpus: Corpus) -> dict[str, Resolved]:
    """Each split's clusters. Their hashes join the identity."""
    resolved = {}
    for split, dialogues in corpus.items():
        resolver = study.settings.resolver if split in SPLITS else study.settings.any_chat_resolver
        read = partial(clusters_for, identity["variant"], resolver, dialogues)
        resolved[split] = first_process_decides(read)
        identity.setdefault("split_links_sha256", {})[split] = digest(resolved[split].clusters)
    return resolved


def _train(study: Study, identity: Identity) -> Path:
    resolved = _resolve(study, identity, {split: study.corpus[split] for split in SPLITS[:2]})
    clusters = {split: own.clusters for split, own in resolved.items()}
    # Selection decodes as the profile does, so that no decoding setting can change the weights.
    decoding = profile_settings(study.profile).model_dump(include=DECODING)

    def validate(model: Summarizer, work: Path, epoch: int) -> dict[str, float]:
        evaluator = Evaluator(model, study.settings, work)
        with model.decoding(decoding):
            return validation_scores(
                evaluator, epoch, study.corpus["validation"], clusters["validation"]
            )

    return train(study, identity, clusters, validate)


def _test(study: Study, identity: Identity, checkpoint: Path) -> None:
    trained_on = {dialogue.text for dialogue in study.corpus["train"]}
    corpus = study.corpus | {"bundled": [d for d in all_bundled() if d.text not in trained_on]}
    resolved, card = _resolve(study, identity, corpus), read_card(checkpoint)
    # A few links differ between CPUs, and the record names those that the model learned from.
    if learned_from := card["identity"].get("split_links_sha256", {}).get("train"):
        identity["split_links_sha256"]["train"] = learned_from
    folder, training = study.record_folder(identity["variant"], identity["seed"]), card["training"]

    def changes(record: Path) -> list[str]:
        stored = read_record(record).run
        changed = changed_inputs(stored, identity, "evaluate")
        return changed or ([] if stored["history"] == training["history"] else ["the model"])

    if first_process_decides(lambda: is_finished(folder, changes, "Testing")):
        return
    world, started = make_accelerator(), time.monotonic()
    inputs = identity | {"settings": study.settings.model_dump(exclude=OPERATIONAL)}
    work = study.scratch / "unfinished" / f"{folder.name}-test-{digest([inputs, training])[:12]}"
    model = load_checkpoint(checkpoint, identity["variant"]).to(world.device)
    predictions, figures = measure(
        Evaluator(model, study.settings, work),
        corpus,
        {split: own.clusters for split, own in resolved.items()},
        {dialogue.text for dialogue in study.whole_corpus["train"]},
    )
    if world.is_main_process:
        peaks, precision = training["peak_memory_gb"], card["identity"]["settings"]["precision"]
        description = {
            "study": study.label,
            "profile": study.profile,
            "changes": study.changes,
            "is_result": not study.is_demo,
            **identity,
            "settings": identity["settings"] | {"precision": precision},
            "testing_precision": settled(study.settings.precision),
            "dialogues": {split: len(dialogues) for split, dialogues in study.corpus.items()},
            "unaligned": {split: own.unaligned for split, own in resolved.items()},
            "heads": model.recipe.heads,
            "lambda": model.fusion.learned_lambda(),
            **training,
            **figures,
            "truncated": training["truncated"] | figures["truncated"],
            "peak_memory_gb": {d: max(gb, peaks.get(d, 0)) for d, gb in peak_memory_gb().items()},
            "seconds": {
                "training": round(training["history"]["seconds"]),
                "testing": round(time.monotonic() - started),
            },
        }
        set_aside(study, folder, "results")
        write_record(folder, description, predictions)
        shutil.rmtree(work)
        notice(f"The model is in {checkpoint}")
    world.wait_for_everyone()
