"""A table that holds numbers until it writes itself as HTML, Markdown, CSV or LaTeX."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from corefsum.coref.colours import escape
from corefsum.evaluation.intervals import Interval
from corefsum.evaluation.spreadsheet import as_csv
from corefsum.report.glossary import standing_alone
from corefsum.report.latex import as_latex

ROUGES = ("R-1", "R-2", "R-L")
NUMERIC = re.compile(r"([-+–\d.,% ±\[\]]|inf)*")


class Column(NamedTuple):
    name: str
    spec: str = ".2f"  # how its numbers are written
    best: Callable[..., float] | None = None  # `max` or `min`, if one value is better than another


class Printed(NamedTuple):
    """A number that keeps its own digits, such as one of the paper's."""

    value: float | None
    spec: str


Cell = str | int | float | Printed | Interval | None
Columns = list[str | Column]


def score_column(name: str, spec: str = ".2f") -> Column:
    return Column(name, spec, max)


def gain_column(name: str) -> Column:
    return Column(name, "+.2f", max)


def number(value: float | None, digits: int = 2, sign: str = "") -> str:
    return cell_text(Printed(value, f"{sign}.{digits}f"))


def cell_text(cell: Cell, spec: str = ".2f") -> str:
    if isinstance(cell, Interval):
        return "{} [{}, {}]".format(*(format(x, spec) for x in cell))
    if isinstance(cell, Printed):
        cell, spec = cell
    elif isinstance(cell, str | int):
        return str(cell)
    return "–" if cell is None or cell != cell else format(cell, spec)


def _value(cell: Cell) -> Any:
    return cell.value if isinstance(cell, Interval | Printed) else cell


def _csv_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    is_number = value is not None and math.isfinite(value)
    return f"{round(value, 4) + 0:.4f}".rstrip("0").rstrip(".") if is_number else ""


def markdown_text(text: str) -> str:
    text = re.sub(r"[\\`*_|$~]|\](?=[(\[])", r"\\\g<0>", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace("\n", "<br>")


@dataclass(frozen=True)
class Table:
    """Neighbouring rows with the same "Source" form a block, and only they are ranked together."""

    title: str
    columns: Sequence[str | Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    @property
    def layout(self) -> list[Column]:
        return [Column(c) if isinstance(c, str) else c for c in self.columns]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.layout]

    @property
    def texts(self) -> list[list[str]]:
        specs = [column.spec for column in self.layout]
        return [[cell_text(*pair) for pair in zip(row, specs, strict=True)] for row in self.rows]

    @property
    def frame(self) -> Any:
        """The numbers as a pandas frame. The ends of an interval have columns of their own."""
        import pandas as pd  # a plain install lacks it, and still writes LaTeX and CSV

        return pd.DataFrame(self._values())

    def _values(self) -> dict[str, list[Any]]:
        columns = {}
        for place, name in enumerate(self.names):
            cells = [row[place] for row in self.rows]
            columns[name] = list(map(_value, cells))
            if any(isinstance(cell, Interval) for cell in cells):
                for end in ("low", "high"):
                    columns[f"{name}, {end}"] = [getattr(cell, end, None) for cell in cells]
        return columns

    def _is_numeric(self) -> list[bool]:
        rows = self.texts
        return [all(NUMERIC.fullmatch(row[i]) for row in rows) for i in range(len(self.columns))]

    def _best_cells(self) -> set[tuple[int, int]]:
        """As (row, column). A value with nothing to be compared with is not the best."""
        values, texts, best = self._values(), self.texts, set[tuple[int, int]]()
        sources = values.get("Source", [""] * len(texts))
        for block in [list(rows) for _, rows in groupby(range(len(texts)), sources.__getitem__)]:
            for place, column in enumerate(self.layout):
                filled = [row for row in block if texts[row][place] != "–"]
                if column.best and len(filled) > 1:
                    shown = {row: float(texts[row][place].split()[0]) for row in filled}
                    top = column.best(shown.values())
                    best |= {(row, place) for row in shown if shown[row] == top}
        return best

    @property
    def caption(self) -> str:
        """The title, the note and the meaning of each label, for somebody else's article."""
        labels = " ".join(text for row in [self.names, *self.texts] for text in row)
        return standing_alone(self.title, self.note, labels)

    def markdown(self) -> str:
        return f"{self.grid()}\n\n{markdown_text(self.note)}".rstrip()

    def grid(self) -> str:
        rule = ["--:" if numeric else "---" for numeric in self._is_numeric()]
        lines = [[*map(markdown_text, row)] for row in [self.names, *self.texts]]
        return "\n".join(f"| {' | '.join(row)} |" for row in [lines[0], rule, *lines[1:]])

    def csv(self) -> str:
        values = self._values()
        rows = ([*map(_csv_text, row)] for row in zip(*values.values(), strict=True))
        return as_csv([list(values), *rows])

    def latex(self, name: str = "results") -> str:
        """A float labelled `tab:name`. It needs booktabs and tabularx."""
        grid = [self.names, *self.texts]
        return as_latex(grid, self._is_numeric(), self._best_cells(), self.caption, name)

    def _repr_html_(self) -> str:
        numeric = self._is_numeric()

        def line(tag: str, cells: Sequence[str]) -> str:
            right = "right;white-space:nowrap" if tag == "td" else "right"
            sides = [right if n else "left;white-space:pre-wrap" for n in numeric]
            pairs = zip(sides, cells, strict=True)
            return "".join(f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>' for s, c in pairs)

        body = "".join(f"<tr>{line('td', row)}</tr>" for row in self.texts)
        return (
            f"<b>{escape(self.title)}</b><table><thead><tr>{line('th', self.names)}</tr></thead>"
            f"<tbody>{body}</tbody></table><p><small>{escape(self.note)}</small></p>"
        )

    def __repr__(self) -> str:
        return f"<Table: {self.title}>"
