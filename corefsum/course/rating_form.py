"""The rating study as a form: one dialogue a page, and every click saved at once."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from corefsum.coref.colours import as_html, escape
from corefsum.errors import CorefsumError
from corefsum.evaluation.ratings import ERRORS, SCALE, Answer, RatingStudy

# With no kernel, no Python can warn the rater. Jupyter marks the orphaned widgets, so a style does.
ORPHANED = """<style>
.corefsum-rating.jupyter-widgets-disconnected > * {display: none}
.corefsum-rating.jupyter-widgets-disconnected::before {
  content: "The kernel has stopped. Your answers are saved: run the cells again to go on.";
  font: bold 1.1em var(--jp-ui-font-family); color: var(--jp-error-color1);
  width: auto; height: auto; border: none; background: none; position: static; padding: 1em}
</style>"""


def closing_with_the_kernel(children: list[widgets.Widget]) -> widgets.VBox:
    return widgets.VBox([*children, widgets.HTML(ORPHANED)]).add_class("corefsum-rating")


def warning(message: object) -> str:
    return f'<b style="color:var(--jp-error-color1)">{escape(str(message))}</b>'


def button(label: str, act: Callable[[], None]) -> widgets.Button:
    made = widgets.Button(description=label, layout={"width": "auto", "min_width": "9em"})
    made.on_click(lambda _: act())
    return made


def rating_form(study: RatingStudy, rater: str) -> widgets.VBox:
    """Opens at the first page that this rater has not finished."""
    body, status, last = widgets.VBox(), widgets.HTML(), len(study.pages) - 1
    number = furthest = 0

    def turn_to(wanted: int) -> None:
        nonlocal number, furthest
        number = max(0, min(wanted, last))  # a second click may come before the button is disabled
        furthest = max(furthest, number)
        page, answers = study.pages[number], study.answers(rater)
        back.disabled, forward.disabled = number == 0, number == last
        heading = (
            f"<h4>Dialogue {number + 1} of {last + 1}, rated by {escape(rater)}</h4>"
            f"{as_html(page['dialogue'], [])}<b>Reference</b>{as_html(page['reference'] or '', [])}"
        )
        panels = [
            _panel(code, summary, answers.get(code, {"score": None, "errors": []}), save)
            for code, summary in page["summaries"].items()
        ]
        body.children = [widgets.HTML(heading), *panels]
        report()

    def save(code: str, answer: Answer) -> None:
        study.save(rater, {code: answer})
        report()

    def report() -> None:
        left = study.unfinished(rater)
        status.value = f"{escape(rater)} has finished {last + 1 - len(left)} of {last + 1}. "
        if passed := [str(page + 1) for page in left if page <= furthest and page != number]:
            listed = ", ".join(passed[:10]) + ", …" * (len(passed) > 10)
            status.value += warning(f"Not counted until every summary has a score: {listed}.")
        resume.disabled = not left

    back = button("Previous", lambda: turn_to(number - 1))
    forward = button("Next", lambda: turn_to(number + 1))
    resume = button("First unfinished", lambda: turn_to(min(study.unfinished(rater), default=last)))
    turn_to(min(study.unfinished(rater), default=last))
    return closing_with_the_kernel([body, widgets.HBox([back, forward, resume]), status])


def _panel(
    code: str, summary: str, old: Answer, save: Callable[[str, Answer], None]
) -> widgets.VBox:
    options = [(f"{value}: {meaning}", value) for value, meaning in SCALE.items()]
    score = widgets.ToggleButtons(
        options=options, value=old["score"], style={"button_width": "auto"}
    )
    marks = [widgets.Checkbox(e in old["errors"], description=e, indent=False) for e in ERRORS]
    receipt = widgets.HTML(_receipt(old))

    def changed(_change: Any) -> None:
        answer = {"score": score.value, "errors": [m.description for m in marks if m.value]}
        try:
            save(code, answer)
            receipt.value = _receipt(answer)
        except (CorefsumError, OSError) as error:  # Jupyter would show it only in its log
            receipt.value = warning(f"Not saved: {error}")

    for control in (score, *marks):
        control.observe(changed, "value")
    text = widgets.HTML(f"<hr>{as_html(summary or '(an empty summary)', [])}")
    return widgets.VBox([text, widgets.HBox([score, receipt]), widgets.HBox(marks)])


def _receipt(answer: Answer) -> str:
    return "Needs a score" if answer["score"] is None else f"Saved: {answer['score']}"
