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


def retype(form, text):
    form.locator("textarea").fill(text)
    form.get_by_role("button", name="Draw").click()


def test_explorer_redraws_and_says_when_its_kernel_has_gone(tmp_path, tiny):
    code = f"""
from corefsum.settings import Settings
from corefsum.course.forms import explorer
from corefsum.errors import notice
notice('An ordinary notice')
explorer(Settings(backbone={tiny!r}, resolver="rules"))"""
    with lab_page(tmp_path, code) as page:
        form = run_cell(page)
        picture, asleep = form.locator("img").last, form.get_by_text("needs a running kernel")
        expect(picture).to_be_visible()
        expect(asleep).to_be_hidden()
        expect(form.locator("[data-mime-type$=stdout]")).to_have_text("An ordinary notice")
        for change in (
            lambda: retype(form, f"Zed: I {HOSTILE}\nYan: you"),
            lambda: form.get_by_label("Head", exact=True).select_option("2"),
            lambda: form.get_by_label("Only mentions").uncheck(),
        ):
            before = picture.get_attribute("src")
            change()
            expect(picture).not_to_have_attribute("src", before)
        expect(form).to_contain_text(f"Zed1: I1 {HOSTILE}")
        assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
        retype(form, "no speakers here")
        expect(form.locator("img")).to_have_count(0)

        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        expect(asleep).to_be_visible()
        expect(form.locator("textarea")).to_be_hidden()
        expect(page.get_by_text("| Idle")).to_be_visible()
        run_cell(page)
        expect(picture).to_be_visible()
        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        page.evaluate("jupyterapp.commands.execute('kernelmenu:shutdown')")
        expect(asleep).to_be_visible()
        expect(form.locator("textarea")).to_be_hidden()
        page.reload()
        expect(form.get_by_text("Error displaying widget")).to_have_count(1)
        expect(form.get_by_text("Error displaying widget")).to_be_hidden()
        expect(asleep).to_be_visible()
