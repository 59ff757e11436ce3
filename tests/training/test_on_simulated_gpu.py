"""Offline, and in a process of its own, since the choice of device lasts for a process's life."""

import os
import subprocess
import sys
from pathlib import Path
from runpy import run_path

import pytest
import torch

from corefsum.model.variants import VARIANTS

SCRIPT = Path(__file__).with_name("simulated_gpu.py")
pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="the tests have a real GPU")


def simulate(part, backbone, folder):
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    command = [sys.executable, SCRIPT, part, backbone]
    done = subprocess.run(command, cwd=folder, env=offline, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_every_variant_trains_and_summarizes(tiny, tmp_path):
    assert simulate("models", tiny, tmp_path) == [*VARIANTS, "summarize"]


def test_the_resolver_finds_its_links(bart_base, tmp_path):
    assert simulate("resolver", "", tmp_path) == ["resolver"]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda gpu, cpu: gpu * 2 + cpu,
        lambda gpu, cpu: torch.cat([gpu, cpu]),
        lambda gpu, cpu: cpu[gpu],
        lambda gpu, cpu: cpu.sum().add_(gpu.sum()),
        lambda gpu, cpu: torch.nn.Embedding(2, 2).to("cuda")(cpu),
        lambda gpu, cpu: gpu.numpy(),
    ],
)
def test_the_simulation_refuses_what_cuda_would(mistake):
    cpu = torch.tensor([0, 1])
    with run_path(str(SCRIPT))["SimulatedGpu"]():
        gpu = cpu.to("cuda")
        assert (gpu[cpu] * cpu.sum()).cpu().add(cpu).tolist() == [0, 2]
        with pytest.raises((RuntimeError, TypeError), match="same device|to numpy"):
            mistake(gpu, cpu)
