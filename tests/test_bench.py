import sys

import numpy as np
import pytest
from conftest import tiny_study

from corefsum.model.hardware import peak_memory_gb
from tools.bench import racing, study


@pytest.mark.skipif(sys.platform == "win32", reason="the benchmark needs `resource`")
def test_a_contender_is_not_charged_for_the_benchmarks_memory(monkeypatch):
    monkeypatch.setenv("THP_MEM_ALLOC_ENABLE", "1")  # so that it is put back
    ballast = np.ones(500_000_000, np.uint8)
    printed, (_, memory) = racing.launched(["-c", "print(len(b'x' * 100_000_000))"])
    assert printed == "100000000" and 0.1 <= memory["cpu"] < 0.2
    assert peak_memory_gb()["cpu"] > ballast.nbytes / 1e9


def test_each_of_a_studys_ratios_is_also_given_at_equal_precision(tiny, monkeypatch):
    def in_this_process(work, *arguments, ours=True):
        return work(*arguments), {}

    for module in (racing, study):
        monkeypatch.setattr(module, "apart", in_this_process)
    monkeypatch.setattr(study, "matmul_gflops", lambda precision: 100.0)
    found = study.measure(tiny_study(tiny, train_size=8, validation_size=2, precision="auto"))
    for task, peers in study.PEERS.items():
        seconds = {who: own["median"] for who, own in found["times"][task].items()}
        for peer in peers:
            equal = seconds["ours" if peer == "grouped" else "ours_fp32"]
            assert found["ratios"][f"{task}_vs_{peer}"] == seconds[peer] / seconds["ours"]
            assert found["ratios"][f"{task}_vs_{peer}_equal_precision"] == seconds[peer] / equal
