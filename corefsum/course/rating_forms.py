"""All that a rater sees: a place to give their name, the form, and where the sheet is."""

from pathlib import Path

import ipywidgets as widgets

from corefsum.coref.colours import escape
from corefsum.course.rating_form import button, closing_with_the_kernel, rating_form, warning
from corefsum.errors import CorefsumError
from corefsum.evaluation.rating_analysis import export_labels
from corefsum.evaluation.rating_sheet import collect_sheets, write_sheet
from corefsum.evaluation.ratings import RatingStudy
from corefsum.evaluation.records import summaries_by_id
from corefsum.report.reported import MODELS
from corefsum.report.results import Results
from corefsum.storage import home
from corefsum.study.study import Study


def study_of_runs(study: Study) -> RatingStudy | None:
    """The first seeds of the paper's four models. None until all four have been tested."""
    if not (runs := Results(study.results).largest_with(*MODELS, study=study.label)):
        return None
    written = {name: summaries_by_id(runs.variants[name][0].predictions) for name in MODELS}
    return RatingStudy.create(study.root / "ratings", study.corpus["test"], written)


def rating_page(profile: str, settings: str = "", folder: str = "") -> widgets.Widget:
    """The page on which a rater scores summaries."""
    try:
        study = (
            RatingStudy(home() / Path(folder).expanduser())
            if folder
            else study_of_runs(Study(profile, settings))
        )
        if study is None:
            raise CorefsumError(
                f"The {profile} profile's four models have not all been run. Run them first "
                "(`make demo` for the demo), or set PROFILE or FOLDER."
            )
        sheet = write_sheet(study, study.folder / "sheet.csv")
        sheets = collect_sheets(study)
    except CorefsumError as error:
        return widgets.HTML(warning(error))
    place = sheet.relative_to(home()) if sheet.is_relative_to(home()) else sheet
    read = "".join(f"<br>Read {n} answers from {escape(file)}." for file, n in sheets.items())
    about_sheets = (
        f"<hr>To use a spreadsheet, download <code>{escape(str(place))}</code> from the file "
        "browser. Write your name under <code>rater</code>, save it as CSV UTF-8, and upload it to "
        f"the folder <code>returned</code> beside it.{read}"
    )
    return closing_with_the_kernel([_sign_in(study), widgets.HTML(about_sheets)])


def _sign_in(study: RatingStudy) -> widgets.VBox:
    """Nobody reaches another's answers without being told whose they are."""
    box, name = widgets.VBox(), widgets.Text(description="Your name")

    def ask(message: str = "") -> None:
        name.value = ""
        box.children = [widgets.HBox([name, button("Start", start)]), widgets.HTML(message)]

    def start() -> None:
        try:
            rater = study.rater(name.value)
        except CorefsumError as error:
            return ask(warning(error))
        if rater.kind == "model":
            return ask(warning(f"{rater.rater} is a model's name here; choose another."))
        if not (count := len(study.answers(rater.rater))):
            return begin(rater.rater)
        question = f"{escape(rater.rater)} has already given {count} answer(s). Is that you?"
        yes = button("Yes, go on", lambda: begin(rater.rater))
        no = button("No", lambda: ask("Choose a name that nobody else here uses."))
        box.children = [widgets.HTML(question), widgets.HBox([yes, no])]
        return None

    def begin(rater: str) -> None:
        box.children = [widgets.HBox([button("Change rater", ask)]), rating_form(study, rater)]

    ask()
    return box


def report_ratings(study: Study) -> None:
    """Read the sheets that raters returned, and export their labels for the report."""
    if not (ratings := study_of_runs(study)):
        return
    collect_sheets(ratings)
    if ratings.under_way():
        print("Someone has begun rating and has not finished, so the tables stay as they were.")
    elif ratings.raters():
        export_labels(ratings, study.results / "analysis" / f"labels-{ratings.folder.name}.json")
