"""The `corefsum` command. Heavy libraries are imported only by the subcommands that need them."""

import argparse
import json
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from corefsum.api import each_summary
from corefsum.coref.colours import as_terminal
from corefsum.coref.repair import STEPS
from corefsum.coref.resolvers import VERSIONS, resolve_all
from corefsum.data.dialogue import SPLITS, Dialogue
from corefsum.data.reading import read_dialogues
from corefsum.errors import exit_on_mistakes

FILE_HELP = "a typed chat, a WhatsApp export, JSON, JSONL or CSV; - for standard input"
COLUMNS = ("id", "dialogue", "summary")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def resolve(args: argparse.Namespace) -> None:
    dialogues = _dialogues(args)
    steps = tuple(step for step in STEPS if step not in args.skip)
    resolved = resolve_all(dialogues, args.resolver, steps).clusters
    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for dialogue, clusters in zip(dialogues, resolved, strict=True):
        if args.json:
            turns = [turn._asdict() for turn in dialogue.turns]
            _emit({"id": dialogue.id, "text": dialogue.text, "turns": turns, "clusters": clusters})
        else:
            heading = as_terminal(f"== {dialogue.id}\n", [], False) if len(dialogues) > 1 else ""
            print(heading + as_terminal(dialogue.text, clusters, in_colour))


def summarize(args: argparse.Namespace) -> None:
    dialogues = _dialogues(args)
    for summary in each_summary(dialogues, args.model):
        if args.json:
            _emit({"id": summary.dialogue.id, "summary": summary.text})
        else:
            print(as_terminal(summary.text, [], False), flush=True)


def score(args: argparse.Namespace) -> None:
    from corefsum.evaluation.files import paired_summaries

    predictions, references = paired_summaries(args.predictions, args.references)
    from corefsum.evaluation.rouge import METRICS, score_all

    scores = score_all(predictions, references)
    if args.json:
        _emit(scores)
        return
    for result in scores.values():
        print(result["signature"])
        for metric in METRICS:
            print("  {}  F {f:6.2f}  P {p:6.2f}  R {r:6.2f}".format(metric, **result[metric]))


def train(args: argparse.Namespace) -> None:
    from corefsum.training.study import Study

    given = {f"{split}_file": getattr(args, split) for split in SPLITS}
    given |= {f"{column}_column": getattr(args, f"{column}_column") for column in COLUMNS}
    overrides = [*args.set, *(f"{name}={value}" for name, value in given.items() if value)]
    study = Study(args.profile, shlex.join(overrides), args.keep)
    from corefsum.evaluation.run import run

    run(study, args.variant, args.seed)
    if os.environ.get("RANK", "0") == "0":
        folder = str(study.record_folder(args.variant, args.seed))
        print(json.dumps(folder) if args.json else folder)


def _dialogues(args: argparse.Namespace) -> list[Dialogue]:
    return read_dialogues(args.file, id_column=args.id_column, dialogue_column=args.dialogue_column)


def _emit(content: Any) -> None:
    print(json.dumps(content, ensure_ascii=False), flush=True)


def parser() -> Parser:
    root = Parser(prog="corefsum", description="Coreference-aware dialogue summarization.")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[..., None], purpose: str, columns: tuple[str, ...]) -> Parser:
        sub = commands.add_parser(run.__name__, help=purpose, description=purpose)
        sub.set_defaults(run=run)
        sub.add_argument("--json", action="store_true", help="print JSON")
        for column in columns:
            sub.add_argument(f"--{column}-column", metavar="NAME", help=f"where the {column} is")
        return sub

    sub = command(resolve, "show who and what each word refers to", COLUMNS[:2])
    sub.add_argument("file", help=FILE_HELP)
    sub.add_argument("--resolver", choices=VERSIONS, default="default")
    sub.add_argument("--skip", choices=STEPS, action="append", default=[], help="a repair step")

    sub = command(summarize, "summarize each dialogue with a trained model", COLUMNS[:2])
    sub.add_argument("file", help=FILE_HELP)
    sub.add_argument(
        "--model",
        type=Path,
        default=Path("runs/demo/checkpoints/attention-seed1"),
        metavar="DIR",
        help="a checkpoint folder (default: the demo's, %(default)s)",
    )

    sub = command(score, "score summaries with both ROUGE packages", ())
    sub.add_argument("predictions", help="a summary a line, or rows with id and summary")
    sub.add_argument("--references", required=True, metavar="FILE", help="in the same forms")

    sub = command(train, "train and test one model, and print its run record's path", COLUMNS)
    sub.add_argument("--variant", required=True, help="base, gnn, attention, transformer or named")
    sub.add_argument("--profile", required=True, help="demo, laptop or paper")
    sub.add_argument("--seed", type=int, default=1)
    sub.add_argument("--set", nargs="+", action="extend", default=[], metavar="NAME=VALUE")
    sub.add_argument("--keep", action="store_true", help="accept a stored record that matches")
    for split in SPLITS:
        sub.add_argument(f"--{split}", metavar="FILE", help=f"your own {split} dialogues")
    return root


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    args = parser().parse_args()
    exit_on_mistakes(lambda: args.run(args))
