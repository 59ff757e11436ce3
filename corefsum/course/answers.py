"""What each exercise accepts. It is kept here so that no checking cell gives its answer away."""

import re
from bisect import bisect_right
from typing import Any

from corefsum.chats.dialogues import as_dialogue
from corefsum.coref.exchange import swap_names
from corefsum.course import exercise_cases as cases
from corefsum.course import solutions
from corefsum.course.exercises import Exercise, Function, Property, Value, same
from corefsum.data.corpora import bundled
from corefsum.data.dialogue import Dialogue, Turn
from corefsum.model.named import write_names

CLUSTERS = "a list of clusters, each a list of (start, end)"
# A verb whose two sides may change places, unless a pronoun then tells them apart.
MUTUAL = re.compile(
    r"(Maya|Omar) (?:will |has |is |was )?(?:(?:met|meet\w*)(?: with)?|knows?|knew"
    r"|(?:talk|chat|speak|spoke)\w* (?:to|with)) (Maya|Omar)(?!['’]|.*\b(?:s?he|him|his|her)\b)"
)


def _in_any_order(clusters: Any) -> list[list[list[int]]]:
    return sorted(sorted([int(start), int(end)] for start, end in one) for one in clusters if one)


def _is_figure_5(links: list[int]) -> bool:
    a, b = links[:2]
    return list(links) == [a, b, a, -1, b, -1, a] and a != b and min(a, b) >= 0


def _are_penalized_scores(scores: Any) -> bool:
    low, high = sorted(map(float, scores.values() if isinstance(scores, dict) else scores))
    return same([low, high], [-4 / 4**2, -9 / 12**2])


def _replaces_pronouns(name_format: str) -> bool:
    chat, clusters = (
        as_dialogue("Ann: I cook.\nBob: I eat."),
        [[(0, 3), (5, 6)], [(13, 16), (18, 19)]],
    )
    return write_names(chat, clusters, name_format.strip()) == "Ann: Ann cook.\nBob: Bob eat."


def _is_no_swap_test(summary: str) -> bool:
    turns = (Turn("Maya", "Hi"), Turn("Omar", "Hi"))
    refused = swap_names(Dialogue("exercise", turns, MUTUAL.sub(r"\1 and \2", summary))) is None
    return refused and "Maya" in summary and "Omar" in summary


def _survives_any_shuffle(clusters: Any) -> bool:
    clusters = _in_any_order(clusters)
    mentions = {tuple(mention) for cluster in clusters for mention in cluster}
    return len(mentions) == 3 and [len(cluster) for cluster in clusters] in ([3], [1, 1, 1])


def _is_small_and_unsure(numbers: list[float]) -> bool:
    value, low, high = numbers
    return low <= value <= high < 1.6 and low <= 0 <= high


