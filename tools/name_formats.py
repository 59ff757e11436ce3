"""Choose how `named` writes its names, on validation data alone. `make name-formats` runs this."""

import tempfile
from pathlib import Path

from corefsum.inference.evaluator import Evaluator
from corefsum.model.reader import clusters_for
from corefsum.storage import home, write_json
from corefsum.study.study import Study
from corefsum.training.building import build_model
from corefsum.training.trainer import Trainer

FORMATS = ("{pronoun} ({name})", "{pronoun} {name}", "({name}) {pronoun}")
TRIAL = {"train_size": 256, "validation_size": 256}


def validation_loss(study: Study) -> float:
    settings = study.settings
    model = build_model(settings, "named", seed=1, validation=[])
    train, validation = (
        model.examples(split, clusters_for("named", settings.resolver, split).clusters)
        for split in (study.corpus["train"], study.corpus["validation"])
    )
    with tempfile.TemporaryDirectory() as folder:
        evaluator = Evaluator(model, settings, Path(folder))
        history = Trainer(model, settings, seed=1).fit(
            train,
            lambda epoch: {"loss": evaluator.loss(f"epoch {epoch + 1} loss", validation)},
            Path(folder, "state.safetensors"),
        )
    return history["validation"][-1]["loss"]


if __name__ == "__main__":
    losses = {f: validation_loss(Study("laptop", {**TRIAL, "name_format": f})) for f in FORMATS}
    write_json(
        home() / "results" / "analysis" / "name_formats.json",
        {"inputs": TRIAL, "values": {"trial": TRIAL, "validation_loss": losses}},
    )
