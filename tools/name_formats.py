"""Choose how `named` writes its names, on validation data alone. `make name-formats` runs this."""

import tempfile
from pathlib import Path

from corefsum.errors import exit_on_mistakes
from corefsum.inference.evaluator import Evaluator
from corefsum.model.reader import clusters_for
from corefsum.storage import home, read_json, write_json
from corefsum.study.keeping import why_unfit
from corefsum.study.study import Study
from corefsum.training.building import build_model
from corefsum.training.trainer import Trainer

FORMATS = ("{pronoun} ({name})", "{pronoun} {name}", "({name}) {pronoun}")
TRIAL = {"train_size": 256, "validation_size": 256}
STORED = "results/analysis/name_formats.json"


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


def is_stored() -> bool:
    def changed(path: Path) -> list[str]:
        tried = (values := read_json(path)["values"])["trial"], tuple(values["validation_loss"])
        return [] if tried == (TRIAL, FORMATS) else ["the trial"]

    return not why_unfit(home() / STORED, changed)


def compare_formats() -> Path:
    losses = {f: validation_loss(Study("laptop", {**TRIAL, "name_format": f})) for f in FORMATS}
    values = {"trial": TRIAL, "validation_loss": losses}
    write_json(home() / STORED, {"inputs": TRIAL, "values": values})
    return home() / STORED


if __name__ == "__main__":
    exit_on_mistakes(lambda: print(compare_formats()))