ANSWERS: dict[str, Exercise] = {
    "00.1": Value(3, "Count who types. Someone who is only talked about is no speaker."),
    "00.2": Function(
        lambda line: line.partition(":")[0],
        cases.line,
        "A name may have two words, and what is said may hold a colon of its own.",
    ),
    "01.1": Value(
        sum(len(dialogue.speakers) > 2 for dialogue in bundled()["train"]),
        "Each dialogue has a list of its `speakers`, with each name once.",
    ),
    "01.2": Function(
        bisect_right,
        cases.ends_and_position,
        "A token that ends at 3 does not cover character 3. How many tokens are over by then?",
    ),
    "02.1": Property(
        lambda clusters: _in_any_order(clusters) == [[[0, 3], [5, 6]], [[13, 16], [18, 19]]],
        CLUSTERS,
        "Each I belongs with the name that opens its own line, and Ann's name is (0, 3).",
    ),
    "02.2": Function(
        solutions.pair_f1,
        cases.two_clusterings,
        "Both a wrong pair and a missed pair must lower the score.",
    ),
    "03.1": Property(
        _is_figure_5,
        "a list of seven whole numbers",
        "Tokens of one cluster share a number from 0 up, and any other token has -1.",
    ),
    "03.2": Function(
        solutions.star_edges,
        cases.links,
        "Start from `edges`. Which token of a cluster must you remember now? -1 is no cluster.",
    ),
    "04.1": Value(4 / (2 * 7**0.5), "Which matrix has a head that attends only to its own token?"),
    "04.2": Function(
        solutions.weight_on_cluster,
        cases.head_and_links,
        "A mention's weight on itself does not count, and a token with the link -1 is no mention.",
    ),
    "05.1": Property(
        _are_penalized_scores,
        "a list of two numbers",
        "Look again at how `best_of` scores a path. Both scores stay negative.",
    ),
    "05.2": Function(
        solutions.greedy,
        cases.next_words,
        "At each step, compare the probabilities and not the words. Leave <s> out, and keep </s>.",
    ),
    "06.1": Value([4, 0, 5, 4], "The chain is 0 - 2 - 3, and a token is not its own neighbour."),
    "06.2": Function(
        solutions.heard_by,
        cases.graph_token_and_layers,
        "In each layer a token keeps what it has heard, and adds what its neighbours in G have.",
    ),
    "07.1": Value([1.5, 8.5], "First take the mean of both. Each keeps 0.7 of its own state."),
    "07.2": Function(
        solutions.mix_with_first,
        cases.states_links_and_lambda,
        "Only Eq. 5 changes. Each cluster has a first mention of its own, and -1 is no cluster.",
    ),
    "08.1": Value(
        [4, 9, 4], "Write out the three rows of the matrix. To whom does token 1 attend?"
    ),
    "08.2": Function(
        solutions.within_clusters,
        cases.scores_and_links,
        "Each row must still sum to one. Which score does softmax turn into a weight of zero?",
    ),
    "09.1": Property(
        _replaces_pronouns,
        "a format, in quotes",
        "A format has fields in braces, which are filled in for each pronoun. See the one above.",
    ),
    "09.2": Function(
        solutions.name_once,
        cases.words_and_names,
        "Remember which names you have written. Two people may share a pronoun.",
    ),
    "10.1": Value([50, 40], "Five words make four pairs, and six words make five."),
    "10.2": Function(
        solutions.longest_shared,
        cases.two_word_lists,
        "If the two first words differ, one of them is not needed, but you cannot tell which.",
    ),
    "11.1": Property(
        _is_no_swap_test,
        "your summary, in quotes",
        "Name both, and give them the same role. This check cannot read meaning: it knows names "
        "that are joined by 'and', and a few verbs such as 'meet' and 'talk with'.",
    ),
    "11.2": Function(
        solutions.swap_score,
        cases.two_lists_of_losses,
        "The likelier summary has the lower loss, and a tie is no pass. Give a percentage.",
    ),
    "12.1": Property(
        _survives_any_shuffle,
        CLUSTERS,
        "A shuffle keeps the clusters' sizes. Which sizes leave it no choice of who is with whom?",
    ),
    "12.2": Function(
        solutions.share_kept,
        cases.clusters_and_shuffled,
        "A pair is kept if it is in any one cluster afterwards. Count pairs, and not mentions.",
    ),
    "13.1": Property(
        lambda found: [(d.id, d.speakers) for d in found] == [("7", ["Ada", "Ben"])],
        "the list that `read_dialogues` returns",
        "Two columns need naming. `help(read_dialogues)` lists the options.",
    ),
    "13.2": Function(
        solutions.mentions_of,
        cases.text_clusters_and_name,
        "The name may be any mention of its cluster, and Ann is not Anna.",
    ),
    "14.1": Property(
        _is_small_and_unsure,
        "three numbers: the value, the low end and the high end",
        "The ends must enclose both the value and zero. Where must the high end stop?",
    ),
    "14.2": Function(
        solutions.dialogues_needed,
        cases.gain_and_spread,
        "Set the reach equal to the gain, and solve for n. Which way must you round?",
    ),
}
