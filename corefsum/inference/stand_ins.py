"""Plain names that the shipped model reads in place of labels such as `SPEAKER_02` or `Me`.

It learned from chats between people with first names, and garbles anything else.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from corefsum.coref import words
from corefsum.coref.exchange import names_pattern
from corefsum.coref.names import NOT_NAMES
from corefsum.coref.people import OTHER_CAPITALS
from corefsum.data.dialogue import Dialogue, Turn

# The first ones suit either sex, so that they contradict no "he" or "she" in the chat.
NAMES = """Alex Sam Chris Jamie Robin Taylor Casey Morgan Charlie Riley Kelly Terry Leslie Dana
Jesse Blake Quinn Avery Tracy Ashley Andy Cameron Logan Parker Shannon Anna Tom Emma Peter Laura
David Sarah Paul Julia Simon Nina Adam Lucy Eric Helen Kevin Maria Oliver Alice Daniel Clara Henry
Diana Martin Linda Oscar Monica Philip Nora Ryan Olivia Steven Rachel Tim Sophie Victor Tina Walter
Zoe"""
# A phrase in the third person fits wherever the model put a name; "I" and "you" would not.
PHRASES = {"me": "the writer", "i": "the writer", "you": "the reader", "unknown": "someone"}
ROLE_WORDS = """admin advisor agent ai analyst assistant attorney bot boss buyer caller candidate
captain cashier chair chairman chairwoman chatbot client clerk coach counsel customer design
designer developer director doctor driver employee engineer expert facilitator finance gpt grad
guest host hr human industrial instructor interface interviewee interviewer judge landlord lead
leader manager marketing member minister mod moderator narrator nurse officer operator organizer
owner participant patient person phd postdoc presenter president product professor project
receptionist recruiter rep representative reporter sales secretary seller service speaker spk staff
student supervisor support system teacher team tech technician tenant therapist tutor undergrad user
visitor waiter witness"""
ROLES = frozenset(ROLE_WORDS.split())
NO_NAME = ROLES | NOT_NAMES | {*OTHER_CAPITALS.split(), "everyone", "folks", "there", "again"}
PARTICLES = {"al", "bin", "da", "de", "del", "den", "der", "di", "la", "le", "van", "von"}
LETTERS = re.compile(r"[^\W\d_]+")
PLAIN = re.compile(r"[^\W\d_]+(?:(?:\.? |[-'’])[^\W\d_]+){0,3}\.?")
TITLE = r"(?:(?:Mr|Mrs|Ms|Miss|Dr)\.? )"
NAME = rf"(?P<name>{TITLE}?[A-Z][a-z]+)\b"
# Ways of naming somebody, and whom each names: its own speaker, or the one before or after.
NAMINGS = [
    (rf"\b(?i:my name is|my name['’]s|call me) {NAME}", 0),
    (rf"\b(?i:this is|it['’]s) {NAME} (?:here|speaking|calling|from)\b", 0),
    (rf"\bI(?:['’]m| am) {NAME}(?<!ian)(?<!can)(?<!ish)(?<!ese)(?<!nch)(?:[,.]| from\b)", 0),
    (rf"\b(?i:thanks|thank you|well done|good point),? {NAME}(?:[,.!]|$)", -1),
    (rf"\b(?i:hi|hello|hey|morning|afternoon|over to you),? {NAME}(?:[,.!]|$)", 1),
    (rf"(?:^|[.!?] ){NAME}, (?:can|could|will|would|do|did|are|have|what do) you\b", 1),
    (rf"\byou\b[^.!?,A-Z]{{0,60}}, {NAME}\?", 1),
]


class StandIns:
    """For one dialogue: a name for each speaker who lacks a plain one, and the way back."""

    def __init__(self, dialogue: Dialogue) -> None:
        labels = [speaker for speaker in dialogue.speakers if not is_plain_name(speaker)]
        known = _known_names(dialogue, labels) if labels else {}
        said = set(LETTERS.findall(dialogue.text.lower()))
        unused = (name for name in NAMES.split() if name.lower() not in said)
        # In a crowd larger than our list, the last speakers keep their labels.
        chosen = {label: known.get(label) or next(unused, None) for label in labels}
        self.names = {label: name for label, name in chosen.items() if name}
        self.labels = {name: label for label, name in self.names.items()}

    def dialogue(self, dialogue: Dialogue) -> Dialogue:
        """As the model should read it."""
        turns = (Turn(self.names.get(who, who), self.text(said)) for who, said in dialogue.turns)
        return Dialogue(dialogue.id, tuple(turns)) if self.names else dialogue

    def text(self, text: str) -> str:
        """A label such as `A`, `Me` or `user` is also a word, and means a person only after @."""
        forms = {}
        for label, name in self.names.items():
            forms[f"@{label.lstrip('@')}"] = name
            is_word = len(label) < 3 or label.lower() in PHRASES or label in NO_NAME
            forms |= {} if is_word else {label: name}
        return names_pattern(forms).sub(lambda form: forms[form[0]], text) if forms else text

    def restored(self, summary: str) -> str:
        """With the chat's own labels."""

        def label(found: re.Match[str]) -> str:
            own = self.labels[found["name"]]
            phrase = PHRASES.get(own.lower(), own)
            opens_sentence = f". {summary[: found.start()]}".endswith((". ", "! ", "? "))
            return phrase.capitalize() if opens_sentence and phrase != own else phrase

        if not self.labels:
            return summary
        return re.sub(f"{TITLE}?(?P<name>{names_pattern(self.labels).pattern})", label, summary)


