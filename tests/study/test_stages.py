"""A stage is redone only when its inputs change, and what it replaces is kept."""

import json
import shutil

import pytest
from conftest import REPOSITORY, needs_samsum, write_rows
from conftest import tiny_study as study
from hypothesis import given
from hypothesis import strategies as st

from corefsum import CorefsumError, Dialogue, Turn, resolve, summarize
from corefsum.coref import resolvers
from corefsum.data.corpora import bundled, running_example
from corefsum.evaluation.records import RUN_FIELDS, read_record
from corefsum.study import train_stage as stage
from corefsum.study.running import run
from corefsum.study.splits import split_by_seed
from corefsum.study.study import Study
from corefsum.training.checkpoint import load_checkpoint
from corefsum.training.trainer import Trainer

STORED = REPOSITORY / "tests/released/stored"


def own_files(folder, **sizes):
    """The first dialogues of each bundled split, as the settings that name their files."""
    files = {}
    for split, dialogues in bundled().items():
        rows = [
            {"dialogue": d.text, "summary": d.summary} for d in dialogues[: sizes.get(split, 4)]
        ]
        files[f"{split}_file"] = write_rows(folder / f"{split}.jsonl", rows)
    return files


def interrupt(one, monkeypatch):
    """Leave the state of a run that has taken one step."""
    step = Trainer.step
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Trainer, "step", lambda *args: 1 / 0 if args[2] else step(*args))
        run(one, "base")
    return one.scratch / "unfinished/base-seed1/state.safetensors"


def edit(path, change):
    path.write_text(json.dumps(change(json.loads(path.read_text()))))


def cut(path):
    path.write_bytes(path.read_bytes()[:-100])


