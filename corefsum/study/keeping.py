"""Work is never thrown away: what a run replaces is set aside, and can be found again."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from corefsum.errors import CorefsumError, NewerFormatError, notice
from corefsum.storage import naming_write_errors
from corefsum.study.study import Study

Changes = Callable[[Path], list[str]]  # reads a folder, and names its inputs that have changed


def why_unfit(folder: Path, changes: Changes) -> str | None:
    """None if the folder can be used. A newer format is refused, and so left as it is."""
    try:
        changed = changes(folder)
    except NewerFormatError:
        raise
    except (CorefsumError, OSError) as error:
        return str(error)
    return f"{' and '.join(changed)} changed" if changed else None


def is_finished(folder: Path, changes: Changes, doing: str) -> bool:
    """If the folder holds work that will not serve, say why it is being done again."""
    if folder.exists() and (fault := why_unfit(folder, changes)):
        notice(f"{doing} {folder.name} again: {fault}")
        return False
    return folder.exists()


def set_aside(study: Study, folder: Path, kind: str) -> None:
    if folder.exists():
        shelf = study.scratch / "replaced" / kind
        shelf.mkdir(parents=True, exist_ok=True)
        places = (shelf / f"{folder.name}.{number}" for number in count(1))
        kept = shutil.move(folder, next(place for place in places if not place.exists()))
        notice(f"What was in {folder} is kept in {kept}")


def take_over(study: Study, folder: Path, changes: Changes) -> bool:
    """Fill `folder` from any study, or anything set aside, that has the same inputs."""
    runs, kind = study.scratch.parent, folder.parent.name
    patterns = f"*/{kind}/{folder.name}", f"*/replaced/{kind}/{folder.name}.*"
    for other in sorted(found for pattern in patterns for found in runs.glob(pattern)):
        with suppress(NewerFormatError):
            if other != folder and not why_unfit(other, changes):
                scratch = folder.with_name(f"{folder.name}.new.partial")
                shutil.rmtree(scratch, ignore_errors=True)
                with naming_write_errors(folder):
                    shutil.copytree(other, scratch, copy_function=_share_weights)
                set_aside(study, folder, kind)
                scratch.rename(folder)
                notice(f"Reusing {other}, which has the same training inputs")
                return True
    return False


def _share_weights(source: str, destination: str) -> None:
    """Files of weights are replaced and never edited, so a hard link can stand for a copy."""
    with suppress(OSError):  # not every file system has them
        if source.endswith(".safetensors"):
            return os.link(source, destination)
    shutil.copy2(source, destination)
    return None
