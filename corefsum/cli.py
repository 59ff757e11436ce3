"""The `corefsum` command. Heavy libraries are imported only by the subcommands that need them."""

import argparse
import json
import os
import shlex
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NoReturn

from corefsum import __version__
from corefsum.api import WORDINGS, summaries_in_turn
from corefsum.chats.dialogues import read_dialogues
from corefsum.coref.colours import as_terminal, escape
from corefsum.coref.repair import STEPS
from corefsum.coref.resolvers import VERSIONS, resolve_each
from corefsum.data.dialogue import SPLITS, Dialogue
from corefsum.errors import CONTROL, exit_on_mistakes, notice, printable
from corefsum.inference.note_pages import PAGE, PAGE_END, markdown_literal
from corefsum.inference.summary import Summary
from corefsum.settings import PROFILES

FILE_HELP = "a chat, an export, a transcript or a corpus; - for standard input"
MODEL_HELP = "one of our checkpoints, or any sequence-to-sequence folder or Hub id"
COLUMNS = ("id", "dialogue", "summary")
FORMATS = {
    "resolve": ("conll", "jsonlines"),
    "summarize": ("markdown", "html"),
    "compare": ("latex", "csv"),
}
SET_HELP = "change settings, as in --set beams=4 max_tokens=60; docs/reproducing.md lists them"
READING_OPTIONS: dict[str, dict[str, Any]] = {
    "speaker_field": {"metavar": "NAME", "help": "where a message's speaker is"},
    "text_field": {"metavar": "NAME", "help": "where a message's text is"},
    "since": {"metavar": "YYYY-MM-DD", "help": "the first day to read"},
    "until": {"metavar": "YYYY-MM-DD", "help": "the last day to read"},
    "by": {"choices": ["day"], "help": "take each day as a dialogue"},
    "date_order": {"choices": ["dmy", "mdy", "ymd"], "help": "how the file writes its dates"},
    "layout": {"help": "how a line is written, as in '[{time}] <{speaker}> {text}'"},
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def resolve(args: argparse.Namespace) -> None:
    from corefsum.coref.word_formats import as_conll, as_jsonlines

    dialogues = _dialogues(args)
    steps = tuple(step for step in STEPS if step not in args.skip)
    resolved = resolve_each(dialogues, args.resolver, steps)
    for dialogue, clusters in zip(dialogues, resolved, strict=True):
        if args.json:
            turns = [turn._asdict() for turn in dialogue.turns]
            _emit({"id": dialogue.id, "text": dialogue.text, "turns": turns, "clusters": clusters})
        elif args.format == "jsonlines":
            _emit(as_jsonlines(dialogue, clusters))
        elif args.format == "conll":
            print(printable(as_conll(dialogue, clusters).rstrip("\n")), flush=True)
        else:
            heading = printable(f"== {dialogue.id}\n") if len(dialogues) > 1 else ""
            print(heading + as_terminal(dialogue.text, clusters, _in_colour()), flush=True)


def summarize(args: argparse.Namespace) -> None:
    dialogues = _dialogues(args)
    model = args.model, args.variant, _settings(args), args.engine
    summaries = summaries_in_turn(dialogues, *model, args.brief, args.wording)
    if args.format == "html":
        print(PAGE)
    for summary in summaries:
        if args.json:
            _emit(_as_json(summary, args.explain))
        else:
            print(_shown(summary, args, is_one_of_many=len(dialogues) > 1), flush=True)
    if args.format == "html":
        print(PAGE_END)


def _as_json(summary: Summary, explain: bool) -> dict[str, Any]:
    notes = [asdict(note) for note in summary.notes]
    if times := summary.dialogue.times:
        notes = [note | {"times": [times[turn] for turn in note["turns"]]} for note in notes]
    found = {"id": summary.dialogue.id, "summary": summary.text, "notes": notes}
    found |= {"reason": summary.reason} if summary.reason else {}
    return found | ({"unknown_names": summary.unknown_names} if explain else {})


def _shown(summary: Summary, args: argparse.Namespace, is_one_of_many: bool) -> str:
    name = summary.dialogue.id
    is_titled = is_one_of_many or args.by
    if args.format == "html":
        return printable(f"<h2>{escape(name)}</h2>" * bool(is_titled) + summary.html())
    if args.format == "markdown":
        return printable(f"# {markdown_literal(name)}\n\n" * bool(is_titled) + summary.markdown())
    if args.explain:
        return summary.explained(_in_colour()) + "\n"
    if args.by:
        return printable("\n".join(f"{name}: {line}" for line in repr(summary).split("\n")))
    if summary.reason:
        notice(f"Dialogue {name} has no summary: {summary.reason}")
    # A corpus gets one line for each dialogue, which is what `score` reads.
    return printable(summary.text if is_one_of_many or summary.reason else repr(summary))


def score(args: argparse.Namespace) -> None:
    from corefsum.evaluation.pairing import paired_summaries

    predictions, references = paired_summaries(
        args.predictions, args.references, args.prediction_column
    )
    from corefsum.evaluation.rouge import score_all

    scores = score_all(predictions, references)
    print(json.dumps(scores) if args.json else _score_lines(scores))


def compare(args: argparse.Namespace) -> None:
    from corefsum.evaluation.comparison import comparison

    found = comparison(args.baseline, args.others, args.references, args.prediction_column)
    if args.json:
        for row in found.others:
            _emit(row)
    elif args.format == "text":
        print(found.as_text())
    else:
        from corefsum.report.comparison_table import comparison_table

        table = comparison_table(found)
        print(table.latex("comparison") if args.format == "latex" else table.csv(), end="")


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
    given = (f"{name}={value}" for name, value in flags.items() if value not in (None, ""))
    return shlex.join([*args.set, *given])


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
    line = json.dumps(content, ensure_ascii=False)  # which leaves some control characters raw
    print(CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", line), flush=True)


def parser() -> Parser:
    root = Parser(prog="corefsum", description="Coreference-aware dialogue summarization.")
    root.add_argument("--version", action="version", version=f"corefsum {__version__}")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[..., None], purpose: str, columns: tuple[str, ...]) -> Parser:
        sub = commands.add_parser(run.__name__, help=purpose, description=purpose)
        sub.set_defaults(run=run)
        output = sub.add_mutually_exclusive_group()
        output.add_argument("--json", action="store_true", help="print JSON")
        if formats := FORMATS.get(run.__name__):
            output.add_argument("--format", choices=["text", *formats], default="text")
        for column in columns:
            sub.add_argument(f"--{column}-column", metavar="NAME", help=f"where the {column} is")
        if run in (resolve, summarize):
            sub.add_argument("file", help=FILE_HELP)
            for name, options in READING_OPTIONS.items():
                sub.add_argument(f"--{name.replace('_', '-')}", **options)
        if run in (summarize, train, evaluate):
            sub.add_argument(
                "--set", nargs="+", action="extend", default=[], metavar="NAME=VALUE", help=SET_HELP
            )
        if run in (summarize, evaluate):
            sub.add_argument("--variant", metavar="MODULE:CLASS", help="let the model import this")
        if run in (score, compare):
            sub.add_argument("--references", required=True, metavar="FILE|samsum")
            sub.add_argument("--prediction-column", metavar="NAME", help="where the prediction is")
        return sub

    sub = command(resolve, "show who and what each word refers to", COLUMNS[:2])
    sub.add_argument("--resolver", choices=VERSIONS, default="default")
    sub.add_argument("--skip", choices=STEPS, action="append", default=[], help="a repair step")

    sub = command(summarize, "summarize a short chat, or take notes on a long one", COLUMNS[:2])
    sub.add_argument("--model", help=f"{MODEL_HELP} (default: the shipped summarizer)")
    sub.add_argument("--engine", default="auto", help="auto, torch, or int8 for speed on a CPU")
    sub.add_argument("--brief", action="store_true", help="give only actions and decisions")
    sub.add_argument(
        "--wording",
        choices=WORDINGS,
        default="mixed",
        help="of notes (default: quoted where the model's sentence is doubtful)",
    )
    sub.add_argument("--explain", action="store_true", help="mark each person, and unknown names")

    sub = command(train, "train and test one model, and print its run record's path", COLUMNS)
    sub.add_argument(
        "--variant", required=True, help="base, gnn, attention, transformer, named or MODULE:CLASS"
    )
    sub.add_argument("--profile", required=True, help=", ".join(PROFILES))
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
