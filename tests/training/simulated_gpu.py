"""A GPU for machines without one: CPU tensors whose storage is marked as being on CUDA.

It refuses what CUDA would: a mix of devices, and `.numpy()`. It cannot check CUDA's own kernels,
autocast, the fp16 scaler or NCCL. Run as a script, it puts every model through its paces.
"""

import sys
from pathlib import Path
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

GPU, CPU = torch.device("cuda", 0), torch.device("cpu")
CROSSING = {"copy_", "__set__", "_has_compatible_shallow_copy_type"}  # these may span devices


def on_gpu(tensor):
    return getattr(tensor.untyped_storage(), "on_gpu", False)


def tensors_in(*things):
    return [leaf for leaf in tree_leaves(things) if isinstance(leaf, Tensor)]


def placed(tensor, device):
    if on_gpu(tensor) != (device.type == "cuda"):
        tensor = tensor.clone()
        tensor.untyped_storage().on_gpu = device.type == "cuda"
    return tensor


class SimulatedGpu(TorchFunctionMode):
    calls_on_gpu = 0

    def __torch_function__(self, func, types, args=(), kwargs=None):
        name, kwargs = func.__name__, dict(kwargs or {})
        if name == "__get__" and func.__self__ in (Tensor.device, Tensor.is_cuda, Tensor.is_cpu):
            if on_gpu(args[0]):
                return {"device": GPU, "is_cuda": True, "is_cpu": False}[func.__self__.__name__]
            return func(*args)
        if name in ("cpu", "cuda"):
            return placed(args[0], torch.device(name))
        if name == "to":
            return self._to(*args, **kwargs)
        if name in ("numpy", "__array__") and on_gpu(args[0]):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        kwargs.pop("pin_memory", None)  # it needs CUDA's allocator
        asked = torch.device(kwargs["device"]) if kwargs.get("device") is not None else None
        if asked and asked.type != "meta" and name != "_parse_to":
            return placed(func(*args, **kwargs | {"device": CPU}), asked)
        given = tensors_in(args, kwargs)
        if name in CROSSING or not any(map(on_gpu, given)):
            return func(*args, **kwargs)

        if name in ("__getitem__", "__setitem__") and on_gpu(args[0]):
            given = tensors_in(args[0], args[2:])  # its index may be on the CPU
        is_in_place = name.startswith("__i") or (name.endswith("_") and name[-2] != "_")
        if any(not on_gpu(t) and (t.ndim or (is_in_place and t is args[0])) for t in given):
            raise RuntimeError(f"Expected all tensors to be on the same device, in {name}")
        self.calls_on_gpu += 1
        result = func(*args, **kwargs)
        for tensor in tensors_in(result):
            tensor.untyped_storage().on_gpu = True
        return result

    def _to(self, tensor, *args, copy=False, **kwargs):
        device, dtype, *_ = torch._C._nn._parse_to(*args, **kwargs)
        if device and device.type == "meta":
            return tensor.to(device)
        other = next(iter(tensors_in(args)), tensor if device is None else None)
        if other is not None:
            device = GPU if on_gpu(other) else CPU
        return placed(tensor.to(dtype=dtype, copy=copy), device)


def pretend():
    """For the rest of this process, the project finds a GPU."""
    from accelerate import PartialState

    from corefsum.backbone.device import device_type

    (gpu := SimulatedGpu()).__enter__()
    PartialState.default_device = GPU
    torch.cuda.get_device_name = lambda *_: "simulated"
    torch.cuda.get_device_capability = lambda device=None: (8, 0)
    torch.cuda.is_bf16_supported = lambda **_: True
    with patch("torch.cuda.is_available", return_value=True):
        assert device_type() == "cuda"
    return gpu


def exercise_models(backbone, gpu):
    from corefsum import summarize
    from corefsum.coref.rules import resolve_by_rules
    from corefsum.data.corpora import bundled
    from corefsum.model.variants import VARIANTS
    from corefsum.study import Study, evaluate, run
    from corefsum.training import Trainer, build_model

    settings = {"backbone": backbone, "resolver": "rules", "precision": "fp32", "beams": 2}
    settings |= {"min_tokens": 0, "max_tokens": 5, "epochs": 1, "train_size": 4, "test_size": 2}
    linked = [(dialogue, resolve_by_rules(dialogue)) for dialogue in bundled()["train"][:2]]
    for name in VARIANTS:
        study, before = Study("demo", settings), gpu.calls_on_gpu
        model = build_model(study.settings, name, 1, linked)
        examples = [model.example(*pair) for pair in linked]
        assert Trainer(model, study.settings, 1).step(examples, 0, 1) > 0
        assert len(model.eval().generate(examples)) == 2
        assert gpu.calls_on_gpu > before and all(weight.is_cuda for weight in model.parameters())
        print(name)

    chats = Path("chats.csv")
    chats.write_text("dialogue,summary\nAnn: I won,Ann won.\n")
    for changes in ({"selection": "rouge2"}, {"lora_rank": 2}):
        study = Study("demo", settings | changes)
        assert run(study, "gnn").run["hardware"]["gpu"] == "simulated"
        trained = study.checkpoint_folder("gnn", 1)
        for model in (trained, backbone):  # one of ours, and a stock one
            before = gpu.calls_on_gpu
            summarize(f"Ann: I won {before}", model, max_tokens=5)  # a repeat would be skipped
            assert gpu.calls_on_gpu > before
        evaluate(trained, file=chats)
    print("summarize")


def exercise_resolver(backbone, gpu):
    from corefsum import resolve

    assert [(11, 14), (28, 31)] in resolve("Ann: I saw Tom.\nBob: I like him.").clusters
    assert gpu.calls_on_gpu
    print("resolver")


if __name__ == "__main__":
    {"models": exercise_models, "resolver": exercise_resolver}[sys.argv[1]](sys.argv[2], pretend())
