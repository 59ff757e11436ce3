"""How often does a summary's wording change when only the speakers' names do?

It reads validation dialogues, and adds each model's figures to a JSON file.
"""

import argparse
import re
from pathlib import Path

import numpy as np

from corefsum import Dialogue, Turn
from corefsum.coref.exchange import names_pattern
from corefsum.errors import exit_on_mistakes
from corefsum.evaluation.intervals import bootstrap
from corefsum.inference.batch_loop import each_batch
from corefsum.inference.loading import load_model
from corefsum.inference.writing import BATCH_TOKENS
from corefsum.model.batching import within_budget
from corefsum.model.reader import clusters_for
from corefsum.storage import digest, home, read_json, write_json
from corefsum.study.study import Study

SIZE, STORED = 128, "results/validation/large-trials/renaming.json"
# Either sex has these, so no "he" or "she" in a chat is contradicted.
NAMES = "Alex Sam Robin Jamie Taylor Jordan Casey Morgan Charlie Riley Quinn Avery Drew Jesse Blake"
GENDERED = re.compile(r"\b(he|she|him|her|his|hers|himself|herself)\b", re.IGNORECASE)


def new_names(dialogue: Dialogue) -> dict[str, str]:
    """For each speaker's first name, one that the chat does not hold."""
    old = dict.fromkeys(speaker.split()[0] for speaker in dialogue.speakers)
    unused = [name for name in NAMES.split() if name.lower() not in dialogue.text.lower()]
    return dict(zip(old, sorted(unused, key=lambda n: digest([dialogue.id, n])), strict=False))


def renamed(text: str, names: dict[str, str]) -> str:
    return names_pattern(names).sub(lambda name: names[name[0]], text) if names else text


def wording(summary: str) -> str:
    """A new name may rightly change "he" to "she"."""
    return GENDERED.sub("·", summary)


def summaries(dialogues: list[Dialogue], model: str, engine: str) -> list[str]:
    """As the model wrote in its study, without the care that `summarize` takes over names."""
    loaded = load_model(model, None, "", engine)
    recipe = loaded.recipe
    clusters = clusters_for(recipe.variant, recipe.resolver, dialogues).clusters
    examples = loaded.examples(dialogues, clusters)
    lengths = [len(example.ids) for example in examples]
    batches = within_budget(range(len(examples)), lengths, BATCH_TOKENS, loaded.batch_size)
    written: dict[int, str] = {}
    for found in each_batch(loaded.generate_batches, examples, batches):
        written |= found
    return [written[place] for place in range(len(examples))]


def changed(dialogues: list[Dialogue], model: str, engine: str) -> list[bool]:
    names = [new_names(dialogue) for dialogue in dialogues]
    others = [
        Dialogue(d.id, tuple(Turn(*(renamed(part, own) for part in turn)) for turn in d.turns))
        for d, own in zip(dialogues, names, strict=True)
    ]
    written = summaries([*dialogues, *others], model, engine)
    return [
        wording(renamed(before, own)) != wording(after)
        for own, before, after in zip(names, written, written[len(names) :], strict=False)
    ]


def is_measured(name: str) -> bool:
    return (path := home() / STORED).exists() and name in read_json(path)


def measure(model: str, into: Path | None = None, engine: str = "int8") -> Path:
    path = into or home() / STORED
    dialogues = Study("large", {"validation_size": SIZE}).corpus["validation"]
    found = changed(dialogues, model, engine)
    share = bootstrap(100 * np.array(found))
    ids = [dialogue.id for dialogue, own in zip(dialogues, found, strict=True) if own]
    figures = {"engine": engine, "dialogues": len(dialogues), **share._asdict(), "changed": ids}
    write_json(path, (read_json(path) if path.exists() else {}) | {Path(model).name: figures})
    return path


def main(args: argparse.Namespace) -> None:
    for model in args.models:
        name = Path(model).name
        share = read_json(measure(model, args.into, args.engine))[name]
        print("{}: {value:.0f}% [{low:.0f}, {high:.0f}]".format(name, **share), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--into", type=Path, help=f"default: {STORED}")
    parser.add_argument("--engine", default="int8")
    exit_on_mistakes(lambda: main(parser.parse_args()))
