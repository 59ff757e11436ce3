"""From a fresh clone to Table 5. Every answer is made up, and stays in the test's folder."""

import csv
import json
import re
import shutil
from argparse import Namespace

import nbformat
import pytest
from conftest import REPOSITORY, give_answers, needs_data, needs_samsum

from corefsum import CorefsumError
from corefsum.course import report_ratings, write_rating_pages
from corefsum.evaluation.rating_analysis import read_labels
from corefsum.evaluation.ratings import ERRORS, MIN_DIALOGUES, RatingStudy
from corefsum.report.reported import MODELS
from corefsum.report.results import Results
from corefsum.study.study import Study
from tools import reading


@pytest.fixture
def clone(tmp_path):
    """The committed results, less any that people gave."""
    shutil.copytree(
        REPOSITORY / "results", tmp_path / "results", ignore=shutil.ignore_patterns("labels-*")
    )
    return tmp_path


def only_study(clone):
    (items,) = clone.glob("ratings/*/items.json")
    return RatingStudy(items.parent)


def hand_in(study, name, codes, score, kind=""):
    with (study.returned / f"{name}.csv").open("w", newline="") as file:
        rows = [[code, score, kind, *[""] * len(ERRORS)] for code in codes]
        csv.writer(file).writerows([["item", "score", "kind", *ERRORS], *rows])


def first_pages(study, count):
    return [code for page in study.pages[:count] for code in page["summaries"]]


def analyses(clone):
    return {path.name: path.read_bytes() for path in (clone / "results/analysis").iterdir()}


@needs_samsum
def test_ratings_of_the_headline_study_count_from_the_minimum_and_outlive_their_sheets(clone):
    committed = analyses(clone)
    cells = nbformat.read(REPOSITORY / "notebooks/rate.ipynb", as_version=4).cells
    notebook = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    exec(notebook, {})
    study = only_study(clone)
    assert len(list(study.folder.glob("pages/*.html"))) == 2
    report_ratings(Study("demo"))
    assert analyses(clone) == committed

    hand_in(study, "Ann", first_pages(study, MIN_DIALOGUES), 2)
    hand_in(study, "Bob", first_pages(study, MIN_DIALOGUES), 0)
    hand_in(study, "stray", first_pages(study, 1)[:1], -2)
    report_ratings(Study("demo"))
    results = Results(clone / "results")
    found = results.ratings()
    assert found["enough"] and found["runs"] is results.largest_with(*MODELS)
    assert found["measures"]["score"]["mean"].keys() == set(MODELS)
    exported = analyses(clone)
    assert committed.items() < exported.items()

    shutil.rmtree(clone / "ratings")
    exec(notebook, {})
    report_ratings(Study("demo"))
    assert analyses(clone) == exported


@needs_samsum
def test_a_study_stored_without_its_ids_counts_under_any_profile(clone):
    write_rating_pages([], "laptop")
    study = only_study(clone)
    key = json.loads((study.folder / "key.json").read_text())
    del key["ids"]
    (study.folder / "key.json").write_text(json.dumps(key))
    give_answers(study, "Ann", dict.fromkeys(first_pages(study, 3), {"score": 2, "errors": []}))
    report_ratings(Study("demo"))
    found = Results(clone / "results").ratings()
    assert (found["dialogues"], found["runs"].name) == (3, "laptop")


@needs_data("samsum/corpus.7z", "human/FacEval_human_result.csv")
def test_a_new_reading_keeps_the_committed_one_and_puts_people_apart(clone):
    labels, arguments = clone / "results/analysis/labels.json", Namespace(reading="study")
    arguments.profile = read_labels(labels)["source"]["study"]
    committed, raters = labels.read_bytes(), read_labels(labels)["raters"]
    reading.main(arguments)
    study = only_study(clone)
    hand_in(study, "Ann", study.codes, 2)
    reading.main(arguments)
    assert labels.read_bytes() == committed
    hand_in(study, "Another", study.codes, 0, "model")
    reading.main(arguments)
    assert read_labels(labels)["raters"][:-1] == raters
    people = read_labels(labels.with_stem(f"labels-{study.folder.name}"))["raters"]
    assert [rater["name"] for rater in people] == ["person 1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"raters": "Bo"}, "a list of different names"),
        ({"raters": ["Ann", " ann"]}, "a list of different names"),
        ({"raters": [" "]}, "a list of different names"),
        ({"profile": "demo"}, "`make demo`"),
        ({"settings": "epochs=1"}, "name the profile"),
        ({"folder": "elsewhere"}, "not a rating study"),
    ],
)
def test_a_mistake_in_the_notebook_is_named(arguments, message):
    with pytest.raises(CorefsumError, match=re.escape(message)):
        write_rating_pages(**{"raters": ["Ann"], **arguments})
