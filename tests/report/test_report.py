import re
import shutil

import numpy as np
import pytest
from conftest import REPOSITORY, needs_samsum
from planted import plant

from corefsum import resolve
from corefsum.chats.dialogues import as_dialogue
from corefsum.coref.colours import numbered_like
from corefsum.coref.people import people_in
from corefsum.data.corpora import samsum
from corefsum.report.chat_figures import Block, changed_mentions, panels
from corefsum.report.document import write_report
from corefsum.report.link_tables import link_use
from corefsum.report.results import Results
from corefsum.report.table import Table

HOSTILE = "<script>alert(1)</script> $x$ a|b \\nosuch{ [x](y) 100% _"


@pytest.mark.parametrize(
    ("removed", "shuffled", "words"),
    [
        ([0.5, -0.5], [0.5, -0.5], "not clearly worse"),
        ([0.9, -0.8], [1, 2], "does worse with shuffled ones"),
        ([0.01, 0.02], [0, 0], "does worse without them"),
        ([-1, -2], [0, 0], "not clearly worse"),
    ],
)
def test_a_rise_in_loss_counts_only_with_an_interval(tmp_path, removed, shuffled, words):
    own = np.full(40, 30.0)
    rises = {"own": [0, 0], "removed": removed, "shuffled": shuffled}
    losses = {name: (own + np.tile(rise, 20)).tolist() for name, rise in rises.items()}
    plant(tmp_path, "gnn", validation_losses=losses | {"tokens": [20] * 40})
    plant(tmp_path, "attention", validation_loss={"own": 1, "removed": 9, "shuffled": 9})
    plant(tmp_path, "named", swaps=[True] * 200)
    each, means, swapped = link_use(Results(tmp_path)).frame.to_dict("records")
    assert each["Reading"] == words
    assert each["Loss rise, removed"] == pytest.approx(np.mean(removed) / 20)
    assert (means["Reading"], means["Loss rise, removed"]) == ("not clearly worse", 8)
    assert swapped["Reading"] == "does worse without them"


def test_a_name_that_ends_a_phrase_is_coloured_in_a_summary():
    chat = as_dialogue("Jo: My friend Marcus has a van. He lent it.")
    clusters = [[(4, 20), (32, 34)], [(25, 30), (40, 42)]]
    assert people_in("Marcus lent a van to Jo.", chat, clusters) == [[(0, 6)], [], [(21, 23)]]


def test_committed_report_is_fresh_and_figures_repeat(tmp_path):
    shutil.copy(REPOSITORY / "README.md", tmp_path)
    written = write_report(Results(REPOSITORY / "results"), tmp_path)
    committed = {path.name for path in (REPOSITORY / "figures").iterdir()}
    assert {path.name for path in written if path.parent.name == "figures"} == committed
    for path in written:
        # Pixels may differ between platforms' font libraries; the vector form may not.
        if path.suffix != ".png":
            name = path.relative_to(tmp_path)
            assert path.read_bytes() == (REPOSITORY / name).read_bytes(), (
                f"{name}: run make figures"
            )


def test_every_committed_caption_stands_alone():
    sections = (REPOSITORY / "figures/README.md").read_text().split("\n## ")[1:]
    linked = set()
    for section in sections:
        *_, caption, files = section.strip().split("\n\n")
        assert "SAMSum is a corpus" in caption and "Liu, Shi and Chen" in caption, caption
        assert not re.search(r"docs/|\bmake \w+\.|list of runs|notebook", caption), caption
        linked |= set(re.findall(r"\]\((.*?)\)", files))
    assert linked | {"README.md"} == {path.name for path in (REPOSITORY / "figures").iterdir()}


def test_a_cluster_keeps_its_colour_through_repair():
    a, b, c, d, e = ((n, n + 1) for n in range(5))
    after, before = [[a, b, c], [d], [e]], [[a], [d], [b, c]]
    assert numbered_like(after, before) == [[b, c], [d], [], [a]]


def test_figure_2_frames_only_what_repair_changed():
    a, b, c, d = ((n, n + 1) for n in range(4))
    assert changed_mentions([[a, b], [c]], [[a], [b, c, d]]) == {b, d}


def test_users_text_stays_text(tmp_path):
    table = Table("T", ["a", "b"], [[HOSTILE, "=1+1"], ["-2.5", "+1 [0, 2]"]])
    for html in (table._repr_html_(), resolve(f"Ann: I {HOSTILE}", "rules")._repr_html_()):
        assert "<script>" not in html and "$x$" not in html
    assert r"&lt;script>alert(1)&lt;/script> \$x\$ a\|b \\nosuch{ [x\](y)" in table.markdown()
    assert '"\'=1+1"\n"-2.5","\'+1 [0, 2]"' in table.csv()
    panels([[[Block("$\\bad{$", "$\\bad{$", [])]]]).save(tmp_path / "picture")
    assert b"/FontFile2" in (tmp_path / "picture.pdf").read_bytes()


@needs_samsum
def test_no_samsum_turn_is_in_the_notebooks_or_the_report():
    paths = [
        *REPOSITORY.glob("*.md"),
        *REPOSITORY.glob("docs/*"),
        *REPOSITORY.glob("notebooks/*.ipynb"),
    ]
    paths += REPOSITORY.glob("results/analysis/*")
    published = "\n".join(path.read_text() for path in paths)
    turns = (turn.text for dialogue in samsum()["test"] for turn in dialogue.turns)
    assert [text for text in turns if len(text) > 50 and text in published] == []
