"""The shipped summarizer's trials, its blind readings, and the renaming measure."""

import shutil

import pytest
from conftest import REPOSITORY, needs_data

from corefsum.chats.dialogues import as_dialogue
from corefsum.evaluation.rating_analysis import labels_of, read_labels
from corefsum.evaluation.records import read_record
from corefsum.report.results import Results
from corefsum.report.summarizer_tables import TESTED, TRIALS, trial_reading, trial_scores
from corefsum.storage import digest
from tools import reading, renaming

STORED = REPOSITORY / "results" / TRIALS


def test_the_labels_are_of_the_stored_summaries():
    written = {
        (record.variant, row["id"], digest(row["summary"])[:12])
        for record in map(read_record, STORED.glob("*-seed1"))
        for row in record.predictions
    }
    rated = {
        (name, item["id"], item["summary_digest"])
        for item in read_labels(STORED / "labels.json")["items"].values()
        for name in item["systems"]
    }
    assert rated and rated <= written


@needs_data("samsum/corpus.7z", "human/FacEval_human_result.csv")
@pytest.mark.parametrize("name", [*reading.READINGS, *reading.OF_A_PROFILE])
def test_each_committed_reading_is_of_the_sheet_that_its_tool_writes(tmp_path, name):
    results = REPOSITORY / "results"
    _, stored = reading.OF_A_PROFILE.get(name, reading.OF_A_PROFILE["study"])
    profile = read_labels(results / f"analysis/{stored}.json")["source"]["study"]
    study, labels, source = reading.prepare(name, profile, results, tmp_path)
    assert labels_of(study)["items"] == read_labels(labels)["items"]
    assert source == read_labels(labels)["source"]


def test_the_shipped_model_was_read_on_its_stored_test_summaries():
    folder = REPOSITORY / "results" / TESTED
    written = {id_: digest(text)[:12] for id_, text in reading.summaries_in(folder).items()}
    items = read_labels(folder / "labels.json")["items"].values()
    rated = {item["id"]: item["summary_digest"] for item in items if "shipped" in item["systems"]}
    assert len(rated) >= 100 and rated.items() <= written.items()


def test_a_trial_on_other_dialogues_is_left_out_with_a_notice(tmp_path, capsys):
    shutil.copytree(STORED / "named-seed1", tmp_path / TRIALS / "named-seed1")
    shutil.copytree(REPOSITORY / "results" / TESTED, tmp_path / TRIALS / "other-seed1")
    assert len(trial_scores(Results(tmp_path)).rows) == 1
    assert "scored on other dialogues" in capsys.readouterr().err
    assert trial_reading(Results(tmp_path)) is None


@pytest.mark.parametrize(
    ("write", "is_reworded"),
    [
        (lambda first, second: f"{first} thanks {second}.", False),
        (lambda first, second: f"{first} says {'she' if first == 'Ann' else 'he'} won.", False),
        (lambda first, second: f"{first} {'won' if first == 'Ann' else 'lost'}.", True),
        (lambda first, second: f"{first if first == 'Ann' else second} won.", True),
    ],
)
def test_only_a_change_beyond_names_and_pronouns_is_a_rewording(monkeypatch, write, is_reworded):
    def summaries(dialogues, model, engine):
        return [write(*dialogue.speakers) for dialogue in dialogues]

    monkeypatch.setattr(renaming, "summaries", summaries)
    chat = as_dialogue("Ann: I won, Bob!\nBob: Well done.")
    assert renaming.changed([chat], "any", "int8") == [is_reworded]
