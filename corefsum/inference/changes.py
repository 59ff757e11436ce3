"""Which notes a later one changes: a date that moves, an offer taken back, a task handed on."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from corefsum.inference.notes import DECISION, POINT, Note, stems_of

DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
MONTH = r"january|february|march|april|(?-i:May)|june|july|august|(?:septem|octo|novem|decem)ber"
NTH = (
    r"(?:twenty-|thirty-)?(?:first|second|third|(?:four|fif|six|seven|eigh|nin)(?:teen)?th)"
    r"|tenth|eleventh|twelfth|thirteenth|(?:twen|thir)tieth"
)
HOUR = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
# Two notes that give different values of one of these sorts may be about one thing that moved.
WHEN = re.compile(
    rf"\b(?:(?P<day>{DAY})|(?P<month>{MONTH})"
    rf"|(?P<date>\d\d?(?:st|nd|rd|th)|\d\d?(?= (?:{MONTH})\b)|(?<=the )(?:{NTH})(?= of|\W*$|[,.]))"
    rf"|(?P<time>\d\d?[:.]\d\d|\d\d? ?[ap]m|(?:{HOUR}) o['’]clock|half (?:past )?(?:{HOUR})))\b",
    re.I,
)
CHANGE = re.compile(
    r"\b(mov(es?|ed)|chang(es?|ed)|instead|postpon\w*|cancel\w*|drop(ped| the)|no longer|after all"
    r"|switch\w*|swap\w*|revers\w*|replac\w*|tak(es?|ing) (over|back)|withdraw\w*|called off"
    r"|scrap(ped)?|brought forward|resched\w*|push(ed|es)|(some|any)(one|body) (else|take)"
    rf"|(can['’]?t|cannot|won['’]t) (do|make)|, not (on |at |the )?(\d\w*|{DAY}|{HOUR}|{NTH}))\b",
    re.I,
)
VERSION = re.compile(r"\d+(?:\.\d+)+")  # "4.2" may be all the name that a release has
# Notes on quite different matters share these.
VAGUE = stems_of(
    f"""{HOUR.replace("|", " ")} twenty thirty forty fifty hundred thousand percent pounds half
    tomorrow tonight morning afternoon week month year day time next last end send write make take
    today put need look ask tell give bring call ring email check keep start come back like thing"""
)
RECENT = 20  # earlier notes with a word in common that are compared, so that time stays linear
RARE = 4  # a word that is in no more notes than this names one matter
NEARBY = 8  # words from a date or a word of change, within which its matter is named


class Reading(NamedTuple):
    """The words of a note that say what it is about."""

    matter: set[str]
    changed: set[str]  # those beside a word of change
    dated: set[str]  # those beside a date
    dates: dict[str | None, set[str]]  # by their sort


def with_changes_marked(notes: Sequence[Note], speakers: Sequence[str]) -> list[Note]:
    """Point each note that settles a matter to the last one that settles it differently."""
    marked, names = list(notes), stems_of(" ".join(speakers))
    read = [_read(note.text, names) for note in notes]
    bearers = Counter(stem for own in read for stem in own.matter)
    about: dict[str, list[int]] = defaultdict(list)
    for place, note in enumerate(notes):
        for earlier in sorted(
            {one for stem in read[place].matter for one in about[stem][-RECENT:]}
        ):
            is_later = min(note.turns) > max(notes[earlier].turns) + 1
            if is_later and _changes(read[place], read[earlier], bearers):
                marked[earlier] = replace(marked[earlier], changed_by=place)
                if marked[place].kind == POINT and marked[earlier].kind != POINT:
                    marked[place] = replace(note, kind=DECISION)  # so that --brief keeps it
        for stem in read[place].matter if marked[place].kind != POINT or read[place].dates else ():
            about[stem].append(place)
    return marked


def without_points(notes: Sequence[Note]) -> list[Note]:
    kept = [place for place, note in enumerate(notes) if note.kind != POINT]
    new_place: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    return [replace(notes[old], changed_by=new_place.get(notes[old].changed_by)) for old in kept]


def _changes(later: Reading, earlier: Reading, bearers: Counter[str]) -> bool:
    shared, old, new = later.matter & earlier.matter, earlier.dates, later.dates
    sorts = old.keys() & new.keys()
    if len(shared) < min(len(later.matter), len(earlier.matter)) / 2:
        shared = {stem for stem in shared if bearers[stem] <= RARE}
        sorts -= {"month"}  # too weak a sign, beside so few words
    has_moved = any(old[sort] - new[sort] and new[sort] - old[sort] for sort in sorts)
    return bool(shared & later.changed or (has_moved and shared & later.dated & earlier.dated))


def _read(text: str, names: set[str]) -> Reading:
    def matter(part: str) -> set[str]:
        rest = CHANGE.sub("", WHEN.sub("", part))
        stems = stems_of(rest) - names - VAGUE
        starts = {stem[:4] for stem in stems if len(stem) > 2}  # so that "open" meets "opening"
        return starts | set(VERSION.findall(rest))

    def beside(pattern: re.Pattern[str]) -> set[str]:
        spans = (found.span() for found in pattern.finditer(text))
        near = (text[:a].split()[-NEARBY:] + text[b:].split()[:NEARBY] for a, b in spans)
        return matter(" ".join(map(" ".join, near)))

    dates: dict[str | None, set[str]] = {}
    for date in WHEN.finditer(text):
        dates.setdefault(date.lastgroup, set()).add(re.sub(r"(?<=\d)\D\D$", "", date[0].lower()))
    return Reading(matter(text), beside(CHANGE), beside(WHEN), dates)
