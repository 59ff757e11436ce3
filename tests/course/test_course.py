import base64
import re
from xml.etree import ElementTree

import nbformat
import pytest
import torch
from conftest import REPOSITORY
from hypothesis import given
from hypothesis import strategies as st

from corefsum.chats.dialogues import as_dialogue
from corefsum.coref.colours import colour
from corefsum.coref.repair import STEPS
from corefsum.course import forms
from corefsum.course.findings import _left_out, beside_the_paper, in_words
from corefsum.course.matrices import show_links
from corefsum.course.teaching import beam_tree
from corefsum.report.results import Results
from corefsum.settings import Settings

SVG = "{http://www.w3.org/2000/svg}"


def pictures(html):
    found = re.findall(r"base64,([^\"]+)", html)
    return [ElementTree.fromstring(base64.b64decode(one)) for one in found]


def row_labels(picture):
    """Each row's word, and the colour behind it."""
    rows = [g for g in picture.iter(f"{SVG}g") if g.get("transform").startswith("translate(0 ")]
    return [(row.find(f"{SVG}text").text, row.find(f"{SVG}rect").get("fill")) for row in rows]


def test_beam_tree_nests_each_path_under_its_beginning():
    tried = {("<s>", "a"): 0.0, ("<s>", "b"): -1.0, ("<s>", "a", "c"): -2.0}
    assert beam_tree(tried, ("<s>", "a", "c")) == "<s>\n├─ a 1 *\n│  └─ c 0.14 *\n└─ b 0.37"


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_any_words_make_a_well_formed_picture(words):
    (picture,) = pictures(show_links(words, [0] * len(words)).data)
    assert len(row_labels(picture)) == len(words)


def test_a_head_with_only_small_weights_is_not_blank():
    _, head = pictures(show_links(["a", "b"], [0, 0], {"faint": torch.eye(2) / 100}).data)
    assert [r.get("opacity") for r in head.iter(f"{SVG}rect") if r.get("opacity")] == ["1.00"] * 2


@pytest.fixture
def explorer(tiny):
    return forms.explorer(Settings(backbone=tiny, resolver="rules"))


def test_explorer_gives_a_cluster_one_colour_in_text_and_picture(explorer, monkeypatch):
    # The second cluster's first mention loses its token to a shorter one, and so appears last.
    text = "A: I x\nB: y z"
    clusters = [[(0, 1), (3, 4)], [(3, 6), (12, 13)], [(7, 8), (10, 11)]]
    found = type("Found", (), {"dialogue": as_dialogue(text), "clusters": clusters})
    monkeypatch.setattr(forms, "resolve", lambda *_: found)
    explorer.chat.value = text
    colours = [fill for _, fill in row_labels(pictures(explorer.shown.value)[0])]
    assert colours == [colour(cluster) for cluster in (0, 0, 2, 2, 1)]


def test_explorer_labels_a_mention_whole_until_every_token_is_shown(explorer):
    explorer.chat.value = "Zyxwv Qu: I am here"
    assert [word for word, _ in row_labels(pictures(explorer.shown.value)[0])] == ["Zyxwv Qu", "I"]
    explorer.children[1].children[-1].value = False
    words = [word for word, _ in row_labels(pictures(explorer.shown.value)[0])]
    assert "Zyxwv Qu" not in words and "".join(words).count("Zyxwv") == 1


def test_explorer_draws_a_long_chat_with_any_characters(explorer):
    explorer.children[1].children[-1].value = False  # every token
    explorer.chat.value = "Ann: I’m here 🙂\nBob: So am I\n" * 10
    words = [word for word, _ in row_labels(pictures(explorer.shown.value)[1])]
    assert words.count("🙂") == words.count("’") == 10
    assert "\ufffd" not in "".join(words)
    explorer.chat.value = "Ann: I am here\n" * 500
    assert f"{forms.MAX_TOKENS} can be drawn" in explorer.shown.value


def test_explorer_shows_the_notice_about_a_dropped_line(explorer, capsys):
    explorer.chat.value = '03/05/24, 18:02 - Ada created group "X"\n03/05/24, 18:03 - Ada: I am'
    assert explorer.shown.value.startswith("<p><i>")
    assert not capsys.readouterr().err


@pytest.mark.parametrize("step", STEPS)
def test_each_repair_step_alone_mends_its_chat_in_notebook_02_and_says_how(step, bart_base):
    cells = nbformat.read(REPOSITORY / "notebooks/02_coreference.ipynb", as_version=4).cells
    (cell,) = (cell for cell in cells if cell.source.startswith(f"for_{step} ="))
    chats = {"sound": "Ann: I cook.\nBob: I eat.", "faulty": cell.source.split('"""')[1]}
    form = forms.repair_form(chats, "document")
    controls = {box.description: box for box in form.children[1].children}

    def faults():
        return sum(map(int, re.findall(r"\d+", form.shown.value.split("Faults.")[1])))

    assert form.shown.value.count("has nothing to mend") == len(STEPS)
    controls["Example"].value = "faulty"
    assert faults() > 0 and f"{step}</b> is off, and would move “" in form.shown.value
    controls[step].value = True
    assert faults() == 0 and f"{step}</b> moved “" in form.shown.value


def test_only_the_mentions_that_changed_cluster_are_named():
    ann, i, bob, me = (0, 3), (5, 6), (7, 10), (12, 14)
    before, after = [[i, bob, me]], [[ann, i], [bob, me]]
    moved = forms._moved(as_dialogue("Ann: I\nBob: me"), before, after)
    assert moved == "“Ann” in line 1, “I” in line 1"


@pytest.mark.parametrize("variant", ["gnn", "attention", "transformer"])
def test_a_variant_stands_beside_the_baseline_of_one_committed_study(variant):
    results = Results(REPOSITORY / "results")
    runs, rows = results.largest_with("base", variant), beside_the_paper(results, variant).rows
    assert [row[1] for row in rows] == [runs.source] * 2 + ["reported"] * 2 + ["bundled"]
    assert rows[1][-1] in [row["summary"] for row in runs.variants[variant][0].run["bundled"]]
    answer = in_words(results, variant).replace("−", "-")
    assert all(f"{number:+.1f}" in answer for number in runs.difference(variant))


def test_without_a_baseline_there_is_no_answer(tmp_path):
    assert in_words(Results(tmp_path), "gnn").startswith("We cannot tell until")
    assert len(beside_the_paper(Results(tmp_path), "gnn").rows) == 3


def test_names_that_a_summary_leaves_out_are_found():
    assert _left_out("Nina has the key, and will bring it to Maya.") == ["Leo"]


@pytest.mark.slow
def test_site_has_every_page_and_links_the_notebooks(tmp_path):
    site = pytest.importorskip("tools.site")
    assert site.build(tmp_path) == 0
    menu = (tmp_path / "index.html").read_text(encoding="utf-8")
    for pattern in ("notebooks/*.ipynb", "docs/*.md", "paper_results*.md"):
        for page in REPOSITORY.glob(pattern):
            assert f'href="{page.relative_to(REPOSITORY).with_suffix(".html")}"' in menu
    first = (tmp_path / "notebooks/00_start.html").read_text(encoding="utf-8")
    assert 'href="01_data.html"' in first.partition("Next: ")[2]
