"""Dates and times. A date is worked out only when messages are chosen by their day."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime

from corefsum.errors import CorefsumError

ORDERS = ("dmy", "mdy", "ymd")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_WORD, _MONTH = r"[^\W\d_]{3,10}\.?", rf"(?i:{'|'.join(MONTHS)})[a-z]{{0,6}}\.?"
DATE = (
    r"(?:\d{1,4}[./年년-] ?\d{1,2}[./月월-] ?\d{1,4}"
    rf"|\d\d?\.?[ /-](?:de )?{_WORD},?[ /-](?:de )?\d{{2,4}}(?![:.]?\d)"
    rf"|{_MONTH} \d\d?,? \d{{4}})"
)
YEARLESS_DATE = rf"(?:\d\d?/\d\d?|\d\d?\.\d\d?\.(?!\d)|\d\d? {_MONTH}|{_MONTH} \d\d?)"
GAP, _WEEKDAY = r"[^\S\n]", r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:[a-z]{0,3}day)?|\w요일)"
DAY = rf"(?:{_WEEKDAY},? )?{DATE}[.日일]?(?:,? {_WEEKDAY}| ?\(\w{{1,3}}\))?"
NEAR_DAY = rf"(?:Today|Yesterday|{_WEEKDAY}|{_MONTH} \d\d?(?:st|nd|rd|th)?)"
CLOCK = (
    r"(?:(?:오[전후]|午[前後]|[上下]午) ?)?\d\d?:\d\d?(?::\d\d?)?(?:[.,]\d{1,6})?(?!\d)"
    rf"(?:{GAP}?[APap]\.? ?[Mm]\b\.?)?"
)
DAY_IN_STAMP = re.compile(rf"(?<![:\d])(?:{DATE}|{YEARLESS_DATE})")


@dataclass(frozen=True)
class Days:
    """What `--since`, `--until`, `--by` and `--date-order` ask for."""

    since: date
    until: date
    by_day: bool
    order: str | None

    @classmethod
    def asked(
        cls, since: str | date | None, until: str | date | None, by: str | None, order: str | None
    ) -> "Days | None":
        if by not in (None, "day"):
            raise CorefsumError(f"--by takes 'day', not {by!r}")
        if order not in (None, *ORDERS):
            raise CorefsumError(f"--date-order takes {', '.join(ORDERS)}, not {order!r}")
        first, last = _bound(since, "--since", date.min), _bound(until, "--until", date.max)
        if first > last:
            raise CorefsumError(f"--since {first} is after --until {last}")
        return cls(first, last, bool(by), order) if since or until or by else None

    def calendar(self, stamps: Iterable[str], place: str) -> dict[str, date]:
        """The day of each written date, by the one order that fits them all."""
        dates = {stamp: day for stamp in dict.fromkeys(stamps) if (day := day_in(stamp))}
        written = list(dict.fromkeys(dates.values()))
        if not written:
            raise CorefsumError(f"{place}: holds no dates, which --since, --until and --by need")
        orders = [self.order] if self.order else ORDERS
        readings = {order: [_day(stamp, order) for stamp in written] for order in orders}
        fitting = {o: [*filter(None, days)] for o, days in readings.items() if all(days)}
        if not fitting:
            best = min(readings, key=lambda order: readings[order].count(None))
            raise CorefsumError(
                f"{place}: cannot read {written[readings[best].index(None)]!r} as a day, month "
                f"and year in the order {best}; see --date-order"
            )
        # 31/01/24 could be a day of 2031, but that order counts only if it spans less time.
        spans = {order: max(days) - min(days) for order, days in fitting.items()}
        if "ymd" in spans and any(spans[order] <= spans["ymd"] for order in spans.keys() - {"ymd"}):
            del fitting["ymd"]
        for stamp, *days in zip(written, *fitting.values(), strict=True):
            if len(set(days)) > 1:
                raise CorefsumError(
                    f"{place}: day and month cannot be told apart in dates such as {stamp!r}; "
                    f"give --date-order {' or '.join(fitting)}"
                )
        day_of = dict(zip(written, next(iter(fitting.values())), strict=True))
        return {stamp: day_of[text] for stamp, text in dates.items()}


def day_in(stamp: str) -> str:
    return match[0] if (match := DAY_IN_STAMP.search(stamp)) else ""


def readable(time: str) -> str:
    """Seconds since 1970 become a time in UTC, and an offset into a recording 00:01:05."""
    if re.fullmatch(r"\d{10}(\d{3}){0,3}(\.\d+)?", time):  # seconds, down to nanoseconds
        return f"{datetime.fromtimestamp(int(time[:10]), UTC):%Y-%m-%d %H:%M:%S} UTC"
    if offset := re.fullmatch(r"(?:(?:(\d+):)?(\d+):)?(\d{1,6})[.,]\d+s?", time):
        hours, minutes, seconds = (int(part or 0) for part in offset.groups())
        return f"{hours + seconds // 3600:02}:{minutes + seconds // 60 % 60:02}:{seconds % 60:02}"
    return " ".join(time.split())


def _bound(given: str | date | None, flag: str, default: date) -> date:
    if isinstance(given, date):
        return date(given.year, given.month, given.day)
    try:
        return date.fromisoformat(given) if given else default
    except (TypeError, ValueError):
        raise CorefsumError(f"{flag} takes a date such as 2024-01-31, not {given!r}") from None


def _day(stamp: str, order: str) -> date | None:
    numbers = re.findall(r"\d+", stamp)
    if month := re.search("|".join(MONTHS), stamp.lower()):
        numbers, order = [str(MONTHS.index(month[0]) + 1), *numbers], "mdy"
    elif numbers and (len(numbers[0]) == 4 or re.search("[年년]", stamp)):
        order = "ymd"
    try:
        parts = dict(zip(order, map(int, numbers), strict=True))
        return date(parts["y"] + (2000 if parts["y"] < 100 else 0), parts["m"], parts["d"])
    except ValueError:
        return None
