"""One look for every figure, which a user may change, and the same bytes on every run."""

import io
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import matplotlib
import matplotlib.style
import seaborn
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from corefsum.coref.colours import escape
from corefsum.errors import CorefsumError
from corefsum.report.glossary import standing_alone
from corefsum.storage import replacing, users_path

COLUMN, PAGE = 3.03, 6.3  # inches, as in ACL's template
NARROWEST, SIDE_BY_SIDE, WIDEST = 2.5, 5, 20  # inches; under the second, panels are stacked
INK, GREY = "#222222", "#888888"
# Each model has a marker and a dash as well as a colour, for print in grey.
COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS, DASHES = "osD^vPX", ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
FONT = "DejaVu Sans"  # comes with matplotlib, and has the symbols that other fonts lack
STYLE = {
    **seaborn.axes_style("ticks"),
    "font.family": FONT,
    "font.size": 7.5,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.titlesize": 7.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
}
AS_TEXT = {"text.parse_math": False, "text.usetex": False}  # a chat's `$x$`, in any style
Drawn = TypeVar("Drawn")


class Look(NamedTuple):
    width: float | None  # None lets each figure have its own
    styles: list[Any]


def look_of(width: float | str | None, font: str | None, style: str | Path | None) -> Look:
    """`style` is a matplotlib style file, or the name of a built-in style."""
    try:
        inches = float(width) if width else None
    except ValueError:
        inches = 0
    if inches is not None and not NARROWEST <= inches <= WIDEST:
        raise CorefsumError(f"Give a width of {NARROWEST} to {WIDEST} inches, not {width!r}")
    styles: list[Any] = ["default", STYLE]
    if style:
        if style not in matplotlib.style.available and not (style := users_path(style)).is_file():
            raise CorefsumError(f"{style} is neither a style file nor one of matplotlib's styles")
        styles.append(style)
    if font:
        try:
            findfont(FontProperties(family=[font]), fallback_to_default=False)
        except ValueError:
            raise CorefsumError(f"matplotlib finds no font {font!r}; try serif") from None
        styles.append({"font.family": [font, FONT]})
    return Look(inches, [*styles, AS_TEXT])


USUAL = look_of(None, None, None)
LOOK = ContextVar("look", default=USUAL)


class Picture(Figure):
    """Shows itself in a notebook without pyplot and its global state."""

    heading = note = ""  # they say what it shows, and stay out of the picture itself
    look = USUAL

    @property
    def caption(self) -> str:
        """The heading, the note and the meaning of each label, for somebody else's article."""
        ticks = [label for axes in self.axes for label in axes.get_yticklabels()]
        labels = " ".join(text.get_text() for text in [*self.findobj(Text), *ticks])
        return standing_alone(self.heading, self.note, labels)

    @property
    def is_narrow(self) -> bool:
        return bool(self.get_figwidth() < SIDE_BY_SIDE)

    def pair(self, **options: Any) -> Any:
        """Two panels side by side, or in a narrow picture one above the other."""
        if self.is_narrow:
            self.set_figheight(2 * self.get_figheight())
        return self.subplots(*((2, 1) if self.is_narrow else (1, 2)), **options)

    def savefig(self, *args: object, **options: object) -> None:
        with matplotlib.style.context(self.look.styles):
            super().savefig(*args, **options)  # type: ignore[arg-type]

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=140)
        return png.getvalue()

    def _ipython_display_(self) -> None:
        from IPython.display import display

        words = (
            text for a in self.axes for text in (a.get_title(), a.get_ylabel(), a.get_xlabel())
        )
        described = self.heading or "; ".join(dict.fromkeys(filter(None, words))) or "<Picture>"
        display({"image/png": self._repr_png_(), "text/plain": described}, raw=True)
        if self.note:
            display({"text/html": f"<small>{escape(self.note)}</small>"}, raw=True)

    def save(self, stem: str | Path) -> None:
        """Write `stem.pdf` and `stem.png`."""
        for kind, stamps in (
            ("pdf", ("CreationDate", "Creator", "Producer")),
            ("png", ("Software",)),
        ):
            with replacing(Path(f"{stem}.{kind}")) as scratch:
                self.savefig(scratch, format=kind, dpi=300, metadata=dict.fromkeys(stamps))


def picture(width: float, height: float) -> Picture:
    """An empty matplotlib figure that a notebook can show. Sizes are in inches."""
    figure = Picture((LOOK.get().width or width, height), layout="constrained")
    figure.look = LOOK.get()
    return figure


def styled(draw: Callable[..., Drawn]) -> Callable[..., Drawn]:
    """Give a figure's function the keywords `width`, `font` and `style`."""

    @wraps(draw)
    def in_style(
        *args: Any, width: Any = None, font: Any = None, style: Any = None, **rest: Any
    ) -> Drawn:
        look = look_of(width, font, style) if width or font or style else LOOK.get()
        before = LOOK.set(look)
        try:
            with matplotlib.style.context(look.styles):
                return draw(*args, **rest)
        finally:
            LOOK.reset(before)

    return in_style
