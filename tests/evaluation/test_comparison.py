"""Pairing users' predictions with references, and comparing systems."""

import json
import subprocess
import sys

import pytest
from conftest import REPOSITORY, needs_data
from hypothesis import given
from hypothesis import strategies as st

from corefsum import CorefsumError, Dialogue
from corefsum.data.downloads import fetch
from corefsum.evaluation import pairing as files
from corefsum.evaluation.comparison import compare, comparison
from corefsum.evaluation.pairing import paired_summaries
from corefsum.evaluation.records import read_record, write_record
from corefsum.evaluation.rescoring import AUTHORS, MULTI_VIEW, RELEASED


def saved(path, content):
    text = content if isinstance(content, str) else "".join(f"{json.dumps(r)}\n" for r in content)
    path.write_bytes(text.encode())
    return path


def rows(**summaries):
    return [{"id": name, "summary": text} for name, text in summaries.items()]


@pytest.fixture
def small_samsum(monkeypatch):
    ids = {"train": "x", "validation": "uv", "test": "abc"}
    corpus = {split: [Dialogue(i, (), f"about {i}") for i in ids[split]] for split in ids}
    monkeypatch.setattr(files, "samsum", lambda: corpus)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("columns.csv", "id,summary1,summary2,summary3\na,one,two,\nb,three,,\n"),
        ("repeats.csv", "id,summary\na,one\nb,three\na,two\n"),
        ("lists.jsonl", rows(a=["one", "two"], b=["three"])),
    ],
)
def test_every_reference_is_used(tmp_path, capsys, name, content):
    ours, theirs = saved(tmp_path / "p.jsonl", rows(b="B", a="A")), saved(tmp_path / name, content)
    assert paired_summaries(ours, theirs) == (["A", "B"], [["one", "two"], "three"])
    assert not capsys.readouterr().err


CORPUS_ROW = {"id": "a", "dialogue": "Kim: Tea?", "summary": "Kim offers tea.", "topic": "a drink"}


@pytest.mark.parametrize("column", ["prediction", "Generated Summary", "bart_pred", "hypothesis"])
def test_a_column_named_as_the_prediction_wins_over_the_reference(tmp_path, column):
    both = saved(tmp_path / "p.jsonl", [CORPUS_ROW | {column: "No.", "pred_length": 1}])
    assert paired_summaries(both, both) == (["No."], ["Kim offers tea."])


@pytest.mark.parametrize(
    "more", [{"bart": "No tea."}, {"bart": "No tea.", "output": "Tea for two"}]
)
def test_any_other_column_that_could_be_the_prediction_must_be_named(tmp_path, more):
    both = saved(tmp_path / "p.jsonl", [CORPUS_ROW | more])
    plain = saved(tmp_path / "q.jsonl", [CORPUS_ROW | {"reference": "Some tea.", "model": "t5"}])
    with pytest.raises(CorefsumError, match="'summary', 'bart'.*--prediction-column"):
        compare(plain, [both], plain)
    assert paired_summaries(both, plain, "BART")[0] == ["No tea."]
    assert compare(plain, [both], plain, "bart")[0]["rouge2"]["difference"] == -100
    with pytest.raises(CorefsumError, match="no column named 'brat'"):
        paired_summaries(plain, plain, "brat")


def test_predictions_that_are_all_empty_are_pointed_out(tmp_path, capsys):
    empty = saved(tmp_path / "p.jsonl", [CORPUS_ROW | {"prediction": " "}])
    assert paired_summaries(empty, empty)[0] == [""]
    assert "every prediction is empty" in capsys.readouterr().err


def test_a_prediction_s_id_may_not_repeat(tmp_path):
    twice = saved(tmp_path / "p.jsonl", rows(a="one") + rows(a="two"))
    with pytest.raises(CorefsumError, match="line 2: the id 'a' repeats"):
        paired_summaries(twice, twice)


def test_pairing_by_position_is_announced_when_one_file_has_ids(tmp_path, capsys):
    named, bare = saved(tmp_path / "a.jsonl", rows(b="B", a="A")), saved(tmp_path / "b.txt", "A\nB")
    for pair in ((named, bare), (bare, named)):
        paired_summaries(*pair)
        assert "b.txt has no ids" in capsys.readouterr().err
    paired_summaries(bare, bare)
    assert not capsys.readouterr().err


@pytest.mark.parametrize("written", [rows(c="C", a="A"), "A\nC\n"])
def test_an_empty_dialogue_needs_no_prediction(tmp_path, capsys, written):
    corpus = saved(tmp_path / "c.csv", "id,dialogue,summary\na,X: hi,a\nb, ,b\nc,Y: yo,c\n")
    assert paired_summaries(saved(tmp_path / "p", written), corpus) == (["A", "C"], ["a", "c"])
    assert "Scoring 2 of the 3" in capsys.readouterr().err


