"""What each exercise accepts. It is kept here so that no checking cell gives its answer away."""

from typing import Any

from torch import tensor

from corefsum.chats.dialogues import as_dialogue
from corefsum.coref.exchange import swap_names
from corefsum.course.exercises import Exercise, Function, Property, Value
from corefsum.data.corpora import bundled, running_example
from corefsum.data.dialogue import Dialogue
from corefsum.model.named import write_names

CHAIN = tensor([[0.0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0]])
HEAD = tensor([[0.5, 0.3, 0.2], [0.1, 0.8, 0.1], [0.6, 0.1, 0.3]])
A, B, C, D = (0, 3), (5, 6), (9, 12), (14, 15)
CLUSTERS = "a list of clusters, each a list of (start, end)"


def _in_any_order(clusters: Any) -> list[list[list[int]]]:
    return sorted(sorted([int(start), int(end)] for start, end in one) for one in clusters if one)


def _is_figure_5(links: list[int]) -> bool:
    a, b = links[:2]
    return list(links) == [a, b, a, -1, b, -1, a] and a != b and min(a, b) >= 0


def _replaces_pronouns(name_format: str) -> bool:
    chat = as_dialogue("Ann: I cook.")
    return write_names(chat, [[A, B]], name_format.strip()) == "Ann: Ann cook."


def _is_no_swap_test(summary: str) -> bool:
    refused = swap_names(Dialogue("exercise", running_example().turns, summary.strip())) is None
    return refused and "Maya" in summary and "Omar" in summary


def _is_small_and_unsure(numbers: list[float]) -> bool:
    value, low, high = numbers
    return low <= value <= high < 1.6 and low <= 0 <= high


