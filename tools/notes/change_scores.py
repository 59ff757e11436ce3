"""Does a summary follow a chat's change of plan? A blind reading, as for notes.

Each model named summarizes the validation chats. Summaries that nobody has labelled go on a sheet,
with no model's name. Once the labels are in `labels.jsonl`, a second call prints the measures.
"""

import argparse
from pathlib import Path

import numpy as np

from corefsum.errors import exit_on_mistakes
from corefsum.evaluation.intervals import bootstrap
from corefsum.inference.summaries import Style, each_summary
from corefsum.storage import digest, home, read_json, write_json
from tools.notes.blind_reading import ask_for_labels, read_labels, with_shipped_rules
from tools.notes.written_examples import written_chats

INSTRUCTIONS = """Each chat is followed by summaries. For each summary, write a line of JSON:
{"list": CODE, "wrong": true or false, "outcome": true or false}
wrong: it says anything that does not hold at the end of the chat, such as a plan that was changed,
  a wrong person, number or date, or something that makes no sense.
outcome: it gives, rightly, how the main matter was finally settled."""


def main(args: argparse.Namespace) -> None:
    folder, chats = home() / "results/validation/changes", written_chats("validation")
    for name in args.models:
        written = each_summary(chats, with_shipped_rules(name), Style())
        summaries = {summary.dialogue.id: summary.text for summary in written}
        write_json(folder / f"summaries-{Path(name).name}.json", {"summaries": summaries})
    paths, labels, pages = sorted(folder.glob("summaries-*.json")), read_labels(folder), []
    systems = {path.stem: read_json(path)["summaries"] for path in paths}
    for chat in chats:
        texts = {code_of(chat.id, own[chat.id]): own[chat.id] for own in systems.values()}
        if lines := [f"  {code}: {texts[code]}" for code in sorted(texts.keys() - labels)]:
            pages.append("\n".join([chat.text, *lines]))
    if pages:
        ask_for_labels(folder, [INSTRUCTIONS, *pages])
        return
    for name, summaries in systems.items():
        own = [labels[code_of(*one)] for one in summaries.items()]
        for measure in ("wrong", "outcome"):
            share = bootstrap(100 * np.array([label[measure] for label in own]))
            print("{}, {}: {:.0f}% [{:.0f}, {:.0f}]".format(name, measure, *share))


def code_of(chat_id: str, summary: str) -> str:
    return digest([chat_id, summary])[:8]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="checkpoints, or `shipped`")
    exit_on_mistakes(lambda: main(parser.parse_args()))
