"""Loss and λ in a CSV file that can be plotted while training goes on."""

from pathlib import Path
from typing import Any

from corefsum.storage import naming_write_errors, write_text


class Curve:
    """It starts afresh from the history, so steps that an interruption lost appear only once."""

    def __init__(self, path: Path | None, history: dict[str, Any]) -> None:
        self.path, self.history, self.written = path, history, 0
        if path:
            write_text(path, "step,loss,lambda\n")
        self.catch_up()

    def catch_up(self) -> None:
        if not self.path:
            return
        losses, lambdas = self.history["loss"], self.history["lambda"]
        with naming_write_errors(self.path), self.path.open("a") as file:
            for step in range(self.written, len(losses)):
                print(step + 1, losses[step], lambdas[step] if lambdas else "", sep=",", file=file)
        self.written = len(losses)
