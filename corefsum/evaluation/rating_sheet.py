"""The CSV sheet that a rater hands back, from their page or from a spreadsheet."""

from pathlib import Path

from corefsum.chats.rows import Row, parse_rows, read_text
from corefsum.errors import CorefsumError, notice
from corefsum.evaluation.ratings import (
    ERRORS,
    KINDS,
    SCALE,
    Answer,
    Rater,
    RatingStudy,
    file_safe,
    plain_name,
)
from corefsum.evaluation.spreadsheet import as_csv
from corefsum.storage import write_text

MARKS = dict.fromkeys(("x", "y", "yes", "true", "1"), True)
MARKS |= dict.fromkeys(("", "n", "no", "false", "0"), False)


def write_sheet(study: RatingStudy, path: Path, rater: str = "", kind: str = "") -> Path:
    """A sheet that exists may hold answers, and is left alone."""
    rows = [
        [code, page["dialogue"], page["reference"], summary, "", *[""] * len(ERRORS), rater, kind]
        for page in study.pages
        for code, summary in page["summaries"].items()
    ]
    study.returned.mkdir(exist_ok=True)
    if not path.exists():
        header = ["item", "dialogue", "reference", "summary", "score", *ERRORS, "rater", "kind"]
        write_text(path, as_csv([header, *rows]))
    return path


def collect_sheets(study: RatingStudy) -> dict[str, int]:
    """Read every sheet in `returned`, and count its answers. A bad one stops no other."""
    known = {file: rater.rater for rater in study.raters() for file in rater.sheets}
    paths = [path for path in study.returned.glob("[!.~]*") if path.is_file()]
    for file in sorted(known.keys() - {path.name for path in paths}):
        notice(f"{file!r} has left {study.returned}, and no longer counts under that name")
    counts = {}
    for path in sorted(paths, key=lambda path: (path.name not in known, path.name)):
        try:
            counts[path.name] = read_sheet(study, path, path.stem)
        except CorefsumError as error:
            notice(f"Not read: {error}{'; its last good version counts' * (path.name in known)}")
    return counts


def read_sheet(study: RatingStudy, path: Path, rater: str) -> int:
    """Store a filled sheet's answers, all or none, and return how many there were.

    `rater` serves if the sheet names nobody. A sheet from elsewhere is copied to `returned`.
    """
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise CorefsumError(f"{path}: save it as CSV UTF-8")
    if (rows := parse_rows(text := read_text(path), path, ["item"])) is None:
        raise CorefsumError(f"{path}: not a rating sheet; it has no 'item' column")
    given, named, kind = _answers(study, rows), _one(rows, "rater"), _one(rows, "kind").lower()
    if kind and kind not in KINDS:
        raise CorefsumError(f"{path}: the kind must be person or model, not {kind!r}")
    is_returned = path.parent.resolve() == study.returned.resolve()
    file = path.name if is_returned else f"{file_safe(plain_name(named or rater))}-{path.name}"
    with study.lock:
        owner = study.rater(named or (_owner(study, file, given, rater) if is_returned else rater))
        _take_in(study, owner, file, given, kind)
        if not is_returned:
            write_text(study.returned / file, f"\ufeff{text}")
        for other in study.raters():  # the name in the sheet may have been corrected
            if plain_name(other.rater) != plain_name(owner.rater) and file in other.sheets:
                del other.sheets[file]
                study.store(other)
        study.store(owner)
    return len(given)


def _owner(study: RatingStudy, file: str, given: dict[str, Answer], name: str) -> str:
    """A sheet that names nobody stays with its rater when it is renamed or copied."""
    raters = study.raters()
    if known := [rater for rater in raters if file in rater.sheets]:
        return known[0].rater
    same = [r for r in raters if given and given in (r.answers, *r.sheets.values())]
    if study.answers(name) or not same:
        return name
    notice(
        f"{file!r} has exactly the answers of {same[0].rater!r}, so they count once; "
        "if it is another person's, write their name in a 'rater' column"
    )
    return same[0].rater


def _take_in(
    study: RatingStudy, owner: Rater, file: str, given: dict[str, Answer], kind: str
) -> None:
    """An answer given outside the sheet stands, until its row in the sheet is changed."""
    others = [name for name in owner.sheets if name != file and (study.returned / name).exists()]
    for name in others:
        if any(given.get(code, answer) != answer for code, answer in owner.sheets[name].items()):
            raise CorefsumError(
                f"{file!r} and {name!r} are both sheets of {owner.rater!r}, and disagree; "
                "delete one, or name each rater in a 'rater' column"
            )
    if kind and kind != (owner.kind or "person") and (others or owner.answers):
        raise CorefsumError(f"{file!r}: {owner.rater!r} is not a {kind} here; choose another name")
    if owner.kind is None:  # the first release copied a sheet's answers among the form's
        owner.answers = {code: own for code, own in owner.answers.items() if given.get(code) != own}
    before = {code: answer for sheet in owner.sheets.values() for code, answer in sheet.items()}
    changed = {code for code, answer in given.items() if before.get(code, answer) != answer}
    owner.answers = {code: own for code, own in owner.answers.items() if code not in changed}
    if kept := sum(given.get(code, own) != own for code, own in owner.answers.items()):
        notice(f"{file!r}: {kept} answer(s) differ from those in the answers file, which stand")
    owner.sheets.pop(file, None)  # the newest goes last
    owner.sheets[file], owner.kind = given, kind or owner.kind or "person"


def _one(rows: list[Row], column: str) -> str:
    """What a column says; one filled cell is enough."""
    said = {plain_name(cell): cell.strip() for row in rows if (cell := row.cells.get(column))}
    said.pop("", None)
    if len(said) > 1:
        raise CorefsumError(
            f"{rows[0].place}: a sheet has one {column}, not {[*said.values()][:2]}"
        )
    return next(iter(said.values()), "")


def _answers(study: RatingStudy, rows: list[Row]) -> dict[str, Answer]:
    answers: dict[str, Answer | None] = {}
    for row in rows:
        if not all(isinstance(cell, str) for cell in row.cells.values()):
            raise CorefsumError(f"{row.place}: a rating sheet is CSV")
        code = row.cells["item"].strip()
        if code not in study.codes or code in answers:
            fault = "stands twice" if code in answers else "is not in this study"
            raise CorefsumError(f"{row.place}: the item {code!r} {fault}")
        answers[code] = _answer(row)
    return {code: answer for code, answer in answers.items() if answer}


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
