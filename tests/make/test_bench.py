import numpy as np
from conftest import tiny_study

from corefsum.backbone.memory import peak_memory_gb
from tools.bench import racing, study_costs


def test_a_contender_is_not_charged_for_the_benchmarks_memory(monkeypatch, tmp_path):
    monkeypatch.setenv("THP_MEM_ALLOC_ENABLE", "1")  # so that it is put back
    ballast = np.ones(500_000_000, np.uint8)
    (script := tmp_path / "big.py").write_text("import sys; print(len(b'x' * int(sys.argv[1])))")
    printed, (_, memory) = racing.launched([script, "100000000"])
    assert printed == "100000000" and 0.1 <= memory["cpu"] < 0.2
    assert peak_memory_gb()["cpu"] > ballast.nbytes / 1e9


def test_a_peer_is_compared_with_ours_at_its_own_precision(tiny, monkeypatch):
    """Every contender runs, and is then said to have taken these seconds."""
    seconds = {"ours": 1, "ours_fp32": 2, "trainer": 8, "grouped": 3, "released": 20, "stock": 5}

    def in_this_process(work, *arguments, ours=True):
        return work(*arguments), {}

    def with_known_time(work, who, *arguments, ours=True):
        assert work(who, *arguments) > 0
        return seconds[who], {}

    monkeypatch.setattr(study_costs, "apart", in_this_process)
    monkeypatch.setattr(racing, "apart", with_known_time)
    monkeypatch.setattr(study_costs, "matmul_gflops", lambda precision: 100.0)
    study = tiny_study(tiny, train_size=8, validation_size=2, precision="auto")
    ratios = study_costs.measure(study)["ratios"]
    assert [ratio for name, ratio in ratios.items() if "equal" in name] == [4, 3, 10, 2.5]
    assert [ratio for name, ratio in ratios.items() if "equal" not in name] == [8, 3, 20, 5]
