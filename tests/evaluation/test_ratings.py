"""Every answer here is made up, and stays in the test's folder."""

import csv
import json
import shutil

import pytest
from conftest import REPOSITORY, give_answers, needs_data
from hypothesis import given, settings
from hypothesis import strategies as st

from corefsum import CorefsumError, Dialogue, Turn
from corefsum.evaluation import intervals as significance
from corefsum.evaluation.human import faceval_summaries
from corefsum.evaluation.rating_analysis import (
    add_labels,
    analyse_labels,
    export_labels,
    labels_of,
    mean_labels,
    read_labels,
)
from corefsum.evaluation.rating_sheet import collect_sheets, read_sheet, write_sheet
from corefsum.evaluation.ratings import MIN_DIALOGUES, RatingStudy

DIALOGUES = [Dialogue(str(n), (Turn("=Ann", f"<b>hi</b>; {n}\nx"),), "-1 more") for n in range(120)]
SYSTEMS = {name: {d.id: f"=good {name == 'gnn'}" for d in DIALOGUES} for name in ("base", "gnn")}
RELEASED = REPOSITORY / "tests/released/ratings"  # written by the first release
MIDDLING = {"score": 0, "errors": []}


@pytest.fixture(autouse=True)
def few_resamples(request, monkeypatch):
    if "released" not in request.fixturenames:
        monkeypatch.setattr(significance, "RESAMPLES", 50)
        # Past the cache, or later tests would be handed these few draws.
        monkeypatch.setattr(significance, "_times_drawn", significance._times_drawn.__wrapped__)


@pytest.fixture
def study(tmp_path):
    return RatingStudy.create(tmp_path, DIALOGUES, SYSTEMS)


def honest_answers(study, pages=None):
    return {
        code: {"score": 2, "errors": []}
        if "True" in text
        else {"score": -2, "errors": ["wrong reference"]}
        for page in study.pages[:pages]
        for code, text in page["summaries"].items()
    }


def test_study_is_seeded_blind_and_shuffled(study, tmp_path):
    assert len(study.pages) == 100
    assert RatingStudy.create(tmp_path / "again", DIALOGUES[::-1], SYSTEMS).pages == study.pages
    assert "gnn" not in json.dumps(study.pages)
    assert 30 < sum("True" in next(iter(page["summaries"].values())) for page in study.pages) < 70
    other = {name: dict.fromkeys(texts, "new") for name, texts in SYSTEMS.items()}
    assert RatingStudy.create(tmp_path, DIALOGUES, other).folder != study.folder


def filled_sheet(study, path, delimiter=",", change=lambda rows: rows):
    with write_sheet(study, path).open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert not any(cell.startswith(("=", "-")) for row in rows for cell in row)
    for row in rows:
        row[4], row[7] = ("2,0", "") if "True" in row[3] else ("-2", " X")
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([header, *change(rows)])
    return path


@pytest.mark.parametrize("delimiter", ",;\t")
def test_sheet_survives_a_spreadsheet(study, tmp_path, delimiter):
    sheet = filled_sheet(study, tmp_path / "a.csv", delimiter, lambda rows: [*rows[::-1], []])
    saved = sheet.read_bytes()
    assert write_sheet(study, sheet).read_bytes() == saved, "a filled sheet must not be replaced"
    assert read_sheet(study, sheet, "Zoë") == 200
    assert RatingStudy(study.folder).answers(" zoë") == honest_answers(study)


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [(4, "1", "score must be"), (0, "item-x", "not in this study"), (5, "maybe", "mark an error")],
)
def test_bad_sheet_names_the_line_and_stores_nothing(study, tmp_path, column, cell, message):
    def spoil(rows):
        rows[-1][column] = cell
        return rows

    with pytest.raises(CorefsumError, match=rf"a.csv, line \d+: .*{message}"):
        read_sheet(study, filled_sheet(study, tmp_path / "a.csv", change=spoil), "Ann")
    assert analyse_labels(labels_of(study)) is None


