"""The rules that turn what the model wrote into notes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corefsum import Dialogue, Note, Turn, as_dialogue
from corefsum.inference.changes import with_changes_marked, without_points
from corefsum.inference.noteworthy import KINDS, chances
from corefsum.inference.passages import _is_better_bare
from corefsum.inference.quoting import quotation, sentences_of, threads

SENTENCES = [
    "The spring fair is on 2 June.",
    "The spring fair moves to 9 June.",
    "Ann will bake the cake.",
    "Ann can't make the cake after all.",
    "The roof leaks.",
]


@pytest.mark.parametrize(
    ("earlier", "later", "is_change"),
    [
        ("The spring fair is on 2 June.", "The spring fair moves to 9 June.", True),
        ("The spring fair is on 2 June.", "The spring fair will be held on 9 June.", True),
        ("The spring fair is on 2 June.", "The spring fair is cancelled.", True),
        ("The spring fair is on 2 June.", "The spring fair will be held on the 2nd.", False),
        ("The spring fair is on 2 June.", "The roof repair moves to 9 June.", False),
        ("We launch on the third of March.", "So, launch the twenty-fourth of March.", True),
        ("Delivery is at ten o'clock.", "Delivery is at half past one.", True),
        ("7.1 ships on Monday.", "7.1 goes out on Friday, not Monday.", True),
        ("Bo will draw up the rota.", "Bo: “Could someone take the rota?”", True),
        ("Bo will send the quote on Friday.", "Ann will send the photos on Monday.", False),
    ],
)
def test_a_later_note_on_the_same_matter_marks_the_earlier(earlier, later, is_change):
    notes = [Note(earlier, "decision", [0]), Note(later, "decision", [9])]
    assert with_changes_marked(notes, ["Ann", "Bo"])[0].changed_by == (1 if is_change else None)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(SENTENCES), st.sampled_from(KINDS)), max_size=8))
def test_brief_notes_lose_no_mark_of_a_change(written):
    notes = [Note(text, kind, [3 * place]) for place, (text, kind) in enumerate(written)]
    marked = with_changes_marked(notes, ["Ann"])
    brief = without_points(marked)

    def changes(notes):
        changed = (n for n in notes if n.changed_by is not None and n.kind != "point")
        return [(note.turns, notes[note.changed_by].turns) for note in changed]

    assert changes(brief) == changes(marked)
    assert all(earlier < later for earlier, later in changes(brief))


def test_a_promise_is_worth_a_note_and_a_pleasantry_is_not():
    promise, pleasantry = chances(
        ["I'll send the signed lease to the bank by Friday.", "Haha, nice!"]
    )
    assert promise["action"] > 0.5 and sum(pleasantry.values()) < 0.05


@pytest.mark.parametrize(
    ("sentence", "is_decision"),
    [
        ("We decided to drop the tablet app at launch.", True),
        ("Right, we've agreed not to hire a second van.", True),
        ("Decision: the blue logo stays.", True),
        ("So we decided to drop the tablet app?", False),
        ("If we decided to drop the tablet app, sales would fall.", False),
        ("We agreed on that.", False),
    ],
)
def test_a_decision_in_so_many_words_counts_as_one(sentence, is_decision):
    assert (chances([sentence])[0]["decision"] > 0.5) == is_decision


def test_a_quotation_never_runs_unrelated_sentences_together():
    said = sentences_of(
        as_dialogue(
            "Ann: Okay, so, who has the key? It's brass. We need it by 5 p.m. today.\n"
            "Bob: I'll bring it.\nAnn: Is it raining?\nBob: No. Good. Fine. The van is sold."
        )
    )
    assert threads(said, [0, 2, 3, 4, 8]) == [[0, 2, 3], [4], [8]]
    assert quotation(said, [0, 2, 3]) == (
        "Ann: “who has the key? … We need it by 5 p.m. today.” Bob: “I'll bring it.”"
    )


@pytest.mark.parametrize(
    ("speaker", "said", "is_bare"),
    [
        ("Ann", "Then he left.", False),
        ("Ann", "I saw Leo. Then he left.", False),
        ("Ann", "I saw Leo and he left.", True),
        ("Ann", "My brother rang. Then he left.", True),
        ("Ann", "His bus came and he left.", True),
        ("Leo", "Then he left.", True),
    ],
)
def test_a_guessed_name_is_quoted_only_where_it_helps(speaker, said, is_bare):
    dialogue = Dialogue("1", (Turn(speaker, said),))
    start = dialogue.text.index("he left")
    assert _is_better_bare(dialogue, (start, start + 2), "Leo") == is_bare
