"""The rating page, as two raters use it in Chromium. Every answer is made up."""

import nbformat
from conftest import REPOSITORY
from playwright.sync_api import expect
from test_browser import lab_page, pytestmark, run_cell, wait_until  # noqa: F401

from corefsum import Dialogue, Turn
from corefsum.evaluation.ratings import RatingStudy

HOSTILE = "<script>alert(1)</script> <b>$x$</b> a|b"


def test_two_raters_share_the_page(tmp_path):
    dialogues = [Dialogue(str(n), (Turn("Ann", HOSTILE),), "Reference.") for n in range(3)]
    texts = {"base": "One summary.", "gnn": "Another.", "attention": "Another."}
    systems = {name: {d.id: text for d in dialogues} for name, text in texts.items()}
    study = RatingStudy.create(tmp_path / "ratings", dialogues, systems)
    first, second = study.pages[0]["summaries"]
    *_, parameters, cell = nbformat.read(REPOSITORY / "notebooks/rate.ipynb", 4).cells
    code = f"{parameters.source}\nFOLDER = {str(study.folder)!r}\n{cell.source}"
    with lab_page(tmp_path, code) as page:
        form = run_cell(page)

        def button(name):
            return form.get_by_role("button", name=name, exact=True)

        def sign_in(name):
            form.get_by_label("Your name").fill(name)
            button("Start").click()

        sign_in("<i>Zoë")
        expect(form).to_contain_text("Dialogue 1 of 3, rated by <i>Zoë")
        expect(form).to_contain_text(f"Ann: {HOSTILE}")
        expect(form).not_to_contain_text("gnn")
        expect(button("2: good")).to_have_count(2)
        button("2: good").first.click()
        button("-2: unacceptable").last.click()
        form.get_by_label("wrong reference").last.check()
        hers = {
            first: {"score": 2, "errors": []},
            second: {"score": -2, "errors": ["wrong reference"]},
        }
        wait_until(lambda: study.answers("<i>Zoë") == hers)
        button("Next").click()
        expect(form).to_contain_text("Dialogue 2 of 3")
        button("Next").dblclick()
        expect(form).to_contain_text("Not counted until every summary has a score: 2.")
        button("Previous").click()
        expect(form).to_contain_text("Dialogue 2 of 3")

        button("Change rater").click()
        sign_in("<i>zoë")
        expect(form).to_contain_text("has already given 2 answer(s). Is that you?")
        button("No").click()
        sign_in("Max")
        expect(form).to_contain_text("Dialogue 1 of 3, rated by Max")
        button("0: acceptable, but incomplete").first.click()
        expect(form).to_contain_text("Saved: 0")
        assert (study.answers("<i>Zoë"), list(study.answers("Max"))) == (hers, [first])
        page.screenshot(path=tmp_path / "form.png")

        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        expect(button("Next")).to_be_hidden()
        page.screenshot(path=tmp_path / "restarted.png")
        expect(page.get_by_text("| Idle")).to_be_visible()
        run_cell(page)
        sign_in("<i>Zoë")
        button("Yes, go on").click()
        expect(form).to_contain_text("Dialogue 2 of 3")
        button("Previous").click()
        expect(form.get_by_label("wrong reference").last).to_be_checked()
