"""The names in a dialogue, and whether two of them could be one person's."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from corefsum.coref import words
from corefsum.data.dialogue import Dialogue

NOT_TAGS = words.PRONOUNS | words.ROLES | words.TITLES  # a speaker may be called Will
NOT_NAMES = NOT_TAGS | words.OPENERS | words.FUNCTION_WORDS - {"don"}
GENDERS = {"mr": "he", "uncle": "he", "mrs": "she", "ms": "she", "miss": "she", "aunt": "she"}
LONGEST_NAME = 4  # words; more capitals in a row are a headline
# A word that may be capitalised, with the article or the title before it.
WORD = re.compile(
    rf"\b(?:(?P<article>(?i:the|an?) )|(?P<title>(?i:{'|'.join(sorted(words.TITLES))}))\.? )?"
    r"(?P<word>(?![a-z])(?:O['’])?\w+)"
)
NEGATION = re.compile(r"['’]t\b")
UNHEARD = re.compile(r"(.)(?=\1)|[aeiou](?=[aeiou])")
PET_ENDING = re.compile(r"(?<=\w{3})(?:ie|y)$|(?<=\w{2})s$")


class Name(NamedTuple):
    parts: tuple[str, ...]  # in lower case
    title: str = ""


def names_in(dialogue: Dialogue) -> dict[int, Name]:
    """By where each of its words ends: the whole name, in the utterances."""
    found = {}
    for start, (speaker, text) in zip(dialogue.turn_starts, dialogue.turns, strict=True):
        for run in _capitalised_runs(text):
            if len(run) <= LONGEST_NAME and not run[0]["article"]:  # "the Irishman" describes
                ends = (start + len(speaker) + len(": ") + word.end() for word in run)
                found.update(dict.fromkeys(ends, _name(run)))
    # A surname stands for the only full name that ends in it.
    families = defaultdict(set)
    for parts, _ in found.values():
        if len(parts) > 1:
            families[parts[-1:]].add(parts)
    only = {surname: family.pop() for surname, family in families.items() if len(family) == 1}
    return {end: Name(only.get(parts, parts), title) for end, (parts, title) in found.items()}


def speakers_name(speaker: str) -> Name | None:
    """Tags such as "Mum", "A" and "#Person1#" do not say what the speaker is called."""
    found = WORD.finditer(speaker.title())
    parts = [word for word in found if _is_name_word(word, NOT_TAGS) and len(word["word"]) > 1]
    return _name(parts[:LONGEST_NAME]) if parts else None


def could_be_one(first: Name, second: Name) -> bool:
    """Whether each word of the shorter name is a form of a word of the longer."""
    if {GENDERS.get(first.title), GENDERS.get(second.title)} == {"he", "she"}:
        return False
    short, long = sorted((first.parts, second.parts), key=len)
    # In "Luckily Tom" and "Tom Baird", a capital that only opens a sentence looked like a name's.
    overlap = short[-1] == long[0] or long[-1] == short[0]
    return overlap or all(any(_are_forms(part, other) for other in long) for part in short)


def could_be_speaker(name: Name, speaker: str) -> bool:
    own = speakers_name(speaker)
    if own is None or could_be_one(name, own):
        return True
    # One gives only a first name, and the other only a surname: "John" may be "Mr Smith".
    return len(name.parts) == len(own.parts) == 1 and bool(name.title) != bool(own.title)


def joined(known: Collection[Name], new: Collection[Name]) -> set[Name] | None:
    """One person's names, or None if these are two people's."""
    if not all(could_be_one(first, second) for first in known for second in new):
        return None
    return fullest({*known, *new})


def fullest(names: Collection[Name]) -> set[Name]:
    """Only "Tom Baird" of it and "Tom", so that "Baird" can still join them."""
    return {n for n in names if n.title or not any({*n.parts} < {*o.parts} for o in names)}


def _capitalised_runs(text: str) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for word in WORD.finditer(text):
        if not word["word"][0].isupper() or not _is_name_word(word):
            continue
        if run and text[run[-1].end() : word.start("word")] not in (" ", "-"):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _is_name_word(match: re.Match[str], others: frozenset[str] = NOT_NAMES) -> bool:
    word = match["word"].lower()
    if word in others or any(map(str.isdigit, word)):
        return False
    return not NEGATION.match(match.string, match.end())


def _name(run: list[re.Match[str]]) -> Name:
    return Name(tuple(word["word"].lower() for word in run), (run[0]["title"] or "").lower())


def _are_forms(first: str, second: str) -> bool:
    """Meg and Megan, Beth and Elizabeth, Robbie and Robert, Bill and William; not Tim and Tom."""
    if any(first in forms and second in forms for forms in words.NICKNAMES):
        return True
    short, long = sorted((first, second), key=len)
    if long.startswith(short) or (len(short) > 2 and len(long) > len(short) + 2 and short in long):
        return True
    return _is_pet_form(first, second) or _is_pet_form(second, first)


def _is_pet_form(pet: str, name: str) -> bool:
    """Rosie of Rosy, Marty of Martin, and Ems of Emma; not Mary of Mark."""
    stem = PET_ENDING.sub("", pet)
    if stem == pet:
        return False
    if stem == PET_ENDING.sub("", name):
        return True
    is_telling = len(stem) > 3 or pet.endswith("s")
    return is_telling and _as_heard(name).startswith(_as_heard(stem))


def _as_heard(word: str) -> str:
    """Without doubled letters, and with only the last of several vowels."""
    return UNHEARD.sub("", word)
