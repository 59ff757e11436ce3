"""Every answer here is made up, and stays in the test's folder."""

import csv
import json
import shutil

import pytest
from conftest import REPOSITORY

from corefsum import CorefsumError, Dialogue, Turn
from corefsum.evaluation.rating_sheet import read_sheet, write_sheet
from corefsum.evaluation.ratings import RatingStudy
from corefsum.report.claims import claims
from corefsum.report.paper_tables import table5, table6
from corefsum.report.results import Results

DIALOGUES = [Dialogue(str(n), (Turn("=Ann", f"<b>hi</b>; {n}\nx"),), "-1 more") for n in range(120)]
SYSTEMS = {name: {d.id: f"=good {name == 'gnn'}" for d in DIALOGUES} for name in ("base", "gnn")}


@pytest.fixture
def study(tmp_path):
    return RatingStudy.create(tmp_path, DIALOGUES, SYSTEMS)


def honest_answers(study):
    return {
        code: {"score": 2, "errors": []}
        if "True" in text
        else {"score": -2, "errors": ["wrong reference"]}
        for page in study.pages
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
    assert study.analyse() is None


def test_analysis_unblinds_and_measures_agreement(study):
    answers = honest_answers(study)
    study.save("one", answers)
    assert study.analyse()["measures"]["score"]["alpha"] is None
    study.save("two", answers)
    found = study.analyse()["measures"]
    assert (found["score"]["alpha"], found["score"]["mean"]["gnn"].value) == (1, 2)
    assert found["wrong reference"]["minus_base"]["gnn"].value == -100
    study.save("two", {code: {**a, "score": -a["score"]} for code, a in answers.items()})
    assert study.analyse()["measures"]["score"]["alpha"] == pytest.approx(-1, abs=0.01)


def test_tables_say_unrated_until_people_have_rated(study, tmp_path):
    shutil.copytree(
        REPOSITORY / "results", tmp_path / "results", ignore=lambda *_: ["ratings.json"]
    )
    results = Results(tmp_path / "results")
    assert table5(results).rows[-1][-1] == table6(results).rows[-1][-1] == "not rated yet"
    study.save("one", honest_answers(study))
    results.store_ratings(study.analyse(), results.groups[0])
    assert table5(results).rows[-2][::2] == ["Coref-GNN", "2.00 [2.00, 2.00]"]
    verdicts = {row[1]: row[-1] for row in claims(results).rows}
    assert verdicts["People prefer Coref-GNN"].startswith("supported")
    assert verdicts["People find fewer wrong references in Coref-GNN"].startswith("supported")
    assert verdicts["People prefer Coref-Attention"].startswith("not tested")
