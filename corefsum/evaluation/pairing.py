"""Pair predictions, from a file or a run record, with references, from a file or SAMSum."""

from pathlib import Path

from corefsum.chats.summary_files import Summaries, read_predictions, read_references
from corefsum.chats.tables import as_key
from corefsum.data.corpora import samsum
from corefsum.errors import CorefsumError, notice
from corefsum.evaluation.records import read_record

SAMSUM = "samsum"


def paired_summaries(
    predictions: str | Path, references: str | Path, prediction_column: str | None = None
) -> tuple[list[str], list[str | list[str]]]:
    """A dialogue with several references has a list of them."""
    [written], wanted = paired_systems([predictions], references, prediction_column)
    return written, wanted


def paired_systems(
    systems: list[str | Path], references: str | Path, prediction_column: str | None = None
) -> tuple[list[list[str]], list[str | list[str]]]:
    """Each system's summaries of the same dialogues, in the references' order."""
    ours = [_predictions(path, prediction_column) for path in systems]
    if prediction_column and all(one.column != as_key(prediction_column) for one in ours):
        raise CorefsumError(f"{ours[-1].source}: no column named {prediction_column!r}")
    is_samsum = references == SAMSUM and not Path(SAMSUM).is_file()
    theirs = _samsum_split(ours[0].ids) if is_samsum else read_references(references)
    placed = [
        _by_position(one, theirs)
        if one.ids is None or (theirs.ids is None and not _is_record(path))
        else _by_id(one, theirs, may_be_part=is_samsum or _is_record(path))
        for path, one in zip(systems, ours, strict=True)
    ]
    for one, places in zip(ours, placed, strict=True):
        if places.keys() != placed[0].keys():
            raise CorefsumError(
                f"{one.source} and {ours[0].source} summarize different dialogues ({len(places)} "
                f"and {len(placed[0])}, with {len(places.keys() & placed[0].keys())} in common)"
            )
        if not any(places.values()):
            notice(f"{one.source}: every prediction is empty, so every score is 0")
    chosen = sorted(placed[0])
    if empty := [place for place in chosen if not any(theirs.texts[place])]:
        raise CorefsumError(f"{theirs.source}: reference {empty[0] + 1} is empty")
    if len(chosen) < len(theirs.texts):
        notice(f"Scoring {len(chosen):,} of the {len(theirs.texts):,} dialogues in {theirs.source}")
    wanted = [theirs.texts[place] for place in chosen]
    written = [[places[place] for place in chosen] for places in placed]
    return written, [texts if len(texts) > 1 else texts[0] for texts in wanted]


def _is_record(path: str | Path) -> bool:
    path = Path(path)
    is_its_file = path.name in ("run.json", "predictions.jsonl")
    return ((path.parent if is_its_file else path) / "run.json").is_file()


def _predictions(path: str | Path, column: str | None) -> Summaries:
    if _is_record(path) and Path(path).name != "predictions.jsonl":
        rows = read_record(Path(path) if Path(path).is_dir() else Path(path).parent).predictions
        return Summaries(str(path), [row["id"] for row in rows], [[row["summary"]] for row in rows])
    if Path(path).is_dir():
        raise CorefsumError(f"{path}: a folder, but not a run record: it has no run.json")
    return read_predictions(path, column)


def _samsum_split(ids: list[str] | None) -> Summaries:
    """The test split, unless more of these ids are in another."""
    corpus, given = samsum(), set(ids or ())
    split = max(
        ("test", "validation", "train"), key=lambda s: sum(d.id in given for d in corpus[s])
    )
    if split != "test":
        notice(f"These ids are in SAMSum's {split} split, so the scores are not test scores")
    texts = [[dialogue.summary or ""] for dialogue in corpus[split]]
    return Summaries(f"SAMSum's {split} split", [d.id for d in corpus[split]], texts)


def _by_id(ours: Summaries, theirs: Summaries, may_be_part: bool) -> dict[int, str]:
    """A record names the dialogues of a file without ids by their positions."""
    ids = theirs.ids or [str(number) for number in range(1, len(theirs.texts) + 1)]
    place_of, written = {name: place for place, name in enumerate(ids)}, ours.ids or []
    if theirs.ids is None and not place_of.keys() >= set(written):
        return _by_position(ours, theirs)
    if unknown := [name for name in written if name not in place_of]:
        raise CorefsumError(f"{ours.source}: the id {unknown[0]!r} is not in {theirs.source}")
    missing = {*place_of.values()} - {place_of[name] for name in written}
    if missing - theirs.empty_dialogues and not may_be_part:
        raise _unequal(ours, theirs)
    if theirs.ids is None:
        notice(f"{theirs.source} has no ids, so the ids in {ours.source} are taken as positions")
    return {place_of[name]: "".join(text) for name, text in zip(written, ours.texts, strict=True)}


def _by_position(ours: Summaries, theirs: Summaries) -> dict[int, str]:
    places = list(range(len(theirs.texts)))
    if len(ours.texts) + ours.blank_lines < len(places):
        places = [place for place in places if place not in theirs.empty_dialogues]
    empty = len(places) - len(ours.texts)
    if not 0 <= empty <= ours.blank_lines:
        raise _unequal(ours, theirs)
    if ours.ids or theirs.ids:
        bare, named = (theirs, ours) if ours.ids else (ours, theirs)
        notice(f"{bare.source} has no ids, so it is paired with {named.source} by position")
    if empty:
        notice(f"{ours.source}: took the last {empty} blank line(s) as empty summaries")
    return dict(zip(places, [*map("".join, ours.texts), *[""] * empty], strict=True))


def _unequal(ours: Summaries, theirs: Summaries) -> CorefsumError:
    return CorefsumError(
        f"{ours.source} has {len(ours.texts)} summaries, "
        f"but {theirs.source} has {len(theirs.texts)}"
    )
