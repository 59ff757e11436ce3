"""One look for every figure: ACL's widths, embedded fonts, and the same bytes on every run."""

import io
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

import matplotlib
import matplotlib.style
import seaborn
from matplotlib.figure import Figure

from corefsum.coref.colours import escape
from corefsum.storage import replacing

COLUMN, PAGE = 3.03, 6.3  # inches
INK, GREY = "#222222", "#888888"
# Each model has a marker and a dash as well as a colour, for print in grey.
COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS, DASHES = "osD^vPX", ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
STYLE = {
    **seaborn.axes_style("ticks"),
    "font.family": "DejaVu Sans",  # comes with matplotlib, so every machine has it
    "font.size": 7.5,
    "axes.titlesize": 7.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a chat's `$x$` is text
}
P = ParamSpec("P")
Drawn = TypeVar("Drawn")


class Picture(Figure):
    """Shows itself in a notebook without pyplot and its global state."""

    caption = ""  # says where the numbers come from, which stays out of the picture itself

    def savefig(self, *args: object, **options: object) -> None:
        with matplotlib.style.context(["default", STYLE]):
            super().savefig(*args, **options)  # type: ignore[arg-type]

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=140)
        return png.getvalue()

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"image/png": self._repr_png_(), "text/plain": "<Picture>"}, raw=True)
        if self.caption:
            display({"text/html": f"<small>{escape(self.caption)}</small>"}, raw=True)

    def save(self, stem: Path) -> None:
        for kind, stamps in (
            ("pdf", ("CreationDate", "Creator", "Producer")),
            ("png", ("Software",)),
        ):
            with replacing(stem.with_suffix(f".{kind}")) as scratch:
                self.savefig(scratch, format=kind, dpi=300, metadata=dict.fromkeys(stamps))


def picture(width: float, height: float) -> Picture:
    """An empty matplotlib figure that a notebook can show. Sizes are in inches."""
    return Picture((width, height), layout="constrained")


def styled(draw: Callable[P, Drawn]) -> Callable[P, Drawn]:
    @wraps(draw)
    def in_style(*args: P.args, **options: P.kwargs) -> Drawn:
        with matplotlib.style.context(["default", STYLE]):
            return draw(*args, **options)

    return in_style
