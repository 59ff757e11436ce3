"""What the report writes: for the paper, for a user's corpus, and for a LaTeX document."""

import io
import shutil
import subprocess

import pandas as pd
import pytest
from conftest import REPOSITORY
from matplotlib.text import Text
from planted import CONVERGED, FULL, HIDDEN, plant, plant_baseline

from corefsum.errors import CorefsumError
from corefsum.evaluation.comparison import comparison
from corefsum.evaluation.intervals import Interval
from corefsum.report import plots
from corefsum.report.comparison_table import comparison_table
from corefsum.report.document import write_report
from corefsum.report.results import Results
from corefsum.report.runs import CONTROLS
from corefsum.report.style import Picture
from corefsum.report.table import Column, Printed, Table, gain_column

# ACL's page: two columns of 7.7 cm, 24.7 cm high, in 11-point type.
ACL = r"""\documentclass[11pt,twocolumn]{article}\usepackage{booktabs,tabularx}
\setlength{\textwidth}{16cm}\setlength{\columnsep}{0.6cm}\setlength{\textheight}{24.7cm}
\begin{document}"""
MINE = [f"_mine:Replace{n}" for n in range(9)]


@pytest.fixture
def drawn(monkeypatch):
    """The text of each picture, by its file's name. Nothing is rendered, which saves time."""
    texts = {}

    def save(figure, stem):
        found = figure.findobj(lambda artist: hasattr(artist, "get_text"))
        found += [label for axes in figure.axes for label in axes.get_yticklabels()]
        texts[stem.name] = {text.get_text() for text in found}

    monkeypatch.setattr(Picture, "save", save)
    return texts


def test_a_report_on_own_files_has_every_variant_and_nothing_of_samsum(tmp_path, drawn):
    own = {"settings": {"corpus": "files"}, "size": 20}
    for name in ("base", *MINE):
        plant(tmp_path / "results", name, **own)
    (tmp_path / "figures").mkdir()
    for name in ("claims.csv", "my_notes.csv"):
        (tmp_path / "figures" / name).touch()
    written = write_report(Results(tmp_path / "results"), tmp_path)
    report = (tmp_path / "paper_results.md").read_text()
    assert not any(word in report for word in ("SAMSum", "reported", "rescored", "claim", "Table"))
    tables = [path.read_text() for path in written if path.suffix == ".csv"]
    assert len(tables) >= 7 and all(name in table for table in tables for name in MINE)
    assert len(drawn) == 4 and all(set(MINE) <= texts for texts in drawn.values())
    assert not any("laptop" in text for texts in drawn.values() for text in texts)
    assert not (tmp_path / "figures/claims.csv").exists()
    assert (tmp_path / "figures/my_notes.csv").exists()


def test_a_variant_outside_the_lead_group_is_plotted_too(tmp_path, drawn):
    results = tmp_path / "results"
    shutil.copytree(REPOSITORY / "results/analysis", results / "analysis")
    for name in ("base", "gnn", "attention", "transformer"):
        plant(results, name, size=20)
    plant(results, "mine:Replace", size=20, resolver_version="default-2")
    write_report(Results(results), tmp_path)
    for name in ("rouge2_gains", "lengths_with_mine_Replace", "gain_by_group_with_mine_Replace"):
        assert "mine:Replace" in drawn[name]
    assert "mine:Replace" in (tmp_path / "figures/table2_rouge.csv").read_text()
    first_screen = (tmp_path / "paper_results.md").read_text().split("\n## ")[0]
    assert "| mine:Replace |" in first_screen and first_screen.count("![") == 1


@pytest.mark.parametrize("variant", [None, "base", "attention-shuffled"])
def test_one_run_of_one_dialogue_or_none_makes_a_report(tmp_path, drawn, variant):
    shutil.copytree(REPOSITORY / "results/analysis", tmp_path / "results/analysis")
    if variant:
        plant(tmp_path / "results", variant, size=1)
    write_report(Results(tmp_path / "results"), tmp_path)
    assert "**We have not yet tested whether" in (tmp_path / "paper_results.md").read_text()


def test_gain_against_size_needs_two_sizes_and_names_what_else_differs(tmp_path):
    plant_baseline(tmp_path)
    plant(tmp_path, "attention", 1)
    assert plots.gain_by_size(Results(tmp_path)) is None
    full = {"study": "full", "settings": {"beams": 4}, "dialogues": {"train": 14731, "test": 200}}
    plant(tmp_path, "base", **full)
    plant(tmp_path, "attention", 3, **full)
    for other in (HIDDEN, CONVERGED):
        plant(tmp_path, "base", **other)
        plant(tmp_path, "attention", 9, **other)
    figure = plots.gain_by_size(Results(tmp_path))
    points = [line.get_xydata()[0] for line in figure.axes[0].lines if line.get_marker() != "None"]
    assert [(x, round(y)) for x, y in points] == [(2048, 1), (14731, 3)]
    assert figure.note.endswith("also differ in beams.")


def test_a_caption_counts_seeds_only_in_the_studies_that_repeat_one(tmp_path):
    def drawn_gains():
        figure = plots.headline_gains(Results(tmp_path))
        return figure.caption, [name.get_text() for name in figure.axes[0].get_yticklabels()]

    plant_baseline(tmp_path)
    plant(tmp_path, "attention", 1)
    caption, names = drawn_gains()
    assert "luck of dialogues and seeds. " in caption and names == ["Coref-Attention"]

    plant(tmp_path, "base", **FULL)
    plant(tmp_path, "attention", 3, **FULL)
    assert "luck of dialogues alone, as no seed is repeated" in drawn_gains()[0]

    plant(tmp_path, "gnn", 1)
    caption, names = drawn_gains()
    assert "and seeds (dialogues alone for all of SAMSum, one epoch, " in caption
    assert names == ["Coref-Attention", "Coref-GNN"]


