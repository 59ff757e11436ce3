"""The sentences for each outcome of the study and its experiments. Every score is made up."""

import pytest
from conftest import REPOSITORY
from planted import CONVERGED, FULL, HIDDEN, PAPER, made_up, plant, plant_baseline, with_analyses

from corefsum.course.findings import in_words, links_in_words
from corefsum.evaluation.intervals import Interval
from corefsum.evaluation.records import read_record, write_record
from corefsum.report import plots
from corefsum.report.claims import Finding, trained
from corefsum.report.experiments import RELEASED, authors_links, objections
from corefsum.report.headline import short_answer
from corefsum.report.length_effect import baselines_in_words, precision_by_length
from corefsum.report.planted_check import planted_links
from corefsum.report.positive_control import hidden_speakers
from corefsum.report.reported import FUSIONS
from corefsum.report.results import Results
from corefsum.report.verdicts import Verdict
from corefsum.report.wording import gain_in_words
from corefsum.storage import digest, write_json

STEADY = (0, 0.02, -0.02)  # the baseline's seeds
PEAKED, RISING = [18, 20, 21, 22, 21, 21, 20], [18, 19, 20, 21, 22, 23, 24]


@pytest.fixture
def folder(tmp_path):
    return with_analyses(tmp_path)


def study(folder, gains, seeds=STEADY, **profile):
    plant_baseline(folder, seeds, **profile)
    for name, gain in zip(FUSIONS, gains, strict=False):
        plant(folder, name, gain, **profile)


def history(curve, *marks):
    return {"loss": marks, "lambda": [], "validation": [{"rouge2": score} for score in curve]}


def converged(folder, gain, curve=PEAKED, seeds=(1, 2)):
    places = []
    for seed in seeds:
        plant(folder, "base", 0, seed, history=history(PEAKED, 0, seed), **CONVERGED)
        places.append(
            plant(folder, "attention", gain, seed, history=history(curve, 1, seed), **CONVERGED)
        )
    return places


def retest(place, shift, weights=None):
    own = read_record(place)
    again = made_up(own.variant, own.scores("rouge2") + shift)
    run = {key: own.run[key] for key in ("variant", "data_sha256")} | {"model": "m", "settings": {}}
    run["history_sha256"] = digest(weights or own.run["history"])
    write_record(place / "authors_links", run, again.predictions)


@pytest.mark.parametrize(
    ("gains", "seeds", "sentences"),
    [
        ([], STEADY, ["We have not yet tested"]),
        ([-0.1, -0.2, -0.1], STEADY, ["did not improve", "−0.2 to −0.1, with a", "rules out"]),
        ([0.2, -0.2, 0], STEADY, ["brought no clear gain", "Transformer, but not for Coref-GNN"]),
        ([3, 3, 3], STEADY, ["coreference improved the summaries", "We measured +3.0, with"]),
        ([0, 3, 0], STEADY, ["only Coref-Attention clearly improved"]),
        ([-3, -3, -3], STEADY, ["made the summaries worse", "for all three."]),
        ([3, 3, 3], [0], ["cannot tell whether", "Too few runs were repeated"]),
        ([3], STEADY, ["only Coref-GNN clearly", "+3.0 for Coref-GNN"]),
    ],
)
def test_the_short_answer_follows_the_verdicts(folder, gains, seeds, sentences):
    study(folder, gains, seeds, **FULL)
    answer = short_answer(Results(folder))
    assert [sentence for sentence in sentences if sentence not in answer] == []
    assert ("one epoch where the paper used 20" in answer) == bool(gains)
    assert "Five experiments that could change our answer are not finished" in answer
    assert "We have not run it, and it could still show a gain" in answer
    assert "may lie in the baseline" not in answer, "this baseline is below the paper's"


def test_the_papers_own_set_up_takes_the_headline_and_settles_two_objections(folder):
    study(folder, [0, 0, 0], **FULL)
    study(folder, [3, 3, 3], history=history(PEAKED), **PAPER)
    answer = short_answer(results := Results(folder))
    assert "adding coreference improved" in answer and "one epoch" not in answer
    assert "for 20 epochs, as the paper did, and with the authors' own" in answer
    assert "We have not run it" not in answer
    assert "Three experiments" in answer and "longer training" not in answer
    assert "20 epochs, as the paper did" in " ".join(in_words(results, "gnn").split())


