"""Machines that we do not have, played by stand-ins."""

import sys
from types import SimpleNamespace

import pytest
import torch

from corefsum.backbone import device, memory


def test_a_gpu_that_torch_does_not_see_gets_a_notice(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert device.device_type.__wrapped__() == "cpu" and not capsys.readouterr().err
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Tesla V100'")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert device.device_type.__wrapped__() == "cpu"
    assert "cannot use this GPU" in capsys.readouterr().err


def test_a_gpu_that_torch_has_no_kernels_for_gets_a_notice(monkeypatch, capsys):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    assert device.device_type.__wrapped__() == "cpu"
    assert "no kernel image" in capsys.readouterr().err


def test_peak_memory_needs_no_resource_module_on_windows(monkeypatch):
    process = SimpleNamespace(memory_info=lambda: SimpleNamespace(peak_wset=2.5e9))
    monkeypatch.setitem(sys.modules, "resource", None)
    monkeypatch.setattr(memory, "sys", SimpleNamespace(platform="win32", modules={}))
    monkeypatch.setattr(memory.psutil, "Process", lambda: process)
    assert memory.peak_memory_gb()["cpu"] == pytest.approx(2.5)
