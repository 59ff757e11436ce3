"""The kinds of work on the list that `make reproduce` follows."""

import copy
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corefsum.evaluation.records import read_record
from corefsum.storage import digest, home, read_json, write_text
from corefsum.study.keeping import why_unfit
from corefsum.study.running import is_record_of, run, train_only
from corefsum.study.study import ANALYSIS_VERSION, Study
from tools.measurements import Decoding, Renaming, Run


class Entry:
    """Work that is done, skipped or failed as one piece."""

    name: str
    study: Study

    def is_stored(self) -> bool:
        raise NotImplementedError

    def make(self) -> Iterator[Path]:
        """Do the work, and yield each result as soon as it is written."""
        raise NotImplementedError

    @property
    def _receipt(self) -> Path:
        return self.study.scratch / "done" / self.name

    def status(self) -> str:
        """What came with a clone is only `stored`, unless the study keeps such results."""
        if not self.is_stored():
            return "to do"
        return "done" if self.study.keep or self._receipt.exists() else "stored"

    def complete(self) -> None:
        for result in self.make():
            print(result, flush=True)
        write_text(self._receipt, "")


class Training(Entry):
    """One model, and at once all that needs its checkpoint, since checkpoints get lost."""

    def __init__(
        self,
        run: Run,
        measurements: Sequence[Decoding | Renaming] = (),
        tested: bool = True,
        published: bool = False,
    ) -> None:
        """The record of a study with overrides is copied into `results/` if it is `published`."""
        self.run, self.study, self.measurements, self.tested = run, run.study, measurements, tested
        self.name = f"{run.study.label}/{run.record.name}"
        self.record = home() / "results" / self.name if published else run.record

    def is_stored(self) -> bool:
        if self.tested and not is_record_of(*self.run, self.record):
            return False
        history = digest(read_record(self.record).run["history"]) if self.tested else None
        return all(measurement.is_stored(self.run, history) for measurement in self.measurements)

    def make(self) -> Iterator[Path]:
        if self.tested:
            # A kept record would be of other weights than those measured below.
            study = copy.copy(self.study)
            study.keep = False
            run(*self.run._replace(study=study))
            if self.record != self.run.record:
                shutil.copytree(self.run.record, self.record, dirs_exist_ok=True)
            yield self.record
        else:
            train_only(*self.run)
        for measurement in self.measurements:
            yield measurement.take(self.run)


@dataclass
class Analysis(Entry):
    """A measurement of the public data. The notebook that teaches it then finds it made."""

    study: Study
    topic: str
    measure: Callable[[], Any]
    inputs: Any = None

    def __post_init__(self) -> None:
        self.name = f"analysis/{self.topic}"
        self.path = self.study.results / f"{self.name}.json"

    def is_stored(self) -> bool:
        def changed(path: Path) -> list[str]:
            is_same = read_json(path).get("inputs") == [ANALYSIS_VERSION, self.inputs]
            return [] if is_same else ["its inputs"]

        return not why_unfit(self.path, changed)

    def make(self) -> Iterator[Path]:
        self.study.analysis(self.topic, self.measure, self.inputs)
        yield self.path


@dataclass
class Tool(Entry):
    """Work that another tool does, and a check for what it leaves."""

    study: Study
    name: str
    work: Callable[[], Path]
    check: Callable[[], bool]

    def is_stored(self) -> bool:
        return self.check()

    def make(self) -> Iterator[Path]:
        yield self.work()
