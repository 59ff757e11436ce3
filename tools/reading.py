"""The committed blind readings: two of a profile's models, and two of the shipped summarizer.

The first call writes a sheet for language models to fill. Once their copies are returned, another
call exports the labels.
"""

import argparse
from pathlib import Path
from typing import Any

from corefsum.course.raters import study_of_runs
from corefsum.data.corpora import all_bundled, samsum
from corefsum.errors import CorefsumError, exit_on_mistakes
from corefsum.evaluation.human import PAPERS, PLAIN, faceval_summaries, faceval_systems
from corefsum.evaluation.rating_analysis import add_labels
from corefsum.evaluation.rating_sheet import collect_sheets, write_sheet
from corefsum.evaluation.ratings import RatingStudy
from corefsum.evaluation.records import read_record, summaries_by_id
from corefsum.report.rated import SHIPPED
from corefsum.report.reported import MODELS
from corefsum.report.results import Results
from corefsum.report.runs import Runs
from corefsum.report.summarizer_tables import TESTED, TRIALS
from corefsum.storage import home

PAIR = ("base", "attention")
RATED = (*MODELS, "named")  # fixed, since one more model would make another sheet


def summaries_in(record: Path) -> dict[str, str]:
    return summaries_by_id(read_record(record).predictions)


def trials(folder: Path, parent: Path) -> RatingStudy:
    systems = {read_record(place).variant: summaries_in(place) for place in folder.glob("*-seed1")}
    dialogues = [d for d in samsum()["validation"] if all(d.id in own for own in systems.values())]
    return RatingStudy.create(parent, dialogues, dict(sorted(systems.items())), len(dialogues))


def peers(folder: Path, parent: Path) -> RatingStudy:
    theirs = {name: faceval_systems()[name] for name in (PAPERS, PLAIN)}
    # FacEval's own labels of these two check the raters, and no further summary is mixed in.
    labelled = {
        id_: {text: own[text] for text in own if any(text == s[id_] for s in theirs.values())}
        for id_, own in faceval_summaries().items()
    }
    dialogues = [dialogue for dialogue in samsum()["test"] if dialogue.id in theirs[PAPERS]]
    systems = theirs | {SHIPPED: summaries_in(folder)}
    return RatingStudy.create(parent, dialogues, systems, len(dialogues), faceval=labelled)


def study(runs: Runs, results: Path, parent: Path) -> RatingStudy:
    """For Tables 5 and 6."""
    shipped = {SHIPPED: summaries_in(results / TESTED)}
    return study_of_runs(runs, parent, RATED, shipped, faceval_summaries())


def examples(runs: Runs, results: Path, parent: Path) -> RatingStudy:
    """For Table 7 and Figure 1."""
    systems = {name: summaries_by_id(runs.variants[name][0].run["bundled"]) for name in PAIR}
    dialogues = [dialogue for dialogue in all_bundled() if dialogue.id in systems["base"]]
    return RatingStudy.create(parent, dialogues, systems, len(dialogues))


READINGS = {"trials": (trials, TRIALS), "peers": (peers, TESTED)}
OF_A_PROFILE = {"study": (study, "labels"), "examples": (examples, "example_labels")}


def prepare(
    reading: str, profile: str, results: Path, parent: Path
) -> tuple[RatingStudy, Path, dict[str, Any]]:
    """The rating study, the file for its labels, and what that file says was rated."""
    if reading in READINGS:
        of_records, records = READINGS[reading]
        folder = results / records
        return of_records(folder, parent), folder / "labels.json", {"records": records}
    if not (runs := Results(results).largest_with(*PAIR, study=profile)):
        raise CorefsumError(f"The {profile} profile has no runs of {' and '.join(PAIR)} to rate")
    of_runs, name = OF_A_PROFILE[reading]
    source = {"study": profile, "seed": runs.variants["base"][0].seed}
    return of_runs(runs, results, parent), results / "analysis" / f"{name}.json", source


def main(args: argparse.Namespace) -> None:
    rated, labels, source = prepare(
        args.reading, args.profile, home() / "results", home() / "ratings"
    )
    sheet = write_sheet(rated, rated.folder / "sheet-for-models.csv", kind="model")
    if collect_sheets(rated):
        add_labels(rated, labels, "model", source)
        add_labels(rated, labels.with_stem(f"{labels.stem}-{rated.folder.name}"), "person", source)
        print(f"The labels are in {labels.parent}")
    else:
        print(f"Give raters {sheet}, and put their copies in {rated.returned}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reading", choices=[*OF_A_PROFILE, *READINGS])
    parser.add_argument("--profile", default="full", help="whose runs `study` and `examples` rate")
    exit_on_mistakes(lambda: main(parser.parse_args()))
