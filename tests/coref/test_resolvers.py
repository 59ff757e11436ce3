import sqlite3
import time
import timeit
from contextlib import closing
from types import SimpleNamespace

import pytest
import torch
from conftest import needs_data
from hypothesis import given
from hypothesis import strategies as st

from corefsum import CorefsumError, Dialogue, Turn, resolve
from corefsum.backbone.pretrained import bare_tokenizer, load_bart, load_tokenizer
from corefsum.backbone.tokens import tokenize
from corefsum.chats.dialogues import as_dialogue
from corefsum.coref import authors_links, cache, encoder, friends, names, repair, resolvers
from corefsum.coref.agreement import against_gold, against_links, pair_scores, pairs
from corefsum.coref.features import windows, without_speaker_facts
from corefsum.coref.mentions import TAG, find_mentions
from corefsum.coref.resolvers import resolve_all
from corefsum.coref.rules import resolve_by_rules, speaker_words
from corefsum.coref.scorer import decode, trained_scorer
from corefsum.coref.weights import WEIGHTS
from corefsum.coref.words import WORD
from corefsum.data.corpora import chats_to_resolve, running_example, samsum
from corefsum.storage import cache_folder
from tools import train_resolver

needs_links = needs_data(
    "samsum/corpus.7z", "coref_dial_summ/val.source", "coref_dial_summ/test.source"
)
needs_friends = needs_data("friends/character-identification-dev.json")


def mentions(dialogue, clusters):
    return [[dialogue.text[start:end] for start, end in cluster] for cluster in clusters]


def spans(dialogue, *clusters):
    """Clusters from the numbers of words."""
    found = [word.span() for word in WORD.finditer(dialogue.text)]
    return [[found[number] for number in cluster] for cluster in clusters]


def test_rules_link_tags_i_you_and_names():
    chat = as_dialogue("Will Lee: Will you help me, May?\nMay: I will, Will. Is he yours?")
    assert mentions(chat, resolve_by_rules(chat)) == [
        ["Will Lee", "me", "Will", "yours"],
        ["you", "May", "May", "I"],
    ]


CHAT = as_dialogue("Ann: I saw Tom\nBob: I like him\nAnn: Tom said he likes you\nBob: ok")


def test_ensemble_keeps_the_first_reading_with_no_mixed_cluster():
    readings = {"\n": spans(CHAT, [0, 4]), ".": spans(CHAT, [0, 8]), " #": []}
    assert repair.ensemble(lambda _, separator: readings[separator], CHAT) == readings["."]
    assert repair.resolve_and_repair(lambda _, s: readings[s], CHAT, ()) == readings["\n"]


def test_a_long_chat_is_read_once():
    for repeats, expected in ((1, 3), (500, 1)):
        readings, chat = [], Dialogue("1", CHAT.turns * repeats)
        repair.resolve_and_repair(lambda _, s, r=readings: r.append(s) or spans(CHAT, [0, 4]), chat)
        assert len(readings) == expected


def test_reassigning_mends_unlinked_and_mixed_speaker_words():
    faulty = spans(CHAT, [0, 1, 4, 8, 13])
    assert list(repair.count_faults(CHAT, faulty).values()) == [2, 0, 1]
    assert repair.reassign_speaker_words(CHAT, faulty) == spans(CHAT, [0, 1, 8], [4, 5, 13, 14])


def test_merging_joins_a_speakers_and_a_names_clusters():
    split = spans(CHAT, [4, 5], [13, 14], [3, 7], [9, 11])
    assert repair.count_faults(CHAT, split)["split speakers"] == 1
    assert repair.merge_chains(CHAT, split) == spans(CHAT, [3, 7, 9, 11], [4, 5, 13, 14])


@st.composite
def dialogues_with_any_clusters(draw):
    said = st.lists(
        st.sampled_from(["I", "you", "he", "Tom", "Eve", "Ann", "Bob", "it"]), max_size=4
    )
    turns = st.builds(Turn, st.sampled_from(["Ann", "Bob", "Cy Ng"]), said.map(" ".join))
    dialogue = Dialogue("1", tuple(draw(st.lists(turns, min_size=1, max_size=7))))
    candidates = [word.span() for word in WORD.finditer(dialogue.text)] + [*speaker_words(dialogue)]
    return dialogue, draw(st.lists(st.lists(st.sampled_from(candidates), max_size=6), max_size=6))


