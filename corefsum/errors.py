"""What the library tells its user. Everything here goes to standard error."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class CorefsumError(Exception):
    """A problem that the user can mend. Its message is one line that names the cause."""


class NewerFormatError(CorefsumError):
    """Unlike a damaged file, this one is never set aside or made again."""


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return CONTROL.sub(lambda control: repr(control[0])[1:-1], text)


def notice(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def progress(items: Iterable[Any] | None, desc: str, **options: Any) -> Any:
    """A bar with the time left, which short jobs never show. The hub passes `desc` by name."""
    from tqdm import tqdm

    interval = 0.5 if sys.stderr.isatty() else 10  # logs and notebooks keep every redraw
    return tqdm(items, desc=desc, delay=2, mininterval=interval, maxinterval=60, **options)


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
