"""Real kills, and real second processes."""

import os
import signal
import socket
import subprocess
import sys

import pytest
import torch
from conftest import as_text, tiny_settings
from safetensors.torch import load_file

from corefsum.evaluation.records import read_record
from corefsum.study.running import run
from corefsum.study.study import Study

# The command, with a signal sent at the nth call of a function; a save is first cut in half.
KILLER = """
import os, pkgutil, signal, sys
from corefsum.cli import main
owner, name, calls = pkgutil.resolve_name(sys.argv[1]), sys.argv[2], int(sys.argv[3])
original = getattr(owner, name)
def fatal(*args, **options):
    global calls
    result = original(*args, **options)
    if (calls := calls - 1) == 0:
        if name == "save_file":
            os.truncate(args[1], os.path.getsize(args[1]) // 2)
        os.kill(os.getpid(), int(os.environ.get("SIGNAL", signal.SIGKILL)))
    return result
setattr(owner, name, fatal)
del sys.argv[1:4]
main()
"""
KILLS = [
    ("corefsum.training.trainer:Trainer", "step", 3, ""),
    ("corefsum.training.state", "save_file", 8, "Resuming at step 2 of 12"),
    ("corefsum.training.checkpoint", "save_file", 1, "Resuming at step 8 of 12"),
    ("corefsum.model.fused_bart:Summarizer", "generate", 3, "Resuming at step 12 of 12"),
]
pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="only a CPU repeats exactly")


def arguments(settings):
    return ["train", "--variant", "gnn", "--profile", "demo", "--set", *as_text(settings).split()]


def finished(settings):
    study = Study("demo", settings)
    folder = study.checkpoint_folder("gnn", 1)
    weights = load_file(folder / "model.safetensors") | load_file(folder / "fusion.safetensors")
    return read_record(study.record_folder("gnn", 1)), weights


def test_killed_run_ends_as_an_unbroken_one(tiny, tmp_path, monkeypatch):
    from corefsum.model.fused_bart import Summarizer

    options = {"epochs": 2, "selection": "rouge2", "save_seconds": 0, "generation_batch": 2}
    settings = tiny_settings(tiny, learning_rate=1e-3, **options)
    for owner, name, call, message in KILLS:
        command = [sys.executable, "-c", KILLER, owner, name, str(call), *arguments(settings)]
        killed = subprocess.run(command, capture_output=True, text=True)
        assert killed.returncode == -signal.SIGKILL, killed.stderr
        assert message in killed.stderr
    batches, generate = [], Summarizer.generate
    monkeypatch.setattr(Summarizer, "generate", lambda *a: batches.append(1) or generate(*a))
    run(Study("demo", settings), "gnn")
    assert len(batches) == 2 + 8, "two of the four test batches, and the bundled dialogues"
    assert not list(tmp_path.rglob("*.partial"))
    resumed, resumed_weights = finished(settings)

    monkeypatch.setenv("COREFSUM_HOME", str(tmp_path / "unbroken"))
    run(Study("demo", settings), "gnn")
    unbroken, weights = finished(settings)
    assert resumed.predictions == unbroken.predictions
    assert resumed.run["history"]["loss"] == unbroken.run["history"]["loss"]
    torch.testing.assert_close(resumed_weights, weights, rtol=0, atol=0)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -15)])
def test_a_request_to_stop_saves_first(tiny, capsys, number, status):
    settings, environment = tiny_settings(tiny), os.environ | {"SIGNAL": str(int(number))}
    command = [sys.executable, "-c", KILLER, "corefsum.training.trainer:Trainer", "step", "2"]
    stopped = subprocess.run([*command, *arguments(settings)], capture_output=True, env=environment)
    assert stopped.returncode == status and b"Traceback" not in stopped.stderr
    run(Study("demo", settings), "gnn")
    assert "Resuming at step 2 of 6" in capsys.readouterr().err


def test_two_processes_train_and_test_as_one(tiny_without_dropout, tmp_path, monkeypatch):
    # The last batch has one dialogue, so one process has none.
    settings = tiny_settings(
        tiny_without_dropout,
        train_size=17,
        learning_rate=1e-3,
        generation_batch=3,
        batch_tokens=150,
    )
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = str(spare.getsockname()[1])
    # Accelerate starts several processes by its --multi_gpu route, which takes CPUs too.
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu"]
    launch += ["--num_processes", "2", "--main_process_ip", "127.0.0.1"]
    launch += ["--main_process_port", port, "-m", "corefsum", *arguments(settings)]
    loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    both = subprocess.run(launch, capture_output=True, text=True, env=loopback, timeout=300)
    assert both.returncode == 0, both.stderr
    assert both.stdout.count("gnn-seed1") == both.stderr.count("The model is in") == 1
    two, _ = finished(settings)

    monkeypatch.setenv("COREFSUM_HOME", str(tmp_path / "alone"))
    one = run(Study("demo", settings), "gnn")
    assert (one.run["processes"], two.run["processes"]) == (1, 2)
    assert two.run["history"]["loss"] == pytest.approx(one.run["history"]["loss"], abs=2e-4)
    assert two.run["validation_loss"] == pytest.approx(one.run["validation_loss"], abs=1e-3)
    assert two.predictions == one.predictions