@pytest.mark.parametrize("selection", ["last", "rouge2"])
def test_other_decoding_trains_nothing_and_keeps_both_records(tiny, trainings, in_fp32, selection):
    one, other = (study(tiny, selection=selection, max_tokens=n, beams=n // 8) for n in (16, 8))
    first, second = run(one, "attention"), run(other, "attention")
    assert len(trainings) == 1 and first.predictions != second.predictions
    assert read_record(one.record_folder("attention", 1)) == first
    for own, record in ((one, first), (other, second)):
        written = summarize(running_example(), own.checkpoint_folder("attention", 1))
        assert written.text == record.predictions[0]["summary"]


def test_another_test_file_trains_nothing(tiny, trainings, tmp_path, capsys):
    run(study(tiny, **own_files(tmp_path)), "attention")
    files = own_files(tmp_path, test=3)
    assert len(run(study(tiny, **files), "attention").predictions) == 3
    assert "Testing attention-seed1 again: the test data changed" in capsys.readouterr().err
    files["test_file"] = files["validation_file"]
    assert len(run(study(tiny, **files), "attention").predictions) == 4
    assert len(trainings) == 1


def test_changed_training_data_keeps_the_old_model_and_finds_it_again(
    tiny, trainings, tmp_path, capsys
):
    first = run(one := study(tiny, **own_files(tmp_path)), "base")
    run(study(tiny, **own_files(tmp_path, train=5)), "base")
    assert "Training base-seed1 again: the train data changed" in capsys.readouterr().err
    assert read_record(one.scratch / "replaced/results/base-seed1.1") == first
    load_checkpoint(one.scratch / "replaced/checkpoints/base-seed1.1")
    assert run(study(tiny, **own_files(tmp_path)), "base").predictions == first.predictions
    assert len(trainings) == 2


def test_changed_training_data_keeps_an_unfinished_model(tiny, tmp_path, monkeypatch, capsys):
    interrupt(study(tiny, save_seconds=0, **own_files(tmp_path, train=16)), monkeypatch)
    run(study(tiny, **own_files(tmp_path, train=9)), "base")
    assert "Not resuming base-seed1: the train data changed" in capsys.readouterr().err
    run(study(tiny, beams=1, **own_files(tmp_path, train=16)), "base")
    assert "Resuming at step 1 of 2" in capsys.readouterr().err


def test_the_end_of_training_is_saved_before_anything_else_can_fail(tiny, monkeypatch, capsys):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(stage, "peak_memory_gb", lambda: 1 / 0)
        run(study(tiny), "base")
    run(study(tiny), "base")
    assert "Resuming at step 2 of 2" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["run.json", "corefsum.json"])
def test_a_newer_format_is_refused_and_left_alone(tiny, trainings, tmp_path, name):
    run(study(tiny), "base")
    edit(path := next(tmp_path.rglob(name)), lambda stored: stored | {"format_version": 99})
    newer = path.read_bytes()
    with pytest.raises(CorefsumError, match="format version 99"):
        run(study(tiny), "base")
    assert path.read_bytes() == newer and len(trainings) == 1


@pytest.mark.parametrize(
    ("name", "spoil", "trained"),
    [
        ("tokenizer.json", lambda path: path.unlink(), 1),
        ("model.safetensors", cut, 2),
        ("fusion.safetensors", lambda path: path.unlink(), 2),
        ("corefsum.json", cut, 2),
    ],
)
def test_a_damaged_checkpoint_is_named_and_then_mended(tiny, trainings, name, spoil, trained):
    record = run(study(tiny), "base")
    spoil((folder := study(tiny).checkpoint_folder("base", 1)) / name)
    with pytest.raises(CorefsumError, match=f"damaged.*{name}|{name} is damaged"):
        summarize(running_example(), folder)
    run(study(tiny), "base")
    assert summarize(running_example(), folder).text == record.predictions[0]["summary"]
    assert len(trainings) == trained


def test_a_cut_state_is_explained_and_training_starts_again(tiny, monkeypatch, capsys):
    cut(interrupt(study(tiny, save_seconds=0), monkeypatch))
    assert len(run(study(tiny), "base").run["history"]["loss"]) == 2
    assert "state.safetensors is damaged" in capsys.readouterr().err


def test_a_record_with_a_key_missing_is_named_and_made_again(tiny, trainings):
    record, folder = run(study(tiny), "base"), study(tiny).record_folder("base", 1)
    whole = json.loads((folder / "run.json").read_text())
    for key in [*RUN_FIELDS, "format_version", "predictions_sha256"]:
        edit(folder / "run.json", lambda _, key=key: {k: whole[k] for k in whole if k != key})
        with pytest.raises(CorefsumError, match=f"lacks '{key}'"):
            read_record(folder)
    assert run(study(tiny, keep=True), "base").predictions == record.predictions
    assert len(trainings) == 1


def test_a_named_study_has_its_own_folder_and_retrains_nothing(tiny, trainings, tmp_path):
    run(study(tiny), "base")
    assert run(study(tiny, name="mine"), "base").run["study"] == "mine" and len(trainings) == 1
    assert (tmp_path / "runs/mine/results/mine/base-seed1/run.json").exists()
    assert Study("laptop", "name=mine").results == tmp_path / "runs/mine/results"


@given(st.lists(st.integers(0, 40), unique=True, min_size=3), st.integers(), st.floats(0.01, 0.49))
def test_one_file_splits_whole_and_copies_stay_together(numbers, seed, held_out):
    dialogues = [Dialogue(str(i), (Turn("A", str(n)),)) for i, n in enumerate(numbers * 2)]
    corpus = split_by_seed(dialogues, seed, held_out)
    assert (
        all(corpus.values()) and sorted(sum(corpus.values(), []), key=dialogues.index) == dialogues
    )
    assert sum(len({d.text for d in split}) for split in corpus.values()) == len(numbers)
    assert split_by_seed(dialogues[::-1], seed, held_out)["test"][::-1] == corpus["test"]


def test_the_split_seed_chooses_the_split():
    dialogues = bundled()["train"]
    first, second = (split_by_seed(dialogues, seed, 0.1) for seed in (0, 1))
    assert list(map(len, first.values())) == [40, 5, 5] and first["test"] != second["test"]


def test_what_the_first_release_stored_opens_and_is_reused(trainings, tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    options = {"train_size": 8, "source_tokens": 200}
    one = study("backbone", **options)
    record = read_record(one.record_folder("gnn", 1))
    assert run(study("backbone", keep=True, **options), "gnn") == record
    monkeypatch.setitem(resolvers.VERSIONS, "rules", 1)  # a newer resolver would rightly retrain
    assert run(one, "gnn") == record
    written = summarize(running_example(), one.checkpoint_folder("gnn", 1))
    assert written.text == record.predictions[0]["summary"]
    assert run(study("backbone", beams=3, **options), "gnn").run["settings"]["beams"] == 3
    assert not trainings


def test_clusters_that_the_first_release_cached_open(tmp_path, monkeypatch):
    shutil.copytree(STORED / "cache", tmp_path / "cache")
    monkeypatch.setattr(resolvers, "resolver_version", lambda _: "default-1-c8ce2be9ef62")
    monkeypatch.setattr(resolvers, "_by_scorer", lambda *_, **__: pytest.fail("not from the cache"))
    assert [(11, 14), (28, 31)] in resolve("Ann: I saw Tom.\nBob: I like him.").clusters


@needs_samsum
def test_keep_accepts_every_committed_laptop_record(trainings, tmp_path):
    shutil.copytree(REPOSITORY / "results/laptop", tmp_path / "results/laptop")
    laptop = Study("laptop", keep=True)
    for record in map(read_record, (tmp_path / "results/laptop").glob("*-seed?")):
        assert run(laptop, record.variant, record.seed) == record
    assert not trainings
