"""From what the model wrote about a passage to notes. A doubtful one gives way to a quotation."""

import re
from itertools import groupby

from corefsum.data.dialogue import Dialogue, Turn
from corefsum.inference.choosing import inventions, sentences, whole_sentences
from corefsum.inference.notes import Note, evidence, stems_of
from corefsum.inference.passages import Passage
from corefsum.model.reader import Reader

NOTHING = "Nothing to note."
MARK = re.compile(r"(?:^| )(Action|Decision|Point): ")
# The model errs mostly where it joins words from several turns. docs/notes.md has the figures.
IN_ONE_TURN = 0.9


def notes_of(model: Reader, written: str, passage: Passage, wording: str) -> list[Note]:
    """`wording` is "written" for the model's sentences, "quoted" for the turns', or "mixed"."""
    _, *marked = MARK.split(" ".join(whole_sentences(model, written)))
    notes: dict[str, Note] = {}
    for kind, text in zip(marked[::2], marked[1::2], strict=True):
        is_invented, cited = inventions(text, passage.named), evidence(text, passage.named)
        is_doubtful = is_invented or not _one_turn_says(text, passage.named)
        is_quote = wording == "quoted" or (wording == "mixed" and bool(is_doubtful))
        if is_quote:
            text, cited = _quotation(text, passage.quotable)
        if cited and (is_quote or not is_invented):
            turns = sorted({passage.pieces[place].place for place in cited})
            text = passage.stand_ins.restored(text)
            notes.setdefault(text, Note(text, kind.lower(), turns, is_quote=is_quote))
    return list(notes.values())


def _one_turn_says(text: str, read: Dialogue) -> bool:
    """Nearly all of the note's words are in one turn, by whoever the note opens with."""
    wanted = stems_of(text)
    subject = next((speaker for speaker in read.speakers if text.startswith(f"{speaker} ")), None)
    return any(
        len(wanted & stems_of(f"{speaker} {said}")) >= IN_ONE_TURN * len(wanted)
        for speaker, said in read.turns
        if subject in (None, speaker)
    )


def _quotation(text: str, read: Dialogue) -> tuple[str, list[int]]:
    """The sentences that a note was made from, and the places of their turns."""
    said = [(place, one) for place, turn in enumerate(read.turns) for one in sentences(turn.text)]
    by_sentence = Dialogue(read.id, tuple(Turn(read.turns[p].speaker, one) for p, one in said))
    chosen = evidence(text, by_sentence)
    quotes, places = [], []
    for place, own in groupby(chosen, key=lambda index: said[index][0]):
        first, *others = own
        words = " ".join(one for _, one in said[first : max(others, default=first) + 1])
        quotes.append(f"{read.turns[place].speaker}: “{words}”")
        places.append(place)
    return " ".join(quotes), places
