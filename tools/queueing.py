"""Work through a list of entries, so that a failure in one costs none of the others."""

import multiprocessing
import signal
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import partial

from corefsum.errors import CorefsumError, exit_on_mistakes, notice
from tools.entries import Entry, Training
from tools.estimate import say_how_long


def matching(entries: Sequence[Entry], patterns: Sequence[str]) -> list[Entry]:
    """In the patterns' order. A pattern is an entry's name or its study's, and may hold `*`."""
    chosen: dict[str, Entry] = {}
    for pattern in patterns:
        either = pattern, f"{pattern.rstrip('/')}/*"
        if not (found := [e for e in entries if any(fnmatchcase(e.name, p) for p in either)]):
            raise CorefsumError(f"No entry matches {pattern!r}; ALL=1 DRY=1 lists them")
        chosen |= {entry.name: entry for entry in found}
    return list(chosen.values())


def show(entries: Sequence[Entry]) -> None:
    statuses = [entry.status() for entry in entries]
    for entry, status in zip(entries, statuses, strict=True):
        print(f"{status:7} {entry.name}")
    if "stored" in statuses:
        notice("What is stored was not made here. It is made again, unless you give KEEP=1")


def work_through(entries: Sequence[Entry]) -> list[str]:
    """Returns the names of those that failed."""
    pending = [entry for entry in entries if entry.status() != "done"]
    notice(f"{len(entries) - len(pending)} of {len(entries)} entries are done already")
    if trainings := [entry for entry in pending if isinstance(entry, Training)]:
        in_own_process(partial(say_how_long, trainings))
    failed = []
    for number, entry in enumerate(pending, 1):
        notice(f"== {entry.name} ({number} of {len(pending)})")
        if not in_own_process(entry.complete):
            failed.append(entry.name)
    return failed


def in_own_process(work: Callable[[], None]) -> bool:
    """So each record has its own peak of memory, and a crash ends only the one entry."""
    process = multiprocessing.get_context("spawn").Process(target=exit_on_mistakes, args=[work])
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    process.start()
    try:
        process.join()
    finally:  # if we are told to stop, training finishes its step and saves
        process.terminate()
        process.join()
        signal.signal(signal.SIGTERM, usual)
    if process.exitcode == -signal.SIGKILL:
        notice("The system killed that process. If memory ran out, lower batch_tokens")
    return process.exitcode == 0
