"""Word-level clusters, read back by scorch, a public CoNLL scorer."""

from hypothesis import given
from hypothesis import strategies as st
from scorch import conll, scores

from corefsum import Dialogue, Turn
from corefsum.coref import as_conll, as_jsonlines
from corefsum.coref.rules import resolve_by_rules

CHAT = Dialogue("my chat (1)", (Turn("Ann Lee", "I'll ask my mum."), Turn("#2#", "She's out :)")))
CLUSTERS = [[(0, 7), (9, 10), (18, 20)], [(18, 24), (31, 34)]]
SAID = st.lists(st.sampled_from(["I'm", "you", "Al", "#", "(1)", "🙂", "\n", "-"])).map(" ".join)
TURNS = st.lists(st.builds(Turn, st.sampled_from(["Al", "Bo Li", "#P1#"]), SAID), min_size=1)


def read_back(text):
    """Each document's clusters, as sets of (sentence, first word, last word)."""
    documents = conll.parse_file(line.strip() for line in text.split("\n"))
    return [[{(s, int(a), int(b)) for s, a, b in c} for c in own.values()] for _, own in documents]


def test_words_speakers_and_nested_mentions_by_hand():
    assert as_jsonlines(CHAT, CLUSTERS) == {
        "doc_key": "my chat (1)",
        "sentences": [
            ["Ann", "Lee", ":", "I", "'ll", "ask", "my", "mum", "."],
            ["#", "2", "#", ":", "She", "'s", "out", ":)"],
        ],
        "speakers": [["Ann Lee"] * 9, ["#2#"] * 8],
        "clusters": [[[0, 1], [3, 3], [6, 6]], [[6, 7], [13, 13]]],
    }
    lines = as_conll(CHAT, CLUSTERS).splitlines()
    assert " ".join(lines[7].split()) == "my_chat__1_ 0 6 my - * - - - Ann_Lee * (1|(0)"


def test_a_public_scorer_gives_the_score_worked_by_hand():
    missed_one = [CLUSTERS[0][:2], CLUSTERS[1]]
    key, response = read_back(as_conll(CHAT, CLUSTERS) + as_conll(CHAT, missed_one))
    assert scores.conll2012(key, key) == 1
    assert scores.muc(key, response) == (2 / 3, 1, 0.8)  # recall, precision and F1


def test_a_mention_takes_whole_words_and_stays_in_its_turn():
    assert as_jsonlines(CHAT, [[(1, 2), (22, 33)]])["clusters"] == [[[0, 0], [7, 8]]]


@given(TURNS)
def test_the_scorer_reads_the_mentions_that_the_resolver_found(turns):
    dialogue = Dialogue("#1", tuple(turns))
    clusters = resolve_by_rules(dialogue)
    sentences = as_jsonlines(dialogue, [])["sentences"]
    (read,) = read_back(as_conll(dialogue, clusters))
    found = [[(s, "".join(sentences[s][a : b + 1])) for s, a, b in sorted(c)] for c in read]
    assert found == [
        [(dialogue.turn_at(a), dialogue.text[a:b].replace(" ", "")) for a, b in cluster]
        for cluster in clusters
    ]
