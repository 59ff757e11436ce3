"""What long input costs: notes on an hour's meeting, and the wait for an export's first line."""

import json
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from itertools import accumulate, cycle
from pathlib import Path
from typing import Any

from corefsum import summarize
from corefsum.data.dialogue import Dialogue
from corefsum.study.study import Study
from tools.bench.racing import launched
from tools.bench.summarizing import with_only_the_model_cached
from tools.notes.written_examples import meetings

WORDS_AN_HOUR = 9000


def measure(study: Study) -> dict[str, Any]:
    chats = study.corpus["validation"]
    summarize(chats[0])  # so that the model is converted before anything is timed
    found: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        found["first_line_seconds"] = _first_line(chats, Path(folder, "export.txt"))
        for hours in (1, 10):
            path = _meeting(hours, Path(folder, "meeting.json"))
            with with_only_the_model_cached():
                _, (seconds, memory) = launched(["corefsum", "summarize", path])
            found[f"meeting_of_{hours}_hours"] = {"seconds": seconds, "peak_memory_gb": memory}
    return {"long_input": found}


def _meeting(hours: int, path: Path) -> Path:
    """QMSum's research meetings end to end, for as many words as people say in that time."""
    turns = [turn for meeting in meetings("academic-val") for turn in meeting]
    words = accumulate(sum(map(str.isalnum, turn.text.split())) for turn in turns)
    kept = [t._asdict() for t, n in zip(turns, words, strict=True) if n <= hours * WORDS_AN_HOUR]
    path.write_text(json.dumps(kept), "utf-8")
    return path


def _first_line(chats: list[Dialogue], path: Path) -> float:
    """Of a year's WhatsApp export, with one of these chats on each day."""
    days = (date(2023, 1, 1) + timedelta(day) for day in range(365))
    stamped = zip(days, cycle(chats), strict=False)
    lines = (
        f"{day:%d/%m/%Y}, 09:00 - {who}: {said}" for day, c in stamped for who, said in c.turns
    )
    path.write_text("\n".join(lines), "utf-8")
    command = [sys.executable, "-m", "corefsum", "summarize", str(path), "--by", "day"]
    with with_only_the_model_cached():
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as job:
            if not (job.stdout and job.stdout.readline()):
                raise RuntimeError("The command printed nothing")
            job.kill()
            return time.perf_counter() - started
