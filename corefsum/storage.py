"""Where files live, and how they are written so that a crash leaves the old one whole."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from corefsum.errors import CorefsumError, NewerFormatError, first_line

FORMAT_VERSION = 1


def home() -> Path:
    """The folder that holds `results/` and `runs/`."""
    if chosen := os.environ.get("COREFSUM_HOME"):
        return Path(chosen).resolve()
    here = Path.cwd()
    return here.parent if here.name == "notebooks" else here


def cache_folder() -> Path:
    """The folder for downloads and cached clusters."""
    import pooch

    folder = Path(os.environ.get("COREFSUM_CACHE") or pooch.os_cache("corefsum"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def naming_write_errors(path: Path) -> Iterator[None]:
    """Turn a full disk or a refused write into a message."""
    from safetensors import SafetensorError

    try:
        yield
    except (OSError, SafetensorError) as error:
        raise CorefsumError(
            f"Could not write {path} ({first_line(error)}); what was saved before is intact"
        ) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only once it is on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with naming_write_errors(path), replacing(path) as scratch:
        scratch.write_bytes(text.encode())


def write_json(path: Path, content: dict[str, Any]) -> None:
    stamped = {"format_version": FORMAT_VERSION, **content}
    write_text(path, json.dumps(stamped, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path, required: Iterable[str] = ()) -> dict[str, Any]:
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise CorefsumError(f"{path} is damaged: {error}") from None
    check_version(path, content.pop("format_version", None) if isinstance(content, dict) else None)
    if missing := [key for key in required if key not in content]:
        raise CorefsumError(f"{path} is damaged: it lacks {missing[0]!r}")
    return content


def check_version(path: Path, version: Any) -> None:
    if version is None:
        raise CorefsumError(f"{path} is damaged: it lacks 'format_version'")
    if version != FORMAT_VERSION:
        raise NewerFormatError(
            f"{path} has format version {version}; this corefsum reads {FORMAT_VERSION}"
        )


def users_path(path: str | Path) -> Path:
    """From the working folder, or else from the one that holds `runs/`."""
    path = Path(path).expanduser()
    return home() / path if not path.exists() and (home() / path).exists() else path


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
