import json

import numpy as np
import pytest
from conftest import REPOSITORY, needs_data
from hypothesis import given
from hypothesis import strategies as st

from corefsum import CorefsumError, Dialogue, Turn
from corefsum.coref.exchange import swap_names
from corefsum.evaluation import human
from corefsum.evaluation.intervals import bootstrap
from corefsum.evaluation.rescoring import RELEASED, rescore_released
from corefsum.evaluation.rouge import MAX_WORDS, METRICS, SCORERS, count_words, score_all, score_one


def committed(name):
    return json.loads((REPOSITORY / f"results/analysis/{name}.json").read_text())["values"]


def test_rouge_by_hand():
    scores = score_one("the cats sat", "The cat quietly sat down.")
    assert scores["rouge1"] == pytest.approx({"p": 100, "r": 60, "f": 75})
    assert scores["rouge2"]["p"] == pytest.approx(50)


def test_py_rouge_knows_irregular_forms_and_inflates_rouge_l():
    scores = score_one("the children went", "the child will go home", "py-rouge")
    assert scores["rouge1"]["r"] == pytest.approx(60)
    assert scores["rougeL"]["r"] == pytest.approx(100 * 0.6 ** (1 / 1.2))


@given(st.text("ab c.\n", max_size=20), st.text("ab c.\n", max_size=20), st.sampled_from(SCORERS))
def test_scores_stay_in_range_and_rouge_1_is_symmetric(a, b, scorer):
    there, back = score_one(a, b, scorer), score_one(b, a, scorer)
    assert all(0 <= value <= 100 + 1e-9 for parts in there.values() for value in parts.values())
    assert there["rouge1"]["p"] == pytest.approx(back["rouge1"]["r"])


@pytest.mark.parametrize("scorer", SCORERS)
def test_each_metric_takes_its_best_reference_and_the_signature_says_so(scorer):
    references = ["d c b a", "a b x"]
    scores = score_one("a b c d", references, scorer)
    assert scores["rouge1"]["f"] == 100
    assert scores["rouge2"] == score_one("a b c d", "a b x", scorer)["rouge2"]
    assert score_all(["a"], [["a"]]) == score_all(["a"], ["a"])
    assert "references" not in score_all(["a"], ["a"])[scorer]["signature"]
    assert "|references:best-of-2|" in score_all(["a", "b"], ["a", references])[scorer]["signature"]


@pytest.mark.parametrize("text", ["Оля купит хлеб at 5", "राम घर पर है", "小明买书"])
def test_text_that_rouge_drops_gets_a_notice(text, capsys):
    score_all(["Zoë's café 🙂", ""], ["Zoë", "12"])
    assert not capsys.readouterr().err
    score_all(["fine", text], ["fine", ["fine", text]])
    assert capsys.readouterr().err.count("1 of 2 summaries (the first is number 2)") == 2


def test_a_text_past_the_limit_is_refused():
    assert score_all(["a " * MAX_WORDS], ["a"])["rouge-score"]["rouge1"]["r"] == 100
    with pytest.raises(CorefsumError, match="references: summary 2 is over .* 2,000 words"):
        score_all(["a", "a"], ["a", "a," * (MAX_WORDS + 1)])


def test_words_include_punctuation():
    assert count_words("Ann can't come. Bob will.") == 8


@needs_data("samsum/corpus.7z", *RELEASED.values())
def test_released_summaries_score_as_the_real_packages_do():
    known = [
        [53.74, 28.47, 44.27, 53.93, 28.58, 50.39],
        [53.55, 28.68, 44.69, 53.70, 28.79, 50.81],
        [53.90, 28.44, 44.44, 54.05, 28.56, 50.57],
        [48.95, 23.43, 39.99, 49.15, 23.55, 46.32],
        [31.31, 8.68, 24.17],
    ]
    for (name, scores), expected in zip(rescore_released().items(), known, strict=True):
        found = [scores[scorer][metric]["f"] for scorer in SCORERS for metric in METRICS]
        assert found[: len(expected)] == pytest.approx(expected, abs=0.05)
        assert scores["py-rouge"]["rougeL"] == pytest.approx(
            committed("rescored")[name]["py-rouge"]["rougeL"]
        )


@needs_data("human/FacEval_human_result.csv")
def test_faceval_counts():
    found = human.faceval()
    assert list(found["any error"]["counts"].values())[:4] == [26, 55, 68, 75]
    assert list(found["who did what"]["counts"].values())[:4] == [12, 28, 39, 44]
    assert [found[m]["p"] for m in ("any error", "who did what")] == pytest.approx(
        [0.066, 0.080], abs=1e-3
    )


@needs_data("human/human_judgment.jsonl")
def test_dialsummeval_leaves_out_the_reference_and_matches_the_committed_figures():
    found = human.dialsummeval()
    assert (found["summaries"], found["systems"]) == (1300, 13)
    stored = committed("human")["dialsummeval"]["dimensions"]["relevance"]["summary"]
    assert found["dimensions"]["relevance"]["summary"] == pytest.approx(stored)


def test_bootstrap_is_seeded_matches_the_normal_interval_and_widens():
    gains = np.random.default_rng(0).normal(1, 10, 800)
    one, five = bootstrap(gains), bootstrap(gains, comparisons=5)
    error = gains.std() / 800**0.5
    assert one == bootstrap(gains)
    assert one.high - one.low == pytest.approx(2 * 1.96 * error, rel=0.05)
    assert five.high - five.low == pytest.approx(2 * 2.58 * error, rel=0.05)


@pytest.mark.parametrize(
    ("summary", "swapped"),
    [
        (
            "Ann lends Bob Annie's car. Bob thanks Ann.",
            "Bob lends Ann Annie's car. Ann thanks Bob.",
        ),
        ("Ann and Bob meet.", None),
        ("Ann, Bob and #Person1# meet.", None),
        ("Ann and Bob visit #Person1#.", "#Person1# and Bob visit Ann."),
        ("Ann is late.", None),
        ("Nobody came.", None),
    ],
)
def test_swap_exchanges_only_people_whose_roles_differ(summary, swapped):
    turns = tuple(Turn(name, "hi") for name in ("Ann Lee", "Bob", "#Person1#"))
    assert swap_names(Dialogue("1", turns, summary)) == swapped
