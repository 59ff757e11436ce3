"""What the blind readings of notes and of summaries share."""

import json
from pathlib import Path
from typing import Any

from corefsum.inference.loading import ANY_CHAT, Loaded, load_once
from corefsum.storage import home, write_text

LABELS = "labels.jsonl"


def with_shipped_rules(name: str) -> Loaded:
    """Any checkpoint, treated as the shipped model is."""
    return load_once(name, None, ANY_CHAT, "int8")._replace(is_shipped=True)


def read_labels(folder: Path) -> dict[str, Any]:
    lines = path.read_bytes().splitlines() if (path := folder / LABELS).exists() else []
    return {row["list"]: row for row in map(json.loads, lines)}


def ask_for_labels(folder: Path, pages: list[str]) -> None:
    write_text(sheet := home() / "ratings" / f"{folder.name}.txt", "\n\n".join(pages))
    print(f"Give a rater {sheet}, and add their lines to {folder / LABELS}")
