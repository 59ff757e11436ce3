"""From what the model wrote about a passage to notes. A doubtful one gives way to a quotation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from corefsum.data.dialogue import Dialogue, Turn
from corefsum.inference.choosing import inventions, whole_sentences
from corefsum.inference.notes import ACTION, DECISION, Note, evidence, stems_of
from corefsum.inference.noteworthy import KINDS
from corefsum.inference.passages import Passage
from corefsum.inference.quoting import Sentence, quotation, sentences_of, split_turns, threads
from corefsum.model.reader import Reader

NOTHING = "Nothing to note."
MARK = re.compile(r"(?:^| )(Action|Decision|Point): ")
# These were chosen on the validation examples. docs/notes.md has the figures.
IN_ONE_SENTENCE = 0.9  # the model errs mostly where it joins words from several sentences
ASIDE = 0.03  # a sentence that is worth less is never quoted
SMALL_TALK = 0.15  # a note needs a sentence that is worth this
NOT_TO_MISS = 0.5  # a sentence that is worth more is quoted, if the model passed it over
LONGEST_ADDITION = 30  # words, of such a sentence
TRUST = 3  # the odds in favour of the kind that the model wrote


def notes_of(model: Reader, written: str, passage: Passage, wording: str) -> list[Note]:
    """`wording` is "written" for the model's sentences, "quoted" for the turns', or "mixed"."""
    said, covered = sentences_of(passage.quotable), set[int]()
    notes: dict[str, Note] = {}
    quotes: dict[frozenset[int], str] = {}  # sentences, and the kind that the model wrote
    for kind, text in _marked_sentences(model, written):
        if not (sources := _sources(text, said)):
            continue
        is_invented = inventions(text, passage.named)
        is_doubtful = is_invented or not _one_sentence_says(text, passage.named)
        if wording == "quoted" or (wording == "mixed" and is_doubtful):
            for thread in (thread for thread in sources if not covered.issuperset(thread)):
                overlapping = [other for other in quotes if not other.isdisjoint(thread)]
                kinds = [kind, *(quotes.pop(other) for other in overlapping)]
                quotes[frozenset(thread).union(*overlapping)] = min(kinds, key=KINDS.index)
        elif not is_invented:
            kind = _likely_kind([said[index] for thread in sources for index in thread], kind)
            notes.setdefault(text, Note(text, kind, evidence(text, passage.named)))
        covered.update(*sources)

    def quote(chosen: Sequence[int], kind: str | None) -> None:
        text, kind = quotation(said, chosen), _likely_kind([said[i] for i in chosen], kind)
        notes.setdefault(text, Note(text, kind, [said[i].place for i in chosen], is_quote=True))

    for chosen, kind in quotes.items():
        quote(sorted(chosen), kind)
    for index in _not_to_miss(said, has_notes=bool(notes)) if wording != "written" else ():
        stems, noted = stems_of(said[index].text), stems_of(" ".join(notes))
        if index not in covered and len(stems - noted) > len(stems) / 2:
            quote([index], None)
    return sorted((_in_dialogue(n, passage) for n in notes.values()), key=lambda n: n.turns[-1])


def _in_dialogue(note: Note, passage: Passage) -> Note:
    """With the speakers' own labels, and turns counted from the start of the whole dialogue."""
    turns = sorted({passage.pieces[place].place for place in note.turns})
    return replace(note, text=passage.stand_ins.restored(note.text), turns=turns)


def without_marks(written: str) -> str:
    """A short chat that reads like a meeting may draw the model into the style of notes."""
    return MARK.sub(" ", written).strip()


def _marked_sentences(model: Reader, written: str) -> Iterator[tuple[str, str]]:
    _, *marked = MARK.split(" ".join(whole_sentences(model, written)))
    return zip(map(str.lower, marked[::2]), marked[1::2], strict=True)


def _sources(text: str, said: Sequence[Sentence]) -> list[list[int]]:
    """The threads that a note was made from, less any small talk."""
    found = evidence(text, Dialogue("", tuple(Turn(one.speaker, one.text) for one in said)))
    kept = threads(said, [index for index in found if said[index].worth >= ASIDE])
    return [thread for thread in kept if max(said[index].worth for index in thread) >= SMALL_TALK]


def _not_to_miss(said: Sequence[Sentence], has_notes: bool) -> Iterator[int]:
    """The model knows small talk better. Where it noted nothing, no mere point is added."""
    for index, sentence in enumerate(said):
        chance = sentence.kinds
        worth = sentence.worth if has_notes else max(chance[ACTION], chance[DECISION])
        if worth > NOT_TO_MISS and len(sentence.text.split()) <= LONGEST_ADDITION:
            yield index


def _likely_kind(sources: Sequence[Sentence], written: str | None) -> str:
    """The kind that the model wrote stands, unless the sentences make another far likelier."""
    chance = {kind: max(one.kinds[kind] for one in sources) for kind in KINDS}
    return max(chance, key=lambda kind: chance[kind] * (TRUST if kind == written else 1))


def _one_sentence_says(text: str, read: Dialogue) -> bool:
    """Nearly all of the note's words are in one sentence, by whoever the note opens with."""
    wanted = stems_of(text)
    subject = next((speaker for speaker in read.speakers if text.startswith(f"{speaker} ")), None)
    spoken = ((read.turns[place].speaker, said) for place, said in split_turns(read))
    return any(
        len(wanted & stems_of(f"{speaker} {said}")) >= IN_ONE_SENTENCE * len(wanted)
        for speaker, said in spoken
        if subject in (None, speaker)
    )
