"""LoRA: BART stays frozen, and each of its linear layers learns a low-rank correction."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import nn

WEIGHTS = "adapter_model.safetensors"
LAYERS = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]
SCALE = 2  # of the correction, whatever its rank


def _config(rank: int, **origin: Any) -> Any:
    from peft import LoraConfig  # slow to import, and most runs need none

    return LoraConfig(r=rank, lora_alpha=SCALE * rank, target_modules=LAYERS, **origin)


def add_adapters(bart: Any, rank: int) -> Any:
    """Changes `bart` in place. It then computes the same, and only its adapters train."""
    from peft import get_peft_model

    return get_peft_model(bart, _config(rank))


def narrow_frozen_weights(bart: Any, dtype: torch.dtype) -> None:
    """Autocast would round the frozen weights anew in every pass, for a quarter of the step."""
    for part in bart.modules():
        if isinstance(part, nn.Linear) and not part.weight.requires_grad:
            part.weight = nn.Parameter(part.weight.to(dtype), requires_grad=False)
        elif hasattr(part, "lora_A"):
            part.cast_input_dtype_enabled = False  # peft would widen what autocast then narrows


def save_adapters(bart: Any, folder: Path, rank: int, backbone: str, revision: str | None) -> None:
    from peft import get_peft_model_state_dict

    _config(rank, base_model_name_or_path=backbone, revision=revision).save_pretrained(folder)
    weights = get_peft_model_state_dict(bart, save_embedding_layers=False)
    # `bart` is the model inside peft's wrapper, whose name the stored keys begin with.
    save_file({f"base_model.model.{name}": w for name, w in weights.items()}, folder / WEIGHTS)


def load_adapters(bart: Any, folder: Path, rank: int) -> Any:
    """`add_adapters`, with the stored weights. peft alone would only warn of a missing one."""
    from peft import set_peft_model_state_dict

    adapted = add_adapters(bart, rank)
    loaded = set_peft_model_state_dict(adapted, load_file(folder / WEIGHTS))
    if missing := [name for name in loaded.missing_keys if ".lora_" in name]:
        raise KeyError(missing[0])
    return adapted


def merge_adapters(bart: Any, folder: Path, rank: int) -> Any:
    """BART with the stored corrections added into its weights, so that they cost no time."""
    # Autocast keeps its rounded copy only of a weight that requires a gradient.
    return load_adapters(bart, folder, rank).merge_and_unload().requires_grad_()
