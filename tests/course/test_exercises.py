"""The checker must refuse the mistakes that students make, and accept any right answer."""

import itertools
import math
import re

import nbformat
import pytest
import torch
from conftest import REPOSITORY

from corefsum import as_dialogue
from corefsum.course.answers import ANSWERS
from corefsum.course.exercises import mark
from corefsum.course.solutions import greedy, mentions_of, pairs, star_edges
from corefsum.data.corpora import bundled
from corefsum.model.links import attention_matrix

NONSENSE = [-7, "seven", [], [[1, 2], [3]], {"a": 1}, object(), torch.ones(2, 5), 10**400, len]
SPEAKERS = [len(dialogue.speakers) for dialogue in bundled()["train"]]


def alike(links):
    """The mistake of taking all unlinked tokens for one cluster."""
    return links[:, None] == links


def others(together):
    return together & ~torch.eye(len(together), dtype=torch.bool)


def walk(choose):
    def search(table):
        path = ["<s>"]
        while path[-1] != "</s>":
            path.append(choose(table[path[-1]]))
        return path[1:]

    return search


def towards(first):
    return lambda h, links, lam: lam * h + (1 - lam) * h[first(links)]


def named_where(wanted):
    return lambda words, names: " ".join(
        f"{word} {names[i]}" if i in names and wanted(i, words) else word
        for i, word in enumerate(words)
    )


def worded(text, clusters):
    return [[text[start:end] for start, end in cluster] for cluster in clusters]


def matched_greedily(a, b):
    count = 0
    for word in a:
        if word in b:
            count, b = count + 1, b[b.index(word) + 1 :]
    return count


WRONG = {
    "00.1": [4, 2],
    "00.2": [lambda line: line.split()[0].strip(":"), lambda line: line.rsplit(":", 1)[0]],
    "01.1": [sum(n > 3 for n in SPEAKERS), sum(n >= 2 for n in SPEAKERS)],
    "01.2": [
        lambda ends, at: sum(end < at for end in ends),
        lambda ends, at: len({end for end in ends if end <= at}),
    ],
    "02.1": [[[(13, 16), (18, 19)]], [[(0, 3), (5, 6), (13, 16), (18, 19)]]],
    "02.2": [
        lambda a, b: len(pairs(a) & pairs(b)) / len(pairs(b)),
        lambda a, b: len(pairs(a) & pairs(b)) / len(pairs(a)),
        lambda a, b: len(pairs(a) & pairs(b)) / len(pairs(a) | pairs(b)),
        lambda a, b: len(pairs(a) & pairs(b)) * (1 / len(pairs(a)) + 1 / len(pairs(b))) / 2,
    ],
    "03.1": [[0, 0, 0, -1, 0, -1, 0], [0, 1, 0, 2, 1, 2, 0]],
    "03.2": [
        lambda links: [(links.index(c), t) for t, c in enumerate(links) if links.index(c) != t],
        lambda links: [(links.index(c), t) for t, c in enumerate(links) if c != -1],
        lambda links: [
            (max(i for i in range(t) if links[i] == links[t]), t) for _, t in star_edges(links)
        ],
    ],
    "04.1": [0.74, 1, 4 / 7],
    "04.2": [
        lambda A, links: A[others(alike(links))].sum() / (links != -1).sum(),
        lambda A, links: A[alike(links) & (links != -1)].sum() / (links != -1).sum(),
        lambda A, links: A[others(attention_matrix(links) > 0)].sum() / len(links),
        lambda A, links: A[others(attention_matrix(links) > 0)].mean(),
    ],
    "05.1": [[-1, -0.75], [0.25, 0.0625], [-4 / 8, -9 / 24], {"short": -1, "long": -0.75}],
    "05.2": [walk(max), walk(lambda options: next(iter(options))), lambda t: ["<s>", *greedy(t)]],
    "06.1": [[2.5, 2, 14 / 3, 6.5], [4, 2, 5, 4], [4, 0, 10, 4]],
    "06.2": [
        lambda G, token, layers: [i for i in range(len(G)) if abs(i - token) <= layers],
        lambda G, token, layers: torch.matrix_power(G, layers)[token].nonzero(),
        lambda G, token, layers: (G + torch.eye(len(G)))[token].nonzero(),
        lambda G, token, layers: torch.matrix_power(G + torch.eye(len(G)), 9)[token].nonzero(),
    ],
    "07.1": [[8.5, 1.5], [3.5, 6.5], [3, 7]],
    "07.2": [
        towards(lambda links: attention_matrix(links.clamp(max=0)).argmax(dim=1)),
        towards(lambda links: alike(links).int().argmax(dim=1)),
        lambda h, links, lam: lam * h + (1 - lam) * attention_matrix(links) @ h,
        lambda h, links, lam: 0.7 * h + 0.3 * h[attention_matrix(links).argmax(dim=1)],
    ],
    "08.1": [[17 / 3] * 3, [4, 0, 4], [8, 9, 8], [4, 4, 4]],
    "08.2": [
        lambda scores, links: scores.masked_fill(~alike(links), -torch.inf).softmax(dim=-1),
        lambda scores, links: (scores * (attention_matrix(links) > 0)).softmax(dim=-1),
        lambda scores, links: scores.softmax(dim=-1) * (attention_matrix(links) > 0),
        lambda scores, links: attention_matrix(links),
    ],
    "09.1": ["Ann", "name", "{pronoun} {name}"],
    "09.2": [named_where(lambda *_: True), named_where(lambda i, words: words[i] not in words[:i])],
    "10.1": [[40, 50], [60, 50], [0.5, 0.4]],
    "10.2": [
        lambda a, b: sum(x == y for x, y in zip(a, b, strict=False)),
        lambda a, b: len(set(a) & set(b)),
        matched_greedily,
    ],
    "11.1": [
        "Maya calls Omar.",
        "Maya wants a key.",
        "Maya met Omar's sister.",
        "Maya met Omar and asked him for the key.",
    ],
    "11.2": [
        lambda a, b: 100 * sum(map(float.__le__, a, b)) / len(a),
        lambda a, b: 100 * sum(map(float.__gt__, a, b)) / len(a),
        lambda a, b: sum(map(float.__lt__, a, b)) / len(a),
    ],
    "12.1": [[[(0, 1), (2, 3)], [(4, 5)]], [[(0, 1), (2, 3)]], [[(0, 1)] * 3]],
    "12.2": [
        lambda a, b: sum(cluster in b for cluster in a) / len(a),
        lambda a, b: (
            sum(len(pairs([x]) & pairs([y])) for x, y in zip(a, b, strict=True)) / len(pairs(a))
        ),
    ],
    "13.1": [[as_dialogue("Ada: Hi\nBen: Hello")], ["Ada: Hi\nBen: Hello"]],
    "13.2": [
        lambda text, found, name: next((w for w in worded(text, found) if w[0] == name), []),
        lambda text, found, name: next((w for w in worded(text, found) if name in str(w)), []),
        lambda text, found, name: mentions_of(text, found[:1], name),
    ],
    "14.1": [(0.5, -0.6, 1.7), (0.5, 0.1, 0.9)],
    "14.2": [
        lambda gain, spread: round((1.96 * spread / gain) ** 2),
        lambda gain, spread: math.ceil(1.96 * spread / gain),
    ],
}


