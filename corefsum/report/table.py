"""A table that holds numbers until it writes itself as HTML, Markdown, CSV and LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from corefsum.coref.colours import escape
from corefsum.data.spreadsheet import as_csv
from corefsum.evaluation.significance import Interval

LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "§": r"\S{}",
    "α": r"$\alpha$",
    "λ": r"$\lambda$",
    "ρ": r"$\rho$",
    "Δ": r"$\Delta$",
    "\n": r"\newline{}",
}
NUMERIC = re.compile(r"[-+–\d.,% ±\[\]]*")
WRAP_AT, WRAPPED_WIDTH = 36, 0.62  # characters; the share of the line that wrapped columns get


def number(value: float | None, digits: int = 2, sign: str = "") -> str:
    return "–" if value is None or value != value else f"{value:{sign}.{digits}f}"


class Column(NamedTuple):
    name: str
    spec: str = ".2f"  # how its numbers are written


class Printed(NamedTuple):
    """A number that keeps its own digits, such as one of the paper's."""

    value: float | None
    spec: str


Cell = str | int | float | Printed | Interval | None


def cell_text(cell: Cell, spec: str = ".2f") -> str:
    if isinstance(cell, Printed):
        cell, spec = cell
    elif isinstance(cell, str | int | Interval):
        return str(cell)
    return "–" if cell is None or cell != cell else format(cell, spec)


def markdown_text(text: str) -> str:
    text = re.sub(r"[\\`*_|$~]|\](?=[(\[])", r"\\\g<0>", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace("\n", "<br>")


@dataclass(frozen=True)
class Table:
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

    def _is_numeric(self) -> list[bool]:
        rows = self.texts
        return [all(NUMERIC.fullmatch(row[i]) for row in rows) for i in range(len(self.columns))]

    def markdown(self) -> str:
        rule = ["--:" if numeric else "---" for numeric in self._is_numeric()]
        lines = [[*map(markdown_text, row)] for row in [self.names, *self.texts]]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in [lines[0], rule, *lines[1:]])
        return f"{grid}\n\n{markdown_text(self.note)}".rstrip()

    def csv(self) -> str:
        return as_csv([self.names, *self.texts])

    def latex(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return " & ".join(cell.translate(str.maketrans(LATEX)) for cell in cells) + r" \\"

        long = [any(len(row[i]) > WRAP_AT for row in self.texts) for i in range(len(self.columns))]
        wrapped = f"p{{{WRAPPED_WIDTH / max(sum(long), 2):.2f}\\textwidth}}"
        kinds = zip(long, self._is_numeric(), strict=True)
        layout = "".join(wrapped if wide else "r" if numeric else "l" for wide, numeric in kinds)
        body = [r"\toprule", line(self.names), r"\midrule", *map(line, self.texts), r"\bottomrule"]
        return "\n".join([rf"\begin{{tabular}}{{{layout}}}", *body, r"\end{tabular}", ""])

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
