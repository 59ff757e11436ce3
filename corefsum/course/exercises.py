"""Marking an exercise. Whatever the answer is, the reader gets a hint and never a traceback."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import islice
from random import Random
from reprlib import Repr
from typing import Any, NamedTuple

import numpy as np

from corefsum.errors import first_line

NO_RESULT = "Not attempted yet: your function returns nothing."
TOLERANCE = 0.0051  # so that two decimals are enough
SIZES, CASES_OF_A_SIZE = range(5), 8
MOST_ITEMS = 1000  # a reader's generator may never end


class Value(NamedTuple):
    """The answer is a number, or a list or tensor of them."""

    right: Any
    hint: str

    def fault(self, answer: Any) -> str | None:
        given, count = _numbers(answer), np.size(self.right)
        if given is None or given.size != count:
            return f"Give {'one number' if count == 1 else f'a list of {count} numbers'}."
        return None if same(given, self.right) else ""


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
    """The answer is a function, which must agree with `solution` on seeded random cases.

    `case` draws the arguments for a size. The small come first, since a failing case is shown.
    """

    solution: Callable[..., Any]
    case: Callable[[Random, int], tuple[Any, ...]]
    hint: str

    def fault(self, answer: Any) -> str | None:
        if not callable(answer):
            return "Give the function itself, with no brackets after its name."
        first_fault, returned_something = None, False
        for size in SIZES:
            for seed in range(size * CASES_OF_A_SIZE, (size + 1) * CASES_OF_A_SIZE):
                arguments = self.case(Random(seed), size)
                given = f"Given {', '.join(map(_brief, arguments))}, your function"
                right = self.solution(*arguments)
                try:
                    result = plain(answer(*arguments))
                except Exception as error:
                    raised = f"{given} raised {type(error).__name__}: {first_line(error)}."
                    return first_fault or raised
                returned_something |= result is not None
                if not first_fault and not same(result, right):
                    first_fault = (
                        f"{given} returns {_brief(result)}.\nIt should return {_brief(right)}."
                    )
                if first_fault and returned_something:
                    return first_fault
        return None if returned_something else NO_RESULT


Exercise = Value | Property | Function


def mark(answer: Any, exercise: Exercise) -> str:
    if answer is None or answer is ...:
        return "Not attempted yet."
    fault = exercise.fault(answer)
    if fault in (None, NO_RESULT):
        return fault or "Correct."
    return f"Not yet. {fault}".strip() + f"\nHint: {exercise.hint}"


def plain(value: Any) -> Any:
    """Tensors, arrays, tuples, sets and generators become lists."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Collection | Iterator) and not isinstance(value, str | Mapping):
        return [plain(item) for item in islice(value, MOST_ITEMS)]
    return value


def same(answer: Any, right: Any) -> bool:
    ours, theirs = _numbers(right), _numbers(answer)
    if ours is None or theirs is None:
        return plain(answer) == plain(right)
    return ours.shape == theirs.shape and np.allclose(theirs, ours, rtol=0, atol=TOLERANCE)


def _numbers(value: Any) -> np.ndarray | None:
    try:
        return np.array(plain(value), dtype=float).squeeze()
    except Exception:  # a generator runs the reader's own code
        return None


def _brief(value: Any) -> str:
    brief = Repr()
    brief.maxlist, brief.maxdict, brief.maxstring = 12, 12, 80
    numbers = _numbers(value)
    is_fractional = numbers is not None and (numbers % 1 > 0).any()
    return brief.repr(
        np.array(plain(value), float).round(3).tolist() if is_fractional else plain(value)
    )
