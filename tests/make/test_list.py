"""The list that `make reproduce` follows."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from conftest import REPOSITORY, as_text, needs_data, needs_samsum, tiny_settings, tiny_study

from corefsum import CorefsumError
from corefsum.evaluation.records import read_record
from corefsum.model.variants import VARIANTS
from corefsum.settings import PROFILES
from corefsum.storage import digest
from corefsum.study.study import Study
from corefsum.training.processes import stop_requests
from corefsum.training.trainer import Trainer
from tools import estimate, name_formats, pipeline, planted_links, queueing, selection
from tools.entries import Tool, Training
from tools.everything import everything
from tools.measurements import Run
from tools.summarizer import SCORED

SIZES = {"train_size": 8, "validation_size": 4, "test_size": 4}
needs_links = needs_data(
    "samsum/corpus.7z", "coref_dial_summ/val.source", "coref_dial_summ/test.source"
)


@pytest.fixture
def listed(make):
    return lambda *variables: [line[8:] for line in make("reproduce", "DRY=1", *variables)]


@pytest.fixture
def small_profiles(tiny, monkeypatch):
    for name, own in PROFILES.items():
        monkeypatch.setitem(PROFILES, name, own | tiny_settings(tiny, **SIZES))


def test_a_cpu_takes_the_quick_list_and_a_gpu_the_whole_one(listed, monkeypatch):
    monkeypatch.setattr(selection, "device_type", lambda: "cpu")
    quick, whole = listed(), listed("ALL=1")
    assert {name.split("/")[0] for name in quick} == {"analysis", "laptop"}
    assert set(quick) < set(whole) and len(set(whole)) == len(whole)
    assert listed("SEEDS=1 2", "VARIANTS=gnn") == ["laptop/gnn-seed1", "laptop/gnn-seed2"]
    monkeypatch.setattr(selection, "device_type", lambda: "cuda")
    assert [name for name in listed() if not name.startswith("paper/")] == whole
    assert listed("SET=batch_tokens=512") == listed() and "paper/attention-seed1" in listed()
    assert "paper/attention-unrepaired-seed1" not in listed()
    assert listed("PROFILE=paper") == [name.replace("laptop", "paper") for name in quick]


def test_only_takes_entries_in_the_order_given(listed):
    assert listed("ONLY=full/*-released-* converged/base-seed2 shipped") == [
        "full/attention-released-seed1",
        "full/transformer-released-seed1",
        "converged/base-seed2",
        "shipped/test",
        "shipped/renaming",
    ]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (["ONLY=nothing"], "No entry matches 'nothing'"),
        (["ALL=1", "SET=epochs=2"], "as it stands"),
        (["ALL=1", "PROFILE=full"], "as it stands"),
        (["VARIANTS=base atention"], "Unknown variant 'atention'"),
        (["WIDTH=3in"], "Give a width of"),
        (["STYLE=none.mplstyle"], "neither a style file"),
    ],
)
def test_a_mistake_is_named_before_any_work(make, trainings, variables, message):
    with pytest.raises(CorefsumError, match=message):
        make("reproduce", *variables)
    assert not trainings


def test_a_registered_variant_that_no_list_holds_is_mentioned(make, monkeypatch):
    make("reproduce", "DRY=1")
    assert "VARIANTS" not in make.notices
    monkeypatch.setitem(VARIANTS, "replace", "fusion:Fusion")
    make("reproduce", "DRY=1")
    assert 'VARIANTS="base replace"' in make.notices


@needs_samsum
def test_the_list_makes_every_committed_record_and_finds_it_stored(monkeypatch):
    monkeypatch.setenv("COREFSUM_HOME", str(REPOSITORY))
    made, results = set(), REPOSITORY / "results"
    for entry in everything("", keep=True, with_paper=True):
        if isinstance(entry, Training) and entry.status() == "done":
            decodings = (m for m in entry.measurements if hasattr(m, "folder"))
            made |= {entry.record, *(decoding.folder(entry.run) for decoding in decodings)}
    unlisted = {path.parent for path in results.rglob("run.json")} - made
    unlisted -= {results / place for place in SCORED.values()}  # the manual's, not the report's
    # A record that a newer resolver's has replaced may stay, under a longer name.
    assert {path for path in unlisted if "-resolver" not in path.name} == {
        results / "large/shipped"
    }


def test_a_stored_trial_counts_only_for_the_settings_that_made_it(monkeypatch):
    monkeypatch.setenv("COREFSUM_HOME", str(REPOSITORY))
    assert planted_links.is_stored(Study("hidden-speakers", "generation_batch=2"))
    assert not planted_links.is_stored(Study("hidden-speakers", "epochs=2"))
    assert name_formats.is_stored()
    monkeypatch.setattr(name_formats, "FORMATS", (*name_formats.FORMATS, "{name}"))
    assert not name_formats.is_stored()


@needs_links
def test_a_model_is_measured_at_once_and_a_kept_one_is_skipped(
    make, small_profiles, trainings, tmp_path
):
    queue = partial(make, "reproduce", "ONLY=full/transformer-released-seed1")
    record = tmp_path / "results/full/transformer-released-seed1"
    equal = tmp_path / "results/equal_length/full" / record.name
    assert queue("KEEP=1") == [str(record), str(record / "authors_links"), str(equal)]
    own, again = read_record(record), read_record(record / "authors_links")
    assert again.run["history_sha256"] == digest(own.run["history"])
    assert again.run["data_sha256"]["test"] == own.run["data_sha256"]["test"]
    assert again.run["resolver_version"].startswith("released")
    assert [row["summary"] for row in again.predictions] != [r["summary"] for r in own.predictions]
    assert queue() == [] and queue("DRY=1")[0].startswith("done")

    shutil.rmtree(tmp_path / "runs")  # as in a new clone
    assert queue("KEEP=1") == [] and len(trainings) == 1
    assert queue("DRY=1")[0].startswith("stored")


@needs_links
def test_a_missing_measurement_and_the_record_come_from_the_same_weights(
    make, small_profiles, tmp_path, monkeypatch
):
    queue = partial(make, "reproduce", "ONLY=converged/attention-seed1", "KEEP=1")
    record, links = map(tmp_path.joinpath, queue())
    first, step = read_record(record), Trainer.step
    for lost in (links, tmp_path / "runs"):
        shutil.rmtree(lost)
    monkeypatch.setattr(Trainer, "step", lambda *args: step(*args) + 1)  # as on another machine
    queue()
    history = read_record(record).run["history"]
    assert digest(history) == read_record(links).run["history_sha256"]
    assert read_record(tmp_path / "runs/converged/replaced/results/attention-seed1.1") == first


@needs_samsum
def test_a_failed_entry_costs_no_other_and_is_tried_again(make, small_profiles, monkeypatch):
    def failing(trainer, *_):
        if trainer.model.recipe.variant == "gnn":
            raise CorefsumError("No luck")
        return 1.0

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", failing)
        with pytest.raises(CorefsumError, match="Failed: laptop/gnn-seed1\\."):
            make("reproduce", "ONLY=laptop/gnn-seed1 laptop/base-seed1")
    (again,) = make("reproduce", "ONLY=laptop/gnn-seed1 laptop/base-seed1")
    assert again.endswith("gnn-seed1")


def test_a_killed_entry_ends_only_its_own_process(tiny, tmp_path, capfd):
    study = tiny_study(tiny)
    killed = Tool(study, "killed", partial(signal.raise_signal, signal.SIGKILL), bool)
    assert queueing.work_through([killed, Tool(study, "next", tmp_path.resolve, bool)]) == [
        "killed"
    ]
    printed, notices = capfd.readouterr()
    assert printed == f"{tmp_path}\n" and "If memory ran out" in notices


def stop_the_list_in_mid_step(saved):
    with stop_requests() as requests:
        os.kill(os.getppid(), signal.SIGTERM)
        time.sleep(2)
        saved.write_text(signal.Signals(*requests).name)


def test_a_list_that_is_told_to_stop_lets_its_entry_save(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        queueing.in_own_process(partial(stop_the_list_in_mid_step, tmp_path / "saved"))
    assert (tmp_path / "saved").read_text() == "SIGTERM"


def test_the_estimate_follows_the_timed_steps(tiny, monkeypatch):
    study, clock = tiny_study(tiny, epochs=100), [0.0]

    def slow_step(_, batch, **__):
        clock[0] += 3 * len(batch)

    monkeypatch.setattr(Trainer, "step", slow_step)
    monkeypatch.setattr(estimate.time, "monotonic", lambda: clock[0])
    pace = estimate.time_steps(study)
    assert pace == (3, 0)
    assert 1 < estimate.seconds_for(Training(Run(study, "base")), pace) / (3 * 16 * 100) < 1.2


def test_a_style_reaches_the_kernel(make, tmp_path, monkeypatch):
    (tmp_path / "my.mplstyle").touch()
    seen = {}
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(pipeline, "execute", lambda *_: seen.update(os.environ))
    make("figures", "WIDTH=3.03", "FONT=serif", "STYLE=my.mplstyle")
    given = [seen[f"COREFSUM_FIGURE_{name}"] for name in ("WIDTH", "FONT", "STYLE")]
    assert given == ["3.03", "serif", str(tmp_path / "my.mplstyle")]
    make("figures", "STYLE=grayscale")
    assert seen["COREFSUM_FIGURE_STYLE"] == "grayscale"


@pytest.mark.slow
@needs_samsum
def test_ones_own_variant_is_trained_and_reported(tiny, tmp_path):
    """With real processes, and a real notebook."""
    page = (REPOSITORY / "docs/extending.md").read_text()
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    shutil.copytree(REPOSITORY / "results/analysis", tmp_path / "results/analysis")
    settings = as_text(tiny_settings(tiny, name="trial", **SIZES))
    command = [sys.executable, "-m", "tools.pipeline", "reproduce", "--profile", "laptop"]
    command += ["--variants", "base mine:Replace", "--set", settings]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    *records, report = map(tmp_path.joinpath, done.stdout.splitlines())
    variants = [json.loads((folder / "run.json").read_text())["variant"] for folder in records]
    assert variants == ["base", "mine:Replace"] and "2 model(s) to train" in done.stderr
    assert any("mine:Replace" in page.read_text() for page in report.parent.glob("*.md"))
