"""What a model has written, kept so that a job that is run again skips its finished work.

A cache may be shared. So each entry is encrypted with a key made from the very text that the model
read: only someone who has that text can find the entry or read it.
"""

import base64
import json
import sqlite3
from contextlib import closing, suppress
from typing import Any

from cryptography.fernet import Fernet, InvalidToken

from corefsum.storage import cache_folder, digest

FILE_NAME = "written-v1.sqlite"


def recall(inputs: Any) -> list[str] | None:
    for (sealed,) in _query("SELECT sealed FROM written WHERE key = ?", digest(["name", inputs])):
        with suppress(InvalidToken, TypeError):
            return json.loads(_seal(inputs).decrypt(sealed))
    return None


def remember(inputs: Any, texts: list[str]) -> None:
    sealed = _seal(inputs).encrypt(json.dumps(texts).encode())
    _query("REPLACE INTO written VALUES (?, ?)", digest(["name", inputs]), sealed)


def _seal(inputs: Any) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(bytes.fromhex(digest(["key", inputs]))))


def _query(statement: str, *values: str | bytes) -> list[Any]:
    """This only saves time, so a cache that cannot be read or written stops nothing."""
    with suppress(OSError, sqlite3.Error):
        path = cache_folder() / FILE_NAME
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS written (key TEXT PRIMARY KEY, sealed)")
            return database.execute(statement, values).fetchall()
    return []
