"""Where models run."""

import os
import platform
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

import torch

from corefsum.errors import first_line, notice


@cache
def device_type() -> str:
    """`cuda` only if this build of torch can compute on the GPU. If it can't, say so once."""
    if torch.cuda.is_available():
        try:
            torch.ones(1, device=f"cuda:{os.environ.get('LOCAL_RANK', 0)}").sum().item()
        except RuntimeError as error:
            fault = first_line(error)
        else:
            # cuDNN plans its attention anew for each shape, and our batches seldom repeat one.
            torch.backends.cuda.enable_cudnn_sdp(False)
            return "cuda"
    elif _gpu_is_present():
        build = f"CUDA {torch.version.cuda}" if torch.version.cuda else "CPUs alone"
        fault = f"it was built for {build}, or the driver is too old"
    else:
        return "cpu"
    notice(f"Using the CPU: torch cannot use this GPU ({fault}). See docs/installing.md")
    return "cpu"


def _gpu_is_present() -> bool:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not shutil.which("nvidia-smi"):
        return False
    return b"GPU 0" in subprocess.run(["nvidia-smi", "-L"], capture_output=True).stdout


def describe_hardware() -> dict[str, Any]:
    processor = re.search(r"model name\s*: (.*)", cpu_info())
    return {
        "cpu": processor[1] if processor else platform.machine(),
        "cores": os.cpu_count(),
        "threads": torch.get_num_threads(),
        "gpu": torch.cuda.get_device_name() if device_type() == "cuda" else None,
    }


def cpu_info() -> str:
    path = Path("/proc/cpuinfo")
    return path.read_text() if path.exists() else ""
