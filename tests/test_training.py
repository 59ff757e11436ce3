import errno
import json
import re

import pytest
import torch
from conftest import REPOSITORY, tiny_settings
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from corefsum import CorefsumError, model
from corefsum.coref import resolvers
from corefsum.evaluation import run as running
from corefsum.evaluation.records import read_record
from corefsum.evaluation.run import run
from corefsum.model.batching import training_batches, within_budget
from corefsum.model.checkpoint import load_checkpoint
from corefsum.model.summarizer import Summarizer
from corefsum.model.variants import VARIANTS
from corefsum.training import identity, state
from corefsum.training.dropout import QuickDropout
from corefsum.training.study import Study
from corefsum.training.trainer import Trainer


def study(backbone, keep=False, **changes):
    return Study("demo", tiny_settings(backbone, **{"train_size": 16, **changes}), keep)


@pytest.fixture
def trainings(monkeypatch):
    calls, fit = [], Trainer.fit
    monkeypatch.setattr(Trainer, "fit", lambda *args: calls.append(1) or fit(*args))
    return calls


def test_record_holds_what_analysis_needs(tiny, tmp_path):
    record = run(study(tiny), "attention")
    assert [row["id"] for row in record.predictions][:2] == ["spare-key", "vet-visit"]
    assert set(record.run["validation_loss"]) == {"own", "removed", "shuffled"}
    assert record.run["history"]["lambda"][-1] == record.run["lambda"] != 0.7
    assert not record.run["is_result"]
    assert not (tmp_path / "results").exists(), "a demo must not write over committed results"


def test_cuts_are_counted_and_reported(tiny, capsys):
    record = run(study(tiny, source_tokens=16), "base")
    assert len(record.run["truncated"]["test"]["source_tokens"]) == 8
    assert "8 test example(s) were cut to source_tokens=16" in capsys.readouterr().err


def test_finished_run_is_reused_only_while_it_matches(tiny, trainings, monkeypatch):
    run(study(tiny), "attention")
    run(study(tiny, batch_tokens=99), "attention")
    assert len(trainings) == 1
    monkeypatch.setattr(identity, "METHOD_VERSION", 99)
    run(study(tiny), "attention")
    assert len(trainings) == 2
    monkeypatch.setattr(resolvers, "resolve_by_rules", lambda dialogue: [])
    monkeypatch.setattr(resolvers, "resolve_and_repair", lambda *_: [])
    run(study(tiny), "attention")
    assert len(trainings) == 3
    changed = study(tiny)
    changed.corpus["train"].pop()
    run(changed, "attention")
    assert len(trainings) == 4


def test_a_new_clone_trains_unless_told_to_keep(tiny, trainings):
    first = study(tiny)
    run(first, "base")
    first.checkpoint_folder("base", 1).rename(first.scratch / "elsewhere")
    run(study(tiny, keep=True), "base")
    assert len(trainings) == 1
    run(study(tiny), "base")
    assert len(trainings) == 2


def test_kept_runs_set_the_precision_of_those_that_join_them(tiny, monkeypatch):
    monkeypatch.setattr(identity, "fastest_precision", lambda: "fp32")
    run(study(tiny, precision="auto"), "base")
    monkeypatch.setattr(identity, "fastest_precision", lambda: "bf16")
    joined = run(study(tiny, keep=True, precision="auto"), "gnn")
    assert joined.run["settings"]["precision"] == "fp32"


@pytest.mark.parametrize("name", ["gnn", "attention", "transformer"])
def test_bf16_follows_fp32(tiny, name):
    plain, half = (run(study(tiny, precision=p), name).run for p in ("fp32", "bf16"))
    assert half["history"]["loss"] == pytest.approx(plain["history"]["loss"], rel=0.02)
    assert half["history"]["loss"] != plain["history"]["loss"]


def test_selection_keeps_the_best_epoch(tiny, monkeypatch):
    scores = iter([1] * 6 + [9] * 6 + [5] * 6)
    monkeypatch.setattr(running, "score_one", lambda *_: {"rouge2": {"f": next(scores)}})
    found = run(study(tiny, epochs=3, selection="rouge2", learning_rate=1e-2), "base").run
    losses = [epoch["loss"] for epoch in found["history"]["validation"]]
    assert found["history"]["selected_epoch"] == 2
    assert found["validation_loss"]["own"] == losses[1] != losses[2]


def test_small_passes_give_the_same_step(tiny_without_dropout):
    histories = []
    for tokens, seed_folder in ((4096, "whole"), (70, "in-passes")):
        one = study(tiny_without_dropout, batch_tokens=tokens, learning_rate=1e-3)
        histories.append(run(one, "gnn").run["history"]["loss"])
        one.scratch.rename(one.scratch.with_name(seed_folder))
    assert histories[0] == pytest.approx(histories[1], abs=2e-4)