@given(
    st.lists(st.sampled_from(["", "x", "y z"]), min_size=1, max_size=5).filter(any),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(0, 2),
)
def test_lines_read_back_whichever_are_empty(tmp_path_factory, written, ending, spare):
    folder = tmp_path_factory.mktemp("lines")
    ours = saved(folder / "p.txt", "".join(line + ending for line in written + [""] * spare))
    assert paired_summaries(ours, saved(folder / "r.txt", "r\n" * len(written)))[0] == written
    with pytest.raises(CorefsumError, match="summaries, but"):
        paired_summaries(ours, saved(folder / "r.txt", "r\n" * (len(written) + spare + 1)))


@pytest.mark.parametrize("part", ["", "run.json", "predictions.jsonl"])
def test_a_record_is_scored_on_its_own_dialogues(tmp_path, small_samsum, capsys, part):
    write_record(tmp_path / "run", {"model": "any"}, rows(c="C", a=""))
    expected = (["", "C"], ["about a", "about c"])
    whole = saved(tmp_path / "all.jsonl", rows(a="about a", b="about b", c="about c"))
    for references in ("samsum", whole):
        assert paired_summaries(tmp_path / "run" / part, references) == expected
        assert "Scoring 2 of the 3 dialogues" in capsys.readouterr().err


def test_a_record_of_a_file_without_ids_names_its_rows(tmp_path):
    write_record(tmp_path, {"model": "any"}, rows(**{"3": "C", "1": "A"}))
    theirs = saved(tmp_path / "r.txt", "a\nb\nc")
    assert paired_summaries(tmp_path, theirs) == (["A", "C"], ["a", "c"])


def test_samsum_s_split_follows_the_ids(tmp_path, small_samsum, capsys):
    ours = saved(tmp_path / "p.jsonl", rows(v="V", u="U"))
    assert paired_summaries(ours, "samsum") == (["U", "V"], ["about u", "about v"])
    assert "not test scores" in capsys.readouterr().err
    with pytest.raises(CorefsumError, match="'u' is not in SAMSum's test split"):
        paired_summaries(saved(ours, rows(a="A", u="U")), "samsum")
    with pytest.raises(CorefsumError, match="not a run record"):
        paired_summaries(tmp_path, "samsum")


def test_systems_must_cover_the_same_dialogues(tmp_path, small_samsum):
    one, two = saved(tmp_path / "1.jsonl", rows(a="A")), saved(tmp_path / "2.jsonl", rows(b="B"))
    with pytest.raises(CorefsumError, match="different dialogues .* 0 in common"):
        compare(one, [two], "samsum")


@pytest.fixture
def systems(tmp_path):
    wanted = {f"d{n}": f"one two three w{n}" for n in range(40)}
    half = {name: text if n % 2 else "none" for n, (name, text) in enumerate(wanted.items())}
    return (
        saved(tmp_path / "half.jsonl", rows(**half)),
        saved(tmp_path / "whole\x1b.jsonl", rows(**wanted)[::-1]),
        saved(tmp_path / "references.jsonl", rows(**wanted)),
    )


def test_differences_are_paired_and_widened_for_each_system(systems):
    half, whole, references = systems
    [alone] = compare(half, [whole], references)
    assert list(alone) == ["system", "rouge1", "rouge2", "rougeL"]
    assert alone["rouge2"] == pytest.approx({"f": 100, "difference": 50, "low": 35, "high": 65})
    both = comparison(half, [whole, half], references)
    assert both.others[0]["rouge2"]["low"] < alone["rouge2"]["low"]
    assert both.others[1]["rouge2"] == {"f": 50, "difference": 0, "low": 0, "high": 0}
    for words in ("rouge-score:", "(the baseline)\n  rouge1  F  50.00", "Seed noise", "whole\\x1b"):
        assert words in both.as_text()


def test_comparing_needs_no_extra_and_no_torch(systems):
    code = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "scipy", "sklearn", "torch", "krippendorff"]))
from corefsum.evaluation.comparison import compare
print(compare(sys.argv[1], [sys.argv[2]], sys.argv[3])[0]["rouge1"]["f"])"""
    assert subprocess.check_output([sys.executable, "-c", code, *systems], text=True) == "100.0\n"


@needs_data("samsum/corpus.7z", RELEASED[AUTHORS], RELEASED[MULTI_VIEW])
def test_released_summaries_and_a_committed_record_compare_on_samsum():
    record = REPOSITORY / "results/laptop/base-seed1"
    others = [fetch(RELEASED[AUTHORS]), record]
    authors, ours = compare(fetch(RELEASED[MULTI_VIEW]), others, "samsum")
    assert authors["rouge2"]["f"] == pytest.approx(28.47, abs=0.01)
    assert authors["rouge2"]["low"] < 0 < authors["rouge2"]["high"]
    stored = read_record(record).scores("rouge2").mean()
    assert ours["rouge2"]["f"] == pytest.approx(stored, abs=0.001)