ANSWERS: dict[str, Exercise] = {
    "00.1": Value(3, "Count who types. Someone who is only talked about is no speaker."),
    "00.2": Function(
        [("Ann: Hi", "Ann"), ("Dr Lee: Meet at 9:30", "Dr Lee")],
        "`line.split(':')` gives a list of pieces.",
    ),
    "01.1": Value(
        sum(len(dialogue.speakers) > 2 for dialogue in bundled()["train"]),
        "Each dialogue has a list `.speakers`. Sum a comparison over `training`.",
    ),
    "01.2": Function(
        [([3, 4, 7], 0, 0), ([3, 4, 7], 3, 1), ([3, 4, 7], 6, 2), ([2, 2, 5], 1, 0)],
        "An end is exclusive. Count the tokens that end at or before the position.",
    ),
    "02.1": Property(
        lambda clusters: _in_any_order(clusters) == [[[0, 3], [5, 6]], [[13, 16], [18, 19]]],
        CLUSTERS,
        "Each I belongs with the tag of its own line, and Ann's tag is (0, 3).",
    ),
    "02.2": Function(
        [([[A, B]], [[A, B]], 1), ([[A, B]], [[A, B, C]], 0.5), ([[A, C]], [[A, B], [C, D]], 0)],
        "F1 is twice the shared pairs, over the pairs of both sides added together.",
    ),
    "03.1": Property(
        _is_figure_5,
        "a list of seven whole numbers",
        "Tokens of one cluster share a number from 0 up, and any other token has -1.",
    ),
    "03.2": Function(
        [([0, -1, 0, 0], [(0, 2), (0, 3)]), ([0, 1, 1, 0, 1], [(1, 2), (0, 3), (1, 4)])],
        "Start from `edges`, and remember a cluster's first token in place of its latest.",
    ),
    "04.1": Value(4 / (2 * 7**0.5), "The dot product with the identity is the diagonal's sum."),
    "04.2": Function(
        [(HEAD, tensor([0, -1, 0]), 0.4), (HEAD, tensor([0, 0, 0]), 1.4 / 3)],
        "Mask the pairs of one cluster without the diagonal, sum, and divide by the mentions.",
    ),
    "05.1": Value([-4 / 4**2, -9 / 12**2], "Divide by the length squared; both stay negative."),
    "05.2": Function(
        [
            ({"<s>": {"a": 0.4, "b": 0.6}, "b": {"</s>": 1.0}}, ["b", "</s>"]),
            (
                {"<s>": {"a": 1.0}, "a": {"c": 0.7, "</s>": 0.3}, "c": {"</s>": 1.0}},
                ["a", "c", "</s>"],
            ),
        ],
        "`max(options, key=options.get)` is the likeliest word. Leave <s> out, and keep </s>.",
    ),
    "06.1": Value([4, 0, 5, 4], "The chain is 0 - 2 - 3, and a token is not its own neighbour."),
    "06.2": Function(
        [(CHAIN, 0, 1, [0, 1]), (CHAIN, 0, 2, [0, 1, 2]), (CHAIN, 2, 1, [1, 2, 3])],
        "In each layer a token keeps what it has and adds its neighbours': try powers of G + I.",
    ),
    "07.1": Value([1.5, 8.5], "First take the mean of both. Each keeps 0.7 of its own state."),
    "07.2": Function(
        [
            (tensor([[10.0], [3], [0]]), tensor([0, -1, 0]), 0.7, [[10], [3], [3]]),
            (tensor([[1.0], [2], [4], [8]]), tensor([-1, 0, -1, 0]), 0.5, [[1], [2], [4], [5]]),
        ],
        "Only Eq. 5 changes: `h[links == cluster][0]` is the first mention's state.",
    ),
    "08.1": Value([4, 4, 4], "Token 1 attends to itself, and the other two share equally."),
    "08.2": Function(
        [(HEAD.log(), tensor([0, -1, 0]), [[5 / 7, 0, 2 / 7], [0, 1, 0], [2 / 3, 0, 1 / 3]])],
        "Before the softmax, `masked_fill` with -inf wherever `attention_matrix(links)` is zero.",
    ),
    "09.1": Property(
        _replaces_pronouns,
        "a format, in quotes",
        "A format may hold {pronoun} and {name}. You need one.",
    ),
    "09.2": Function(
        [
            (["he", "said", "he", "left"], {0: "Leo", 2: "Leo"}, "he Leo said he left"),
            (["she", "met", "him"], {0: "Ada", 2: "Leo"}, "she Ada met him Leo"),
        ],
        "Keep a set of the names that you have written so far.",
    ),
    "10.1": Value([50, 40], "Five words make four pairs, and six words make five."),
    "10.2": Function(
        [([*"abcd"], [*"axcd"], 3), ([*"abc"], [*"cba"], 1), ([*"ab"], [*"xy"], 0)],
        "If the first words match, count one and drop both. If not, try dropping each in turn.",
    ),
    "11.1": Property(
        _is_no_swap_test,
        "your summary, in quotes",
        "Name both, in a way that gives them the same role.",
    ),
    "11.2": Function(
        [([1.0, 5, 2, 3], [2.0, 4, 3, 9], 75), ([1.0, 2], [1.0, 3], 50)],
        "The likelier summary has the lower loss, and a tie is no pass. Give a percentage.",
    ),
    "12.1": Property(
        lambda clusters: [len(cluster) for cluster in _in_any_order(clusters)] == [3],
        CLUSTERS,
        "A shuffle moves mentions between clusters. When is there nowhere to move to?",
    ),
    "12.2": Function(
        [([[A, B], [C, D]], [[C, D], [A, B]], 1), ([[A, B, C]], [[A, B], [C, D]], 1 / 3)],
        "`combinations(cluster, 2)` gives a cluster's pairs. Compare two sets of them.",
    ),
    "13.1": Property(
        lambda found: [(d.id, d.speakers) for d in found] == [("7", ["Ada", "Ben"])],
        "the list that `read_dialogues` returns",
        "Name both columns, with `id_column` and `dialogue_column`.",
    ),
    "13.2": Function(
        [
            ("Ann: I\nBo: you", [[(0, 3), (5, 6), (11, 14)]], "Ann", ["Ann", "I", "you"]),
            ("Ann: I\nBo: me", [[(0, 3), (5, 6)], [(7, 9), (11, 13)]], "Bo", ["Bo", "me"]),
            ("Ann: I", [[(0, 3), (5, 6)]], "Cy", []),
        ],
        "Turn each cluster into its words with `text[start:end]`, and look for the name there.",
    ),
    "14.1": Property(
        _is_small_and_unsure,
        "three numbers: the value, the low end and the high end",
        "The ends must enclose both the value and zero. Where must the high end stop?",
    ),
    "14.2": Function(
        [(1.0, 15.0, 865), (0.5, 10.0, 1537)],
        "Solve 1.96 * spread / sqrt(n) = gain for n, and round up with `math.ceil`.",
    ),
}
