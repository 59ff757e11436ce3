"""What each stage depends on, what has changed since it was done, and where it was done."""

import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

from corefsum.backbone.device import describe_hardware
from corefsum.backbone.pretrained import backbone_revision
from corefsum.coref.resolvers import resolver_version
from corefsum.data.dialogue import SPLITS
from corefsum.errors import CorefsumError
from corefsum.model.recipe import INPUT_FORMAT
from corefsum.model.variants import code_digest, variant
from corefsum.settings import DECODING, TRAINING, Settings
from corefsum.study.splits import data_digest
from corefsum.study.study import Study

METHOD_VERSION = 1  # raise it when a change to the models, training or testing alters results
PACKAGES = ("corefsum", "torch", "transformers", "accelerate", "rouge-score", "nltk", "numpy")
Identity = dict[str, Any]

# The settings and the splits that each stage reads.
STAGES = {"train": (TRAINING, SPLITS[:2]), "evaluate": (TRAINING | DECODING, SPLITS)}
RESOLVER = "the resolver"
VERSIONED = {
    "variant": "the variant",
    "variant_sha256": "the variant's code",
    "seed": "the seed",
    "method_version": "the method's version",
    "input_format": "the input format",
    "backbone_revision": "the backbone's files",
    "resolver_version": RESOLVER,
}


def method_identity(name: str, resolver: str) -> Identity:
    """The code and the links behind a model's summaries, whoever trained it."""
    return {
        "variant": name,
        "variant_sha256": code_digest(name),
        "method_version": METHOD_VERSION,
        "resolver_version": resolver_version(resolver) if variant(name).uses_links else None,
    }


def run_identity(study: Study, name: str, seed: int) -> Identity:
    if not -(2**63) <= seed < 2**64:
        raise CorefsumError(f"The seed {seed} does not fit in 64 bits")
    return method_identity(name, study.settings.resolver) | {
        "seed": seed,
        "settings": study.settings.model_dump(),
        "input_format": INPUT_FORMAT,
        "backbone_revision": backbone_revision(study.settings.backbone),
        "data_sha256": {split: data_digest(own) for split, own in study.corpus.items()},
    }


def changed_inputs(stored: Identity, wanted: Identity, stage: str) -> list[str]:
    """In words, each input of this stage that differs. With none, the stored work stands."""
    names, splits = STAGES[stage]
    if wanted["settings"]["precision"] == "auto":  # so that a study can move between machines
        names = names - {"precision"}
    old, new = Settings().model_dump() | stored.get("settings", {}), wanted["settings"]
    changed = [f"the setting {name}" for name in sorted(names) if old[name] != new[name]]
    changed += [words for key, words in VERSIONED.items() if stored.get(key) != wanted[key]]
    for split in splits:
        links = [run.get("split_links_sha256", {}).get(split) for run in (stored, wanted)]
        if stored.get("data_sha256", {}).get(split) != wanted["data_sha256"][split]:
            changed.append(f"the {split} data")
        elif all(links) and links[0] != links[1]:
            changed.append(f"the {split} links")
    return changed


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
