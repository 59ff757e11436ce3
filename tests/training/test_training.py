import csv
import errno
import json
import os
import shutil

import pytest
import torch
from conftest import as_text, corefsum, tiny_settings
from conftest import tiny_study as study
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from corefsum import CorefsumError
from corefsum.backbone import precision as hardware
from corefsum.coref import resolvers
from corefsum.coref.rules import resolve_by_rules
from corefsum.data.corpora import bundled, running_example
from corefsum.evaluation.records import read_record
from corefsum.model.batching import training_batches, within_budget
from corefsum.model.fused_bart import Summarizer
from corefsum.model.reader import clusters_for
from corefsum.study import identity, running
from corefsum.study.running import run
from corefsum.study.study import Study
from corefsum.training import state
from corefsum.training.building import build_model
from corefsum.training.checkpoint import load_checkpoint
from corefsum.training.dropout import QuickDropout
from corefsum.training.trainer import Trainer


def test_record_holds_what_analysis_needs(tiny, tmp_path):
    record = run(study(tiny), "attention")
    assert [row["id"] for row in record.predictions][:2] == ["spare-key", "vet-visit"]
    assert set(record.run["validation_loss"]) == {"own", "removed", "shuffled"}
    each = record.run["validation_losses"]
    assert {len(column) for column in each.values()} == {record.run["dialogues"]["validation"]}
    for links, mean in record.run["validation_loss"].items():
        assert sum(each[links]) / sum(each["tokens"]) == pytest.approx(mean, abs=1e-4)
    assert record.run["history"]["lambda"][-1] == record.run["lambda"] != 0.7
    assert not record.run["is_result"]
    assert not (tmp_path / "results").exists(), "a demo must not write over committed results"


def test_loss_and_lambda_are_written_as_they_come_and_once_each(tiny, monkeypatch, capsys):
    one, step = study(tiny, epochs=2, selection="rouge2"), Trainer.step

    def rows():
        with (one.scratch / "curves/attention-seed1.csv").open() as file:
            return [tuple(map(float, row.values())) for row in csv.DictReader(file)]

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Trainer, "step", lambda *args: 1 / 0 if args[2] == 3 else step(*args))
        run(one, "attention")
    assert len(rows()) == 3  # and the third was not saved
    history = run(one, "attention").run["history"]
    assert rows() == list(zip(range(1, 5), history["loss"], history["lambda"], strict=True))
    said = "Validation after epoch 2 of 2: loss {loss:.3f}, rouge2 {rouge2:.3f}"
    assert said.format(**history["validation"][1]) in capsys.readouterr().err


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


def test_a_run_moves_between_machines_of_different_precision(tiny, trainings, monkeypatch):
    monkeypatch.setattr(hardware, "fastest_precision", lambda: "bf16")
    first = run(study(tiny, precision="auto"), "base")
    monkeypatch.setattr(hardware, "fastest_precision", lambda: "fp32")
    assert run(study(tiny, precision="auto"), "base") == first
    assert first.run["settings"]["precision"] == "bf16" and len(trainings) == 1
    run(study(tiny, precision="fp32"), "base")
    assert len(trainings) == 2


@pytest.mark.parametrize("name", ["gnn", "attention", "transformer"])
def test_bf16_follows_fp32(tiny, name):
    plain, half = (run(study(tiny, precision=p), name).run for p in ("fp32", "bf16"))
    assert half["history"]["loss"] == pytest.approx(plain["history"]["loss"], rel=0.02)
    assert half["history"]["loss"] != plain["history"]["loss"]


@pytest.mark.parametrize(("by_epoch", "best"), [((1, 9, 5), 2), ((9, 1, 5), 1), ((5, 1, 9), 3)])
def test_selection_keeps_the_best_epoch(tiny, monkeypatch, by_epoch, best):
    def planted(evaluator, epoch, dialogues, clusters):
        loss = evaluator.loss(f"{epoch}", evaluator.model.examples(dialogues, clusters))
        return {"loss": loss, "rouge2": by_epoch[epoch]}

    monkeypatch.setattr(running, "validation_scores", planted)
    found = run(study(tiny, epochs=3, selection="rouge2", learning_rate=1e-2), "base").run
    losses = [epoch["loss"] for epoch in found["history"]["validation"]]
    assert found["history"]["selected_epoch"] == best and len(set(losses)) == 3
    assert found["validation_loss"]["own"] == losses[best - 1]


def test_graph_layers_learn_at_their_own_rate(tiny):
    settings = study(tiny, graph_learning_rate=1e-2, learning_rate=1e-4, weight_decay=0).settings
    gnn, dialogue = build_model(settings, "gnn", 1, []), running_example()
    weights = [gnn.fusion.layers[0].W0.weight, gnn.bart.model.encoder.layers[0].fc1.weight]
    before = [weight.detach().clone() for weight in weights]
    Trainer(gnn, settings, 1).step([gnn.example(dialogue, resolve_by_rules(dialogue))], 0, 1)
    # Adam's first step moves a weight by its learning rate.
    moves = [(new.cpu() - old).abs().max().item() for new, old in zip(weights, before, strict=True)]
    assert moves == pytest.approx([1e-2, 1e-4], rel=0.01)


@pytest.mark.parametrize("name", ["attention", "transformer"])
def test_shuffled_controls_read_the_same_mentions_in_other_clusters(name):
    dialogues = bundled()["test"]
    true, shuffled = (clusters_for(n, "rules", dialogues)[0] for n in (name, f"{name}-shuffled"))
    for own, dealt in zip(true, shuffled, strict=True):
        assert sorted(own) != sorted(dealt) and sorted(sum(own, [])) == sorted(sum(dealt, []))
        assert list(map(len, own)) == list(map(len, dealt))


def test_accelerates_own_precision_is_not_applied(tiny):
    settings = as_text(tiny_settings(tiny, train_size=8, name="asked")).split()
    environment = os.environ | {"ACCELERATE_MIXED_PRECISION": "bf16"}
    corefsum("train", "--variant", "base", "--profile", "demo", "--set", *settings, env=environment)
    asked = study(tiny, name="asked")
    found = read_record(asked.record_folder("base", 1))
    shutil.rmtree(asked.scratch)
    assert (
        found.run["history"]["loss"]
        == run(study(tiny, train_size=8), "base").run["history"]["loss"]
    )


def test_small_passes_give_the_same_step(tiny_without_dropout):
    histories = []
    for tokens, seed_folder in ((4096, "whole"), (70, "in-passes")):
        one = study(tiny_without_dropout, batch_tokens=tokens, learning_rate=1e-3)
        histories.append(run(one, "gnn").run["history"]["loss"])
        one.scratch.rename(one.scratch.parents[1] / seed_folder)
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
        ("name=../up", "name="),
        ("name=laptop", "is taken"),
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