def is_plain_name(speaker: str) -> bool:
    if not PLAIN.fullmatch(speaker) or speaker.lower() in PHRASES or speaker.isupper():
        return False
    parts = [part for part in speaker.split() if part not in PARTICLES]
    is_titled = len(parts) > 1 and parts[0].lower() in words.TITLES and len(parts[1]) > 1
    has_role = any(part.lower() in ROLES for part in parts[is_titled:])
    return bool(parts) and all(part[0].isupper() for part in parts) and not has_role


def _known_names(dialogue: Dialogue, labels: list[str]) -> dict[str, str]:
    """What the chat itself calls these speakers. A second name would split them in two."""
    said = set(LETTERS.findall(" ".join(turn.text for turn in dialogue.turns)))
    heard: dict[str, Counter[str]] = defaultdict(Counter)
    for label, name in _namings(dialogue):
        heard[label][name] += 1
    found = {}
    for label in labels:
        bare = re.sub(r"\s*\(.*", "", label).lstrip("@~ ")  # "Ann Lee (she/her)"
        bare = bare.title() if bare.islower() or bare.isupper() else bare
        parts = LETTERS.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).title())
        if len(bare) > 2 and is_plain_name(bare):
            found[label] = bare
        elif called := [p for p in parts if p in said and len(p) > 2 and p.lower() not in NO_NAME]:
            found[label] = called[0]  # `anna_k92`, whom the others call Anna
        elif heard[label]:
            found[label] = heard[label].most_common(1)[0][0]
    bearers = Counter(found.values())
    bearers.update(part for name in set(dialogue.speakers) - set(labels) for part in name.split())
    return {label: name for label, name in found.items() if bearers[name] == 1}


def _namings(dialogue: Dialogue) -> Iterator[tuple[str, str]]:
    """Each speaker who gives their name or is called by it, with that name."""
    turns = dialogue.turns
    for index, (speaker, text) in enumerate(turns):
        for pattern, step in NAMINGS:
            for naming in re.finditer(pattern, text):
                if step and len(dialogue.speakers) == 2:
                    (named,) = set(dialogue.speakers) - {speaker}
                else:
                    named = turns[index + step].speaker if 0 <= index + step < len(turns) else ""
                is_name = naming["name"].split()[-1].lower() not in NO_NAME
                if is_name and (named == speaker) == (step == 0):
                    yield named, naming["name"]
