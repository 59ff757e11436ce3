"""From dialogues to their summaries: a few sentences for a short chat, and notes for a long one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from corefsum.data.dialogue import Dialogue
from corefsum.errors import notice, progress
from corefsum.inference.changes import with_changes_marked, without_points
from corefsum.inference.choosing import best_summary, points_of
from corefsum.inference.loading import Loaded
from corefsum.inference.notes import Note
from corefsum.inference.parts import Piece, fitting_parts
from corefsum.inference.passages import Passage, cut_into_passages, with_names
from corefsum.inference.promises import with_missed_promises
from corefsum.inference.screening import has_little_to_say, is_english
from corefsum.inference.stand_ins import StandIns
from corefsum.inference.summary import Summary
from corefsum.inference.taking_notes import notes_of, without_marks
from corefsum.inference.writing import Task, in_order
from corefsum.model.reader import Reader

SHORT_CHAT = 512  # tokens. Nearly all of SAMSum, which taught the model to summarize, is shorter.
LONGEST_QUOTE = 300  # characters of a chat that is shown as it is, having nothing to summarize
RESOLVED_TOGETHER = 12  # passages


class Style(NamedTuple):
    brief: bool = False  # actions and decisions alone
    wording: str = "mixed"
    passage_tokens: int = 200  # the model writes about two notes, however much it is given


def each_summary(dialogues: Sequence[Dialogue], loaded: Loaded, style: Style) -> Iterator[Summary]:
    """In order, each as soon as it is done."""
    model = loaded.model
    if model.recipe.resolver == "released" and model.fusion.uses_links:
        notice(
            "This model learned from the authors' links; the default resolver stands in for them"
        )
    tasks_of = partial(_shipped_tasks, style=style) if loaded.is_shipped else _tasks_in_parts
    tasks = (task for dialogue in dialogues for task in tasks_of(model, dialogue))
    characters = sum(len(dialogue.text) for dialogue in dialogues)
    with progress(None, "summarizing", total=characters, unit="char", unit_scale=True) as bar:
        yield from filter(None, in_order(loaded, tasks, bar))


def blank_summary(model: Reader, dialogue: Dialogue) -> Summary:
    return Summary(dialogue, (), [], model.recipe.any_chat_resolver)


def _tasks_in_parts(model: Reader, dialogue: Dialogue) -> Iterator[Task]:
    """Any model's own summary of each part that fits its window."""
    parts, written = list(fitting_parts(model, dialogue)), list[str]()
    if len(parts) > 1:
        notice(f"Dialogue {dialogue.id} is too long to read at once: {len(parts)} parts")
    for part in parts:
        yield Task(part.example, lambda texts: written.append(texts[0]), len(part.dialogue.text))

    def finish(_: list[str]) -> Summary:
        is_resolved = len(parts) == 1 and model.fusion.uses_links
        notes = [
            replace(note, turns=sorted({part.places[turn] for turn in note.turns}))
            for part, text in zip(parts, written, strict=True)
            for note in points_of(text, part.dialogue)
        ]
        summary = replace(blank_summary(model, dialogue), parts=tuple(written), notes=notes)
        return (
            replace(summary, clusters=parts[0].clusters, resolver=None) if is_resolved else summary
        )

    yield Task(None, finish)


def _shipped_tasks(model: Reader, dialogue: Dialogue, style: Style) -> Iterator[Task]:
    blank, size = blank_summary(model, dialogue), len(dialogue.text)
    if not is_english(dialogue):
        reason = "it does not seem to be in English, and the model knows no other language"
        yield Task(None, lambda _: replace(blank, reason=reason), size)
    elif has_little_to_say(dialogue):
        own_words = replace(blank, parts=(" / ".join(dialogue.text.split("\n")),))
        nothing = replace(blank, reason="it has too few words to summarize")
        yield Task(
            None, lambda _: nothing if style.brief or size > LONGEST_QUOTE else own_words, size
        )
    elif not style.brief and (task := _summary_task(model, blank)):
        yield task
    else:
        yield from note_tasks(model, blank, style)


def _summary_task(model: Reader, blank: Summary) -> Task | None:
    """None unless the dialogue is a short chat, which the model can read at once."""
    dialogue = blank.dialogue
    if len(dialogue.text) > 20 * SHORT_CHAT:
        return None
    stand_ins = StandIns(dialogue)
    read = stand_ins.dialogue(dialogue)
    if model.count_tokens(read.text) > SHORT_CHAT:
        return None
    part, *further = fitting_parts(model, read)

    def finish(beams: list[str]) -> Summary:
        beams = list(map(without_marks, beams))
        if not (text := best_summary(model, beams, read)):
            limit = model.recipe.max_tokens
            return replace(blank, reason=f"no whole sentence fits in max_tokens={limit}")
        text = with_missed_promises(model, text, beams, read)
        notes = [replace(n, text=stand_ins.restored(n.text)) for n in points_of(text, read)]
        summary = replace(blank, parts=(stand_ins.restored(text),), notes=notes)
        return (
            summary if stand_ins.names else replace(summary, clusters=part.clusters, resolver=None)
        )

    return None if further else Task(part.example, finish, len(dialogue.text))


def note_tasks(model: Reader, blank: Summary, style: Style) -> Iterator[Task]:
    dialogue, notes, earlier = blank.dialogue, list[Note](), list[Piece]()
    passages = cut_into_passages(model, dialogue, style.passage_tokens)
    foreign = done = 0  # passages, and characters

    def take_notes(passage: Passage, beams: list[str]) -> None:
        notes.extend(notes_of(model, beams[0], passage, style.wording) if beams else [])

    while block := list(islice(passages, RESOLVED_TOGETHER)):
        for passage in with_names(model, block, earlier):
            said = Dialogue(dialogue.id, tuple(piece.turn for piece in passage.pieces))
            foreign += (is_foreign := not is_english(said))
            example = None if is_foreign or has_little_to_say(said) else passage.example(model)
            reached = dialogue.turn_starts[passage.pieces[-1].place]
            yield Task(example, partial(take_notes, passage), reached - done)
            done = reached
        earlier = block[-1]
    if foreign:
        notice(f"Dialogue {dialogue.id}: left out {foreign:,} passage(s) that are not in English")

    def finish(_: list[str]) -> Summary:
        kept = with_changes_marked(notes, dialogue.speakers)
        kept = without_points(kept) if style.brief else kept
        lacking = "no action or decision" if style.brief else "nothing to note"
        reason = None if kept else f"the model found {lacking} in it"
        parts = tuple(note.text for note in kept)
        return replace(blank, parts=parts, notes=kept, reason=reason, is_notes=True)

    yield Task(None, finish, len(dialogue.text) - done)