def test_full_disk_leaves_the_last_good_state(tiny, monkeypatch, capsys):
    saves, save_file = [], state.save_file

    def fill_up(tensors, path, notes):
        if saves:
            path.write_bytes(b"half")
            raise OSError(errno.ENOSPC, "No space left on device")
        saves.append(save_file(tensors, path, notes))

    with monkeypatch.context() as patch, pytest.raises(CorefsumError, match="No space left"):
        patch.setattr(state, "save_file", fill_up)
        run(study(tiny, save_seconds=0), "base")
    run(study(tiny), "base")
    assert "Resuming at step 1 of 2" in capsys.readouterr().err
    assert not list(study(tiny).scratch.rglob("state.safetensors*"))


def test_second_process_is_refused(tiny):
    lock = study(tiny).scratch / "unfinished" / "base-seed1.lock"
    lock.parent.mkdir(parents=True)
    with FileLock(lock), pytest.raises(CorefsumError, match="Another process"):
        run(study(tiny), "base")


def test_loss_that_is_not_finite_stops_the_run(tiny):
    with pytest.raises(CorefsumError, match="not finite"):
        run(study(tiny, learning_rate=1e30, epochs=3), "base")


def test_running_out_of_memory_names_the_setting(tiny, monkeypatch):
    monkeypatch.setattr(Summarizer, "forward", lambda *_: torch.empty(2**50))
    with pytest.raises(CorefsumError, match="batch_tokens"):
        run(study(tiny), "base")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("epoch=2", "Unknown setting 'epoch'"),
        ("epochs=0", "epochs=0"),
        ("epochs", "name=value"),
        ("learning_rate=nan", "finite"),
        ("resolver=spacy", "Unknown resolver"),
        ("train_file=a.csv", "validation_file"),
        ("name_format={0.__class__}", "name_format"),
    ],
)
def test_bad_settings_are_refused_before_any_work(overrides, message):
    with pytest.raises(CorefsumError, match=message):
        Study("laptop", overrides)


def test_only_overrides_that_change_results_get_their_own_folder(tmp_path):
    assert Study("laptop", "epochs=1 batch_tokens=512").results == tmp_path / "results"
    assert Study("laptop", "epochs=2").results.is_relative_to(tmp_path / "runs")


def test_analysis_is_measured_again_only_when_its_inputs_change():
    values = iter(range(9))
    found = [Study("laptop").analysis("x", lambda: next(values), key) for key in "aab"]
    assert found == [0, 0, 1]
    assert Study("demo").analysis("x", lambda: next(values)) == 1


def test_stored_files_carry_a_version_and_a_seal(tiny):
    one = study(tiny)
    run(one, "base")
    folder, card = one.record_folder("base", 1), one.checkpoint_folder("base", 1) / "corefsum.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"format_version": 2}))
    with pytest.raises(CorefsumError, match="format version 2"):
        load_checkpoint(card.parent)
    (folder / "predictions.jsonl").write_text("{}\n")
    with pytest.raises(CorefsumError, match="not this run's"):
        read_record(folder)


def test_quick_dropout_has_dropouts_rate_scale_and_gradient():
    x = torch.ones(999, 1001, requires_grad=True)
    with QuickDropout(1):
        y, untouched = torch.nn.Dropout(0.1)(x), torch.nn.Dropout(0.1).eval()(x)
    y.sum().backward()
    assert (y == 0).float().mean().item() == pytest.approx(0.1, abs=0.001)
    assert y.unique().tolist() == pytest.approx([0, 1 / 0.9])
    assert torch.equal(x.grad, y) and torch.equal(untouched, x)


@given(st.lists(st.integers(1, 300), max_size=60), st.integers(1, 9))
def test_batches_hold_each_dialogue_once_and_keep_their_limits(lengths, size):
    everyone = list(range(len(lengths)))
    epoch, passes = (
        training_batches(lengths, size, "s"),
        within_budget(everyone, lengths, 400, size),
    )
    assert sorted(sum(epoch, [])) == sorted(sum(passes, [])) == everyone
    assert sum(len(batch) < size for batch in epoch) <= 1
    assert all(len(p) <= size and len(p) * max(lengths[i] for i in p) <= 400 for p in passes)


def test_the_documented_sixth_variant_trains(tiny, tmp_path, monkeypatch):
    page = (REPOSITORY / "docs/extending.md").read_text()
    (tmp_path / "replace.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    monkeypatch.setattr(model, "__path__", [*model.__path__, str(tmp_path)])
    monkeypatch.setitem(VARIANTS, *re.search(r'"(\w+)": "(.*)",', page).groups())
    losses = run(study(tiny), "replace").run["validation_loss"]
    assert losses["own"] != losses["removed"]
