"""Train the shipped summarizer, and put its adapters into the package; or score those.

The adapters learn to summarize SAMSum, and then have four lessons of model-written examples.
"""

import argparse
import shutil
from pathlib import Path

from safetensors.torch import load_file, save_file

from corefsum import summarize
from corefsum.backbone.pretrained import backbone_revision
from corefsum.errors import exit_on_mistakes
from corefsum.evaluation.records import write_record
from corefsum.evaluation.rouge import SCORERS, count_words, score_one, signature
from corefsum.inference.loading import SHIPPED_WEIGHTS, load_once
from corefsum.report.summarizer_tables import TESTED
from corefsum.settings import DECODING
from corefsum.storage import digest, home, replacing
from corefsum.study.identity import provenance
from corefsum.study.running import train_only
from corefsum.study.splits import data_digest
from corefsum.study.study import Study
from corefsum.training import adapters
from tools.notes import train_noteworthy
from tools.notes.lessons import LESSONS, SAMSUM_ADAPTERS, SETTINGS, teach, training_order
from tools.notes.written_examples import written_chats

# docs/summarizer.md gives the reasons. Larger passes are faster, and need more memory.
VARIANT, OVERRIDES = "named", "name=shipped batch_tokens=2048 save_seconds=900"
SCORED = {"validation": "validation/shipped/as_packaged", "test": f"{TESTED}/as_packaged"}


def package(checkpoint: Path, destination: Path) -> None:
    """Half precision halves the download. The corrections are merged in fp32 when loaded."""
    shutil.copytree(checkpoint, destination, dirs_exist_ok=True)
    weights = load_file(checkpoint / adapters.WEIGHTS)
    with replacing(destination / adapters.WEIGHTS) as scratch:
        save_file({name: weight.half() for name, weight in weights.items()}, scratch)


def give_lessons() -> Path:
    """The last lesson's checkpoint. A lesson that is done is not repeated."""
    examples = [(one.dialogue.text, one.notes) for one in training_order()]
    chats = [(chat.text, chat.summary) for chat in written_chats("training")]
    start = backbone_revision(str(checkpoint := SAMSUM_ADAPTERS))
    folder = home() / "runs/lessons" / digest([start, SETTINGS, str(LESSONS), examples, chats])[:8]
    for number, lesson in enumerate(LESSONS, 1):
        origin, checkpoint = checkpoint, folder / f"lesson{number}"
        if not checkpoint.exists():
            teach(origin, lesson, checkpoint)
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
        package(train_only(Study("large", OVERRIDES), VARIANT), SAMSUM_ADAPTERS)
    package(give_lessons(), SHIPPED_WEIGHTS)
    print(SHIPPED_WEIGHTS)
    train_noteworthy.main()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    job = parser.add_mutually_exclusive_group()
    job.add_argument("--lessons", action="store_true", help="repeat only the lessons")
    for split in SCORED:
        purpose = f"score the package's adapters on the {split} split"
        job.add_argument(
            f"--{split}", dest="split", action="store_const", const=split, help=purpose
        )
    exit_on_mistakes(lambda: main(parser.parse_args()))
