"""Hide who speaks, so that only the links say it, and see how much each model wins back."""

from corefsum.evaluation.intervals import Interval
from corefsum.evaluation.records import Record
from corefsum.report.grouping import what_differs
from corefsum.report.reported import FUSIONS
from corefsum.report.results import Results
from corefsum.report.runs import SHOWN, Runs, intervals_note
from corefsum.report.table import Cell, Column, Columns, Table, gain_column

LINKED = (*FUSIONS, "named")
MEASURES = {"rouge2": "ROUGE-2", "swap_own": "swap test"}
WINS, FAILS, UNCLEAR = "wins back", "wins back little or nothing", "unclear"
NO_COST = "no clear cost to win back"
MAY_DIFFER = {"study", "data_sha256", "resolver_version", "hide_speakers"}


def with_yardstick(results: Results) -> Runs | None:
    """The runs with hidden speakers, and as `SHOWN` the baseline that was trained alike without."""
    with_base = [runs for runs in results.groups if runs.has("base")]
    for hidden in (runs for runs in with_base if runs.is_hidden):
        for plain in (runs for runs in with_base if not runs.is_hidden):
            is_alike = what_differs([hidden.records, plain.records])[0].keys() <= MAY_DIFFER
            if is_alike and set(hidden.frame["dialogue"]) == set(plain.frame["dialogue"]):
                bases = plain.variants["base"]
                shown = (Record(r.run | {"variant": SHOWN}, r.predictions) for r in bases)
                runs = Runs([*hidden.records, *shown])
                runs.comparisons = len(MEASURES) * (1 + len(LINKED))
                return runs
    return None


def clear_costs(runs: Runs) -> dict[str, Interval]:
    """What hiding costs plain BART, in each measure where it clearly costs something."""
    costs = {m: runs.difference(SHOWN, m) for m in MEASURES if runs.knows_seed_noise(m)}
    return {measure: cost for measure, cost in costs.items() if cost and cost.low > 0}


def recovery(runs: Runs, name: str) -> str:
    if not (costs := clear_costs(runs)):
        return NO_COST
    pairs = [(gain, costs[m]) for m in costs if (gain := runs.difference(name, m))]
    if any(gain.low > 0 for gain, _ in pairs):
        return WINS
    return FAILS if pairs and all(gain.high < cost.value / 2 for gain, cost in pairs) else UNCLEAR


def hidden_speakers(results: Results) -> Table | None:
    """How much of the cost of hiding the speakers each model wins back."""
    if not (runs := with_yardstick(results)):
        return None
    rows: list[list[Cell]] = []
    costs = clear_costs(runs)
    for name in (name for name in runs.variants if name != "base"):
        reading = "the cost of hiding" if name == SHOWN else recovery(runs, name)
        rows.append([runs.label(name), reading, len(runs.variants[name])])
        for measure in MEASURES:
            gain, cost = runs.difference(name, measure), costs.get(measure)
            rows[-1] += [gain, 100 * gain.value / cost.value if gain and cost else None]
    columns: Columns = ["Model", "Reading", "Seeds"]
    for measure in MEASURES.values():
        columns += [gain_column(f"Gain, {measure}"), Column(f"Share, {measure}", ".0f")]
    note = (
        f"Gains are over BART-base with speakers hidden. {runs.about} A share is the percentage of "
        "the cost of hiding that a gain wins back, where that cost is clear. A model wins back if "
        "its interval lies above zero there, and little or nothing if it always ends below half "
        f"the cost. This is our test, and not the paper's. {intervals_note([runs])}"
    )
    return Table("Do the models use links when nothing else says who speaks?", columns, rows, note)
