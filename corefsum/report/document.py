"""Write `paper_results.md`, its appendix and `figures/`, from `results/` alone."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from corefsum.report import (
    analysis_tables,
    chat_figures,
    diagrams,
    link_tables,
    paper_tables,
    plots,
    study_tables,
    summarizer_tables,
)
from corefsum.report.claims import claims_table
from corefsum.report.headline import headline, headline_table
from corefsum.report.results import Results
from corefsum.report.style import Picture
from corefsum.report.table import Table, markdown_text
from corefsum.storage import write_text

REPORT, APPENDIX = "paper_results.md", "paper_results_appendix.md"
FILES = "Every table is also in `figures/` as CSV and LaTeX, and every figure as PDF."
GUIDE = f"""The paper's tables and figures follow. The [appendix]({APPENDIX}) gives the
verdict on each claim, every run and the controls. *Reported* figures are printed in the paper,
*rescored* ones are computed here from what others released, and *ours* name the runs behind them.
`make figures` generates all of this from `results/`.
{FILES}"""
# The stems of the files in figures/ that no command can make without raters.
NEEDS_RATERS = {"trial_reading", "peer_reading", "table5_model", "table6_model"}
HEADLINE = re.compile(r"(?<=<!-- headline -->\n).*?(?=<!-- /headline -->)", re.DOTALL)


class Part(NamedTuple):
    name: str  # of its files
    notebook: str
    make: Callable[..., Table | Picture | None]
    title: str = ""  # a table has its own


def _rated(number: int, make: Callable[..., Table]) -> list[Part]:
    by_models = partial(make, kind="model")
    return [Part(f"table{number}", "11", make), Part(f"table{number}_model", "11", by_models)]


RATED = [*_rated(5, paper_tables.table5), *_rated(6, paper_tables.table6)]
PAPER = [
    Part("table1", "01", paper_tables.table1),
    Part("table2", "10", paper_tables.table2),
    Part("table3", "10", paper_tables.table3),
    Part("table4", "10", paper_tables.table4),
    *RATED,
    Part("table7", "11", paper_tables.table7),
    Part("figure1", "11", chat_figures.figure1, "Figure 1. Table 7, with the people in colour"),
    Part("figure2", "02", chat_figures.figure2, "Figure 2. Three faults, and their repair"),
    Part("figure3", "02", chat_figures.figure3, "Figure 3. A dialogue and its clusters"),
    Part("figure4", "06", diagrams.figure4, "Figure 4. Coref-GNN"),
    Part("figure5", "07", diagrams.figure5, "Figure 5. Coref-Attention"),
    Part("figure6", "04", plots.figure6, "Figure 6. Which head is most like the target matrix"),
    Part("figure7", "08", diagrams.figure7, "Figure 7. Coref-Transformer"),
]
OF_ANY_CORPUS = [
    Part("runs", "10", study_tables.run_list),
    Part("differences", "10", study_tables.differences),
    Part("seeds", "10", study_tables.seeds),
    Part("gain_by_size", "10", plots.gain_by_size, "Does the gain grow with the training set?"),
    Part("equal_length", "10", study_tables.equal_length),
    Part("forced_length", "10", study_tables.forced_length),
    Part("precision", "10", study_tables.precision),
    Part("py_rouge", "10", partial(paper_tables.table2, scorer="py-rouge")),
    Part("swap_test", "11", link_tables.swap_test),
    Part("controls", "12", link_tables.controls),
    Part("link_use", "12", link_tables.link_use),
]
OF_ONE_GROUP = [
    Part("gains", "12", plots.gains_plot, "Each difference from the baseline"),
    Part("lengths", "10", plots.lengths, "The spread of summary lengths"),
    Part("precision_recall", "10", plots.precision_recall, "Precision against recall"),
    Part("gain_by_group", "10", plots.gain_by_group, "Gain by speakers and by dialogue length"),
    Part("lambda", "12", plots.lambda_curves, "λ over training"),
]
WITHOUT_TRAINING = [
    Part("resolvers", "02", analysis_tables.resolvers_table),
    Part("probe", "04", analysis_tables.probe_table),
    Part("trial_scores", "09", summarizer_tables.trial_scores),
    Part("trial_reading", "09", summarizer_tables.trial_reading),
    Part("peer_reading", "09", summarizer_tables.peer_reading),
    Part("faceval", "11", analysis_tables.faceval_table),
    Part("dialsummeval", "11", analysis_tables.dialsummeval_table),
]


def _study_parts(results: Results) -> Iterator[Part]:
    """Plots show the lead group, and again each group that has a variant not yet shown."""
    yield from (*OF_ANY_CORPUS, *OF_ONE_GROUP)
    shown = set(results.lead.variants if results.lead else ())
    further = 1
    for runs in results.groups:
        if runs.variants.keys() - shown:
            shown, further = shown | runs.variants.keys(), further + 1
            for name, notebook, make, title in OF_ONE_GROUP:
                drawn = partial(make, runs=runs)
                yield Part(f"{name}-{further}", notebook, drawn, f"{title}: {runs.source}")


class Writer:
    def __init__(self, results: Results, root: Path) -> None:
        self.results, self.root, self.folder = results, root, root / "figures"
        self.written: list[Path] = []

    def write(self, path: Path, *paragraphs: str) -> None:
        write_text(path, "\n\n".join(filter(None, paragraphs)).rstrip("\n") + "\n")
        self.written.append(path)

    def show(self, name: str, made: Table | Picture | None, title: str = "") -> str:
        """Write its files, and return its Markdown. With nothing to show, there is none."""
        if isinstance(made, Table) and made.rows:
            self.write(self.folder / f"{name}.csv", made.csv())
            self.write(self.folder / f"{name}.tex", made.latex(name))
            return made.markdown()
        if isinstance(made, Picture):
            made.save(self.folder / name)
            self.written += [self.folder / f"{name}.{kind}" for kind in ("pdf", "png")]
            return f"![{markdown_text(title)}](figures/{name}.png)\n\n{markdown_text(made.caption)}"
        return ""

    def section(self, part: Part) -> str:
        made = part.make(self.results)
        title = made.title if isinstance(made, Table) else part.title
        body = self.show(part.name, made, title)
        if not body and part.name in ("table7", "figure1"):
            body = "This needs BART-base and Coref-Attention trained: `make reproduce`."
        return body and f"## {markdown_text(title)}\n\n{body}\n\nMade by notebook {part.notebook}."

    def remove_stale(self) -> None:
        """Only what an earlier report may have written, and nothing else in the folder."""
        parts = [*PAPER, *OF_ANY_CORPUS, *OF_ONE_GROUP, *WITHOUT_TRAINING]
        names = "|".join(["claims", "headline", *(part.name for part in parts)])
        for path in set(self.folder.glob("*")) - set(self.written):
            if re.fullmatch(rf"({names})(-\d+)?\.(csv|tex|pdf|png)", path.name):
                path.unlink()


def _write_paper_report(writer: Writer) -> None:
    results, root = writer.results, writer.root
    answer = headline(results)
    writer.show("headline", headline_table(results))
    plot = writer.show("headline", plots.headline_gains(results), "The paper's gains, and ours")
    writer.write(
        root / REPORT, "# Results", answer.rstrip(), plot, GUIDE, *map(writer.section, PAPER)
    )
    parts = [Part("claims", "14", claims_table), *_study_parts(results), *WITHOUT_TRAINING]
    opening = f"# Appendix to the results\n\nGenerated with [the results]({REPORT}). {FILES}"
    writer.write(root / APPENDIX, opening, *map(writer.section, parts))
    if (readme := root / "README.md").exists():
        writer.write(readme, HEADLINE.sub(lambda _: answer, readme.read_text("utf-8")))


def _write_corpus_report(writer: Writer) -> None:
    groups = (markdown_text(f"- {runs.source}: {runs.amount}.") for runs in writer.results.groups)
    scores = [part for part in PAPER if part.name in ("table2", "table4")]
    sections = map(writer.section, [*scores, *RATED, *_study_parts(writer.results)])
    writer.write(
        writer.root / REPORT, "# Results on your corpus", "\n".join(groups), FILES, *sections
    )


def write_report(results: Results, root: Path) -> list[Path]:
    """Returns the files written. A README in `root` gets the report's first screen too."""
    writer = Writer(results, root)
    if results.is_own_corpus:
        _write_corpus_report(writer)
    else:
        _write_paper_report(writer)
    writer.remove_stale()
    return sorted(writer.written)