@given(dialogues_with_any_clusters())
def test_repair_invariants(case):
    dialogue, clusters = case
    repaired = repair.resolve_and_repair(lambda *_: clusters, dialogue)
    everything = sum(repaired, [])
    assert all(0 <= start < end <= len(dialogue.text) for start, end in everything)
    assert len(everything) == len(set(everything))
    assert not any(repair.count_faults(dialogue, repaired).values())
    assert repair.resolve_and_repair(lambda *_: repaired, dialogue) == repaired


def test_pair_f1_by_hand():
    predicted, gold = pairs({1: "a", 2: "a", 3: "a"}), pairs({1: 0, 2: 0, 3: 1, 4: 1})
    assert pair_scores([(predicted, gold)]) == {"f1": 40.0, "errors": 3}
    assert pairs({1: 0, 2: 0, 3: 0}, adjacent=True) == {(1, 2), (2, 3)}


def test_default_resolver_does_what_rules_cannot(bart_base):
    found = mentions(running_example(), resolve(running_example()).clusters)
    assert ["Leo", "he"] in found
    assert ["Nina", "her", "Nina", "I", "I"] in found
    assert ["the spare key", "it", "it", "it", "it"] in found
    assert sum(path.stat().st_size for path in WEIGHTS.values()) < 5_000_000


def person(text):
    return [*names.names_in(Dialogue("1", (Turn("Zed", text),))).values()][-1]


ONE_PERSON = """Meg/Megan, Beth/Elizabeth, Robbie/Robert, Bill/William, Josie/Josy, Ems/Emma,
Pheebs/Phoebe, OMAR/Omar, Okafor/Ada Okafor, Dr. Okafor/Ada Okafor, Tom Reed/Thomas Reed,
Ask Omar/Tell Omar, Luckily Omar/Omar Said"""
TWO_PEOPLE = """Tim/Tom, Mary/Mark, Jan/Ian, Lucy/Lucas, Ada Okafor/Ben Okafor, Ada Okafor/Ada Reed,
Mr Reed/Mrs. Reed, Dr Reed/Omar, Zoë/Élise, O'Neil/O'Hara, Don/Dan, Christine/Christopher"""


@pytest.mark.parametrize("listed, expected", [(ONE_PERSON, True), (TWO_PEOPLE, False)])
def test_which_names_could_be_one_persons(listed, expected):
    for pair in listed.split(","):
        first, second = map(person, pair.strip().split("/"))
        assert names.could_be_one(first, second) == expected, pair
        assert names.could_be_one(second, first) == expected, pair


def decoded(text, antecedents):
    """Decode and repair with a scorer that is sure of these links: a word to the one before."""
    chat = as_dialogue(text)
    found = sorted(find_mentions(chat), key=lambda mention: mention.kind != TAG)
    heads = [chat.text[slice(*mention.head)] for mention in found]
    sure = torch.eye(len(found))
    for index, head in enumerate(heads):
        if antecedents.get(head) in heads[:index]:
            earlier = max(n for n in range(index) if heads[n] == antecedents[head])
            sure[index] = torch.eye(len(found))[earlier]
    clusters = decode(lambda _: sure.log(), [SimpleNamespace(mentions=found)])
    return mentions(chat, repair.resolve_and_repair(lambda *_: clusters, chat))