def test_analysis_unblinds_and_measures_agreement(study):
    answers = honest_answers(study)
    give_answers(study, "one", answers)
    assert analyse_labels(labels_of(study))["measures"]["score"]["alpha"] is None
    give_answers(study, "two", answers)
    found = analyse_labels(labels_of(study))["measures"]
    assert (found["score"]["alpha"], found["score"]["mean"]["gnn"].value) == (1, 2)
    assert found["wrong reference"]["minus_base"]["gnn"].value == -100
    give_answers(study, "two", {code: {**a, "score": -a["score"]} for code, a in answers.items()})
    assert analyse_labels(labels_of(study))["measures"]["score"]["alpha"] == pytest.approx(
        -1, abs=0.01
    )


@settings(max_examples=20, deadline=None)
@given(st.lists(st.sampled_from(["Same.", " Same.\n", "Other.", ""]), min_size=1, max_size=4))
def test_identical_summaries_are_one_item_that_counts_for_each_system(tmp_path_factory, texts):
    systems = {f"s{n}": {"0": text} for n, text in enumerate(texts)}
    study = RatingStudy.create(tmp_path_factory.mktemp("same"), DIALOGUES[:1], systems)
    shown, worth = study.pages[0]["summaries"], {"Same.": 2, "Other.": 0, "": -2}
    assert sorted(shown.values()) == sorted({text.strip() for text in texts})
    give_answers(
        study, "Ann", {code: {"score": worth[text], "errors": []} for code, text in shown.items()}
    )
    means = mean_labels(labels_of(study))["0"]
    assert [means[name]["score"] for name in systems] == [worth[text.strip()] for text in texts]


def test_a_shared_summary_does_not_inflate_agreement(tmp_path):
    alphas = []
    for systems in (SYSTEMS, {**SYSTEMS, "twin": SYSTEMS["gnn"]}):
        study = RatingStudy.create(tmp_path, DIALOGUES, systems, size=4)
        give_answers(study, "one", honest_answers(study))
        give_answers(
            study, "two", honest_answers(study) | dict.fromkeys(honest_answers(study, 1), MIDDLING)
        )
        alphas.append(analyse_labels(labels_of(study))["measures"]["score"]["alpha"])
    assert alphas[0] == pytest.approx(alphas[1]) and alphas[0] < 1


def test_a_verdict_needs_two_raters_who_each_finished_enough(study):
    give_answers(study, "one", honest_answers(study))
    assert not analyse_labels(labels_of(study))["enough"]
    give_answers(study, "two", honest_answers(study, MIN_DIALOGUES - 1))
    assert not analyse_labels(labels_of(study))["enough"]
    give_answers(study, "two", honest_answers(study, MIN_DIALOGUES))
    assert analyse_labels(labels_of(study))["enough"]


def test_unfinished_pages_are_counted_and_announced(study, capsys):
    give_answers(study, "one", dict(list(honest_answers(study).items())[:5]))
    found = analyse_labels(labels_of(study))
    assert (found["dialogues"], found["unfinished"]) == (2, 1)
    assert "Left out 1 page(s)" in capsys.readouterr().err


def test_models_and_people_are_never_pooled(study):
    give_answers(study, "Ann", honest_answers(study, 3))
    sheet = write_sheet(study, study.returned / "any.csv", "Some model", "model")
    filled_sheet(study, sheet)
    collect_sheets(study)
    people, models = analyse_labels(labels_of(study)), analyse_labels(labels_of(study), "model")
    assert (people["kind"], people["raters"], people["dialogues"]) == ("person", 1, 3)
    assert (models["kind"], models["raters"], models["dialogues"]) == ("model", 1, 100)