@pytest.mark.parametrize("number", ANSWERS)
def test_plausible_mistakes_are_refused_for_their_result(number):
    assert len(WRONG[number]) >= 2
    for index, answer in enumerate(WRONG[number]):
        said = mark(answer, ANSWERS[number])
        assert said.startswith("Not yet.") and "raised" not in said, (index, said)


@pytest.mark.parametrize("number", ANSWERS)
def test_nonsense_gets_a_hint_and_no_traceback(number):
    functions = [lambda *_: 1 / 0, lambda *_: "no", lambda *_: float("nan")]
    generators = [
        lambda *_: itertools.count(),
        lambda *_: (1 / n for n in [0]),
        (1 / n for n in [0]),
    ]
    for answer in [*NONSENSE, *functions, *generators]:
        said = mark(answer, ANSWERS[number])
        assert said.startswith("Not yet.") and said.endswith(ANSWERS[number].hint), answer


def greedy_by_emptying(table):
    path = greedy(table)
    table.clear()
    return path


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        ("02.1", [((18, 19), (13, 16)), {(5, 6), (0, 3)}]),
        ("03.1", torch.tensor([5, 2, 5, -1, 2, -1, 5])),
        ("03.2", lambda links: (pair for pair in star_edges(links))),
        ("04.1", 0.76),
        ("04.1", torch.tensor([0.7559], requires_grad=True)),
        ("05.1", {"long": -0.0625, "short": -0.25}),
        ("05.1", (-0.25, -0.06)),
        ("05.2", greedy_by_emptying),
        ("06.1", torch.tensor([[[4.0], [0], [5], [4]]])),
        ("07.1", (torch.tensor(1.5), 8.5)),
        ("07.1", (0.7 * state + 1.5 for state in (0, 10))),
        ("11.1", "Maya met Omar."),
        ("11.1", "Omar is talking with Maya about a key."),
        ("11.1", "Maya and Omar learn that Nina has the key."),
        ("12.1", [[(0, 1)], [(2, 3)], [(4, 5)]]),
    ],
)
def test_a_right_answer_in_another_form_is_right(number, answer):
    assert mark(answer, ANSWERS[number]) == "Correct."


def test_only_a_function_that_never_returns_anything_is_not_attempted():
    assert mark(lambda *_: None, ANSWERS["13.2"]).startswith("Not attempted")
    said = mark(lambda *case: mentions_of(*case) or None, ANSWERS["13.2"])
    assert said.startswith("Not yet.") and "returns None.\nIt should return []" in said
    only_later = mark(lambda links: star_edges(links) if 1 in links else None, ANSWERS["03.2"])
    assert only_later.startswith("Not yet.")


def test_no_hint_quotes_a_call_or_an_index_from_its_solution():
    solutions = {}
    for path in REPOSITORY.glob("notebooks/[0-9]*.ipynb"):
        cells = nbformat.read(path, as_version=4).cells
        for check, solution in itertools.pairwise(cells):
            if "check" in check.metadata.get("tags", []):
                solutions[check.source.split('"')[1]] = solution.source
    assert solutions.keys() == ANSWERS.keys()
    for number, exercise in ANSWERS.items():
        code = re.findall(r"`([^`]*[(\[][^`]*)`", exercise.hint)
        assert not [quoted for quoted in code if quoted in solutions[number]]
