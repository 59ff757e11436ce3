"""The rating page, opened from a file as raters do. Every answer is made up."""

import json
import re
import shutil

import pytest
from conftest import give_answers
from playwright.sync_api import expect, sync_playwright
from test_browser import CHROMIUM

from corefsum import CorefsumError, Dialogue, Turn
from corefsum.course.rating_page import write_page
from corefsum.evaluation.rating_sheet import collect_sheets
from corefsum.evaluation.ratings import RatingStudy

HOSTILE = "</script><img src=x onerror=alert(1)><!-- <b>{{study}}</b> 🙂"
TEXTS = {"base": "One <i>summary</i>.", "gnn": "Another.", "attention": "Another."}
ZOE = '<i>Zoë, "Z"'


def in_chromium(test):
    return pytest.mark.slow(pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")(test))


@pytest.fixture
def study(tmp_path):
    dialogues = [Dialogue(f"id-{n}", (Turn("Ann", HOSTILE),), "Reference.") for n in range(3)]
    systems = {name: {d.id: text for d in dialogues} for name, text in TEXTS.items()}
    return RatingStudy.create(tmp_path / "ratings", dialogues, systems)


@pytest.fixture
def browser():
    """One browser profile, with no network."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_context(offline=True)


def opened(browser, path):
    page = browser.new_page()
    page.goto(path.as_uri())
    return page


def press(page, name):
    page.get_by_role("button", name=name).click()


def hand_in(page, study):
    with page.expect_download() as download:
        press(page, "Download my sheet")
    download.value.save_as(study.returned / download.value.suggested_filename)


def test_a_page_is_the_same_whoever_wrote_the_summaries(study):
    source = write_page(study, "Ann").read_text("utf-8")
    assert not re.search(rf"\b({'|'.join(TEXTS)}|id-0)\b", source)
    (study.folder / "key.json").write_text(json.dumps({"systems": {}}))
    assert write_page(RatingStudy(study.folder), "Ann").read_text("utf-8") == source


def test_a_person_cannot_take_a_models_name(study):
    give_answers(study, "Robot", {min(study.codes): {"score": 0, "errors": []}}, "model")
    with pytest.raises(CorefsumError, match="a model's name"):
        write_page(study, "robot")


@in_chromium
def test_two_raters_share_a_browser_reload_and_hand_in_their_sheets(study, browser, tmp_path):
    first, second = study.pages[0]["summaries"]
    mailed = [
        shutil.move(write_page(study, name), tmp_path / f"{n}.html")
        for n, name in enumerate([ZOE, "Max"])
    ]
    zoe, max_ = (opened(browser, path) for path in mailed)
    expect(zoe.locator("#dialogue")).to_have_text(f"Ann: {HOSTILE}")
    expect(zoe.locator("img, i")).to_have_count(0)
    expect(zoe.get_by_label("2: good")).to_have_count(2)
    zoe.get_by_label("2: good").first.check()
    max_.get_by_label("0: acceptable").first.check()
    zoe.get_by_label("wrong reference").last.check()
    zoe.get_by_label("-2: unacceptable").last.check()
    max_.get_by_label("missing information").last.check()  # with no score, so not handed in
    press(zoe, "Next")
    press(zoe, "Next")
    expect(zoe.locator("#skipped")).to_contain_text("has a score: 2.")

    for page, place, progress in (
        (zoe, 2, f"{ZOE} has finished 1"),
        (max_, 1, "Max has finished 0"),
    ):
        page.reload()
        expect(page.locator("#place")).to_have_text(f"Dialogue {place} of 3")
        expect(page.locator("#progress")).to_contain_text(progress)
        hand_in(page, study)
    press(zoe, "Previous")
    expect(zoe.get_by_label("wrong reference").last).to_be_checked()
    assert sorted(collect_sheets(study).values()) == [1, 2]
    assert study.answers("Max") == {first: {"score": 0, "errors": []}}
    assert study.answers(ZOE) == {
        first: {"score": 2, "errors": []},
        second: {"score": -2, "errors": ["wrong reference"]},
    }

    zoe.evaluate("localStorage.clear()")  # as on another device
    again = opened(browser, write_page(study, ZOE))
    expect(again.locator("#place")).to_have_text("Dialogue 2 of 3")
    again.set_viewport_size({"width": 320, "height": 600})
    assert again.evaluate("document.documentElement.scrollWidth") <= 320


@in_chromium
def test_a_browser_that_cannot_store_answers_says_so(study, browser):
    refuse = (
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') };"
    )
    page = opened(browser, write_page(study, "Ann"))
    expect(page.get_by_role("alert")).to_be_hidden()
    page.evaluate(f"() => {{ {refuse} }}")
    page.get_by_label("2: good").first.click()
    expect(page.get_by_role("alert")).to_contain_text("That was not saved")
    expect(page.get_by_label("2: good").first).not_to_be_checked()
    page.add_init_script(refuse)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("cannot keep answers here")
    expect(page.locator("main")).to_be_hidden()
