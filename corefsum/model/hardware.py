"""The device, and the precision that is fast on it."""

import ctypes
import os
import platform
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
import torch

from corefsum.data.device import device_type
from corefsum.errors import CorefsumError

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def fastest_precision() -> str:
    """bf16 only where the hardware has it: emulated, it is slower than fp32."""
    if device_type() == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "bf16" if re.search(r"\b(avx512_bf16|amx_bf16)\b", _cpu_info()) else "fp32"


def settled(precision: str) -> str:
    return fastest_precision() if precision == "auto" else precision


def autocast(precision: str) -> Any:
    precision = settled(precision)
    dtype = None if precision == "fp32" else DTYPES[precision]
    return torch.autocast(device_type(), dtype, enabled=dtype is not None)


@contextmanager
def naming_memory_errors() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        exhausted = isinstance(error, MemoryError | torch.OutOfMemoryError)
        if not exhausted and not re.search("allocate memory|bad_alloc", str(error)):
            raise
        raise CorefsumError(
            "Out of memory. Lower the setting batch_tokens and run again: the run resumes"
        ) from None


def release_free_memory() -> None:
    """Batches of ever new shapes leave holes in glibc's heap, which it would otherwise keep."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def describe_hardware() -> dict[str, Any]:
    processor = re.search(r"model name\s*: (.*)", _cpu_info())
    return {
        "cpu": processor[1] if processor else platform.machine(),
        "cores": os.cpu_count(),
        "threads": torch.get_num_threads(),
        "gpu": torch.cuda.get_device_name() if device_type() == "cuda" else None,
    }


def peak_memory_gb() -> dict[str, float]:
    if sys.platform == "win32":
        peaks = {"cpu": psutil.Process().memory_info().peak_wset}
    elif sys.platform == "linux":  # here `getrusage` would count the parent's peak too
        status = Path("/proc/self/status").read_text()
        peaks = {"cpu": 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])}
    else:
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        peaks = {"cpu": unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}
    if device_type() == "cuda":
        peaks["gpu"] = torch.cuda.max_memory_reserved()
    return {device: round(peak / 1e9, 2) for device, peak in peaks.items()}


def _cpu_info() -> str:
    path = Path("/proc/cpuinfo")
    return path.read_text() if path.exists() else ""


def matmul_gflops(precision: str) -> float:
    """The best of a few large matrix products: what this machine can do at most."""
    size = 8192 if device_type() == "cuda" else 2048
    matrix = torch.randn(size, size, device=device_type(), dtype=DTYPES[settled(precision)])
    seconds = []
    for _ in range(8):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()  # reading a value waits for a GPU
        seconds.append(time.perf_counter() - started)
    return 2 * size**3 / min(seconds) / 1e9
