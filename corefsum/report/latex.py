"""Tables as LaTeX floats that fit ACL's column or page. Sizes are in characters and lines."""

import re
from collections.abc import Sequence
from textwrap import wrap

COLUMN, PAGE, PAGE_LINES = 44, 92, 58  # 7.7 cm, 16 cm and 24.7 cm, in 9-point type
PADDING, SHORT_TEXT, LONG_TEXT = 1.3, 12, 48
LEAST_TEXT = 1.4 * SHORT_TEXT  # the narrowest that a column of wrapped text may be
LONG_CAPTION = 20 * COLUMN  # a longer one would leave a column little room for its table
ESCAPES = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "–": "--",
    "−": "$-$",
    "±": r"$\pm$",
    "§": r"\S{}",
    "α": r"$\alpha$",
    "κ": r"$\kappa$",
    "λ": r"$\lambda$",
    "ρ": r"$\rho$",
    "Δ": r"$\Delta$",
    "\n": r"\newline{}",
    "\0": r"\allowbreak{}",
}


def _text(text: str) -> str:
    """A word too long for a narrow column, such as a user's variant, may break anywhere."""
    breakable = re.sub(r"[^\s-]{15,}", lambda word: "\0".join(re.findall(".{1,5}", word[0])), text)
    return breakable.translate(str.maketrans(ESCAPES))


def _stack(lines: Sequence[str], anchor: str) -> str:
    if len(lines) < 2:
        return "".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}r@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"


class Layout:
    """Numbers keep their width, and long text wraps in what they leave."""

    def __init__(self, grid: list[list[str]], numeric: list[bool], caption: str) -> None:
        self.numeric, columns = numeric, list(zip(*grid, strict=True))
        self.stacks_intervals = False
        widths, fixed = self._measure(columns)
        if fixed + LEAST_TEXT * len(self.wrapped) > PAGE:
            self.stacks_intervals = True  # an interval's ends go under its value, to save width
            widths, fixed = self._measure(columns)
        wanted = {place: min(widths[place], LONG_TEXT) for place in self.wrapped}
        text_width = sum(wanted.values())
        self.is_wide = fixed + 0.7 * text_width > COLUMN or len(caption) > LONG_CAPTION
        room = (PAGE if self.is_wide else COLUMN) - fixed
        self.is_roomy = room - text_width > 1.5 * PADDING * len(widths)
        self.shares = {place: width / text_width for place, width in wanted.items()}
        self.widths = [
            room * self.shares[place] if place in wanted else width
            for place, width in enumerate(widths)
        ]

    def _measure(self, columns: list[tuple[str, ...]]) -> tuple[list[float], float]:
        """Choose the columns that wrap. Returns each column's width, and what the others take."""
        widths = [self._width(place, column) for place, column in enumerate(columns)]
        is_long = [not self.numeric[i] and width > SHORT_TEXT for i, width in enumerate(widths)]
        self.wrapped = [place for place, long in enumerate(is_long) if long] or [0]
        fixed = sum(width for place, width in enumerate(widths) if place not in self.wrapped)
        return widths, fixed + PADDING * len(widths)

    def _width(self, place: int, column: Sequence[str]) -> float:
        name, *cells = column
        lines = [line for cell in cells for line in self._lines(place, cell)]
        return max(map(len, [*lines, *(name.split() if self.numeric[place] else [name]), " "]))

    def _lines(self, place: int, cell: str) -> list[str]:
        return cell.split(" ", 1) if self.numeric[place] and self.stacks_intervals else [cell]

    def columns(self) -> str:
        def kind(place: int) -> str:
            if place not in self.wrapped:
                return "r" if self.numeric[place] else "l"
            share = self.shares[place] * len(self.wrapped)
            return rf">{{\hsize={share:.3f}\hsize\raggedright\arraybackslash}}X"

        return "@{}" + "".join(map(kind, range(len(self.widths)))) + "@{}"

    def heading(self, place: int, name: str) -> str:
        lines = wrap(name, max(int(self.widths[place]), 1), break_long_words=False)
        return _stack([*map(_text, lines)], "b") if self.numeric[place] else _text(name)

    def cell(self, place: int, text: str, is_best: bool) -> str:
        if not self.numeric[place]:
            return _text(text)
        value, *ends = (_text(part.replace("-", "−")) for part in text.split(" ", 1))
        parts = [rf"\textbf{{{value}}}" if is_best else value, *ends]
        joined = _stack(parts, "t") if self.stacks_intervals else " ".join(parts)
        return joined.replace("−", "$-$")

    def height(self, row: Sequence[str]) -> int:
        wrapped = (
            sum(len(wrap(line, max(int(self.widths[i]), 1))) for line in row[i].split("\n"))
            for i in self.wrapped
        )
        return max(1 + self.stacks_intervals, *wrapped)


def as_latex(
    grid: list[list[str]],
    numeric: list[bool],
    best: set[tuple[int, int]],
    caption: str,
    name: str,
) -> str:
    """`grid` starts with the headings. Its "Source" column becomes a heading over each block."""
    shown = [place for place, heading in enumerate(grid[0]) if heading != "Source"]
    sources = [dict(zip(grid[0], row, strict=True)).get("Source") for row in grid[1:]]
    names, *rows = ([row[place] for place in shown] for row in grid)
    layout = Layout([names, *rows], [numeric[place] for place in shown], caption)
    caption_lines = len(caption) // (PAGE if layout.is_wide else COLUMN) * 3 // 2
    pages: list[list[str]] = [[]]
    used = caption_lines
    for index, (row, source) in enumerate(zip(rows, sources, strict=True)):
        if pages[-1] and used + layout.height(row) > PAGE_LINES - 8:
            pages, used = [*pages, []], 0
        if not pages[-1] or source != sources[index - 1]:
            pages[-1].append(r"\midrule")
            if source not in (None, "–"):
                span = rf"\multicolumn{{{len(row)}}}{{@{{}}p{{\linewidth}}@{{}}}}"
                pages[-1].append(rf"{span}{{\raggedright\emph{{{_text(str(source))}}}}} \\")
            used += 2
        cells = (layout.cell(i, text, (index, shown[i]) in best) for i, text in enumerate(row))
        pages[-1].append(" & ".join(cells) + r" \\")
        used += layout.height(row)
    head = " & ".join(layout.heading(*pair) for pair in enumerate(names)) + r" \\"
    floats = [_float(layout, [head, *pages[0]], caption, name)]
    for part, page in enumerate(pages[1:], 2):
        floats.append(
            _float(layout, [head, *page], "The table above, continued.", f"{name}-{part}")
        )
    return "% Needs \\usepackage{booktabs,tabularx}\n" + "\n".join(floats)


def _float(layout: Layout, body: list[str], caption: str, name: str) -> str:
    kind = "table*" if layout.is_wide else "table"
    lines = [
        rf"\begin{{{kind}}}[tp]",
        rf"\centering\footnotesize\setlength{{\tabcolsep}}{{{6 if layout.is_roomy else 3}pt}}",
        rf"\begin{{tabularx}}{{\linewidth}}{{{layout.columns()}}}",
        r"\toprule",
        *body,
        r"\bottomrule",
        r"\end{tabularx}",
        rf"\caption{{{_text(caption)}}}",
        rf"\label{{tab:{name}}}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"
