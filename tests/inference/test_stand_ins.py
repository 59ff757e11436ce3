import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefsum import Dialogue, Turn
from corefsum.inference.stand_ins import NAMES, StandIns, is_plain_name


def chat(*lines):
    return Dialogue("1", tuple(Turn(*line.split(": ", 1)) for line in lines))


@pytest.mark.parametrize("name", ["Zoë", "Mom", "Dr. Ada Okafor", "Jan van Dam", "Mary-Jo O'Neil"])
def test_a_plain_name_is_left_alone(name):
    assert is_plain_name(name) and StandIns(chat(f"{name}: Hi")).names == {}


@pytest.mark.parametrize(
    "label", ["SPEAKER_07", "#Person2#", "+49 151 000111", "k8s_fan", "Agent", "Team Lead", "B"]
)
def test_a_label_is_read_as_a_name_and_comes_back(label):
    dialogue = chat(f"{label}: I will call.", f"Ida: Good, @{label} calls.")
    stand_ins = StandIns(dialogue)
    assert stand_ins.dialogue(dialogue).text == "Alex: I will call.\nIda: Good, Alex calls."
    assert stand_ins.restored("Alex's call is on.") == f"{label}'s call is on."


def test_me_and_you_come_back_as_english_and_stay_words_in_the_chat():
    dialogue = chat("Me: You water my plants.", "You: Me? Fine.")
    stand_ins = StandIns(dialogue)
    assert stand_ins.dialogue(dialogue).text == "Alex: You water my plants.\nSam: Me? Fine."
    restored = stand_ins.restored("Sam waters Alex's plants. Alex is away.")
    assert restored == "The reader waters the writer's plants. The writer is away."


@pytest.mark.parametrize(
    ("lines", "names"),
    [
        (["S1: Priya, can you book it?", "S2: Yes.", "S3: Good."], {"S2": "Priya"}),
        (["S1: I booked it.", "S2: Thanks, Ravi.", "S3: Good."], {"S1": "Ravi"}),
        (["S1: Good morning, Mr. Reed.", "S2: My name is Reed."], {"S2": "Mr. Reed"}),
        (["anna_k92: Done.", "Bo: Anna is quick."], {"anna_k92": "Anna"}),
        (["Ann Lee (she/her): Hi", "TOM: Hi"], {"Ann Lee (she/her)": "Ann Lee", "TOM": "Tom"}),
        (["S1: I'm Italian.", "S2: Did you see Priya?"], {}),
        (["S1: Hi", "Tom: Hello", "S2: Thanks, Tom."], {}),
        (["tom: Hi", "Tom Lee: Hello"], {}),
    ],
)
def test_somebody_who_is_also_called_by_name_keeps_that_name(lines, names):
    found = StandIns(chat(*lines)).names
    assert {label: name for label, name in found.items() if name not in NAMES.split()[:5]} == names


@given(st.lists(st.sampled_from(NAMES.split()[:12])), st.integers(1, 30))
def test_a_stand_in_is_no_word_of_the_chat_and_no_other_speakers(mentioned, speakers):
    said = "we saw " + " and ".join(mentioned).lower()
    names = StandIns(chat(*(f"S{n}: {said}" for n in range(speakers)))).names
    assert len(set(names.values())) == speakers and not set(names.values()) & set(mentioned)