def test_one_seed_of_the_papers_training_counts_as_having_run_it(folder):
    study(folder, [0, 0, 0], seeds=[0], history=history(PEAKED), **PAPER)
    answer = short_answer(Results(folder))
    assert "for 20 epochs, as the paper did" in answer and "We have not run it" not in answer


def test_each_study_behind_the_answer_is_named(folder):
    study(folder, [0], **FULL)
    study(folder, [0, 0, 0])
    answer = short_answer(Results(folder))
    assert "For Coref-GNN, we trained on all of SAMSum" in answer
    assert "For Coref-Attention and Coref-Transformer, we trained on 2,048 dialogues" in answer


@pytest.mark.parametrize(
    ("gains", "sentence"),
    [
        ([0], "Five experiments"),
        ([0, 0], "followed the code instead, we found no gain."),
        ([3, 0], "followed the code instead, Coref-Attention did improve on plain BART."),
        ([-0.6, 0.6], "no gain showed, but the result for Coref-Transformer was unclear."),
    ],
)
def test_the_authors_code(folder, gains, sentence):
    study(folder, [-0.1] * 3, (0, 0.15, -0.15) if 0.6 in gains else STEADY, **FULL)
    for name, gain in zip(RELEASED, gains, strict=False):
        plant(folder, name, gain, **FULL)
    answer = short_answer(Results(folder))
    assert sentence in answer and ("In our main runs" in answer) == (3 in gains)


@pytest.mark.parametrize(
    ("gain", "curve", "sentence"),
    [
        (0, PEAKED, "7 epochs on 2,048 SAMSum dialogues, we found no gain for Coref-Attention.\n"),
        (0, RISING, "no gain for Coref-Attention. Validation scores were still rising"),
        (3, PEAKED, "dialogues, Coref-Attention did improve on plain BART."),
    ],
)
def test_longer_training(folder, gain, curve, sentence):
    study(folder, [0, 0, 0], **FULL)
    converged(folder, gain, curve, seeds=[1])
    assert "Five experiments" in short_answer(Results(folder))
    converged(folder, gain, curve, seeds=[2])
    results = Results(folder)
    assert sentence in short_answer(results) and results.lead.name == "full"
    assert trained(results, "attention").measured.value == pytest.approx(0)
    *_, claimed, drawn = (line.get_ydata() for line in plots.gain_by_epoch(results).axes[1].lines)
    assert claimed[0] == pytest.approx(1.6)
    assert drawn.tolist() == [ours - plain for ours, plain in zip(curve, PEAKED, strict=True)]


def test_longer_training_gives_the_gap_between_seeds_that_leaves_it_unclear(folder):
    for seed, luck in ((1, -0.7), (2, 0.7)):
        plant(folder, "base", luck, seed, history=history(PEAKED, 0, seed), **CONVERGED)
        plant(folder, "attention", -0.3, seed, history=history(PEAKED, 1, seed), **CONVERGED)
    sentence = "was unclear. We measured −0.3, but plain BART's own score differed by 1.4"
    assert sentence in short_answer(Results(folder))


def test_the_authors_links_count_only_for_the_same_weights_and_once_all_are_there(folder):
    study(folder, [0, 0, 0], **FULL)
    *places, last = [*(plant(folder, name, **FULL) for name in RELEASED), *converged(folder, 0)]
    for place in places:
        retest(place, 0 if "full" in place.parts else 3)
    retest(last, 3, weights="of another model")
    assert (tested := "tested with the authors' own, ") not in objections(Results(folder))
    retest(last, 3)
    results = Results(folder)
    assert f"{tested}Coref-Attention (longer training) did improve" in short_answer(results)
    assert authors_links(results).frame["Measured"].tolist() == pytest.approx([0, 0, 3])
    assert "too few seeds" not in authors_links(results).note


def test_the_table_of_the_authors_links_says_why_one_seed_is_unclear(folder):
    retest(converged(folder, 0, seeds=[1])[0], 3)
    table = authors_links(Results(folder))
    assert table.frame["Verdict"].tolist() == ["unclear"] and "too few seeds" in table.note


