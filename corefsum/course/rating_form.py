"""The rating study as a form: one dialogue a page, and every click saved at once."""

from typing import Any

import ipywidgets as widgets

from corefsum.coref.colours import as_html
from corefsum.evaluation.ratings import ERRORS, SCALE, Answer, RatingStudy


def rating_form(study: RatingStudy, rater: str) -> widgets.VBox:
    """Opens at the first page that this rater has not finished."""
    body = widgets.VBox()
    back, forward = widgets.Button(description="Previous"), widgets.Button(description="Next")
    rated = {code for code, answer in study.answers(rater).items() if answer["score"] is not None}
    unfinished = (n for n, page in enumerate(study.pages) if not rated >= set(page["summaries"]))
    number = next(unfinished, len(study.pages) - 1)

    def turn(pages: int) -> None:
        nonlocal number
        number += pages
        page, answers = study.pages[number], study.answers(rater)
        back.disabled, forward.disabled = number == 0, number == len(study.pages) - 1
        heading = (
            f"<h4>Dialogue {number + 1} of {len(study.pages)}</h4>{as_html(page['dialogue'], [])}"
            f"<b>Reference</b>{as_html(page['reference'], [])}"
        )
        panels = [
            _panel(study, rater, code, summary, answers.get(code, {"score": None, "errors": []}))
            for code, summary in page["summaries"].items()
        ]
        body.children = [widgets.HTML(heading), *panels]

    back.on_click(lambda _: turn(-1))
    forward.on_click(lambda _: turn(+1))
    turn(0)
    return widgets.VBox([body, widgets.HBox([back, forward])])


def _panel(study: RatingStudy, rater: str, code: str, summary: str, old: Answer) -> widgets.VBox:
    options = [(f"{value}: {meaning}", value) for value, meaning in SCALE.items()]
    score = widgets.ToggleButtons(
        options=options, value=old["score"], style={"button_width": "auto"}
    )
    marks = [widgets.Checkbox(e in old["errors"], description=e, indent=False) for e in ERRORS]

    def save(_change: Any) -> None:
        errors = [mark.description for mark in marks if mark.value]
        study.save(rater, {code: {"score": score.value, "errors": errors}})

    for control in (score, *marks):
        control.observe(save, "value")
    text = widgets.HTML(f"<hr>{as_html(summary, [])}")
    return widgets.VBox([text, score, widgets.HBox(marks)])
