"""Go on from adapters that have learned SAMSum, in lessons of model-written examples."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

from corefsum.backbone.pretrained import load_bart, load_tokenizer
from corefsum.data.corpora import samsum
from corefsum.inference.passages import spoken_pieces, with_names
from corefsum.inference.taking_notes import NOTHING
from corefsum.model.fused_bart import Summarizer
from corefsum.model.reader import Example, clusters_for
from corefsum.storage import digest
from corefsum.training.adapters import load_adapters
from corefsum.training.card import read_card, whole_recipe
from corefsum.training.checkpoint import save_checkpoint
from corefsum.training.state import STATE_FILE
from corefsum.training.trainer import Trainer
from tools.notes.written_examples import Written, written_chats, written_examples

SAMSUM_ADAPTERS = Path(__file__).with_name("samsum_adapters")  # what the first lesson starts from
SETTINGS = {"batch_size": 4, "save_seconds": 120}
FROZEN_SHARE = 2 / 3  # of the encoder, from below: no gradient goes there, which saves time


class Lesson(NamedTuple):
    passages: slice  # of the examples of notes, in `training_order`
    samsum: slice  # mixed in, so that the model does not forget how to summarize
    changes_of_plan: bool = False  # whether it has the model-written short chats
    learning_rate: float = 4e-4


# Three lessons teach notes. The last teaches summaries again, and how the two styles differ.
LESSONS = (
    Lesson(slice(0, 500), slice(0, 100)),
    Lesson(slice(500, 1000), slice(100, 200)),
    Lesson(slice(1000, 2000), slice(200, 400)),
    Lesson(slice(0, 240), slice(400, 1000), changes_of_plan=True, learning_rate=2e-4),
)


def teach(origin: Path, lesson: Lesson, destination: Path) -> None:
    """It resumes where it was stopped."""
    recipe = whole_recipe(origin)
    bart = load_bart(recipe.backbone, revision=recipe.backbone_revision)
    load_adapters(bart, origin, recipe.lora_rank)
    layers = bart.get_encoder().layers
    layers[: int(FROZEN_SHARE * len(layers))].requires_grad_(False)
    model = Summarizer(bart, load_tokenizer(recipe.backbone), recipe)

    examples = [passage_example(model, one) for one in training_order()[lesson.passages]]
    chats = sorted((d for d in samsum()["train"] if d.turns), key=lambda d: digest(["notes", d.id]))
    chats = chats[lesson.samsum] + (written_chats("training") if lesson.changes_of_plan else [])
    examples += model.examples(chats, clusters_for(recipe.variant, recipe.resolver, chats).clusters)

    work = destination.with_name(f"{destination.name}-unfinished")
    settings = {"learning_rate": lesson.learning_rate} | SETTINGS
    trainer = Trainer(model, recipe.model_copy(update=settings), seed=lesson.passages.stop)
    history = trainer.fit(examples, lambda _: {}, work / STATE_FILE)
    done = {
        "passages": len(examples) - len(chats),
        "chats": len(chats),
        "examples_sha256": digest([example.labels for example in examples]),
        "settings": settings,
        "history": history,
    }
    card = read_card(origin)
    card["lessons"] = [*card.get("lessons", []), done]
    del card["recipe"]
    save_checkpoint(model, destination, **card)
    shutil.rmtree(work)


def training_order() -> list[Written]:
    """Real and invented passages take turns, so that every lesson has half of each."""
    real = sorted(written_examples("training/meetings-*"), key=lambda one: digest(one.dialogue.id))
    # An invented passage's id is its file's letter and its number, as in `a-007`.
    invented = sorted(written_examples("training/invented-*"), key=lambda one: one.dialogue.id[1:])
    return [one for pair in zip(real, invented, strict=False) for one in pair]


def passage_example(model: Summarizer, written: Written) -> Example:
    [passage] = with_names(model, [list(spoken_pieces(written.dialogue))])
    target = " ".join(f"{note['kind'].title()}: {note['text']}" for note in written.notes)
    names = passage.stand_ins.names
    for label in sorted(names, key=len, reverse=True):  # "the Project Manager" is one person
        target = re.sub(rf"(?<!\w)([Tt]he )?{re.escape(label)}(?!\w)", names[label], target)
    return passage.example(model, target or NOTHING)
