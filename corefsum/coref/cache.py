"""A resolver's unrepaired clusters, kept by text, resolver and version."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from corefsum.coref.clusters import Clusters
from corefsum.coref.repair import Predict
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError, first_line, notice
from corefsum.storage import cache_folder, digest

FILE_NAME = "clusters-v1.sqlite"
STORED = TypeAdapter(Clusters)
_notice_once = cache(notice)


@contextmanager
def cached(predict: Predict, version: str) -> Iterator[Predict]:
    """Each answer is stored as it arrives, so an interrupted corpus loses none.

    The cache only saves time, so one that cannot be opened, read or written stops nothing.
    """

    def query(statement: str, *values: str) -> list[Any]:
        try:
            return database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            _notice_once(f"New clusters are not saved: {path} failed ({error}); it may be deleted")
            return []

    def remembered(dialogue: Dialogue, separator: str) -> Clusters:
        key = digest([version, dialogue.turns, separator])
        for (stored,) in query("SELECT CAST(clusters AS BLOB) FROM clusters WHERE key = ?", key):
            if clusters := _if_sound(stored, dialogue):
                return clusters
        clusters = predict(dialogue, separator)
        if clusters:  # an empty answer may come from a broken set-up, and must not outlive it
            query("REPLACE INTO clusters VALUES (?, ?)", key, json.dumps(clusters))
        return clusters

    with ExitStack() as stack:
        try:
            path = cache_folder() / FILE_NAME
            database = sqlite3.connect(path, timeout=60, isolation_level=None)
            stack.enter_context(closing(database))
            database.execute("CREATE TABLE IF NOT EXISTS clusters (key TEXT PRIMARY KEY, clusters)")
            answer: Predict = remembered
        except (OSError, sqlite3.Error, CorefsumError) as error:
            _notice_once(
                f"Resolving without the cache {FILE_NAME} ({first_line(error)}); "
                "COREFSUM_CACHE can name another folder"
            )
            answer = predict
        yield answer


def _if_sound(stored: bytes, dialogue: Dialogue) -> Clusters | None:
    try:
        clusters = STORED.validate_json(stored, strict=True)
    except ValidationError:
        return None
    fits = all(0 <= start < end <= len(dialogue.text) for spans in clusters for start, end in spans)
    return clusters if fits and all(clusters) else None