@pytest.mark.parametrize(
    "text, antecedents, expected",
    [
        ("Zed: Omar or Piet?", {"Piet": "Omar"}, []),
        (
            "Zed: Omar left, he said. Piet took his bag",
            {"he": "Omar", "Piet": "he", "his": "Piet"},
            [["Omar", "he"], ["Piet", "his"]],
        ),
        ("Zed: I met Omar", {"I": "Zed", "Omar": "I"}, [["Zed", "I"]]),
        ("Zed: Omar and I", {"I": "Omar"}, [["Zed", "I"]]),
        (
            "Zed: Chris, Christine, Christopher",
            {"Christine": "Chris", "Christopher": "Chris"},
            [["Chris", "Christine"]],
        ),
        ("Zed: Ada Okafor? Okafor, yes", {"Okafor": "Ada"}, [["Ada Okafor", "Okafor", "Okafor"]]),
        ("Zed: hi Bill\nWilliam: hi", {"Bill": "William"}, [["Bill", "William"]]),
        ("Zed: hi Mr Reed\nOmar: hi", {"Reed": "Omar"}, [["Reed", "Omar"]]),
        ("Zed: hi Honey\nOmar: hi", {"Honey": "Omar"}, [["Honey", "Omar"]]),
        # The tag takes one name, though repair joins the two clusters that it could come through.
        (
            "#Person1#: I am Omar, not Piet",
            {"Omar": "#Person1#", "Piet": "I"},
            [["#Person1#", "I", "Omar"]],
        ),
    ],
)
def test_decoding_keeps_people_apart_and_lets_their_other_names_join(text, antecedents, expected):
    assert decoded(text, antecedents) == expected


def test_merging_keeps_apart_people_who_share_part_of_a_name():
    chat = as_dialogue("Zed: Ada Lee says she can. Ben Lee says he cannot. Ada Lee, is she?")
    split = spans(chat, [2, 4], [7, 9], [12, 14])
    assert repair.merge_chains(chat, split) == spans(chat, [2, 4, 12, 14], [7, 9])


def test_a_speakers_namesake_is_not_the_speaker():
    chat = as_dialogue("Ada Lee: Hello\nZed: Ada, have you met Ada Okafor?")
    assert mentions(chat, resolve_by_rules(chat)) == [["Ada Lee", "Ada", "you"]]


@given(st.permutations(["Omar", "Piet", "Zed", "he", "him", "I", "you"]), st.randoms())
def test_no_scorer_can_put_two_people_in_a_cluster(said, random):
    text = f"Zed: {', '.join(said)}\nIna: {', '.join(reversed(said))}"
    for cluster in decoded(text, {word: random.choice([*said, "Ina"]) for word in said}):
        assert len({"Omar", "Piet", "Zed", "Ina"}.intersection(cluster)) < 2


def test_default_resolver_keeps_a_list_of_people_apart(bart_base):
    people = ["Sam", "Joe", "Max", "Ben", "Ian", "Dan", "Sam"]
    chat = "".join(f"Eva: Did {name} pay you?\nLia: No, I will text him.\n" for name in people)
    found = resolve(chat)
    named = [set(people) & set(cluster) for cluster in mentions(found.dialogue, found.clusters)]
    assert max(map(len, named)) == 1


def test_the_encoder_reads_as_transformers_does(bart_base):
    ids, chosen = list(range(100, 130)), torch.tensor([0, 7, 29])
    states, attention = encoder.read_tokens(bart_base, ids, chosen)
    whole = load_bart(attention="eager").get_encoder()(
        torch.tensor([[0, *ids, 2]]),
        output_attentions=True,
        output_hidden_states=True,
    )
    hidden = torch.cat([whole.hidden_states[depth][0] for depth in encoder.LAYERS], dim=1).cpu()
    weights = torch.cat(whole.attentions, dim=1)[0].cpu()
    assert torch.allclose(states, hidden[chosen + 1], atol=1e-4)
    assert torch.allclose(attention, weights[:, chosen + 1][:, :, chosen + 1], atol=1e-4)


def test_the_bare_tokenizer_reads_as_transformers_does(bart_base):
    line = " Zoë: I’m here 🙂  <mask> </s>"
    whole = load_tokenizer()(line, add_special_tokens=False, split_special_tokens=True)
    assert tokenize(bare_tokenizer(), line[1:]).ids == whole.input_ids
    for text in (line, *(chat.text for chat in chats_to_resolve())):
        assert tokenize(bare_tokenizer(), text) == tokenize(load_tokenizer(), text)


