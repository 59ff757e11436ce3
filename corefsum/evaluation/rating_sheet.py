"""The rating study as a CSV sheet, for raters who prefer a spreadsheet."""

from pathlib import Path

from corefsum.data.rows import Row, parse_rows, read_text
from corefsum.data.spreadsheet import as_csv
from corefsum.errors import CorefsumError
from corefsum.evaluation.ratings import ERRORS, SCALE, Answer, RatingStudy
from corefsum.storage import write_text

MARKS = dict.fromkeys(("x", "y", "yes", "true", "1"), True)
MARKS |= dict.fromkeys(("", "n", "no", "false", "0"), False)


def write_sheet(study: RatingStudy, path: Path) -> Path:
    """A sheet that exists may hold answers, and is left alone."""
    rows = [
        [code, page["dialogue"], page["reference"], summary, "", *[""] * len(ERRORS)]
        for page in study.pages
        for code, summary in page["summaries"].items()
    ]
    if not path.exists():
        header = ["item", "dialogue", "reference", "summary", "score", *ERRORS]
        write_text(path, as_csv([header, *rows]))
    return path


def read_sheet(study: RatingStudy, path: Path, rater: str) -> int:
    """Store a filled sheet's answers, all or none, and return how many there were."""
    answers: dict[str, Answer | None] = {}
    if (rows := parse_rows(read_text(path), path, ["item"])) is None:
        raise CorefsumError(f"{path}: not a rating sheet; it has no 'item' column")
    for row in rows:
        code = row.cells["item"].strip()
        if code not in study.codes or code in answers:
            fault = "stands twice" if code in answers else "is not in this study"
            raise CorefsumError(f"{row.place}: the item {code!r} {fault}")
        answers[code] = _answer(row)
    given = {code: answer for code, answer in answers.items() if answer}
    study.save(rater, given)
    return len(given)


def _answer(row: Row) -> Answer | None:
    if missing := [column for column in ("score", *ERRORS) if column not in row.cells]:
        raise CorefsumError(f"{row.place}: the column {missing[0]!r} is missing")
    marks = {error: row.cells[error].strip().lower() for error in ERRORS}
    if odd := [mark for mark in marks.values() if mark not in MARKS]:
        raise CorefsumError(f"{row.place}: mark an error with x or leave it empty, not {odd[0]!r}")
    errors, typed = [error for error in ERRORS if MARKS[marks[error]]], row.cells["score"].strip()
    if not typed and not errors:
        return None
    try:
        score = float(typed.replace(",", ".").replace("−", "-"))
    except ValueError:
        score = None
    if score not in SCALE:
        raise CorefsumError(f"{row.place}: the score must be -2, 0 or 2, not {typed!r}")
    return {"score": int(score), "errors": errors}
