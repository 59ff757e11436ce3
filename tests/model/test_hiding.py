"""The positive control: only the links may say who speaks."""

from collections import Counter

import pytest
from conftest import tiny_settings, tiny_study
from hypothesis import given
from hypothesis import strategies as st

from corefsum import Dialogue, Turn
from corefsum.coref.rules import resolve_by_rules, speaker_tags
from corefsum.model import hide_speakers, shuffle_clusters
from corefsum.settings import profile_settings
from corefsum.study.running import run
from corefsum.training.building import build_model
from tools.planted_links import planted_chats

SPEAKERS = st.sampled_from(["Al", "Bernadette Lee", "Zoë", "Someone"])
SAID = st.lists(st.sampled_from(["I", "you", "Al", "tea", "🙂", "\n", "my"])).map(" ".join)
CHATS = st.lists(st.builds(Turn, SPEAKERS, SAID), min_size=1, max_size=8)


def chat(*later):
    opening = Turn("Ann", "Hi"), Turn("Robert", "I left")
    return Dialogue("1", (*opening, *(Turn(name, "I won") for name in later)), "Ann beat Robert.")


def reader(tiny, name):
    settings = profile_settings("hidden-speakers", tiny_settings(tiny))
    return build_model(settings, name, 1, [(chat(), resolve_by_rules(chat()))])


def read(model, dialogue, clusters):
    return model.tokenizer.decode(model.example(dialogue, clusters).ids[1:-1]).split("\n ")


@given(CHATS)
def test_every_mention_keeps_its_turn_its_words_and_its_cluster(turns):
    dialogue = Dialogue("1", tuple(turns), "A summary.")
    clusters = resolve_by_rules(dialogue)
    hidden, carried = hide_speakers(dialogue, clusters)
    speakers = [turn.speaker for turn in turns]
    assert [turn.speaker for turn in hidden.turns] == [
        "Someone" if name in speakers[:index] else name for index, name in enumerate(speakers)
    ]

    def described(one, spans):
        tags = speaker_tags(one)
        return [(one.turn_at(a), "tag" if (a, b) in tags else one.text[a:b]) for a, b in spans]

    assert [described(hidden, c) for c in carried] == [described(dialogue, c) for c in clusters]
    assert hidden.summary == dialogue.summary


def test_a_mention_of_part_of_a_hidden_tag_becomes_the_whole_tag():
    dialogue = Dialogue("1", (Turn("Ann Marie Lee", "Hi"), Turn("Ann Marie Lee", "Bye")))
    hidden, carried = hide_speakers(dialogue, [[(0, 3), (18, 21), (28, 31)]])
    assert [hidden.text[start:end] for start, end in carried[0]] == ["Ann", "Someone"]


def test_named_writes_the_name_that_the_links_give_and_no_other(tiny):
    model, dialogue = reader(tiny, "named"), chat("Ann", "Robert")
    true = resolve_by_rules(dialogue)
    assert read(model, dialogue, true)[1:] == [
        "Robert: I Robert left",
        "Someone Ann: I Ann won",
        "Someone Robert: I Robert won",
    ]
    ann, robert = true
    exchanged = [ann[:1] + robert[2:], robert[:2] + ann[1:]]
    assert read(model, dialogue, exchanged)[2] == "Someone Robert: I Robert won"
    for nameless in ([], [ann[1:]]):
        assert read(model, dialogue, nameless)[2:] == ["Someone: I won"] * 2


@pytest.mark.parametrize("name", ["base", "gnn", "attention", "transformer", "named"])
def test_only_the_links_tell_who_spoke(tiny, name):
    model = reader(tiny, name)
    one, other = chat("Ann", "Robert"), chat("Robert", "Ann")
    assert model.example(one, []) == model.example(other, [])
    # The same links, by the order of their mentions, in two chats whose speakers differ.
    mentions = [sorted(sum(resolve_by_rules(dialogue), [])) for dialogue in (one, other)]
    twin = dict(zip(*mentions, strict=True))
    for seed in "abcdefgh":
        dealt = shuffle_clusters(resolve_by_rules(one), seed)
        alike = [[twin[span] for span in cluster] for cluster in dealt]
        assert model.example(one, dealt) == model.example(other, alike)
    if name != "base":
        assert len({str(model.example(d, resolve_by_rules(d))) for d in (one, other)}) == 2


def test_a_hidden_run_is_another_model_with_the_same_swap_test(tiny, trainings):
    plain, hidden = (run(tiny_study(tiny, hide_speakers=h), "base") for h in (False, True))
    assert len(trainings) == 2 and plain.run["data_sha256"] == hidden.run["data_sha256"]
    assert plain.run["validation_loss"] != hidden.run["validation_loss"]
    asked = [
        [(row["swap_own"] is None, row["swap_baseline"], row["speakers"]) for row in r.predictions]
        for r in (plain, hidden)
    ]
    assert asked[0] == asked[1] and not all(row[0] for row in asked[0])


def test_the_words_of_a_planted_chat_give_no_hint_of_who_promised(tiny):
    model, chats = reader(tiny, "attention"), planted_chats(300, "seed")
    places = Counter(one.speakers.index(one.turns[-1].speaker) for one in chats)
    assert len(places) == 3 and min(places.values()) > 75
    *hellos, (_, promise) = chats[0].turns
    alike = [Dialogue("", (*hellos, Turn(who, promise))) for who, _ in hellos]
    examples = [model.example(one, resolve_by_rules(one)) for one in alike]
    assert len({tuple(example.ids) for example in examples}) == 1
    assert len({tuple(example.links) for example in examples}) == 3