def test_agreement_with_faceval_by_hand(tmp_path):
    wrong_for_them, wrong_for_us = range(110, 114), (110, 111, 119)
    theirs = {str(n): {f"Theirs {n}": n in wrong_for_them} for n in range(110, 120)}
    study = RatingStudy.create(tmp_path, DIALOGUES, SYSTEMS, size=12, faceval=theirs)
    answers = dict.fromkeys(study.codes, MIDDLING)
    for page in study.pages:
        for code, text in page["summaries"].items():
            if text in [f"Theirs {n}" for n in wrong_for_us]:
                answers[code] = {"score": -2, "errors": ["wrong reference"]}
    give_answers(study, "A model", answers, "model")
    found = analyse_labels(labels_of(study), "model")
    chance = 0.3 * 0.4 + 0.7 * 0.6
    low, high = found["faceval"].pop("kappa_interval")
    assert -1 <= low < 0 < found["faceval"]["kappa"] < high <= 1, "ten summaries show little"
    assert found["faceval"] == pytest.approx(
        {
            "summaries": 10,
            "kappa": (0.7 - chance) / (1 - chance),
            "flagged": 30,
            "flagged_by_faceval": 40,
        }
    )
    assert found["measures"]["score"]["mean"] == {"base": (0, 0, 0), "gnn": (0, 0, 0)}
    assert "faceval" not in (study.folder / "items.json").read_text()


@needs_data("human/FacEval_human_result.csv")
def test_faceval_s_summaries_to_mix_in():
    found = faceval_summaries()
    marks = [wrong for summaries in found.values() for wrong in summaries.values()]
    assert (len(found), len(marks), sum(marks)) == (150, 542, 141)


def test_the_export_holds_no_text_or_person_s_name_and_is_enough_to_analyse(study, tmp_path):
    give_answers(study, "Zed", honest_answers(study, 7))
    give_answers(study, "A model", honest_answers(study), "model")
    expected = [analyse_labels(labels_of(study), kind) for kind in ("person", "model")]
    path = export_labels(study, tmp_path / "labels.json")
    shutil.rmtree(study.folder)
    assert not any(word in path.read_text() for word in ("Zed", "Ann", "good", "more"))
    assert [analyse_labels(read_labels(path), kind) for kind in ("person", "model")] == expected
    assert mean_labels(read_labels(path), "model").keys() < {d.id for d in DIALOGUES}


def with_cell(column, cell, row=0):
    def change(rows):
        rows[row][column] = cell
        return rows

    return change


def returned(study, name, change=lambda rows: rows):
    (study.returned / name).unlink(missing_ok=True)
    return filled_sheet(study, study.returned / name, change=change)


def test_a_correction_stands_until_its_row_in_the_sheet_changes(study):
    first, second = study.pages[0]["summaries"]
    returned(study, "Ann.csv")
    collect_sheets(study)
    give_answers(study, "ann", {first: MIDDLING, second: MIDDLING})
    collect_sheets(study)
    assert study.answers("Ann") == honest_answers(study) | {first: MIDDLING, second: MIDDLING}
    returned(study, "Ann.csv", with_cell(5, "x"))
    collect_sheets(study)
    assert "missing information" in study.answers("Ann")[first]["errors"]
    assert study.answers("Ann")[second] == MIDDLING


@pytest.mark.parametrize("move", [shutil.move, shutil.copy])
def test_a_renamed_or_copied_sheet_keeps_its_one_rater(study, move):
    sheet = returned(study, "Ann.csv")
    collect_sheets(study)
    give_answers(study, "Ann", dict.fromkeys(study.pages[0]["summaries"], MIDDLING))
    before = analyse_labels(labels_of(study))
    move(sheet, study.returned / "A Lee.csv")
    collect_sheets(study)
    assert analyse_labels(labels_of(study)) == before and before["raters"] == 1


def test_the_name_in_a_sheet_decides_whose_it_is(study):
    returned(study, "a.csv")
    returned(study, "b.csv")
    collect_sheets(study)
    returned(study, "b.csv", with_cell(9, "Bob", row=3))
    collect_sheets(study)
    assert analyse_labels(labels_of(study))["raters"] == 2 and study.answers(
        "Bob"
    ) == study.answers("a")
    (study.returned / "b.csv").unlink()
    assert analyse_labels(labels_of(study))["raters"] == 1, "a deleted sheet no longer counts"


def test_one_rater_s_sheets_add_up_but_may_not_disagree(study, capsys):
    returned(study, "1.csv", lambda rows: with_cell(9, "Ann")(rows[:100]))
    returned(study, "2.csv", lambda rows: with_cell(9, "ann")(rows[100:]))
    returned(study, "3.csv", lambda rows: with_cell(9, "Ann")(with_cell(4, "0")(rows)))
    assert collect_sheets(study) == {"1.csv": 100, "2.csv": 100}
    assert "disagree" in capsys.readouterr().err
    assert study.answers("Ann") == honest_answers(study)


