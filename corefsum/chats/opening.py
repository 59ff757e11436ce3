"""Bytes and text from a file, a zip archive, a Word file or standard input, up to the limits."""

import io
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from corefsum.errors import CorefsumError, first_line, notice

MAX_BYTES = 100_000_000
MAX_MESSAGES = 1_000_000
ZIP_OPENINGS = (b"PK\x03\x04", b"PK\x05\x06")
TEXT_SUFFIXES = (".txt", ".json", ".jsonl", ".csv", ".tsv", ".vtt", ".srt")
EXPORT_NAME = re.compile("_chat|.*whatsapp.*|conversations")
SLACK_DAY, SLACK_USERS = re.compile(r"(^|[/\\])\d{4}-\d\d-\d\d\.json$"), "users.json"
WORD_TEXT = "word/document.xml"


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


def read_files(path: str | Path) -> list[File]:
    """A file, standard input for `-`, or the chat inside a zip. Slack's export is several files."""
    name = source_name(path)
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:  # noqa: PTH123
            if file.peek(4).startswith(ZIP_OPENINGS):
                return _unzipped(
                    file if file.seekable() else io.BytesIO(_limited(file, name)), name
                )
            files = [File(name, _limited(file, name))]
        users = Path(path).resolve().parent.parent / SLACK_USERS
        return files + read_files(users) if SLACK_DAY.search(name) and users.is_file() else files
    except FileNotFoundError:
        raise CorefsumError(f"{name}: No such file; looked for {Path(path).absolute()}") from None
    except OSError as error:
        raise CorefsumError(f"{name}: {error.strerror or first_line(error)}") from None


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise CorefsumError(f"{name}: larger than the limit of {MAX_BYTES // 10**6} MB; split it")


def check_count(count: int, name: str, what: str = "messages") -> None:
    if count > MAX_MESSAGES:
        raise CorefsumError(f"{name}: more than the limit of {MAX_MESSAGES:,} {what}; split it")


def check_lines(text: str, name: str) -> None:
    line_ends = sum(map(text.count, "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029")) - text.count("\r\n")
    check_count(line_ends, name, "messages or lines")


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


def _unzipped(file: IO[bytes], name: str) -> list[File]:
    try:
        with zipfile.ZipFile(file) as archive:
            names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
            chosen = names if WORD_TEXT in names else _chats_among(names, name)
            members = list(map(archive.getinfo, chosen))
            check_size(sum(member.file_size for member in members), f"{name}/{chosen[0]}")
            # zipfile unpacks the other methods in one piece, whatever size they claim.
            if {m.compress_type for m in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise CorefsumError(f"{name}: an unusual kind of compression; unpack it first")
            if WORD_TEXT in names:
                return [File(name, "\n".join(_word_lines(file)).encode())]
            if len(chosen) == 1 < len(names):
                notice(f"{name}: read {chosen[0]!r}, not its {len(names) - 1} other file(s)")
            return [File(f"{name}/{n}", _limited(archive.open(n), name)) for n in chosen]
    # The last two are a Word file's missing part and broken XML.
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
        KeyError,
        SyntaxError,
    ) as error:
        raise CorefsumError(
            f"{name}: the zip is cut off, broken or locked ({first_line(error)})"
        ) from None


def _word_lines(file: IO[bytes]) -> Iterator[str]:
    import docx

    for block in docx.Document(file).iter_inner_content():
        if isinstance(block, docx.table.Table):
            yield from ("\t".join(cell.text for cell in row.cells) for row in block.rows)
        else:
            yield block.text


def _chats_among(names: list[str], place: str) -> list[str]:
    if "[Content_Types].xml" in names:
        raise CorefsumError(f"{place}: an Excel or PowerPoint file; save it as UTF-8 text or CSV")
    if days := sorted(filter(SLACK_DAY.search, names)):
        return days + [name for name in names if PurePosixPath(name).name == SLACK_USERS][:1]
    texts = [name for name in names if name.lower().endswith(TEXT_SUFFIXES)]
    exports = [name for name in texts if EXPORT_NAME.fullmatch(PurePosixPath(name).stem.lower())]
    if len(chats := exports or texts) != 1:
        raise CorefsumError(
            f"{place}: the zip holds {len(chats)} text files, not one; unpack it and name the chat"
        )
    return chats
