"""All that an interrupted run needs, in one file that each save replaces whole."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from corefsum.errors import CorefsumError, first_line
from corefsum.storage import FORMAT_VERSION, check_version, naming_write_errors, replacing

STATE_FILE = "state.safetensors"


def read_notes(path: Path) -> dict[str, Any]:
    """All but the tensors. A file that was cut short contradicts its own header."""
    try:
        with safe_open(path, "pt") as file:
            notes = json.loads(file.metadata()["corefsum"])
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise CorefsumError(f"{path} is damaged: {first_line(error)}") from None
    check_version(path, notes.get("format_version"))
    return notes


class TrainingState:
    """Loads the file, if there is one, into the model, the optimizer and the loss scaler."""

    def __init__(self, path: Path, model: nn.Module, optimizer: Any, scaler: Any) -> None:
        self.path, self.optimizer, self.scaler = path, optimizer, scaler
        self.weights = {name: w for name, w in model.named_parameters() if w.requires_grad}
        self.best: dict[str, Tensor] = {}
        self.history: dict[str, Any] = {"loss": [], "lambda": [], "validation": [], "seconds": 0}
        if path.exists():
            self._load()

    def save(self) -> None:
        tensors = {f"best/{name}": weight for name, weight in self.best.items()}
        for name, weight in self.weights.items():
            tensors[f"weight/{name}"] = weight.detach()
            tensors |= {f"{key}/{name}": v for key, v in self.optimizer.state[weight].items()}
        notes = {
            "format_version": FORMAT_VERSION,
            "history": self.history,
            "scaler": self.scaler.state_dict(),
        }
        with naming_write_errors(self.path), replacing(self.path) as scratch:
            save_file(tensors, scratch, {"corefsum": json.dumps(notes)})

    @torch.no_grad()
    def _load(self) -> None:
        notes = read_notes(self.path)
        with safe_open(self.path, "pt") as file:
            for key in file.keys():  # noqa: SIM118
                kind, name = key.split("/")
                weight, tensor = self.weights[name], file.get_tensor(key)
                if kind == "weight":
                    weight.copy_(tensor)
                elif kind == "best":
                    self.best[name] = tensor.clone()
                else:
                    self.optimizer.state[weight][kind] = tensor.to(weight.device, copy=True)
        self.history = notes["history"]
        if notes["scaler"]:  # empty unless the run was in fp16 so far
            self.scaler.load_state_dict(notes["scaler"])

    def keep_as_best(self) -> None:
        self.best = {name: w.detach().to("cpu", copy=True) for name, w in self.weights.items()}

    @torch.no_grad()
    def restore_best(self) -> None:
        for name, weight in self.best.items():
            self.weights[name].copy_(weight)
