"""Whether a summary has somebody do what they last said that they cannot."""

import re

from corefsum.data.dialogue import Dialogue
from corefsum.inference.notes import stems_of

CLAUSE = r"(?:(?! (?:and|but|because|so|as|if) )[^.,;:!?—])*"
REFUSAL = re.compile(
    r"\bI(?: (?:really |just |actually )?(?:can['’]?t|cannot|won['’]t|will not|can no longer)"
    rf"|(?:['’]m| am) (?:not going|not able|unable) to)(?: be able to)? (\w+)({CLAUSE})",
    re.I,
)
RELENTING = re.compile(r"\b(I['’]ll|I will|I can(?!['’])|ok(ay)?|fine|sure|yes|all ?right)\b", re.I)
ASIDES = stems_of("anymore more longer sorry unfortunately either really actually")


def is_refused(sentence: str, read: Dialogue) -> bool:
    """As "Bob will drive her" is by "I can't drive you", unless Bob then gives in."""
    for place, (speaker, said) in enumerate(read.turns):
        for refusal in REFUSAL.finditer(said):
            verb, what = refusal.groups()
            will = rf"(?<!nor )\b{re.escape(speaker)} (?:will|is going to) {verb}\b({CLAUSE})"
            if not (claim := re.search(will, sentence, re.I)):
                continue
            later = [(speaker, said[refusal.end() :]), *read.turns[place + 1 :]]
            earlier = stems_of(read.text[: read.turn_starts[place]] + said[: refusal.end()])
            is_same_matter = stems_of(what) - ASIDES <= stems_of(sentence)
            # "I can't come" does not rule out a Sunday that is first proposed after it.
            is_new_plan = (stems_of(claim[1]) - earlier) & stems_of(read.text)
            gives_in = any(who == speaker and RELENTING.search(text) for who, text in later)
            if is_same_matter and not is_new_plan and not gives_in:
                return True
    return False
