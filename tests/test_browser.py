"""The widgets in a real JupyterLab, clicked in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from corefsum import Dialogue, Turn
from corefsum.evaluation.ratings import RatingStudy

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")]
expect.set_options(timeout=120_000)
HOSTILE = "<script>alert(1)</script> <b>$x$</b> a|b"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@contextmanager
def lab_page(folder, code):
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    book.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(book, folder / "page.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = [f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root"]
    options += ["--IdentityProvider.token=test", "--LabApp.expose_app_in_browser=True"]
    # Nothing may be fetched from outside: no news, update check or extension list.
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    own = {
        f"JUPYTER{name}_DIR": str(folder / name)
        for name in ("_CONFIG", "_RUNTIME", "LAB_WORKSPACES")
    }
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=os.environ | own
    )
    try:
        wait_until(lambda: list(folder.glob("_RUNTIME/jpserver-*.json")))
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
            page.set_viewport_size({"width": 1300, "height": 1300})
            page.goto(f"http://127.0.0.1:{port}/lab/tree/page.ipynb?token=test")
            expect(page.get_by_text("| Idle")).to_be_visible()
            yield page
    finally:
        server.terminate()
        server.wait()


def run_cell(page):
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    return page.locator(".jp-OutputArea")


def test_rating_form_saves_each_click_and_resumes(tmp_path):
    dialogues = [Dialogue(str(n), (Turn("Ann", HOSTILE),), "Reference.") for n in range(3)]
    systems = {name: {d.id: "A summary." for d in dialogues} for name in ("base", "gnn")}
    study = RatingStudy.create(tmp_path, dialogues, systems)
    first, second = study.pages[0]["summaries"]
    code = f"""
from pathlib import Path
from corefsum.evaluation.ratings import RatingStudy
from corefsum.course.rating_form import rating_form
rating_form(RatingStudy(Path({str(study.folder)!r})), "a test")"""
    with lab_page(tmp_path, code) as page:
        form = run_cell(page)
        expect(form).to_contain_text(f"Ann: {HOSTILE}")
        expect(form).not_to_contain_text("gnn")
        form.get_by_role("button", name="2: good").first.click()
        wait_until(lambda: study.answers("a test") == {first: {"score": 2, "errors": []}})
        form.get_by_role("button", name="-2: unacceptable").last.click()
        form.get_by_label("wrong reference").last.check()
        expected = {"score": -2, "errors": ["wrong reference"]}
        wait_until(lambda: study.answers("a test").get(second) == expected)

        expect(run_cell(page)).to_contain_text("Dialogue 2 of 3")
        form.get_by_role("button", name="Previous").click()
        expect(form.get_by_label("wrong reference").last).to_be_checked()
        page.screenshot(path=tmp_path / "form.png")


def test_explorer_redraws_for_a_new_chat_and_a_new_head(tmp_path, tiny):
    code = f"""
from corefsum.settings import Settings
from corefsum.course.explorer import explorer
explorer(Settings(backbone={tiny!r}, resolver="rules"))"""
    with lab_page(tmp_path, code) as page:
        widget = run_cell(page)
        picture = widget.locator("img.widget-image")
        expect(picture).to_be_visible()

        def retype(text):
            widget.locator("textarea").fill(text)
            widget.get_by_role("button", name="Draw").click()

        for change in (
            lambda: retype(f"Zed: I {HOSTILE}\nYan: you"),
            lambda: widget.get_by_label("Head").select_option("2"),
        ):
            before = picture.get_attribute("src")
            change()
            expect(picture).not_to_have_attribute("src", before)
        expect(widget).to_contain_text(f"Zed1: I1 {HOSTILE}")
        page.screenshot(path=tmp_path / "explorer.png")
        retype("no speakers here")
        expect(widget).to_contain_text("write each turn as")
