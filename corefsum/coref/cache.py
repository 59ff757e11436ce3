"""A resolver's unrepaired clusters, kept by text, resolver and version."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from corefsum.coref.clusters import Clusters, from_lists
from corefsum.coref.repair import Predict
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError
from corefsum.storage import FORMAT_VERSION, cache_folder, digest


@contextmanager
def cached(predict: Predict, version: str) -> Iterator[Predict]:
    """Each answer is stored as it arrives, so an interrupted corpus loses none."""
    path = cache_folder() / f"clusters-v{FORMAT_VERSION}.sqlite"

    def remembered(dialogue: Dialogue, separator: str) -> Clusters:
        key = digest([version, dialogue.turns, separator])
        for (stored,) in database.execute("SELECT clusters FROM clusters WHERE key = ?", [key]):
            return from_lists(json.loads(stored))
        clusters = predict(dialogue, separator)
        if clusters:  # an empty answer may come from a broken set-up, and must not outlive it
            database.execute("REPLACE INTO clusters VALUES (?, ?)", [key, json.dumps(clusters)])
        return clusters

    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS clusters (key TEXT PRIMARY KEY, clusters)")
            yield remembered
    except sqlite3.Error as error:
        raise CorefsumError(f"The cache {path} failed ({error}); it is safe to delete") from None
