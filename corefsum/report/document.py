"""Write `paper_results.md`, its appendix and `figures/`, from `results/` alone."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from corefsum.report import (
    analysis_tables,
    chat_figures,
    diagrams,
    experiments,
    link_tables,
    paper_tables,
    plots,
    study_tables,
    summarizer_tables,
)
from corefsum.report.claims import claims_table
from corefsum.report.headline import headline_table, short_answer
from corefsum.report.length_effect import baselines_in_words, precision_by_length
from corefsum.report.planted_check import planted_links
from corefsum.report.positive_control import hidden_speakers
from corefsum.report.results import Results
from corefsum.report.style import Picture, styled
from corefsum.report.table import Table, markdown_text
from corefsum.storage import write_text

REPORT, APPENDIX = "paper_results.md", "paper_results_appendix.md"
KINDS = {Table: {"csv": "CSV", "tex": "LaTeX"}, Picture: {"pdf": "PDF", "png": "PNG"}}
VERDICTS = (
    "A gain is **confirmed** if its interval lies above zero, and **contradicted** if it lies "
    "below. It is **not found** if the interval includes zero and excludes the paper's gain, and "
    "otherwise **unclear**."
)
GUIDE = f"""{VERDICTS} The [appendix]({APPENDIX}) has a verdict on each of the paper's claims, and
our other studies. *Reported* figures are printed in the paper, *rescored* ones are computed here
from what others released, and *ours* come from our own runs. [The gallery](figures/README.md) has
every table and figure, with a caption that explains each label."""
OBJECTIONS = """## What could change the answer

The paper's authors could object to our study in five ways. Each has an experiment, whose settings
and reading were fixed before it was run."""
GALLERY = """# Tables and figures

