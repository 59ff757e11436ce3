"""Marking an exercise. Whatever the answer is, the reader gets a hint and never a traceback."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from reprlib import Repr
from typing import Any, NamedTuple

import numpy as np

from corefsum.errors import first_line

NO_RESULT = "Not attempted yet: your function returns nothing."
TOLERANCE = 0.0051  # so that two decimals are enough


class Value(NamedTuple):
    """The answer is a number, or a list or tensor of them."""

    right: Any
    hint: str

    def fault(self, answer: Any) -> str | None:
        given, count = _numbers(answer), np.size(self.right)
        if given is None or given.size != count:
            return f"Give {'one number' if count == 1 else f'a list of {count} numbers'}."
        return None if same(answer, self.right) else ""


class Property(NamedTuple):
    """Any answer will do of which `holds` is true. `form` says what kind of thing to give."""

    holds: Callable[[Any], Any]
    form: str
    hint: str

    def fault(self, answer: Any) -> str | None:
        try:
            return None if self.holds(plain(answer)) else ""
        except Exception:
            return f"Give {self.form}."


class Function(NamedTuple):
    """The answer is a function. Each case is its arguments, and then what it must return."""

    cases: Sequence[tuple[Any, ...]]
    hint: str

    def fault(self, answer: Any) -> str | None:
        if not callable(answer):
            return "Give the function itself, with no brackets after its name."
        for *arguments, right in self.cases:
            given = f"Given {', '.join(map(_brief, arguments))}, your function"
            try:
                result = answer(*deepcopy(arguments))
            except Exception as error:
                return f"{given} raised {type(error).__name__}: {first_line(error)}."
            if result is None:
                return NO_RESULT
            if not same(result, right):
                return f"{given} returns {_brief(result)}, and should return {_brief(right)}."
        return None


Exercise = Value | Property | Function


def mark(answer: Any, exercise: Exercise) -> str:
    if answer is None or answer is ...:
        return "Not attempted yet."
    fault = exercise.fault(answer)
    if fault in (None, NO_RESULT):
        return fault or "Correct."
    return f"Not yet. {fault}".strip() + f"\nHint: {exercise.hint}"


def plain(value: Any) -> Any:
    """Tensors, arrays, tuples and sets become lists."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return [plain(item) for item in value] if isinstance(value, list | tuple | set) else value


def same(answer: Any, right: Any) -> bool:
    ours, theirs = _numbers(right), _numbers(answer)
    if ours is None or theirs is None:
        return plain(answer) == plain(right)
    return ours.shape == theirs.shape and np.allclose(theirs, ours, rtol=0, atol=TOLERANCE)


def _numbers(value: Any) -> np.ndarray | None:
    try:
        return np.array(plain(value), dtype=float).squeeze()
    except (TypeError, ValueError, OverflowError):
        return None


def _brief(value: Any) -> str:
    brief = Repr()
    brief.maxlist, brief.maxstring = 10, 80
    numbers = _numbers(value)
    is_fractional = numbers is not None and (numbers != numbers.round()).any()
    return brief.repr(
        np.array(plain(value), float).round(3).tolist() if is_fractional else plain(value)
    )