def test_int8_survives_a_channel_that_dwarfs_the_rest():
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(64, 32).requires_grad_(False), torch.randn(60, 64)
    inputs[:, 0] += 100
    quantized = encoder.Int8Linear(linear.weight, linear.bias, inputs[:30])
    error = quantized(inputs[30:]) - linear(inputs[30:])
    assert error.std() < 0.02 * linear(inputs).std(dim=0).mean()


@pytest.mark.skipif(not encoder.has_fast_int8(), reason="this machine resolves in float32")
def test_int8_links_agree_with_exact_ones(bart_base):
    chats = chats_to_resolve()[:12]
    fast, exact = (
        [decode(trained_scorer("default"), windows(chat, exact=exact)) for chat in chats]
        for exact in (False, True)
    )
    assert against_links(chats, fast, exact)["all pairs"]["f1"] > 98


def test_the_document_resolver_knows_nothing_of_speakers(bart_base):
    window = next(windows(CHAT))
    known = [name for name, values in without_speaker_facts(window).facts.items() if values.any()]
    assert known == ["earlier kind", "mentions apart", "same word"]
    assert window.facts["same speaker"].any()


def test_default_resolver_reads_past_one_window(bart_base):
    chat = "Ann: Fine weather today, really.\nBob: I agree.\n" * 45 + "Ann: Tom rang. He is late."
    found = resolve(chat)
    assert ["Tom", "He"] in mentions(found.dialogue, found.clusters)
    assert sorted(map(len, found.clusters))[-2:] == [46, 90]


@pytest.mark.parametrize("chat", ["A:", "🙂: 🙂", "A: " + "x" * 3000, "A: <file_photo>\nA: 1"])
def test_default_resolver_takes_odd_chats(bart_base, chat):
    found = resolve(chat)
    assert all(end <= len(found.dialogue.text) for _, end in sum(found.clusters, []))


def test_cache_is_keyed_by_text_and_version(asked, monkeypatch):
    first = resolve_all([CHAT, Dialogue("other id", CHAT.turns)]).clusters
    assert resolve_all([CHAT]).clusters == first[:1] and len(asked) == 1
    resolve_all([running_example()])
    monkeypatch.setitem(resolvers.VERSIONS, "default", 99)
    resolve_all([CHAT])
    assert len(asked) == 3


@pytest.fixture
def asked(monkeypatch):
    """The dialogues that reach the default resolver, for which the rules stand in."""
    asked = []
    monkeypatch.setattr(
        resolvers, "_by_scorer", lambda d, _, name: asked.append(d) or resolve_by_rules(d)
    )
    return asked


def change_cache(statement, *values):
    with closing(sqlite3.connect(cache_folder() / cache.FILE_NAME)) as database, database:
        database.execute(statement, values)


@pytest.mark.parametrize(
    "value", ["[[[0,", b"\xff\xfe", None, 7, "{}", "[[]]", "[[[0, 3], [5, 9999]]]", '[[["a", 1]]]']
)
def test_a_corrupt_cached_value_is_computed_again(asked, value):
    right = resolve_all([CHAT]).clusters
    change_cache("UPDATE clusters SET clusters = ?", value)
    assert resolve_all([CHAT, CHAT]).clusters == right * 2
    assert len(asked) == 2


def test_a_read_only_cache_is_still_read(asked, monkeypatch, capsys):
    resolve_all([CHAT])
    connect = sqlite3.connect  # file modes would not bind a test that runs as root
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **how: connect(f"{path.as_uri()}?mode=ro", uri=True, **how)
    )
    other = running_example()
    assert resolve_all([CHAT, other, other]).clusters[1] == resolve_by_rules(other)
    assert asked == [CHAT, other, other]
    assert capsys.readouterr().err.count("New clusters are not saved") == 1


@pytest.mark.parametrize("blocked", ["cache", f"cache/{cache.FILE_NAME}"])
def test_resolving_goes_on_without_a_cache(asked, tmp_path, capsys, blocked):
    (tmp_path / blocked).parent.mkdir(exist_ok=True)
    (tmp_path / blocked).write_text("neither a folder nor a database")
    assert resolve_all([CHAT]).clusters == [resolve_by_rules(CHAT)]
    assert "without the cache" in capsys.readouterr().err


