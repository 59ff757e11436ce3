"""Summaries from users' files."""

import unicodedata
from pathlib import Path

from corefsum.data.rows import (
    ID_COLUMNS,
    SUMMARY_COLUMNS,
    parse_rows,
    read_text,
    rows_by_id,
    summary_of,
)


def read_summaries(path: str | Path) -> dict[str, str] | list[str]:
    """Summaries by id if the file gives ids, and otherwise in the file's order."""
    text = read_text(path)
    rows = parse_rows(text, path, SUMMARY_COLUMNS)
    if rows is None:
        return [unicodedata.normalize("NFC", line.strip()) for line in text.rstrip().split("\n")]
    summaries = {row_id: summary_of(row, None) for row_id, row in rows_by_id(rows, None).items()}
    has_ids = any(row.get(ID_COLUMNS) not in (None, "") for row in rows)
    return summaries if has_ids else list(summaries.values())
