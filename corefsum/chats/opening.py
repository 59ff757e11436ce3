"""Bytes and text from a file, a zip archive or standard input, up to one limit."""

import io
import sys
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from corefsum.errors import CorefsumError, first_line, notice

MAX_BYTES = 100_000_000
ZIP_OPENINGS = (b"PK\x03\x04", b"PK\x05\x06")
TEXT_SUFFIXES = (".txt", ".json", ".jsonl", ".csv", ".tsv", ".vtt", ".srt")


class File(NamedTuple):
    name: str
    content: bytes

    def text(self) -> str:
        try:
            text = self.content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = self.content.count(b"\n", 0, error.start) + 1
            raise CorefsumError(
                f"{self.name}, line {line}: not UTF-8; save it with that encoding"
            ) from None
        if "\0" in text:
            raise CorefsumError(
                f"{self.name}: holds NUL bytes, so it is not UTF-8 text; save it as UTF-8"
            )
        if not text.strip():
            raise CorefsumError(f"{self.name}: the file is empty")
        return text


def source_name(path: str | Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_file(path: str | Path) -> File:
    """A file, the chat inside a zip, or standard input for `-`."""
    name = source_name(path)
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:  # noqa: PTH123
            if not file.peek(4).startswith(ZIP_OPENINGS):
                return File(name, _limited(file, name))
            return _unzipped(file if file.seekable() else io.BytesIO(_limited(file, name)), name)
    except OSError as error:
        raise CorefsumError(f"{name}: {error.strerror or first_line(error)}") from None


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise CorefsumError(f"{name}: larger than the limit of {MAX_BYTES // 10**6} MB; split it")


def encodable(text: str, place: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise CorefsumError(f"{place}: an emoji's \\u escape is cut in half") from None
    return text


def _limited(file: IO[bytes], name: str) -> bytes:
    content = file.read(MAX_BYTES + 1)
    check_size(len(content), name)
    return content


def _unzipped(file: IO[bytes], name: str) -> File:
    try:
        with zipfile.ZipFile(file) as archive:
            names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
            member = archive.getinfo(_chat_among(names, name))
            if len(names) > 1:
                notice(f"{name}: read {member.filename!r}, not its {len(names) - 1} other file(s)")
            name = f"{name}/{member.filename}"
            check_size(member.file_size, name)
            # zipfile unpacks the other methods in one piece, whatever size they claim.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise CorefsumError(f"{name}: an unusual kind of compression; unpack it first")
            with archive.open(member.filename) as chat:
                return File(name, _limited(chat, name))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise CorefsumError(
            f"{name}: the zip is cut off, broken or locked ({first_line(error)})"
        ) from None


def _chat_among(names: list[str], place: str) -> str:
    if "[Content_Types].xml" in names:
        raise CorefsumError(f"{place}: a Word or Excel file; save it as UTF-8 text or CSV")
    texts = [name for name in names if name.lower().endswith(TEXT_SUFFIXES)]
    stems = {name: PurePosixPath(name).stem.lower() for name in texts}
    exports = [name for name, stem in stems.items() if stem == "_chat" or "whatsapp" in stem]
    if len(chats := exports or texts) != 1:
        raise CorefsumError(
            f"{place}: the zip holds {len(chats)} text files, not one; unpack it and name the chat"
        )
    return chats[0]