Each caption can stand alone in another article. The LaTeX files need `booktabs` and `tabularx`."""
HEADLINE = re.compile(r"(?<=<!-- headline -->\n).*?(?=<!-- /headline -->)", re.DOTALL)


class Part(NamedTuple):
    name: str  # of its files
    notebook: str
    make: Callable[..., Table | Picture | None]


GAINS = [
    Part("rouge2_gains", "14", headline_table),
    Part("rouge2_gains", "14", plots.headline_gains),
]
BY_LENGTH = Part("precision_by_length", "10", precision_by_length)
EXPERIMENTS = [
    Part("gain_by_epoch", "12", plots.gain_by_epoch),
    Part("authors_links", "12", experiments.authors_links),
    Part("hidden_speakers", "12", hidden_speakers),
    Part("planted_links", "12", planted_links),
]
PAPER = [
    Part("table1_samsum", "01", paper_tables.table1),
    Part("table2_rouge", "10", paper_tables.table2),
    Part("table3_large_models", "10", paper_tables.table3),
    Part("table4_lengths", "10", paper_tables.table4),
    Part("table5_ratings", "11", paper_tables.table5),
    Part("table6_errors", "11", paper_tables.table6),
    Part("table7_examples", "11", paper_tables.table7),
    Part("figure1_examples", "11", chat_figures.figure1),
    Part("figure2_repair", "02", chat_figures.figure2),
    Part("figure3_clusters", "02", chat_figures.figure3),
    Part("figure4_gnn", "06", diagrams.figure4),
    Part("figure5_attention", "07", diagrams.figure5),
    Part("figure6_probe", "04", plots.figure6),
    Part("figure7_transformer", "08", diagrams.figure7),
]
CLAIMS = Part("claims", "14", claims_table)
OF_ANY_CORPUS = [
    Part("runs", "10", study_tables.run_list),
    Part("other_studies", "10", paper_tables.other_studies),
    Part("differences", "10", study_tables.differences),
    Part("seeds", "10", study_tables.seeds),
    Part("gain_by_size", "10", plots.gain_by_size),
    Part("forced_length", "10", study_tables.forced_length),
    Part("py_rouge", "14", partial(paper_tables.table2, scorer="py-rouge")),
    Part("swap_test", "11", link_tables.swap_test),
    Part("controls", "12", link_tables.controls),
    Part("controls", "12", plots.controls_plot),
    Part("link_use", "12", link_tables.link_use),
]
OF_ONE_GROUP = [
    Part("lengths", "10", plots.lengths),
    Part("gain_by_group", "10", plots.gain_by_group),
    Part("lambda", "12", plots.lambda_curves),
]
WITHOUT_TRAINING = [
    Part("resolvers", "02", analysis_tables.resolvers_table),
    Part("probe", "04", analysis_tables.probe_table),
    Part("summarizer_trials_rouge", "09", summarizer_tables.trial_scores),
    Part("summarizer_trials_errors", "09", summarizer_tables.trial_reading),
    Part("summarizer_peers_errors", "14", summarizer_tables.peer_reading),
    Part("faceval", "11", analysis_tables.faceval_table),
    Part("dialsummeval", "11", analysis_tables.dialsummeval_table),
]


def _study_parts(results: Results) -> Iterator[Part]:
    """Plots show the headline study, and again each group that has a model not yet shown."""
    yield from (*OF_ANY_CORPUS, *OF_ONE_GROUP)
    shown = set(results.lead.models if results.lead else ())
    for runs, model in results.judged_models:
        if model not in shown:
            shown, suffix = shown | set(runs.models), re.sub(r"\W+", "_", model).strip("_")
            for name, notebook, make in OF_ONE_GROUP:
                yield Part(f"{name}_with_{suffix}", notebook, partial(make, runs=runs))


class Writer:
    def __init__(self, results: Results, root: Path) -> None:
        self.results, self.root, self.folder = results, root, root / "figures"
        self.written: list[Path] = []
        self.gallery: list[str] = []

    def write(self, path: Path, *paragraphs: str) -> None:
        write_text(path, "\n\n".join(filter(None, paragraphs)).rstrip("\n") + "\n")
        self.written.append(path)

    def section(self, part: Part, level: int = 2) -> str:
        """Write its files, and return its Markdown. With nothing to show, there is none."""
        made, stem = part.make(self.results), self.folder / part.name
        if isinstance(made, Table) and made.rows:
            self.write(stem.with_suffix(".csv"), made.csv())
            self.write(stem.with_suffix(".tex"), made.latex(part.name))
        elif isinstance(made, Picture):
            made.save(stem)
            self.written += [stem.with_suffix(f".{kind}") for kind in KINDS[Picture]]
        else:
            return ""
        title = markdown_text(made.title if isinstance(made, Table) else made.heading)

        def shown(folder: str, words: str, level: int) -> str:
            path = folder + part.name
            body = made.grid() if isinstance(made, Table) else f"![{title}]({path}.png)"
            files = ", ".join(f"[{n}]({path}.{kind})" for kind, n in KINDS[type(made)].items())
            heading = f"{'#' * level} {title}\n\n" if level else ""
            origin = f"{files}. Made by notebook {part.notebook}."
            return f"{heading}{body}\n\n{markdown_text(words)}\n\n{origin}"

        self.gallery.append(shown("", made.caption, 2))
        return shown("figures/", made.note, level)

    def remove_stale(self) -> None:
        """Only what an earlier report may have written, and nothing else in the folder."""
        parts = [*GAINS, BY_LENGTH, *EXPERIMENTS, *PAPER, CLAIMS, *OF_ANY_CORPUS, *WITHOUT_TRAINING]
        names = [part.name for part in parts] + [rf"{p.name}(_with_\w+)?" for p in OF_ONE_GROUP]
        for path in set(self.folder.glob("*")) - set(self.written):
            if re.fullmatch(rf"({'|'.join(names)})\.(csv|tex|pdf|png)", path.name):
                path.unlink()


def _write_paper_report(writer: Writer) -> None:
    results, root, section = writer.results, writer.root, writer.section
    answer, baselines = short_answer(results), baselines_in_words(results)
    opening = ["# Results", answer, *(section(part, 0) for part in GAINS), GUIDE]
    why = [baselines and "## Why the paper may have seen a gain", baselines, section(BY_LENGTH, 0)]
    checks = [OBJECTIONS, experiments.objections(results), *(section(p, 3) for p in EXPERIMENTS)]
    writer.write(root / REPORT, *opening, *why, *checks, *map(section, PAPER))
    parts = [CLAIMS, *_study_parts(results), *WITHOUT_TRAINING]
    heading = f"# Appendix to the results\n\nThis supports [the results]({REPORT}). {VERDICTS}"
    writer.write(root / APPENDIX, heading, *map(section, parts))
    if (readme := root / "README.md").exists():
        screen = f"{answer}\n\n{headline_table(results).markdown()}\n\n{VERDICTS}\n"
        writer.write(readme, HEADLINE.sub(lambda _: screen, readme.read_text("utf-8")))


def _write_corpus_report(writer: Writer) -> None:
    groups = (markdown_text(f"- {runs.about}") for runs in writer.results.groups)
    scores = [
        part for part in PAPER if part.name.startswith(("table2", "table4", "table5", "table6"))
    ]
    sections = map(writer.section, [GAINS[1], *scores, *_study_parts(writer.results)])
    writer.write(writer.root / REPORT, "# Results on your corpus", "\n".join(groups), *sections)


def write_report(
    results: Results,
    root: Path,
    width: float | None = None,
    font: str | None = None,
    style: str | Path | None = None,
) -> list[Path]:
    """Returns the files written. A README in `root` gets the short answer too.

    Every figure takes the `width` in inches, the `font` and the matplotlib `style`. The defaults
    are `COREFSUM_FIGURE_WIDTH`, `COREFSUM_FIGURE_FONT` and `COREFSUM_FIGURE_STYLE`.
    """
    given = {"width": width, "font": font, "style": style}
    look = {k: v or os.environ.get(f"COREFSUM_FIGURE_{k.upper()}") for k, v in given.items()}
    writer = Writer(results, root)
    styled(_write_corpus_report if results.is_own_corpus else _write_paper_report)(writer, **look)
    writer.write(writer.folder / "README.md", GALLERY, *writer.gallery)
    writer.remove_stale()
    return sorted(writer.written)
