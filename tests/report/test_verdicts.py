"""Which runs are compared, and what may be concluded. Every score and rating here is made up."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from conftest import REPOSITORY, give_answers
from planted import FULL, TEMPLATE, made_up, plant, plant_baseline, with_analyses
from scipy.stats import norm, ttest_ind

from corefsum.chats.dialogues import as_dialogue
from corefsum.data.corpora import all_bundled
from corefsum.evaluation.intervals import (
    Estimate,
    Interval,
    Variance,
    bootstrap,
    dialogue_variance,
    seed_variance,
)
from corefsum.evaluation.rating_analysis import export_labels
from corefsum.evaluation.ratings import ERRORS, MIN_DIALOGUES, MIN_RATERS, RatingStudy
from corefsum.report import link_tables, paper_tables, study_tables
from corefsum.report.claims import all_claims, claims_table, finding, trained
from corefsum.report.examples import win_and_loss
from corefsum.report.grouping import comparable
from corefsum.report.headline import headline_table
from corefsum.report.results import Results
from corefsum.report.runs import Runs
from corefsum.report.verdicts import verdict
from corefsum.storage import write_json

BETTER = {"base": 0, "attention": 2}  # scores
LAPTOP = "ours: 2,048 SAMSum dialogues, one epoch"


@pytest.fixture
def folder(tmp_path):
    return with_analyses(tmp_path)


@pytest.mark.parametrize(
    ("base_shifts", "shift", "words", "note"),
    [
        ([0, 0.1, -0.1], 2, "confirmed", ""),
        ([0, 0.1, -0.1], -2, "contradicted", ""),
        ([0, 0.1, -0.1], 0, "not found", ""),
        ([0, 0, 0], 0.8, "confirmed", "Smaller than the paper's."),
        ([0, 1.5, -1.5], 4, "unclear", ""),
        ([0, 0.1], 5, "unclear", "Too few seeds to judge."),
        ([0, 0], 0, "unclear", "Too few seeds to judge."),
        ([0], -5, "unclear", "Too few seeds to judge."),
    ],
)
def test_verdicts_on_planted_records(tmp_path, base_shifts, shift, words, note):
    plant_baseline(tmp_path, base_shifts)
    plant(tmp_path, "attention", shift)
    found = trained(Results(tmp_path), "attention")
    assert (found.verdict, found.note, found.seeds) == (words, note, 1)


@pytest.mark.parametrize(
    ("measure", "reach", "words"),
    [
        ("rouge1-p", 3.76, "unclear"),  # the paper prints 3.8
        ("rouge1-p", 3.69, "not found"),
        ("words", 1.035, "unclear"),  # and here -1.04
        ("words", 1.02, "not found"),
    ],
)
def test_the_papers_rounding_rules_nothing_out(measure, reach, words):
    runs = Runs([made_up(name, [1, 2], seed) for name in BETTER for seed in (1, 2)])
    runs.difference = lambda *_: Interval(0, -reach, reach)
    assert finding(runs, "attention", measure).verdict == words


def simulated(draws, seeds, seed_deviation, effect=0.0):
    """A study of 100 dialogues. A seed moves every score alike, and each score a little."""
    runs = [
        draws.normal(0, 1, (100, 1))
        + draws.normal(shift, seed_deviation, count)
        + draws.normal(0, 2.5, (100, count))
        for shift, count in zip((effect, 0), seeds, strict=True)
    ]
    gains = runs[0].mean(axis=1) - runs[1].mean(axis=1)
    noise = seed_variance(scores.mean(axis=0) for scores in runs)
    share = Variance(noise.value * (1 / seeds[0] + 1 / seeds[1]), noise.freedom)
    return runs, Estimate(gains.mean(), dialogue_variance(gains), share)


@pytest.mark.parametrize("seeds", [(1, 3), (2, 2), (3, 3)])
@pytest.mark.parametrize("seed_deviation", [0, 0.25, 0.5, 1, 4])
def test_a_null_effect_is_confirmed_at_most_one_time_in_twenty(seeds, seed_deviation):
    draws = np.random.default_rng(0)
    studies = [simulated(draws, seeds, seed_deviation) for _ in range(2000)]
    # With no correction at all, which is the worst case.
    assert np.mean([verdict(e.interval()) == "confirmed" for _, e in studies]) <= 0.05

    (fused, plain), estimate = studies[0]
    records = [made_up("gnn", scores, seed) for seed, scores in enumerate(fused.T)]
    records += [made_up("base", scores, seed) for seed, scores in enumerate(plain.T)]
    assert Runs(records).estimate("gnn").interval() == pytest.approx(estimate.interval())


def test_the_detectable_gain_is_found_about_four_times_in_five():
    draws = np.random.default_rng(0)
    of_dialogues, of_seeds = (2 + 2.5**2 * 2 / 3) / 100, (0.5**2 + 2.5**2 / 100) * 2 / 3
    effect = Estimate(0, Variance(of_dialogues, 99), Variance(of_seeds, 4)).detectable(4)
    found = [simulated(draws, (3, 3), 0.5, effect)[1].interval(4).low > 0 for _ in range(1000)]
    assert 0.7 < np.mean(found) < 0.9


def test_one_source_of_error_alone_gives_the_textbook_interval():
    ours, theirs = [21.0, 22.5, 21.4], [20.0, 20.9]
    records = [made_up("gnn", [score] * 5, seed) for seed, score in enumerate(ours)]
    records += [made_up("base", [score] * 5, seed) for seed, score in enumerate(theirs)]
    students = ttest_ind(ours, theirs).confidence_interval()
    assert Runs(records).estimate("gnn").interval()[1:] == pytest.approx(students)
    gains = np.random.default_rng(0).normal(1, 10, 800)
    exact = Estimate(gains.mean(), dialogue_variance(gains)).interval()
    assert exact == pytest.approx(bootstrap(gains), abs=0.03)


def test_the_correction_counts_every_comparison_that_is_judged(monkeypatch):
    results, asked = Results(REPOSITORY / "results"), set()
    estimate = Runs.estimate

    def watched(runs, variant, measure="rouge2", baseline="base", among=True):
        asked.add((runs, frozenset([variant, measure, baseline])))
        return estimate(runs, variant, measure, baseline, among)

    monkeypatch.setattr(Runs, "estimate", watched)
    for make in (claims_table, link_tables.controls, link_tables.swap_test):
        make(results)
    assert len(asked) > 30 and all(test in map(frozenset, runs.judged()) for runs, test in asked)
    assert all(runs.comparisons >= len(runs.judged()) for runs in results.groups)


def test_precision_and_operational_settings_do_not_split_a_group(tmp_path):
    plant(tmp_path, "base", settings={"precision": "fp32", "batch_tokens": 64})
    plant(tmp_path, "gnn")
    (runs,) = Results(tmp_path).groups
    assert runs.source == LAPTOP


def test_other_settings_split_a_study_and_a_missing_one_has_its_default():
    old = made_up("base", [1, 2])
    del old.run["settings"]["beams"]
    groups = comparable(
        [old, made_up("gnn", [1, 2]), made_up("named", [1, 2], settings={"beams": 2})]
    )
    assert [[record.variant for record in group] for group in groups] == [
        ["base", "gnn"],
        ["named"],
    ]


def test_resolver_versions_are_never_pooled_and_share_the_baseline(tmp_path):
    plant_baseline(tmp_path)
    plant(tmp_path, "gnn", 1)
    plant(tmp_path, "gnn", 3, seed=2, resolver_version="default-2")
    results = Results(tmp_path)
    assert {runs.source: round(runs.difference("gnn").value) for runs in results.groups} == {
        f"{LAPTOP}, resolver version 1": 1,
        f"{LAPTOP}, resolver version 2": 3,
    }
    assert len(study_tables.run_list(results).rows) == 5


def test_a_copied_record_is_not_another_seed(tmp_path):
    plant(tmp_path, "base")
    shutil.copytree(next(tmp_path.glob("laptop/*")), tmp_path / "laptop/shipped")
    assert len(Results(tmp_path).groups[0].records) == 1


def test_large_models_fill_table_3_and_judge_no_claim(folder):
    large = {"study": "large", "settings": {"backbone": "facebook/bart-large-cnn"}}
    plant_baseline(folder, **large)
    plant(folder, "attention", 9, **large)
    results = Results(folder)
    assert trained(results, "attention").verdict == "not tested"
    ours = paper_tables.table3(results).frame.tail(2)
    assert ours["Model"].tolist() == ["Baseline (bart-large-cnn)", "Coref-Attention"]
    assert ours["R-2"].tolist() == pytest.approx([20, 29])


def test_swap_test_stands_beside_the_rule_of_speaking_order(tmp_path):
    plant(tmp_path, "base")
    shares = link_tables.swap_test(Results(tmp_path)).frame[["Passed %", "Balanced %"]]
    assert shares.to_numpy().tolist() == [[50, 50], [75, 75]]

    shutil.copytree(REPOSITORY / "results/laptop/base-seed1", tmp_path / "old/laptop/base-seed1")
    rows = Results(tmp_path / "old").groups[0].records[0].predictions
    passed = {row["id"]: row["swap_own"] for row in rows if row["swap_own"] is not None}
    write_json(tmp_path / "old/analysis/swap_baseline.json", {"values": passed})
    rule, model = link_tables.swap_test(Results(tmp_path / "old")).frame.to_dict("records")
    assert rule["Passed %"] == model["Passed %"] > 70 and model["Balanced %"] == 50


def rate(folder, raters, dialogues, kind="person"):
    """Coref-GNN is better than BART-base in every way."""
    for name in ("base", "gnn"):
        plant(folder, name)
    chosen = [replace(as_dialogue(f"Ann: {n}"), id=str(n)) for n in range(dialogues)]
    systems = {name: {d.id: f"{name} on {d.id}" for d in chosen} for name in ("base", "gnn")}
    study = RatingStudy.create(folder / "ratings", chosen, systems, dialogues)
    better = {f"gnn on {d.id}" for d in chosen}
    answers = {
        code: {"score": 2, "errors": []} if summary in better else {"score": 0, "errors": [*ERRORS]}
        for page in study.pages
        for code, summary in page["summaries"].items()
    }
    for rater in range(raters):
        give_answers(study, str(rater), answers, kind)
    export_labels(study, folder / "analysis/labels-mine.json")
    return Results(folder)


def verdicts(results):
    return {
        claim.text.split(" (§")[0]: f"{claim.finding.verdict}. {claim.finding.note}"
        for claim in all_claims(results)
    }


def test_a_verdict_from_ratings_needs_enough_of_them_and_gives_the_counts(folder):
    plant(folder, "base")
    results = Results(folder)
    assert verdicts(results)["People prefer Coref-GNN"].startswith("not tested. No person")
    assert set(paper_tables.table5(results).frame["Source"]) == {"reported"}
    results = rate(folder, 1, 1)
    too_few = "not tested. Too few ratings: 1 rater(s), 1 dialogue(s)."
    assert verdicts(results)["People prefer Coref-GNN"] == too_few
    results = rate(folder, MIN_RATERS, MIN_DIALOGUES)
    found, counts = verdicts(results), f"{MIN_RATERS} rater(s), {MIN_DIALOGUES} dialogue(s)"
    for claim in ("People prefer Coref-GNN", "People find fewer wrong references in Coref-GNN"):
        assert found[claim] == f"confirmed. For the rated runs only: {counts}."
    assert found["People prefer Coref-Attention"].startswith("not tested")
    assert paper_tables.table5(results).texts[-1][::2] == ["Coref-GNN", "2.00 [2.00, 2.00]"]


@pytest.mark.parametrize(("gain", "size"), [(0.235, "unclear"), (0.225, "not found")])
def test_the_papers_rounding_rules_nothing_out_of_ratings(folder, gain, size):
    results = rate(folder, MIN_RATERS, MIN_DIALOGUES)
    reach = gain * norm.ppf(0.975) / norm.ppf(1 - 0.05 / 4)  # before the second correction
    results.ratings()["measures"]["score"]["minus_base"]["gnn"] = Interval(0, -reach, reach)
    assert verdicts(results)["People prefer Coref-GNN"].startswith(size)


def test_stored_means_of_ratings_open_but_are_credited_to_no_run(folder, capsys):
    stored = json.loads((REPOSITORY / "tests/released/ratings/analysed.json").read_text())
    stored |= {"source": "ours (laptop, bf16)", "raters": 4, "dialogues": 100}
    write_json(folder / "analysis/ratings.json", {"values": stored})
    plant(folder, "base")
    results = Results(folder)
    assert results.analysis("ratings") == stored
    assert set(paper_tables.table5(results).frame["Source"]) == {"reported"}
    assert "does not say which summaries were rated" in capsys.readouterr().err


def test_model_labels_never_count_as_peoples(folder):
    plant(folder, "base")
    results = Results(folder)
    results = rate(folder, 2, 100, "model")
    found = verdicts(results)
    assert found["People prefer Coref-GNN"].startswith("not tested")
    assert found["Language models (model-labelled) prefer Coref-GNN"].startswith("confirmed")
    for make in (paper_tables.table5, paper_tables.table6):
        table = make(results)
        assert (
            table.frame["Source"].tolist() == ["reported"] * 4 + [f"model-labelled; {LAPTOP}"] * 2
        )
        assert "No person has rated ours" in table.note


def test_exported_labels_fill_the_tables_and_choose_the_examples(folder):
    for name in ("base", "attention"):
        plant(folder, name)
    dialogues = {"labels": [replace(as_dialogue(f"Ann: {n}"), id=str(n)) for n in range(60)]}
    dialogues["example_labels"] = [d for d in all_bundled() if d.id == TEMPLATE["bundled"][0]["id"]]
    for name, chosen in dialogues.items():
        systems = {system: {d.id: f"{system} on {d.id}" for d in chosen} for system in BETTER}
        study = RatingStudy.create(folder / name, chosen, systems)
        answers = {
            code: {"score": BETTER[summary.split()[0]], "errors": []}
            for page in study.pages
            for code, summary in page["summaries"].items()
        }
        for rater in "ab":
            give_answers(study, rater, answers, kind="model")
        export_labels(study, folder / f"analysis/{name}.json")
    results = Results(folder)
    assert results.ratings() is None
    assert paper_tables.table5(results).frame["Score"].tolist()[4:] == [0, 2]
    examples = paper_tables.table7(results)
    assert set(examples.frame["Case"]) == {"Win"} and "model-labelled" in examples.note

    shutil.rmtree(folder / "laptop")
    plant(folder, "base")
    plant(folder, "attention", size=30)
    assert Results(folder).ratings("model") is None, "these runs did not write what was rated"


def test_the_shipped_summarizers_ratings_name_its_own_run_and_go_when_it_changes(folder, capsys):
    plant(folder, "base")
    plant(folder, "named", study="shipped", profile="large")
    chosen = [replace(as_dialogue(f"Ann: {n}"), id=str(n)) for n in range(60)]
    writers = {"base": "base", "shipped": "named"}
    systems = {name: {d.id: f"{v} on {d.id}" for d in chosen} for name, v in writers.items()}
    study = RatingStudy.create(folder / "ratings", chosen, systems)
    give_answers(study, "a", dict.fromkeys(study.codes, {"score": 0, "errors": []}), kind="model")
    export_labels(study, folder / "analysis/labels.json")

    def sources():
        return [row[0] for row in paper_tables.table5(Results(folder)).rows[4:]]

    assert sources() == ["BART-base", "Shipped summarizer"]
    shutil.rmtree(folder / "shipped")
    plant(folder, "attention", study="shipped", profile="large")
    assert sources() == ["BART-base"]
    assert "of other summaries" in capsys.readouterr().err


def test_the_headline_shows_a_larger_baseline_that_has_no_variant_yet(folder):
    plant(folder, "base")
    plant(folder, "attention", 1)
    plant(folder, "base", 3, **FULL)
    full, laptop, attention, *_ = headline_table(Results(folder)).frame.to_dict("records")
    assert (full["Source"], laptop["Source"]) == ("ours: all of SAMSum, one epoch", LAPTOP)
    assert (full["R-2, ours"], attention["Gain, ours"]) == pytest.approx((23, 1))


def test_the_headline_explains_brackets_only_where_it_has_some(folder):
    plant(folder, "base")
    assert "intervals" not in headline_table(Results(folder)).markdown().lower()
    plant(folder, "attention", 1)
    assert "luck of dialogues alone" in headline_table(Results(folder)).markdown()


def test_only_labels_make_a_summary_a_win():
    rows = TEMPLATE["bundled"][:3]
    first, second, third = ids = [row["id"] for row in rows]
    dialogues = [replace(as_dialogue("Ann: hi"), id=name) for name in ids]
    assert [case.kind for case in win_and_loss(rows, rows, dialogues)] == [
        "Highest gain",
        "Lowest gain",
    ]
    good, bad = {"score": 2, "wrong reference": 0}, {"score": -2, "wrong reference": 100}
    labels = {
        first: {"base": bad, "attention": good | {"wrong reference": 50}},
        second: {"base": good, "attention": bad},
        third: {"base": good | {"score": 0}, "attention": good},
    }
    cases = win_and_loss(rows, rows, dialogues, labels)
    assert [(case.kind, case.dialogue.id) for case in cases] == [("Win", third), ("Loss", second)]
