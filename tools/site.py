"""Render the notebooks as they are stored, the results and the docs as a static site."""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

REPOSITORY = Path(__file__).parents[1]
SECTIONS = {
    "The course": "notebooks/[0-9]*",
    "The results": "paper_results*\nfigures/README",
    "The manual": "docs/*",
    "Rating": "notebooks/rate",
    "Upgrading": "CHANGELOG",
}
COPIED = (
    "README.md",
    "CHANGELOG.md",
    "LICENSE",
    "notebooks/*.png",
    "paper_results*.md",
    "notebooks/*.ipynb",
    "docs/*",
    "figures/*",
)
CONFIGURATION = {
    "project": "corefsum",
    "html_title": "Coreference-aware dialogue summarization",
    "html_theme": "furo",
    "html_show_copyright": False,
    "html_static_path": ["static"],
    "html_css_files": ["site.css"],
    "extensions": ["myst_nb"],
    "nb_execution_mode": "off",
    "nb_merge_streams": True,
    "myst_enable_extensions": ["dollarmath"],
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 4,
    "exclude_patterns": ["README.md"],  # it becomes the index
}
STYLE = """
div.cell_output .text_html { overflow-x: auto }
div.cell_output table { font-size: 0.8em }
div.cell_output :is(td, th) { vertical-align: top; padding: 0.2em 0.6em }
div.cell_output thead tr, div.cell_output tbody tr:nth-child(even) { background: #8882 }
table.docutils { font-size: 0.85em }
table.docutils td.text-right { white-space: nowrap }
@media (max-width: 46em) {
  table.docutils { font-size: 0.75em }
  table.docutils td { white-space: nowrap }
  table.docutils td:is(:first-child, :nth-child(2), :last-child) { white-space: normal }
  table.docutils td:last-child:not(.text-right) { min-width: 14em }
  article :is(td, th):first-child { min-width: 9em; max-width: 45vw; overflow-wrap: anywhere }
  article h1 { font-size: 1.8em; margin-top: 0.5rem }
}
"""


def describe_pictures(notebook: Path) -> None:
    """Give each picture its stored description as alt text, or else its section's heading."""
    book, heading = json.loads(notebook.read_text("utf-8")), notebook.stem
    for cell in book["cells"]:
        if cell["cell_type"] == "markdown":
            heading = [heading, *re.findall(r"^#+ (.*)", "".join(cell["source"]), re.MULTILINE)][-1]
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "image/png" in data:
                text = "".join(data.get("text/plain", "<"))
                alt = f"A figure for: {heading}" if text.startswith("<") else text
                cell["metadata"]["mystnb"] = {"image": {"alt": alt}}
    notebook.write_text(json.dumps(book), "utf-8")


def build(destination: Path) -> int:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder)
        for path in (path for pattern in COPIED for path in REPOSITORY.glob(pattern)):
            copy = source / path.relative_to(REPOSITORY)
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(path, copy)
        for notebook in source.glob("notebooks/*.ipynb"):
            describe_pictures(notebook)
        menus = "".join(
            f"\n```{{toctree}}\n:caption: {caption}\n:glob:\n:hidden:\n\n{pages}\n```\n"
            for caption, pages in SECTIONS.items()
        )
        (source / "index.md").write_bytes((source / "README.md").read_bytes() + menus.encode())
        (source / "conf.py").write_text("".join(f"{k} = {v!r}\n" for k, v in CONFIGURATION.items()))
        (source / "static").mkdir()
        (source / "static/site.css").write_text(STYLE)
        return build_main(
            ["--quiet", "--doctree-dir", f"{folder}/.trees", folder, str(destination)]
        )


if __name__ == "__main__":
    site = REPOSITORY / "build/site"
    shutil.rmtree(site, ignore_errors=True)
    if failed := build(site):
        sys.exit(failed)
    print(site / "index.html")
