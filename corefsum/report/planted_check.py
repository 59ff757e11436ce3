"""Made-up chats in which a link alone says who made a promise: which models learn to read it?"""

from scipy.stats import binomtest

from corefsum.evaluation.intervals import ALPHA, Interval
from corefsum.report.positive_control import LINKED
from corefsum.report.results import Results
from corefsum.report.runs import label
from corefsum.report.table import Cell, Column, Columns, Table
from corefsum.report.wording import listed
from corefsum.storage import read_json

STORED = "analysis/planted_links.json"
MODELS = ("base", *LINKED)
SPEAKERS = 3
CHANCE = 100 / SPEAKERS


def _shares(results: Results) -> dict[str, Interval]:
    """The percentage of chats whose summary names the right person. Empty until it is measured."""
    if not (path := results.folder / STORED).exists():
        return {}
    values, shares = read_json(path)["values"], {}
    for name in MODELS:
        test = binomtest(values["right"][name], values["chats"])
        low, high = test.proportion_ci(1 - ALPHA / len(MODELS))
        shares[name] = Interval(100 * test.statistic, 100 * low, 100 * high)
    return shares


def planted_in_words(results: Results) -> str:
    if not (shares := _shares(results)):
        return ""
    setting = "made-up chats in which only a link says who made a promise"
    if shares["base"].low > CHANCE:
        return f"On {setting}, even plain BART beat chance, so that check is faulty."
    if failed := [label(name) for name in LINKED if shares[name].low <= CHANCE]:
        return f"On {setting}, {listed(failed)} did not learn to use it."
    return f"Our models can read links: on {setting}, all three methods learned to use it."


def planted_links(results: Results) -> Table | None:
    """How often each model names the right person, on chats in which only a link says who it is."""
    if not (shares := _shares(results)):
        return None
    rows: list[list[Cell]] = [
        [label(name), "above chance" if share.low > CHANCE else "not above chance", share]
        for name, share in shares.items()
    ]
    note = (
        f"Ours, with one seed. In each chat {SPEAKERS} people say hello, and then 'Someone' makes "
        f"a promise. Only a link says who that is, so guessing gets {CHANCE:.0f}%. A template made "
        "the chats. We added this check after seeing that hiding the speakers of SAMSum's chats "
        "did no clear harm. Intervals are exact, cover 95% over chats, and are widened for "
        f"{len(MODELS)} models."
    )
    columns: Columns = ["Model", "Reading", Column("Right person, %", ".0f")]
    return Table("Can each model learn to read a link?", columns, rows, note)
