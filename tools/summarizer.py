"""Train the shipped summarizer, and put its adapters into the package; or score those.

One set of adapters learns to summarize SAMSum. Three lessons then teach a copy to take notes.
"""

import argparse
import shutil
from itertools import pairwise
from pathlib import Path

from safetensors.torch import load_file, save_file

from corefsum import summarize
from corefsum.backbone.pretrained import backbone_revision
from corefsum.errors import exit_on_mistakes
from corefsum.evaluation.records import write_record
from corefsum.evaluation.rouge import SCORERS, count_words, score_one, signature
from corefsum.inference.loading import NOTES_WEIGHTS, SHIPPED_WEIGHTS, load_once
from corefsum.report.summarizer_tables import TESTED
from corefsum.settings import DECODING
from corefsum.storage import digest, home, replacing
from corefsum.study.identity import provenance
from corefsum.study.running import train_only
from corefsum.study.splits import data_digest
from corefsum.study.study import Study
from corefsum.training import adapters
from tools.notes.lessons import SETTINGS, lesson, training_order

# docs/summarizer.md gives the reasons. Larger passes are faster, and need more memory.
VARIANT, OVERRIDES = "named", "name=shipped batch_tokens=2048 save_seconds=900"
PASSAGES = (0, 500, 1000, 2000)  # learned by the end of each lesson
SCORED = {"validation": "validation/shipped/as_packaged", "test": f"{TESTED}/as_packaged"}


def package(checkpoint: Path, destination: Path) -> None:
    """Half precision halves the download. The corrections are merged in fp32 when loaded."""
    shutil.copytree(checkpoint, destination, dirs_exist_ok=True)
    weights = load_file(checkpoint / adapters.WEIGHTS)
    with replacing(destination / adapters.WEIGHTS) as scratch:
        save_file({name: weight.half() for name, weight in weights.items()}, scratch)


def teach_notes() -> Path:
    """The last lesson's checkpoint. A lesson that is done is not repeated."""
    examples = [(one.dialogue.text, one.notes) for one in training_order()]
    inputs = digest([backbone_revision(str(SHIPPED_WEIGHTS)), SETTINGS, examples])
    checkpoint = SHIPPED_WEIGHTS
    for first, last in pairwise(PASSAGES):
        origin, checkpoint = checkpoint, home() / "runs/lessons" / inputs[:8] / str(last)
        if not checkpoint.exists():
            lesson(origin, first, last, checkpoint)
    return checkpoint


def score_as_packaged(split: str) -> Path:
    """What `summarize` writes with every default, for 400 validation dialogues or all of test."""
    dialogues, rows = Study("large", "validation_size=400").corpus[split], []
    for summary in summarize(dialogues):
        text, references = summary.text, summary.dialogue.references
        row = {"id": summary.dialogue.id, "summary": text, "words": count_words(text)}
        rows.append(row | {scorer: score_one(text, references, scorer) for scorer in SCORERS})
    model = load_once(None, None, "", "auto").model
    run = {
        "model": "shipped",
        "model_revision": backbone_revision(str(SHIPPED_WEIGHTS)),
        "notes_revision": backbone_revision(str(NOTES_WEIGHTS)),
        "engine": type(model).__name__,
        "split": split,
        "data_sha256": {split: data_digest(dialogues)},
        "settings": model.recipe.model_dump(include=DECODING),
        "signatures": {scorer: signature(scorer) for scorer in SCORERS},
    }
    write_record(folder := home() / "results" / SCORED[split], run | provenance(), rows)
    return folder


def main(args: argparse.Namespace) -> None:
    if args.split:
        print(score_as_packaged(args.split))
        return
    if not args.lessons:
        package(train_only(Study("large", OVERRIDES), VARIANT), SHIPPED_WEIGHTS)
    package(teach_notes(), NOTES_WEIGHTS)
    print(SHIPPED_WEIGHTS, NOTES_WEIGHTS, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    job = parser.add_mutually_exclusive_group()
    job.add_argument("--lessons", action="store_true", help="retrain only the adapters for notes")
    for split in SCORED:
        purpose = f"score the package's adapters on the {split} split"
        job.add_argument(
            f"--{split}", dest="split", action="store_const", const=split, help=purpose
        )
    exit_on_mistakes(lambda: main(parser.parse_args()))
