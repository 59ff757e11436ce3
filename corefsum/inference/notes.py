"""A note, and the turns that it rests on."""

import re
from collections import Counter
from dataclasses import dataclass

from corefsum.coref import words
from corefsum.data.dialogue import Dialogue

ACTION, DECISION, POINT = "action", "decision", "point"
MOST_TURNS = 4  # that a note cites
LEAST_GAIN = 0.5  # a further turn is cited for one word that at most two of the turns have
STEM = 5  # letters
REPORTING = "says said asks suggests thinks wants agrees agreed proposes reports"
UNSPECIFIC = words.FUNCTION_WORDS | words.PRONOUNS | words.CLITICS | set(REPORTING.split())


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


def stems_of(text: str) -> set[str]:
    """The starts of the words that say what a text is about."""
    said = words.WORD.findall(text.lower())
    return {word.removesuffix("s")[:STEM] for word in said if word not in UNSPECIFIC}