@pytest.mark.parametrize(
    ("cost", "gains", "sentence"),
    [
        (4, [3, 3, 3, 3], "Named (not in the paper) won back part of the loss"),
        (4, [0, 3, 3, 3], "Coref-GNN won back little or nothing, so our code may have a bug"),
        (0.9, [0.1] * 4, "Named (not in the paper) was unclear."),
        (0, [3, 3, 3, 3], "in real chats settled nothing: hiding the speakers' names"),
        (4, [3, 3, 3], "Five experiments"),
    ],
)
def test_hidden_speakers_are_a_control_and_judge_no_claim(folder, cost, gains, sentence):
    plant_baseline(folder, STEADY)
    for name, gain in zip(("base", *FUSIONS, "named"), (0, *gains), strict=False):
        plant(folder, name, gain - cost, **HIDDEN)
    results = Results(folder)
    assert sentence in short_answer(results)
    assert ("did plain BART no clear harm" in objections(results)) == (cost == 0)
    assert trained(results, "attention").verdict == "not tested" and not results.compared
    share = hidden_speakers(results).frame["Share, ROUGE-2"][1]
    assert share == pytest.approx(100 * gains[1] / cost) if cost else share is None
    names = [name.get_text() for name in plots.controls_plot(results).axes[0].get_yticklabels()]
    assert "Coref-GNN" in names and "BART-base, speakers shown" in names


@pytest.mark.parametrize(
    ("right", "sentence"),
    [
        ([100, 300, 290, 200, 300], "all three methods learned to use it"),
        ([100, 300, 300, 115, 300], "Coref-Transformer did not learn to use it"),
        ([200, 300, 300, 300, 300], "that check is faulty"),
    ],
)
def test_planted_links_are_read_against_chance(folder, right, sentence):
    plant_baseline(folder, STEADY)
    for name in (names := ("base", *FUSIONS, "named")):
        plant(folder, name, 0, **HIDDEN)
    (folder / "analysis/planted_links.json").unlink()
    assert "made-up chats" not in short_answer(Results(folder))
    values = {"chats": 300, "right": dict(zip(names, right, strict=True))}
    write_json(folder / "analysis/planted_links.json", {"values": values})
    assert sentence in short_answer(Results(folder))
    assert sentence in " ".join(links_in_words(Results(folder)).split())
    shares = planted_links(Results(folder)).frame["Right person, %"]
    assert shares.tolist() == pytest.approx([count / 3 for count in right])


@pytest.mark.parametrize(
    ("shift", "sentence", "answer"),
    [
        (-3, "better with true links", "Yes for Coref-Transformer"),
        (3, "better with shuffled links", "No for Coref-Transformer"),
        (0, "could not tell", "We cannot tell: for Coref-Transformer"),
    ],
)
def test_shuffled_links(folder, shift, sentence, answer):
    study(folder, [0, 0, 0])
    plant(folder, "transformer-shuffled", shift)
    listed = objections(Results(folder))
    assert sentence in listed and listed.count("Still open") == 4
    assert (sentence if shift else "settled nothing: shuffling") in short_answer(Results(folder))
    assert links_in_words(Results(folder)).startswith(answer)


@pytest.mark.parametrize(
    ("shift", "opening", "ending"),
    [
        (0, "We found no gain.", "includes zero and excludes the paper's +1.6."),
        (3, "Yes", "which is above zero."),
        (0.8, "Yes", "above zero but short of the paper's +1.6."),
        (-3, "No", "which is below zero."),
    ],
)
def test_a_notebook_answers_its_title_and_says_how_we_trained(tmp_path, shift, opening, ending):
    plant_baseline(tmp_path, STEADY, **FULL)
    plant(tmp_path, "attention", shift, **FULL)
    answer = " ".join(in_words(Results(tmp_path), "attention").split())
    assert answer.startswith(opening) and ending in answer and "the paper used 20" in answer


@pytest.mark.parametrize(("high", "is_explained"), [(1.12, True), (1.3, False)])
def test_a_gain_that_only_the_papers_rounding_leaves_unclear_says_so(high, is_explained):
    words = gain_in_words("It", Finding(Verdict.UNCLEAR, 1, 1.2, Interval(-0.04, -1.2, high)))
    assert words.startswith("It changed ROUGE-2 by 0.0.")
    assert words.endswith("may be as little as +1.1.") == is_explained


def test_precision_by_length_keeps_its_sources_apart(folder):
    results = Results(REPOSITORY / "results")
    lines = {line.get_label(): line for line in precision_by_length(results).axes[0].lines}
    assert {"ours, validation", "ours, test", "reported, test", "rescored, test"} <= lines.keys()
    words, precision = lines["ours, validation"].get_data()
    assert len(words) > 2 and [*precision] == sorted(precision, reverse=True)
    assert "already as brief and as precise" in baselines_in_words(results)

    plant(folder, "base")
    words = baselines_in_words(Results(folder))
    assert "does not look like" in words and "We have not decoded" in words
