"""Find a public file in `COREFSUM_DATA` or the cache, or else download it."""

import hashlib
import os
from pathlib import Path

import pooch

from corefsum.data.sources import SOURCES, PublicFile
from corefsum.errors import CorefsumError, first_line, notice
from corefsum.storage import cache_folder, replacing


def fetch(name: str, source: PublicFile | None = None) -> Path:
    url, checksum = source or SOURCES[name]
    cached = cache_folder() / "data" / name
    local = [Path(folder) / name] if (folder := os.environ.get("COREFSUM_DATA")) else []
    remedy = f"Fetch {url} and put it at {cached}, or at {name} in the folder COREFSUM_DATA names"
    for path in [*local, cached]:
        if path.is_file():
            if not _matches(path, checksum):
                raise CorefsumError(f"{path} does not have the checksum {checksum}. {remedy}")
            return path
    notice(f"Downloading {url}")
    # arXiv may refuse a request that has no user agent.
    download = pooch.HTTPDownloader(progressbar=True, headers={"User-Agent": "corefsum"})
    try:
        with replacing(cached) as scratch:
            download(url, str(scratch), None)
            if not _matches(scratch, checksum):
                raise OSError(f"what arrived does not have the checksum {checksum}")
    except (OSError, ValueError) as error:  # the second is a proxy's address that is malformed
        raise CorefsumError(f"Could not download {name} ({first_line(error)}). {remedy}") from None
    return cached


def _matches(path: Path, checksum: str | None) -> bool:
    if checksum is None:
        return True
    kind, _, expected = checksum.partition(":")
    if kind == "git-blob":
        content = path.read_bytes()
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == expected
    return pooch.file_hash(str(path), kind) == expected