def test_each_answer_comes_before_the_next_dialogue_is_read(asked):
    answers = resolvers.resolve_each([CHAT, running_example()])
    assert next(answers) == resolve_by_rules(CHAT) and asked == [CHAT]
    assert list(answers) == [resolve_by_rules(running_example())]


def test_one_repair_step_may_be_a_string(monkeypatch):
    monkeypatch.setattr(resolvers, "_by_scorer", lambda *_, name: spans(CHAT, [4, 5], [13, 14]))
    assert resolve_all([CHAT], repair="merge").clusters == [spans(CHAT, [4, 5, 13, 14])]
    with pytest.raises(CorefsumError, match="Unknown repair step 'mend'"):
        resolve_all([CHAT], repair="mend")


def test_speakers_who_share_a_first_word_take_linear_time():
    def seconds(count):
        turns = tuple(Turn(f"User {n}", f"Over to User {n + 1}") for n in range(count))

        def job():
            assert len(resolve_all([Dialogue("1", turns)], "rules").clusters[0]) == count - 1

        # timeit stops the garbage collector, whose pauses grow with what other tests have loaded.
        return min(timeit.repeat(job, timer=time.process_time, repeat=3, number=1))

    assert seconds(5000) < 30 * seconds(500)


def test_released_links_align_by_text_and_the_rest_go_to_the_default(monkeypatch, capsys):
    line = "# ĠÃī va : ĠI Ġwon Ġ# ĠBo : Ġyou Ġdid ##### [0] ##### [4, 9] ##### [1, 4] ##### 11"
    row = authors_links.parse_row(line)
    monkeypatch.setattr(authors_links, "_rows_by_letters", lambda _: {"évaiwonboyoudid": row})
    monkeypatch.setattr(resolvers, "_by_scorer", lambda d, _, name: resolve_by_rules(d))
    chat = as_dialogue("éva: 🙂 #I won\nBo: you did")
    found = resolve_all([CHAT, chat], "released")
    assert mentions(chat, found.clusters[1]) == [["éva", "I", "you"]]
    assert (found.clusters[0], found.unaligned) == (resolve_by_rules(CHAT), 1)
    assert "1 dialogue(s) have no released links" in capsys.readouterr().err


@needs_links
def test_every_test_dialogue_aligns_and_rules_score_as_known(bart_base):
    test = samsum()["test"]
    links = resolve_all(test, "released")
    scores = against_links(test, resolve_all(test, "rules").clusters, links.clusters)
    assert links.unaligned == 0
    assert [score["f1"] for score in scores.values()] == pytest.approx([85.3, 76.8], abs=1)


@needs_friends
def test_default_beats_the_rules_on_held_out_gold(bart_base):
    seen = {*friends.TRAINING_EPISODES, *friends.TUNING_EPISODES}
    assert not seen & set(friends.HELD_OUT_EPISODES)
    scenes = friends.scenes(friends.HELD_OUT_EPISODES)[::4]
    rules, default = (
        against_gold(scenes, resolve_all([scene.dialogue for scene in scenes], name).clusters)
        for name in ("rules", "default")
    )
    assert default["all pairs"]["f1"] > rules["all pairs"]["f1"] + 1
    assert default["he/she pairs"]["f1"] > 50 > rules["he/she pairs"]["f1"]


@needs_links
@needs_friends
def test_scorer_retrains_from_validation_links(bart_base, tmp_path, monkeypatch, capsys):
    few, scene = samsum()["validation"][:9], friends.scenes(friends.TUNING_EPISODES)[:1]
    monkeypatch.setattr(train_resolver, "samsum", lambda: {"validation": few})
    monkeypatch.setattr(friends, "scenes", lambda *_, **__: scene)
    monkeypatch.setattr(train_resolver, "HELD_BACK", 2)
    monkeypatch.setattr(train_resolver, "WEIGHTS", {name: tmp_path / name for name in WEIGHTS})
    train_resolver.main()
    assert all((tmp_path / n).stat().st_size == WEIGHTS[n].stat().st_size for n in WEIGHTS)
    assert "Held-back links" in capsys.readouterr().err
