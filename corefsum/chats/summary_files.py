"""Predictions and references from users' files: a summary a line, or rows."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from corefsum.chats import rows as table
from corefsum.chats.containers import DIALOGUE_COLUMNS
from corefsum.chats.opening import source_name
from corefsum.chats.tables import Row, as_key
from corefsum.errors import CorefsumError

PREDICTION = re.compile(
    r"(?<![a-z])(pred(ict(ed|ions?)|s)?|generat(ed|ions?)|hyp(o|othesis)?)(?![a-z])"
)
USUAL_COLUMNS = ("prediction", "predictions", "pred", "predicted_summary", "generated_summary")
NO_PREDICTION = re.compile(r"ref(erence)?s?(?![a-z])|gold|target|topic|title|prompt|source|input")
OURS = [as_key(key) for key in ("notes", "reason", "unknown_names")]  # of `summarize --json`
WORDS = re.compile(r"[^\W\d]\S* [^\W\d]")
ADVICE = "; name the predictions with --prediction-column"


class Summaries(NamedTuple):
    source: str
    ids: list[str] | None  # None if the file gives none
    texts: list[list[str]]  # for each dialogue
    blank_lines: int = 0  # at the file's end, where each may be an empty summary or nothing
    empty_dialogues: frozenset[int] = frozenset()  # their places; `summarize` leaves them out
    column: str | None = None  # where the predictions were


def read_predictions(path: str | Path, named: str | None) -> Summaries:
    wanted = [*filter(None, [named]), *table.SUMMARY_COLUMNS, *USUAL_COLUMNS]
    if isinstance(rows := table.read_rows(path, wanted, ADVICE), str):
        return _lines(rows, source_name(path))
    column = _prediction_column(rows, named)
    texts = [table.references_of(row, column)[:1] for row in table.complete(rows, [column], ADVICE)]
    return Summaries(source_name(path), _ids(rows), texts, column=column)


def read_references(path: str | Path) -> Summaries:
    """A dialogue's summaries may fill numbered columns, a list, or rows with one id."""
    if isinstance(rows := table.read_rows(path, table.SUMMARY_COLUMNS), str):
        return _lines(rows, source_name(path))
    first_rows: dict[str | int, Row] = {}
    texts: dict[str | int, list[str]] = {}
    for number, row in enumerate(table.complete(rows, table.SUMMARY_COLUMNS)):
        key = table.id_of(row, table.ID_COLUMNS) or number
        first_rows.setdefault(key, row)
        texts.setdefault(key, []).extend(table.references_of(row, None))
    dialogues = (str(row.get(DIALOGUE_COLUMNS)).strip() for row in first_rows.values())
    empty = frozenset(place for place, text in enumerate(dialogues) if text in ("", "[]"))
    return Summaries(source_name(path), _ids([*first_rows.values()]), [*texts.values()], 0, empty)


def _prediction_column(rows: list[Row], named: str | None) -> str:
    """A corpus with a column added still has its references under `summary`, so never assume."""
    keys = list(dict.fromkeys(key for row in rows for key in row.cells))
    if named and as_key(named) in keys:
        return as_key(named)
    cells = {key: [row.cells.get(key) for row in rows] for key in keys}
    texts = [key for key in keys if all(isinstance(c, str | list | None) for c in cells[key])]
    texts = [key for key in texts if key not in (*table.ID_COLUMNS, *DIALOGUE_COLUMNS, *OURS)]
    possible = [key for key in texts if PREDICTION.search(key)] or [
        key
        for key in texts
        if key in table.SUMMARY_COLUMNS
        or (not NO_PREDICTION.match(key) and any(WORDS.search(str(c)) for c in cells[key]))
    ]
    if len(possible) > 1:
        raise CorefsumError(
            f"{rows[0].place}: {table.listed(possible)} could each be the prediction{ADVICE}"
        )
    return possible[0] if possible else "summary"


def _ids(rows: list[Row]) -> list[str] | None:
    has_ids = any(table.id_of(row, table.ID_COLUMNS) for row in rows)
    return list(table.rows_by_id(rows, None)) if has_ids else None


def _lines(text: str, source: str) -> Summaries:
    end = "\n" if "\n" in text else "\r"
    lines = [unicodedata.normalize("NFC", line.strip()) for line in text.rstrip().split(end)]
    blank_lines = len(text.removesuffix(end).split(end)) - len(lines)
    return Summaries(source, None, [[line] for line in lines], blank_lines)
