"""What the library tells its user beside its results: mistakes, notices and progress."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TextIO

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_in_larger_job = ContextVar("in_larger_job", default=False)


class CorefsumError(Exception):
    """A problem that the user can mend. Its message is one line that names the cause."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of a traceback."""
        return [printable(f"{type(self).__name__}: {self}")]


class NewerFormatError(CorefsumError):
    """Unlike a damaged file, this one is never set aside or made again."""


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return CONTROL.sub(lambda control: repr(control[0])[1:-1], text)


def _stream() -> TextIO:
    """Standard error, except for a person in Jupyter, which would paint it red."""
    if not type(sys.stderr).__module__.startswith("ipykernel"):
        return sys.stderr
    from IPython import get_ipython

    request = get_ipython().get_parent().get("content", {})
    return sys.stdout if request.get("allow_stdin") else sys.stderr  # papermill allows no input


def notice(message: str) -> None:
    print(printable(message), file=_stream(), flush=True)


def progress(items: Iterable[Any] | None, desc: str, **options: Any) -> Any:
    """A bar with the time left, which short jobs never show. The hub passes `desc` by name."""
    from tqdm import tqdm

    interval = 0.5 if sys.stderr.isatty() else 10  # logs and notebooks keep every redraw
    is_a_step = items is not None and _in_larger_job.get()  # a download keeps its own bar
    options = {"file": _stream(), "disable": is_a_step, **options}
    return tqdm(items, desc=desc, delay=2, mininterval=interval, maxinterval=60, **options)


@contextmanager
def without_step_bars() -> Iterator[None]:
    """For the steps of a job that shows one bar for them all."""
    before = _in_larger_job.set(True)
    try:
        yield
    finally:
        _in_larger_job.reset(before)


def first_line(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]


def exit_on_mistakes(work: Callable[[], None]) -> None:
    try:
        work()
        sys.stdout.flush()
    except BrokenPipeError:  # as in `corefsum resolve FILE | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (CorefsumError, OSError) as error:
        sys.exit(printable(f"corefsum: {error}"))
    except KeyboardInterrupt:
        sys.exit(130)
