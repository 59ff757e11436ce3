"""Go on from the summarizer's adapters, in lessons of more and more examples of notes."""

import re
import shutil
from pathlib import Path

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
from tools.notes.written_examples import Written, written_examples

SETTINGS = {"learning_rate": 4e-4, "batch_size": 4, "save_seconds": 120}
PASSAGES_FOR_A_CHAT = 5  # SAMSum is mixed in, so that the model does not forget how to summarize
FROZEN_SHARE = 2 / 3  # of the encoder, from below: no gradient goes there, which saves time


def lesson(origin: Path, first: int, last: int, destination: Path) -> None:
    """Train on the examples from `first` to before `last`, in a fixed order. It resumes."""
    recipe = whole_recipe(origin)
    bart = load_bart(recipe.backbone, revision=recipe.backbone_revision)
    load_adapters(bart, origin, recipe.lora_rank)
    layers = bart.get_encoder().layers
    layers[: int(FROZEN_SHARE * len(layers))].requires_grad_(False)
    model = Summarizer(bart, load_tokenizer(recipe.backbone), recipe)

    examples = [passage_example(model, one) for one in training_order()[first:last]]
    chats = sorted((d for d in samsum()["train"] if d.turns), key=lambda d: digest(["notes", d.id]))
    chats = chats[first // PASSAGES_FOR_A_CHAT : last // PASSAGES_FOR_A_CHAT]
    examples += model.examples(chats, clusters_for(recipe.variant, recipe.resolver, chats).clusters)

    work = destination.with_name(f"{destination.name}-unfinished")
    trainer = Trainer(model, recipe.model_copy(update=SETTINGS), seed=last)
    history = trainer.fit(examples, lambda _: {}, work / STATE_FILE)
    done = {
        "passages": len(examples) - len(chats),
        "chats": len(chats),
        "examples_sha256": digest([example.labels for example in examples]),
        "settings": SETTINGS,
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
