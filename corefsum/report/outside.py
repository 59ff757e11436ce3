"""Systems that were not trained here: copied `evaluate` records, and files of summaries."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from corefsum.data.corpora import samsum
from corefsum.errors import CorefsumError, notice
from corefsum.evaluation.pairing import SAMSUM, paired_summaries
from corefsum.evaluation.records import Record
from corefsum.evaluation.rouge import SCORERS, check_scorable, count_words, score_one
from corefsum.report.runs import Runs

NAME = re.compile(r"(.+?)(?:-seed(\d+))?(?:-test-[0-9a-f]{8})?")  # `evaluate` adds the last part
Rows = dict[str, dict[str, Any]]  # by dialogue


class OutsideRuns(Runs):
    """With a study's baseline, but apart from that study, whose verdicts they must not move."""

    @property
    def source(self) -> str:
        return "rescored: outside systems"

    @property
    def about(self) -> str:
        return f"Outside systems are rescored. The baseline is o{super().about[1:]}"


def _scored(path: Path, host: Runs) -> Rows:
    if host.settings["corpus"] != SAMSUM:
        raise CorefsumError(f"{path}: on your own corpus, add a record of corefsum evaluate")
    (written, _), test = paired_summaries(path, SAMSUM), samsum()["test"]
    if len(written) != len(test):
        raise CorefsumError(f"{path} has {len(written)} summaries; SAMSum's test has {len(test)}")
    check_scorable(written, str(path))
    return {
        dialogue.id: {"id": dialogue.id, "summary": summary, "words": count_words(summary)}
        | {scorer: score_one(summary, dialogue.references, scorer) for scorer in SCORERS}
        for summary, dialogue in zip(written, test, strict=True)
    }


def outside_runs(
    folder: Path, evaluations: Mapping[Path, Record], groups: Sequence[Runs]
) -> Runs | None:
    """They are compared with the largest study that has a baseline."""
    files = [path for path in sorted(folder.glob("outside/[!.]*")) if path.is_file()]
    host = next((runs for runs in groups if runs.has("base") and not runs.is_hidden), None)
    found: dict[tuple[str, int], Record] = {}
    for path in [*evaluations, *files]:
        base, record = host and host.variants["base"][0], evaluations.get(path)
        if not (host and base) or (record and record.test_digest != base.test_digest):
            notice(f"{path} is left out: the largest study has no baseline on its test dialogues")
            continue
        rows = {row["id"]: row for row in record.predictions} if record else _scored(path, host)
        name, seed = NAME.fullmatch(path.name if record else path.stem).groups("1")  # type: ignore[union-attr]
        if (name, int(seed)) in found:
            raise CorefsumError(f"{path} is a second seed {seed} of {name}; rename one of them")
        run = base.run | {"variant": f"{name} (outside)", "seed": int(seed)}
        found[name, int(seed)] = Record(run, [rows[row["id"]] for row in base.predictions])
    return OutsideRuns([*host.variants["base"], *found.values()]) if host and found else None
