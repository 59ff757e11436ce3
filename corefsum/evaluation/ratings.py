"""A blind rating study for Tables 5 and 6: its items, and its raters' answers."""

import random
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError
from corefsum.storage import digest, read_json, write_json

SCALE = {-2: "unacceptable", 0: "acceptable, but incomplete", 2: "good"}
ERRORS = ("missing information", "redundant information", "wrong reference", "incorrect reasoning")
KINDS = ("person", "model")  # of rater; never pooled
MIN_RATERS, MIN_DIALOGUES = 2, 50  # no verdict until this many raters have each finished this many
FACEVAL_PER_PAGE = 2
Answer = dict[str, Any]  # "score": a key of SCALE or None; "errors": some of ERRORS
Labelled = Mapping[str, Mapping[str, bool]]  # by id, then summary: has it a wrong person?


@dataclass
class Rater:
    """One answers file. Those of the first release have no kind, and are people's."""

    rater: str
    kind: str | None = None
    answers: dict[str, Answer] = field(default_factory=dict)  # given outside any sheet
    sheets: dict[str, dict[str, Answer]] = field(default_factory=dict)  # as each was last read


class RatingStudy:
    """Raters need only `items.json`. Which system wrote what is kept apart, in `key.json`."""

    def __init__(self, folder: Path) -> None:
        if not (folder / "items.json").is_file():
            raise CorefsumError(f"{folder}: not a rating study; it has no items.json")
        self.folder, self.returned = folder, folder / "returned"
        self.pages: list[dict[str, Any]] = read_json(folder / "items.json", ["pages"])["pages"]
        self.codes = {code for page in self.pages for code in page["summaries"]}
        self.lock = FileLock(folder / "answers.lock")

    @classmethod
    def create(
        cls,
        parent: Path,
        dialogues: Sequence[Dialogue],
        systems: Mapping[str, Mapping[str, str]],
        size: int = 100,
        seed: int = 0,
        faceval: Labelled | None = None,
    ) -> "RatingStudy":
        """The folder is named for its content: new summaries never inherit old answers.

        With `faceval`, the dialogues that it has labelled are chosen first.
        """
        labelled = faceval or {}
        chosen = sorted(dialogues, key=lambda d: (d.id not in labelled, digest([seed, d.id])))
        chosen = chosen[:size]
        if gap := next(((s, d.id) for s in systems for d in chosen if d.id not in systems[s]), ()):
            raise CorefsumError(f"{gap[0]} has no summary of the dialogue {gap[1]!r}")
        content = [[d.text, {s: systems[s][d.id] for s in systems}] for d in chosen]
        folder = parent / digest([seed, content, labelled] if labelled else [seed, content])[:6]
        ids = [dialogue.id for dialogue in chosen]
        if not (folder / "items.json").exists():
            pages, key = _shuffled(folder.name, chosen, systems, labelled, random.Random(seed))
            write_json(folder / "key.json", {"ids": ids, **key})
            write_json(folder / "items.json", {"pages": pages})
        elif (folder / "key.json").exists() and "ids" not in (
            key := read_json(folder / "key.json")
        ):
            write_json(folder / "key.json", {"ids": ids, **key})  # the first release stored none
        return cls(folder)

    def rater(self, name: str) -> Rater:
        """A file counts even if it was renamed on its way here."""
        if (path := self._answers_file(name)).exists():
            return _read_rater(path)
        renamed = (r for r in self._stored() if plain_name(r.rater) == plain_name(name))
        return next(renamed, Rater(" ".join(name.split())))

    def raters(self) -> list[Rater]:
        """One for each name, so that a copy of an answers file is no second rater."""
        names = {plain_name(rater.rater) for rater in self._stored()}
        return [self.rater(name) for name in sorted(names)]

    def _stored(self) -> list[Rater]:
        return [_read_rater(path) for path in sorted(self.folder.glob("answers-*.json"))]

    def answers(self, rater: str) -> dict[str, Answer]:
        """A sheet counts while it is in `returned`, and answers given outside it correct it."""
        stored = self.rater(rater)
        sheets = [sheet for file, sheet in stored.sheets.items() if (self.returned / file).exists()]
        return {
            code: answer for given in [*sheets, stored.answers] for code, answer in given.items()
        }

    def store(self, rater: Rater) -> None:
        if rater.kind not in KINDS:
            raise CorefsumError(f"A rater is a person or a model, not {rater.kind!r}")
        write_json(self._answers_file(rater.rater), asdict(rater))

    def _answers_file(self, rater: str) -> Path:
        if not (name := plain_name(rater)):
            raise CorefsumError("A rater needs a name")
        return self.folder / f"answers-{file_safe(name)}.json"

    def unfinished(self, rater: str) -> list[int]:
        """The pages on which some summary has no score from this rater."""
        scored = {code for code, given in self.answers(rater).items() if given["score"] is not None}
        return [n for n, page in enumerate(self.pages) if not scored >= page["summaries"].keys()]


def _read_rater(path: Path) -> Rater:
    return Rater(**read_json(path, ["rater", "answers"]))


def plain_name(rater: str) -> str:
    return " ".join(rater.casefold().split())


def file_safe(name: str) -> str:
    return f"{re.sub(r'[^a-z0-9]', '', name)[:20]}-{digest(name)[:6]}"


def _shuffled(
    name: str,
    dialogues: Sequence[Dialogue],
    systems: Mapping[str, Mapping[str, str]],
    labelled: Labelled,
    shuffler: random.Random,
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The pages and their key. Summaries that read the same are one item."""
    pages, writers_of, wrong_person = [], dict[str, list[str]](), dict[str, bool]()
    for number, dialogue in enumerate(dialogues, 1):
        theirs = {_as_read(text): wrong for text, wrong in labelled.get(dialogue.id, {}).items()}
        mixed_in = shuffler.sample(sorted(theirs), min(FACEVAL_PER_PAGE, len(theirs)))
        writers: dict[str, list[str]] = {text: [] for text in mixed_in}
        for system in sorted(systems):
            writers.setdefault(_as_read(systems[system][dialogue.id]), []).append(system)
        order = shuffler.sample(sorted(writers), len(writers))
        summaries = {f"item-{name}-{number}-{slot}": text for slot, text in enumerate(order, 1)}
        pages.append(
            {"dialogue": dialogue.text, "reference": dialogue.summary, "summaries": summaries}
        )
        writers_of |= {code: writers[text] for code, text in summaries.items()}
        wrong_person |= {code: theirs[text] for code, text in summaries.items() if text in mixed_in}
    return pages, {"systems": writers_of, "faceval": wrong_person}


def _as_read(summary: str) -> str:
    return " ".join(unicodedata.normalize("NFC", summary).split())
