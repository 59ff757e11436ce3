"""The precision that is fast on this device."""

import re
import time
from typing import Any

import torch

from corefsum.backbone.device import cpu_info, device_type

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def fastest_precision() -> str:
    """bf16 only where the hardware has it: emulated, it is slower than fp32."""
    if device_type() == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "bf16" if re.search(r"\b(avx512_bf16|amx_bf16)\b", cpu_info()) else "fp32"


def settled(precision: str) -> str:
    return fastest_precision() if precision == "auto" else precision


def autocast(precision: str) -> Any:
    precision = settled(precision)
    dtype = None if precision == "fp32" else DTYPES[precision]
    return torch.autocast(device_type(), dtype, enabled=dtype is not None)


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
