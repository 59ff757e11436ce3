"""Several processes on one run, a second run on the same folder, and requests to stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.utils import broadcast_object_list
from filelock import FileLock, Timeout

from corefsum.backbone.device import device_type
from corefsum.errors import CorefsumError

LONGEST_WAIT = timedelta(days=2)  # the others wait while the first process resolves a whole corpus
T = TypeVar("T")


def make_accelerator() -> Accelerator:
    """We set the precision ourselves, so ACCELERATE_MIXED_PRECISION must not set it again."""
    patience = InitProcessGroupKwargs(timeout=LONGEST_WAIT)
    return Accelerator(cpu=device_type() == "cpu", mixed_precision="no", kwargs_handlers=[patience])


def first_process_decides(decide: Callable[[], T]) -> T:
    """Only the first process touches the files, and all get its answer."""
    return broadcast_object_list([decide() if make_accelerator().is_main_process else None])[0]


@contextmanager
def sole_owner(work: Path) -> Iterator[None]:
    work.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(work.with_name(f"{work.name}.lock"))
    try:
        if make_accelerator().is_main_process:
            lock.acquire(blocking=False)
    except Timeout:
        raise CorefsumError(f"Another process is working on {work.name}") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def stop_requests() -> Iterator[list[int]]:
    """Hold back Ctrl-C and SIGTERM until the block ends. The list shows those that have come."""
    received: list[int] = []
    is_main_thread = threading.current_thread() is threading.main_thread()
    held = (signal.SIGINT, signal.SIGTERM) if is_main_thread else ()  # only it may handle signals
    usual = {one: signal.signal(one, lambda number, _: received.append(number)) for one in held}
    try:
        yield received
    finally:
        for one, handler in usual.items():
            signal.signal(one, handler)
    if received:
        signal.raise_signal(received[0])