def test_the_chart_of_controls_holds_each_control_under_its_model():
    results = Results(REPOSITORY / "results")
    names = [name.get_text() for name in plots.controls_plot(results).axes[0].get_yticklabels()]
    stored = {name for runs in results.groups for name in runs.variants if name in CONTROLS}
    assert stored and stored <= set(names)
    assert names.index("Coref-Transformer") < names.index("transformer-random")


def test_a_width_a_font_and_a_style_file_reach_every_figure(tmp_path, monkeypatch):
    looks = {}

    def save(figure, stem):
        fonts = {text.get_fontfamily()[0] for text in figure.findobj(Text) if text.get_text()}
        looks[stem.name] = (
            figure.get_figwidth(),
            fonts - {"DejaVu Sans Mono"},
            figure.get_facecolor(),
        )

    monkeypatch.setattr(Picture, "save", save)
    (tmp_path / "mine.mplstyle").write_text("figure.facecolor: yellow")
    monkeypatch.setenv("COREFSUM_FIGURE_WIDTH", "3.03")
    monkeypatch.setenv("COREFSUM_FIGURE_FONT", "monospace")
    results = Results(REPOSITORY / "results")
    write_report(results, tmp_path, font="serif", style=tmp_path / "mine.mplstyle")
    assert looks.keys() == {path.stem for path in (REPOSITORY / "figures").glob("*.pdf")}
    assert all(look == (3.03, {"serif"}, (1, 1, 0, 1)) for look in looks.values())
    assert plots.headline_gains(results).get_figwidth() == 6.3
    assert plots.lengths(results, width=4).get_figwidth() == 4


@pytest.mark.parametrize(
    "look", [{"width": "3,03"}, {"width": 77}, {"font": "No Such"}, {"style": "no.mplstyle"}]
)
def test_a_look_that_cannot_be_had_is_refused_before_anything_is_written(tmp_path, look):
    with pytest.raises(CorefsumError, match=str(*look.values())):
        write_report(Results(tmp_path), tmp_path, **look)
    assert list(tmp_path.iterdir()) == []


def test_a_comparison_becomes_a_table(tmp_path):
    for name, text in (("base", "a b x y"), ("mine", "a b c d"), ("true", "a b c d")):
        (tmp_path / f"{name}.txt").write_text(f"{text}\n" * 3)
    found = comparison(tmp_path / "base.txt", [tmp_path / "mine.txt"], tmp_path / "true.txt")
    table = comparison_table(found)
    frame = pd.read_csv(io.StringIO(table.csv()))
    assert frame["R-1"].tolist() == [50, 100] and frame["ΔR-1, low"][1] == 50
    assert r"\textbf{100.00}" in table.latex()


EXAMPLE = Table(
    "Table 9. Scores",
    ["Model", "Source", gain_column("Gain"), Column("Loss", ".1f", min)],
    [
        ["a", "reported", Printed(9.5, "+.1f"), None],
        ["b", "ours", Interval(-0.123456, -1, 1e-9), 2.0],
        ["c", "ours", Interval(1.5, 1, 2), 3.0],
    ],
)


def test_csv_holds_numbers_with_intervals_in_their_own_columns():
    frame = pd.read_csv(io.StringIO(EXAMPLE.csv())).set_index(["Model", "Source"])
    assert frame.columns.tolist() == ["Gain", "Gain, low", "Gain, high", "Loss"]
    assert frame.loc["b", "ours"].tolist() == [-0.1235, -1, 0, 2]
    for path in (REPOSITORY / "figures").glob("*.csv"):
        text = pd.read_csv(path).select_dtypes(exclude="number").astype(str)
        assert not text.stack().str.match(r"'?[-+–]?\d|–$").any(), path.name


def test_latex_has_a_caption_a_label_and_the_best_of_each_block_in_bold():
    latex = EXAMPLE.latex("scores")
    assert r"\caption{Scores. The paper is Liu" in latex and r"\label{tab:scores}" in latex
    assert latex.count(r"\textbf") == 2 and r"\textbf{+1.50}" in latex and r"\textbf{2.0}" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, booktabs and tabularx")
def test_every_table_fits_an_acl_column_or_page(tmp_path):
    tables = [path.read_text() for path in (REPOSITORY / "figures").glob("*.tex")]
    assert len(tables) > 7
    hostile = "<b> $x$ a|b \\nosuch{ [x](y) 100% _ ~ ^ # &"
    long = [
        [f"my_package.fusions:Replace{n}", hostile, *[Interval(-10, -20, 10)] * 4]
        for n in range(70)
    ]
    tables.append(Table(hostile, ["Model", "Source", *"abcd"], long, hostile).latex())
    tables.append(Table("T", ["a"], [[hostile], ["[x]"]]).latex("narrow"))
    (tmp_path / "all.tex").write_text(ACL + "\\clearpage\n".join(tables) + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    faults = ("Overfull", "Float too large", "too narrow", "multiply defined")
    assert [line for line in done.stdout.splitlines() if any(f in line for f in faults)] == []