def test_a_bad_sheet_is_named_and_stops_no_other(study, capsys):
    returned(study, "Ann.csv", with_cell(4, "5"))
    returned(study, "Bob.CSV")
    (study.returned / "Cy.xlsx").write_bytes(b"PK")
    assert collect_sheets(study) == {"Bob.CSV": 200}
    notices = capsys.readouterr().err
    assert "Ann.csv, line 2: the score" in notices and "Cy.xlsx: save it as CSV" in notices


@pytest.mark.parametrize("move", [shutil.move, shutil.copy])
def test_a_renamed_or_copied_answers_file_counts_once(study, move):
    give_answers(study, "Ann", honest_answers(study, 2))
    move(next(study.folder.glob("answers-*.json")), study.folder / "answers-from-ann.json")
    assert analyse_labels(labels_of(study))["raters"] == 1


def test_another_copy_of_a_study_adds_its_raters_and_removes_only_its_own(study, tmp_path):
    def exported(copy):
        collect_sheets(copy)
        add_labels(copy, path, "person")
        return [(rater["name"], len(rater["answers"])) for rater in read_labels(path)["raters"]]

    path, clone = tmp_path / "labels.json", RatingStudy.create(tmp_path / "b", DIALOGUES, SYSTEMS)
    add_labels(clone, path, "person")
    assert not path.exists()
    anns = returned(study, "Ann.csv", lambda rows: rows[:100])
    give_answers(study, "A model", honest_answers(study), "model")
    assert exported(study) == exported(clone) == [("person 1", 100)]
    returned(clone, "Ann.csv", lambda rows: rows[:50])
    assert exported(clone) == [("person 1", 100)], "an earlier part of her sheet is no new rater"
    bobs = returned(clone, "Bob.csv", with_cell(4, "0"))
    assert exported(clone) == [("person 1", 100), ("person 2", 200)]
    returned(study, anns.name, lambda rows: with_cell(5, "x")(rows[:120]))
    assert exported(study) == [("person 1", 200), ("person 2", 120)], "a correction is no new rater"
    bobs.unlink()
    (clone.returned / anns.name).unlink()
    assert exported(clone) == [("person 1", 120)]


@pytest.fixture
def released(tmp_path):
    shutil.copytree(RELEASED, tmp_path / "ratings")
    return RatingStudy(next(tmp_path.glob("ratings/*/items.json")).parent)


def test_a_released_study_opens_whole_and_gives_the_same_figures(released):
    expected = json.loads((RELEASED / "analysed.json").read_text())
    stored = [json.loads(path.read_bytes()) for path in released.folder.glob("answers-*.json")]
    dialogues = [
        Dialogue(f"bus-{n}", (Turn("Ida", f"Take bus {n}."),), f"Ida suggests bus {n}.")
        for n in range(4)
    ]
    base = {d.id: "A bus." for d in dialogues}
    systems = {"base": base, "gnn": dict.fromkeys(base, "Ida likes a bus.") | {"bus-0": "A bus."}}
    for _ in ("as it was left", "made again, with its sheet read again"):
        assert [released.answers(old["rater"]) for old in stored] == [o["answers"] for o in stored]
        found = analyse_labels(labels_of(released))
        assert (found["raters"], found["dialogues"]) == (expected["raters"], expected["dialogues"])
        for measure, old in expected["measures"].items():
            assert found["measures"][measure]["alpha"] == pytest.approx(old["alpha"])
            for part in ("mean", "minus_base"):
                assert found["measures"][measure][part]["gnn"] == pytest.approx(old[part]["gnn"])
        assert analyse_labels(labels_of(released), "model") is None
        again = RatingStudy.create(released.folder.parent, dialogues, systems)
        assert (again.folder, collect_sheets(again)) == (released.folder, {"Max.csv": 8})
    assert mean_labels(labels_of(released)).keys() == base.keys()
    (released.returned / "Max.csv").unlink()
    assert len(released.answers("Max")) == 1, "only his correction in the form is left"
