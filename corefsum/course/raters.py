"""Ratings by people: a page for each rater, and their returned sheets on the way to the report."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from corefsum.course.rating_page import write_page
from corefsum.errors import CorefsumError, notice
from corefsum.evaluation.rating_analysis import add_labels, labels_of
from corefsum.evaluation.rating_sheet import collect_sheets, write_sheet
from corefsum.evaluation.ratings import Labelled, RatingStudy, plain_name
from corefsum.evaluation.records import summaries_by_id
from corefsum.report.reported import MODELS
from corefsum.report.results import Results
from corefsum.report.runs import Runs
from corefsum.storage import home, read_json
from corefsum.study.study import Study


def study_of_runs(
    runs: Runs,
    parent: Path,
    variants: Iterable[str] = MODELS,
    beside: Mapping[str, Mapping[str, str]] | None = None,
    faceval: Labelled | None = None,
) -> RatingStudy:
    """Each variant's first seed on its test dialogues, and any other systems `beside` them."""
    first = {name: runs.variants[name][0] for name in variants if runs.has(name)}
    systems = {name: summaries_by_id(record.predictions) for name, record in first.items()}
    run = first["base"].run
    tested = [
        d
        for d in Study(run["profile"], run["changes"]).whole_corpus["test"]
        if d.id in systems["base"]
    ]
    return RatingStudy.create(parent, tested, {**systems, **(beside or {})}, faceval=faceval)


def write_rating_pages(
    raters: Sequence[str], profile: str = "", settings: str = "", folder: str = ""
) -> None:
    """Write a blind HTML page for each rater. With no profile, they rate the headline study."""
    if isinstance(raters, str) or len({plain_name(name) for name in raters} - {""}) < len(raters):
        raise CorefsumError('Give a list of different names, such as ["Ann", "Bob"]')
    if folder:
        study = RatingStudy(home() / Path(folder).expanduser())
    else:
        study = _study_to_rate(profile, settings)
    sheet = write_sheet(study, study.folder / "sheet.csv")
    collect_sheets(study)
    for name in raters:
        print(f"Send to {name}: {_short(write_page(study, name))}")
    print(f"For a rater who prefers a spreadsheet: {_short(sheet)}")
    print(f"Put the sheets that come back in {_short(study.returned)}, and run notebook 11.")


def _study_to_rate(profile: str, settings: str) -> RatingStudy:
    if settings and not profile:
        raise CorefsumError("Settings change a profile; name the profile too")
    own = Study(profile, settings) if profile else None
    root, label = (own.root, own.label) if own else (home(), None)
    if not (runs := Results(root / "results").largest_with(*MODELS, study=label)):
        raise CorefsumError(
            f"{root / 'results' / (label or '')} lacks a run of one of the paper's four models; "
            "`make reproduce` trains them, or `make demo` for the demo"
        )
    return study_of_runs(runs, root / "ratings")


def _short(path: Path) -> Path:
    return path.relative_to(home()) if path.is_relative_to(home()) else path


def report_ratings(study: Study) -> None:
    """Read the sheets that people returned, and export their labels for the report."""
    for results in dict.fromkeys([study.results, study.shown]):
        for ratings in _studies_of_the_four_models(results):
            collect_sheets(ratings)
            for rater in ratings.raters():
                done = len(ratings.pages) - len(ratings.unfinished(rater.rater))
                notice(f"{rater.rater} has finished {done} of {len(ratings.pages)} dialogues")
            labels = results / "analysis" / f"labels-{ratings.folder.name}.json"
            add_labels(ratings, labels, "person")


def _studies_of_the_four_models(results: Path) -> list[RatingStudy]:
    parent = results.parent / "ratings"
    keys = sorted(parent.glob("*/key.json"))
    if any("ids" not in read_json(key) for key in keys):
        # A study of the first release learns its dialogues' ids when it is built again.
        for runs in Results(results).groups:
            if runs.has(*MODELS):
                study_of_runs(runs, parent)
    studies = (RatingStudy(key.parent) for key in keys)
    return [study for study in studies if _systems(study) >= set(MODELS)]


def _systems(study: RatingStudy) -> set[str]:
    return {name for item in labels_of(study)["items"].values() for name in item["systems"]}
