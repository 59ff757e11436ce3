"""Dropout for CPUs, where torch spends a sixth of a step drawing its random numbers."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode


class QuickDropout(TorchFunctionMode):
    """Inside this context, one 64-bit draw decides four elements. The rate is exact to 2^-16."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.bits = np.random.SFC64(seed)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        chosen = self.dropout if func is torch.nn.functional.dropout else func
        return chosen(*args, **(kwargs or {}))

    def dropout(self, x: Tensor, p: float, training: bool, inplace: bool = False) -> Tensor:
        if not training or not 0 < p < 1 or not x.is_cpu:
            return torch.nn.functional.dropout(x, p, training, inplace)
        draws = self.bits.random_raw(x.numel() // 4 + 1).view(np.int16)[: x.numel()]
        kept = torch.ge(torch.from_numpy(draws), round((p - 0.5) * 2**16), out=x.new_empty(0))
        return (x * kept.view(x.shape)).mul_(1 / (1 - p))
