"""Can each model learn a task in which a link alone holds the answer? docs/experiments.md asks."""

import random
import tempfile
from pathlib import Path
from typing import Any

from corefsum.coref.clusters import Clusters
from corefsum.coref.rules import resolve_by_rules
from corefsum.data.dialogue import Dialogue, Turn
from corefsum.errors import exit_on_mistakes
from corefsum.inference.evaluator import Evaluator
from corefsum.report.planted_check import MODELS, SPEAKERS, STORED
from corefsum.settings import OPERATIONAL, Settings
from corefsum.storage import home, read_json, write_json
from corefsum.study.identity import provenance
from corefsum.study.keeping import why_unfit
from corefsum.study.study import Study
from corefsum.training.building import build_model
from corefsum.training.trainer import Trainer

NAMES = ("Ann", "Bob", "Carl", "Dana", "Eva", "Fred", "Gina", "Hugo", "Kate", "Leo", "Olga", "Paul")
GREETINGS = ("Hi!", "Hello.", "Hey.", "Morning!", "Good to see everyone.")
THINGS = ("cake", "wine", "tent", "map", "keys", "bread", "chairs", "tickets", "salad", "camera")
Linked = list[tuple[Dialogue, Clusters]]


def planted_chats(count: int, seed: str) -> list[Dialogue]:
    """Everyone says hello, and then one of them, drawn at random, makes a promise."""
    chooser, chats = random.Random(seed), []
    for number in range(count):
        people = chooser.sample(NAMES, SPEAKERS)
        who, what = chooser.choice(people), f"will bring the {chooser.choice(THINGS)}."
        turns = (*(Turn(one, chooser.choice(GREETINGS)) for one in people), Turn(who, f"I {what}"))
        chats.append(Dialogue(f"{seed}-{number}", turns, f"{who} {what}"))
    return chats


def count_right(settings: Settings, name: str, train: Linked, test: Linked) -> int:
    """How many of the test chats' summaries open with the name of the one who promised."""
    model = build_model(settings, name, 1, train)
    learned, tested = ([model.example(*pair) for pair in split] for split in (train, test))
    with tempfile.TemporaryDirectory() as folder:
        Trainer(model, settings, seed=1).fit(learned, lambda _: {}, Path(folder, "state"))
        written = Evaluator(model.eval(), settings, Path(folder)).summaries("summaries", tested)
    pairs = zip(written, test, strict=True)
    return sum(text.startswith(f"{chat.turns[-1].speaker} ") for text, (chat, _) in pairs)


def is_stored(study: Study) -> bool:
    def changed(path: Path) -> list[str]:
        stored = Settings().model_dump(mode="json") | read_json(path)["inputs"]["settings"]
        return [name for name, value in _settings(study).items() if stored[name] != value]

    return not why_unfit(home() / "results" / STORED, changed)


def _settings(study: Study) -> dict[str, Any]:
    return study.settings.model_dump(mode="json", exclude=OPERATIONAL)


def measure(study: Study) -> Path:
    """`study` hides the speakers, and gives the training settings and the numbers of chats."""
    settings = study.settings
    splits = (planted_chats(len(study.corpus[s]), s) for s in ("train", "validation"))
    train, test = ([(chat, resolve_by_rules(chat)) for chat in chats] for chats in splits)
    right = {name: count_right(settings, name, train, test) for name in MODELS}
    inputs = {"settings": _settings(study)} | provenance()
    values = {"chats": len(test), "right": right}
    write_json(path := home() / "results" / STORED, {"inputs": inputs, "values": values})
    return path


if __name__ == "__main__":
    exit_on_mistakes(lambda: print(measure(Study("hidden-speakers"))))
