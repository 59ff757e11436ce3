"""The `corefsum` command. Heavy libraries are imported only by the subcommands that need them."""

import argparse
import json
import os
import shlex
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from corefsum.api import each_summary
from corefsum.chats.dialogues import read_dialogues
from corefsum.coref.colours import as_terminal
from corefsum.coref.repair import STEPS
from corefsum.coref.resolvers import VERSIONS, resolve_each
from corefsum.data.dialogue import SPLITS, Dialogue
from corefsum.errors import exit_on_mistakes, notice, printable

FILE_HELP = "a chat, an export, a transcript or a corpus; - for standard input"
MODEL_HELP = "one of our checkpoints, or any sequence-to-sequence folder or Hub id"
COLUMNS = ("id", "dialogue", "summary")
READING_OPTIONS: dict[str, dict[str, Any]] = {
    "speaker_field": {"metavar": "NAME", "help": "where a message's speaker is"},
    "text_field": {"metavar": "NAME", "help": "where a message's text is"},
    "since": {"metavar": "YYYY-MM-DD", "help": "the first day to read"},
    "until": {"metavar": "YYYY-MM-DD", "help": "the last day to read"},
    "by": {"choices": ["day"], "help": "take each day as a dialogue"},
    "date_order": {"choices": ["dmy", "mdy", "ymd"], "help": "how the file writes its dates"},
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def resolve(args: argparse.Namespace) -> None:
    dialogues = _dialogues(args)
    steps = tuple(step for step in STEPS if step not in args.skip)
    resolved = resolve_each(dialogues, args.resolver, steps)
    for dialogue, clusters in zip(dialogues, resolved, strict=True):
        if args.json:
            turns = [turn._asdict() for turn in dialogue.turns]
            _emit({"id": dialogue.id, "text": dialogue.text, "turns": turns, "clusters": clusters})
        else:
            heading = printable(f"== {dialogue.id}\n") if len(dialogues) > 1 else ""
            print(heading + as_terminal(dialogue.text, clusters, _in_colour()), flush=True)


def summarize(args: argparse.Namespace) -> None:
    model = args.model, args.variant, _settings(args), args.engine
    for summary in each_summary(_dialogues(args), *model):
        if args.json:
            flagged = {"unknown_names": summary.unknown_names} if args.explain else {}
            _emit({"id": summary.dialogue.id, "summary": summary.text, **flagged})
        elif args.explain:
            print(summary.explained(_in_colour()), end="\n\n", flush=True)
        else:
            day = f"{summary.dialogue.id}: " if args.by else ""
            print(printable(day + summary.text), flush=True)


def score(args: argparse.Namespace) -> None:
    from corefsum.evaluation.pairing import paired_summaries

    predictions, references = paired_summaries(args.predictions, args.references)
    from corefsum.evaluation.rouge import score_all

    scores = score_all(predictions, references)
    print(json.dumps(scores) if args.json else _score_lines(scores))


def compare(args: argparse.Namespace) -> None:
    from corefsum.evaluation.comparison import comparison

    found = comparison(args.baseline, args.others, args.references)
    if args.json:
        for row in found.others:
            _emit(row)
    else:
        print(found.as_text())


def train(args: argparse.Namespace) -> None:
    from corefsum.study.study import Study

    given = {f"{split}_file": getattr(args, split) for split in (*SPLITS, "data")}
    given |= {"name": args.name, "split_seed": args.split_seed}
    study = Study(args.profile, _settings(args, given), args.keep)
    from corefsum.study.running import run

    record = run(study, args.variant, args.seed)
    if _is_first_process():
        notice(_score_lines(record.mean_scores()))  # scripts read the path from standard output
        folder = str(study.record_folder(args.variant, args.seed))
        print(json.dumps(folder) if args.json else folder)


def evaluate(args: argparse.Namespace) -> None:
    from corefsum.evaluation import records
    from corefsum.study import evaluate_stage as stage

    split = args.split or "test"
    folder = stage.evaluate(args.model, split, args.test, _settings(args, {}), args.variant)
    if _is_first_process():
        notice(f"The predictions are in {folder}")
        scores = records.read_record(folder).mean_scores()
        print(json.dumps(scores) if args.json else _score_lines(scores))


def _dialogues(args: argparse.Namespace) -> list[Dialogue]:
    names = ("id_column", "dialogue_column", *READING_OPTIONS)
    return read_dialogues(args.file, **{name: getattr(args, name) for name in names})


def _settings(args: argparse.Namespace, flags: dict[str, Any] | None = None) -> str:
    """`--set`, and for a command that reads a corpus, the flags that stand for settings."""
    if flags is None:
        return shlex.join(args.set)
    flags |= {f"{column}_column": getattr(args, f"{column}_column") for column in COLUMNS}
    return shlex.join([*args.set, *(f"{name}={value}" for name, value in flags.items() if value)])


def _score_lines(scores: dict[str, dict[str, Any]]) -> str:
    from corefsum.evaluation.rouge import METRICS

    lines = []
    for result in scores.values():
        lines.append(result["signature"])
        for name in METRICS:
            lines.append("  {}  F {f:6.2f}  P {p:6.2f}  R {r:6.2f}".format(name, **result[name]))
    return "\n".join(lines)


def _is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def _in_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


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
        if run in (resolve, summarize):
            sub.add_argument("file", help=FILE_HELP)
            for name, options in READING_OPTIONS.items():
                sub.add_argument(f"--{name.replace('_', '-')}", **options)
        if run in (summarize, train, evaluate):
            sub.add_argument("--set", nargs="+", action="extend", default=[], metavar="NAME=VALUE")
        if run in (summarize, evaluate):
            sub.add_argument("--variant", metavar="MODULE:CLASS", help="let the model import this")
        if run in (score, compare):
            sub.add_argument("--references", required=True, metavar="FILE|samsum")
        return sub

    sub = command(resolve, "show who and what each word refers to", COLUMNS[:2])
    sub.add_argument("--resolver", choices=VERSIONS, default="default")
    sub.add_argument("--skip", choices=STEPS, action="append", default=[], help="a repair step")

    sub = command(summarize, "summarize each dialogue", COLUMNS[:2])
    sub.add_argument("--model", help=f"{MODEL_HELP} (default: the shipped summarizer)")
    sub.add_argument("--engine", default="auto", help="auto, torch, or int8 for speed on a CPU")
    sub.add_argument("--explain", action="store_true", help="mark each person, and unknown names")

    sub = command(train, "train and test one model, and print its run record's path", COLUMNS)
    sub.add_argument(
        "--variant", required=True, help="base, gnn, attention, transformer, named or MODULE:CLASS"
    )
    sub.add_argument("--profile", required=True, help="demo, laptop, full, large or paper")
    sub.add_argument("--seed", type=int, default=1)
    sub.add_argument("--name", help="of the study, and of its folder under runs/")
    sub.add_argument("--keep", action="store_true", help="accept a stored record that matches")
    for split in SPLITS:
        sub.add_argument(f"--{split}", metavar="FILE", help=f"your own {split} dialogues")
    sub.add_argument("--data", metavar="FILE", help="your own dialogues, to be split three ways")
    sub.add_argument("--split-seed", type=int, metavar="N", help="for splitting --data")

    sub = command(evaluate, "summarize a split with any model, and print its scores", COLUMNS)
    sub.add_argument("model", help=f"{MODEL_HELP}, or `shipped`")
    dialogues = sub.add_mutually_exclusive_group()
    dialogues.add_argument("--split", choices=SPLITS[1:], help="of SAMSum (default: test)")
    dialogues.add_argument("--test", metavar="FILE", help="your own dialogues, with summaries")

    sub = command(score, "score summaries with both ROUGE packages", ())
    sub.add_argument("predictions", help="a summary a line, rows with id and summary, or a record")

    sub = command(compare, "give each system's paired intervals against a baseline", ())
    sub.add_argument("baseline", help="a file of predictions, or a run record")
    sub.add_argument("others", nargs="+", metavar="other", help="in the same forms")
    return root


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    args = parser().parse_args()
    exit_on_mistakes(lambda: args.run(args))
