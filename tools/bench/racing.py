"""Time contenders in turns, each in a process of its own."""

import json
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from statistics import median
from typing import Any

import torch

from corefsum.backbone.memory import peak_memory_gb
from corefsum.errors import notice

REPEATS = 3
Timing = tuple[float, dict[str, float]]  # seconds, and peak memory
# Runs a module or a script as Python would, and then prints that process's peak memory.
LAUNCHER = """
import json, runpy, sys

_, *sys.argv = sys.argv
run = runpy.run_path if sys.argv[0].endswith(".py") else runpy.run_module
run(sys.argv[0], run_name="__main__")
from corefsum.backbone.memory import peak_memory_gb

print(json.dumps(peak_memory_gb()))
"""


def timed(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - started


def _with_memory(work: Callable[..., Any], *arguments: Any) -> tuple[Any, dict[str, float]]:
    return work(*arguments), peak_memory_gb()


def apart(work: Callable[..., Any], *arguments: Any, ours: bool = True) -> tuple[Any, Any]:
    """In a new process, so that each has its own peak memory, and peers have torch's allocator."""
    os.environ["THP_MEM_ALLOC_ENABLE"] = str(int(ours))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_memory, work, *arguments).result()


def launched(arguments: Sequence[Any], ours: bool = True) -> tuple[str, Timing]:
    """What a module or a script prints with these arguments, and what its whole process costs."""
    os.environ["THP_MEM_ALLOC_ENABLE"] = str(int(ours))
    started = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", LAUNCHER, *arguments], text=True)
    *printed, memory = output.splitlines()
    return "\n".join(printed), (time.perf_counter() - started, json.loads(memory))


def each_apart(work: Callable[..., float], *arguments: Any) -> Callable[[str], Timing]:
    return lambda who: apart(work, who, *arguments, ours=who.startswith("ours"))


def race(
    task: str, names: Sequence[str], run: Callable[[str], Timing], size: int, repeats: int = REPEATS
) -> dict[str, Any]:
    """The order alternates, so that a machine that slows down is unfair to nobody."""
    runs: dict[str, list[Timing]] = {who: [] for who in names}
    for repeat in range(repeats):
        for who in reversed(names) if repeat % 2 else names:
            runs[who].append(run(who))
            notice(f"{task}, {who}: {runs[who][-1][0] / size:.3f} s a dialogue")
    found = {}
    for who, own in runs.items():
        seconds = [taken / size for taken, _ in own]
        found[who] = {
            "dialogues": size,
            "seconds_a_dialogue": seconds,
            "median": median(seconds),
            "spread": (max(seconds) - min(seconds)) / median(seconds),
            "peak_memory_gb": own[-1][1],
        }
    return found


def ratio(times: dict[str, Any], peer: str, ours: str = "ours") -> float:
    return times[peer]["median"] / times[ours]["median"]
