"""A note, the turns that it rests on, and whether a later note changes it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from corefsum.coref import words
from corefsum.data.dialogue import Dialogue

ACTION, DECISION, POINT = "action", "decision", "point"
MOST_TURNS = 4  # that a note cites
LEAST_GAIN = 0.5  # a further turn is cited for one word that at most two of the turns have
STEM = 5  # letters
REPORTING = "says said asks suggests thinks wants agrees agreed proposes reports"
UNSPECIFIC = words.FUNCTION_WORDS | words.PRONOUNS | words.CLITICS | set(REPORTING.split())
CHANGE = re.compile(
    r"\b(mov(es?|ed)|chang(es?|ed)|instead|postpon|cancel|dropped|no longer|now|after all|switch"
    r"|revers|replac|tak(es|ing|e) over|called off|brought forward|resched|push(ed|es))",
    re.I,
)
WHEN = re.compile(
    r"\b(\w*\d\w*|(mon|tues|wednes|thurs|fri|satur|sun)day|today|tomorrow|tonight|(?-i:May)|january"
    r"|february|march|april|june|july|august|(septem|octo|novem|decem)ber)\b",
    re.I,
)
RECENT = 20  # earlier notes with a word in common that are compared, so that time stays linear


@dataclass(frozen=True)
class Note:
    """One sentence about a dialogue. `kind` is "action", "decision" or "point"."""

    text: str
    kind: str
    turns: list[int]  # of the dialogue, from 0
    changed_by: int | None = None  # the place, among the notes, of a later one on the same matter
    is_quote: bool = False  # whether `text` is the turns' own words

    @property
    def owner(self) -> str | None:
        """Who is to do an action."""
        if self.is_quote:  # whoever last says that they will do it
            found = re.findall(
                r"(?:^|” )([^“”]{1,80}): “[^”]*\b(?i:I['’]?ll|I will|I can)\b(?!['’])", self.text
            )
        else:
            found = re.findall(
                r"^(.{1,80}?) (?:will|won['’]t|is to|is going to|has to)\b", self.text
            )
        return found[-1] if found and self.kind == ACTION else None


def evidence(text: str, dialogue: Dialogue) -> list[int]:
    """A few turns that together hold most of the text's words. Rare words count most."""
    wanted = stems_of(text)
    held = [stems_of(f"{speaker} {said}") & wanted for speaker, said in dialogue.turns]
    bearers = Counter(stem for stems in held for stem in stems)
    cited: list[int] = []
    while len(cited) < MOST_TURNS:
        gains = [sum(1 / bearers[stem] for stem in sorted(stems & wanted)) for stems in held]
        if not any(gains) or (cited and max(gains) < LEAST_GAIN):
            break
        best = [place for place, gain in enumerate(gains) if gain == max(gains)]
        # Of equal turns, an answer to the first is the likeliest to be on the same matter.
        cited.append(min(best, key=lambda place: abs(place - cited[0] - 0.75) if cited else place))
        wanted -= held[cited[-1]]
    return sorted(cited)


def with_changes_marked(notes: Sequence[Note], speakers: Sequence[str]) -> list[Note]:
    """Point each decision or action to a later note that settles its matter differently."""
    marked, names = list(notes), stems_of(" ".join(speakers))
    matters = (stems_of(CHANGE.sub("", WHEN.sub("", note.text))) - names for note in notes)
    topics = [{stem[:4] for stem in own} for own in matters]  # so that "open" meets "opening"
    about: dict[str, list[int]] = defaultdict(list)
    for place, note in enumerate(notes):
        for earlier in {other for stem in topics[place] for other in about[stem][-RECENT:]}:
            shared = len(topics[place] & topics[earlier])
            overlap = shared / min(len(topics[place]), len(topics[earlier]))
            if overlap >= 0.5 and _changes(note, notes[earlier], shared):
                marked[earlier] = replace(notes[earlier], changed_by=place)
        for stem in topics[place] if note.kind != POINT else ():
            about[stem].append(place)
    return marked


def _changes(later: Note, earlier: Note, shared_words: int) -> bool:
    if min(later.turns) <= max(earlier.turns) or later.text == earlier.text:
        return False
    old, new = ({m[0].lower() for m in WHEN.finditer(note.text)} for note in (earlier, later))
    has_other_date = bool(old and new - old)
    if CHANGE.search(later.text):
        return shared_words > 1 or has_other_date
    is_alike = later.kind == earlier.kind and later.owner == earlier.owner
    return is_alike and shared_words > 1 and has_other_date and bool(old - new)


def stems_of(text: str) -> set[str]:
    """The starts of the words that say what a text is about."""
    said = words.WORD.findall(text.lower())
    return {word.removesuffix("s")[:STEM] for word in said if word not in UNSPECIFIC}
