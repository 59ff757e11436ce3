"""Systems that were not trained here join the tables and plots."""

import shutil

import pytest
from conftest import REPOSITORY, needs_samsum
from planted import TEMPLATE, made_up, plant, plant_baseline, with_analyses

from corefsum.errors import CorefsumError
from corefsum.evaluation.records import read_record, write_record
from corefsum.report import differences, headline_gains, lengths, table2, table4
from corefsum.report.claims import trained
from corefsum.report.results import Results


def evaluated(place, score, test=TEMPLATE["data_sha256"]["test"]):
    """As `corefsum evaluate` leaves it, though in another order of dialogues."""
    rows = made_up("base", [score + n % 3 - 1 for n in range(201)]).predictions[::-1]
    write_record(place, {"model": "any", "variant": "base", "data_sha256": {"test": test}}, rows)


@pytest.fixture
def folder(tmp_path):
    plant_baseline(with_analyses(tmp_path), size=201)
    plant(tmp_path, "attention", size=201)
    return tmp_path


def test_copied_records_join_with_their_seeds_and_move_no_verdict(folder):
    before = trained(Results(folder), "attention")
    evaluated(folder / "outside/mine-seed1", 22)
    evaluated(folder / "anywhere/mine-seed2", 28)
    evaluated(folder / "base-seed1-test-0123abcd", 21)
    results = Results(folder)
    assert trained(results, "attention") == before
    gains = differences(results).frame.set_index("Model")["ΔR-2"]
    assert (gains["mine (outside)"], gains["base (outside)"]) == pytest.approx((5, 1))
    for table in (table2(results), table4(results)):
        assert table.rows[-1][:2] == ["mine (outside)", "rescored: outside systems"]
    for figure in (headline_gains(results), lengths(results, results.outside)):
        assert "mine (outside)" in [name.get_text() for name in figure.axes[0].get_yticklabels()]
    seeds = results.frame.groupby("system")["seed"].size() / 201
    assert (seeds["base"], seeds["mine (outside)"]) == (3, 2)


def test_a_record_of_other_dialogues_is_left_out_and_a_repeated_seed_refused(folder, capsys):
    evaluated(folder / "outside/other", 22, test="another corpus")
    assert Results(folder).outside is None and "other is left out" in capsys.readouterr().err
    evaluated(folder / "outside/mine", 22)
    evaluated(folder / "outside/mine-seed1", 23)
    with pytest.raises(CorefsumError, match="second seed 1 of mine"):
        Results(folder)


@needs_samsum
def test_a_file_of_summaries_scores_as_the_record_that_it_came_from(tmp_path):
    stored = shutil.copytree(REPOSITORY / "results/full/base-seed1", tmp_path / "full/base-seed1")
    lines = [" ".join(row["summary"].split()) for row in read_record(stored).predictions]
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/copy.txt").write_text("\n".join(lines))
    assert Results(tmp_path).outside.difference("copy (outside)") == pytest.approx(
        [0] * 3, abs=1e-3
    )
    (tmp_path / "outside/copy.txt").write_text("\n".join(lines[1:]))
    with pytest.raises(CorefsumError, match="818 summaries"):
        Results(tmp_path)
