"""What makes two runs the same run, and where a run came from."""

import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

from corefsum.coref.resolvers import resolver_version
from corefsum.data.backbone import backbone_revision
from corefsum.model.hardware import describe_hardware, fastest_precision
from corefsum.model.recipe import INPUT_FORMAT
from corefsum.model.variants import variant
from corefsum.settings import OPERATIONAL, Settings
from corefsum.storage import digest, read_json
from corefsum.training.study import Study

METHOD_VERSION = 1  # raise it when a change to the models, training or testing alters results
PACKAGES = ("corefsum", "torch", "transformers", "accelerate", "rouge-score", "nltk", "numpy")


def effective_settings(study: Study) -> Settings:
    """Settle `precision=auto`. Runs that join kept ones take their precision, to be comparable."""
    if study.settings.precision != "auto":
        return study.settings
    kept = sorted((study.results / study.label).glob("*/run.json")) if study.keep else []
    precision = read_json(kept[0])["settings"]["precision"] if kept else fastest_precision()
    return study.settings.model_copy(update={"precision": precision})


def run_identity(study: Study, settings: Settings, name: str, seed: int) -> dict[str, Any]:
    uses_links = variant(name).uses_links
    return {
        "variant": name,
        "seed": seed,
        "settings": settings.model_dump(),
        "method_version": METHOD_VERSION,
        "input_format": INPUT_FORMAT,
        "backbone_revision": backbone_revision(settings.backbone),
        "resolver_version": resolver_version(settings.resolver) if uses_links else None,
        "data_sha256": {
            split: digest([(d.id, d.text, d.summary) for d in dialogues])
            for split, dialogues in study.corpus.items()
        },
    }


def same_run(stored: dict[str, Any], identity: dict[str, Any]) -> bool:
    """A setting that an older record lacks counts as having had its default."""

    def comparable(run: dict[str, Any]) -> dict[str, Any]:
        settings = Settings().model_dump() | run["settings"]
        return {key: run.get(key) for key in identity} | {
            "settings": {name: v for name, v in settings.items() if name not in OPERATIONAL}
        }

    return comparable(stored) == comparable(identity)


def provenance() -> dict[str, Any]:
    return {
        "commit": _commit(),
        "packages": {name: version(name) for name in PACKAGES},
        "hardware": describe_hardware(),
    }


def _commit() -> str | None:
    """None for an installed copy. Only changes to the library count as "dirty"."""
    package = Path(__file__).parents[1]
    if not (package.parent / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=package, text=True).strip()

    try:
        return git("rev-parse", "HEAD") + ("-dirty" if git("status", "--porcelain", ".") else "")
    except (OSError, subprocess.CalledProcessError):
        return None
