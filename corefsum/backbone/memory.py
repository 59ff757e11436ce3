"""How much memory the work takes, and what to say when it runs out."""

import ctypes
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from corefsum.errors import CorefsumError


@contextmanager
def naming_memory_errors() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        from torch import OutOfMemoryError

        exhausted = isinstance(error, MemoryError | OutOfMemoryError)
        if not exhausted and not re.search("allocate memory|bad_alloc", str(error)):
            raise
        raise CorefsumError(
            "Out of memory. Lower the setting batch_tokens and run again: the run resumes"
        ) from None


def release_free_memory() -> None:
    """Batches of ever new shapes leave holes in glibc's heap, which it would otherwise keep."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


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
    torch = sys.modules.get("torch")  # importing it here would raise the peak
    if torch and torch.cuda.is_initialized():
        peaks["gpu"] = torch.cuda.max_memory_reserved()
    return {device: round(peak / 1e9, 2) for device, peak in peaks.items()}
