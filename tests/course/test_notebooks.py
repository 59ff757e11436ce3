import re
import shutil

import nbformat
import pytest
from conftest import REPOSITORY, as_text, tiny_settings
from nbformat.v4 import new_code_cell

from corefsum import CorefsumError
from corefsum.report.reported import MODELS
from corefsum.study.running import run
from corefsum.study.study import Study
from tools.pipeline import execute

NOTEBOOKS = sorted(REPOSITORY.glob("notebooks/[0-9]*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def tagged(book, tag):
    return [cell for cell in book.cells if tag in cell.metadata.get("tags", [])]


def printed(cell):
    return "".join(output.text for output in cell.outputs)  # a busy kernel sends a line in pieces


def shown(cell):
    streams = "".join(output.text for output in cell.outputs if output.get("name") == "stdout")
    return streams, [output.data for output in cell.outputs if "execution_count" in output]


def teaching_cells(book):
    """Those that neither train nor draw the stored results, which is where the time goes."""
    code = (cell for cell in book.cells if cell.cell_type == "code")
    untagged = (cell for cell in code if not cell.metadata.get("tags"))
    return [c for c in untagged if not re.search(r"\(results|\b(run|Results)\(", c.source)]


def executed(book, folder, **parameters):
    shutil.copytree(REPOSITORY / "results", folder / "results")
    nbformat.write(book, copy := folder / "copy.ipynb")
    execute([copy], folder / "executed", {copy: parameters})
    return nbformat.read(folder / "executed" / copy.name, as_version=4)


def test_the_course_is_a_first_page_and_fourteen_notebooks():
    assert [int(path.name[:2]) for path in NOTEBOOKS] == list(range(15))
    assert all(f"]({path.name})" in NOTEBOOKS[0].read_text() for path in NOTEBOOKS[1:])


@each_notebook
def test_notebook_leads_to_the_next_and_has_no_dead_link(path):
    cells = [c.source for c in nbformat.read(path, as_version=4).cells if c.cell_type == "markdown"]
    following = NOTEBOOKS[(NOTEBOOKS.index(path) + 1) % len(NOTEBOOKS)]
    assert f"]({following.name})" in cells[-1]
    for target in re.findall(r"\]\(([^)#]+)", "\n".join(cells)):
        assert (path.parent / target).exists()


@each_notebook
def test_notebook_runs_alone_accepts_its_solutions_and_any_cell_runs_again(path, tiny, tmp_path):
    book = nbformat.read(path, as_version=4)
    checks, solutions = tagged(book, "check"), tagged(book, "solution")
    assert len(checks) >= 2
    assert any("def " in cell.source for cell in solutions)
    # Backwards, so that each cell meets whatever all the later ones have left behind.
    repeats = [
        new_code_cell(cell.source, metadata={"repeats": cell.id})
        for cell in teaching_cells(book)[::-1]
    ]
    for check, solution in zip(checks, solutions, strict=True):
        assert re.fullmatch(rf'check\(\w+, "{path.name[:2]}\.\d"\)', check.source)
        code = re.search(r"```python\n(.*)```", solution.source, re.DOTALL)[1]
        book.cells.append(new_code_cell(code + check.source, metadata={"tags": ["solved"]}))
    book.cells += repeats

    parameters = {"SETTINGS": as_text(tiny_settings(tiny, train_size=8))}
    if path.name.startswith("11"):
        for name in MODELS:
            run(Study("demo", parameters["SETTINGS"]), name)
    if path.name.startswith("12"):
        parameters["TRAIN_CONTROLS"] = True
    book = executed(book, tmp_path, **parameters)
    assert all(printed(c).startswith("Not attempted") for c in tagged(book, "check"))
    assert all(printed(cell) == "Correct.\n" for cell in tagged(book, "solved"))
    first_time = {cell.id: cell for cell in book.cells}
    for cell in book.cells[-len(repeats) :]:
        assert shown(cell) == shown(first_time[cell.metadata.repeats]), cell.source
    # A saved widget reopens as an error, unless it is a form, whose note then takes its place.
    saved = [str(cell.get("outputs")) for cell in book.cells]
    assert all("chat-form-asleep" in outputs for outputs in saved if "widget-view" in outputs)


def test_notebook_13_only_reads_the_paths_that_the_reader_gives(tiny, tmp_path, monkeypatch):
    rows = (f"Ann: Call {n}.,Ann says {n}.\n" for n in range(5))
    own = {
        "export": ("chat.txt", "Zed: My own chat"),
        "corpus": ("own.csv", "messages,gist\n" + "".join(rows)),
    }
    book = nbformat.read(NOTEBOOKS[13], as_version=4)
    for variable, (name, text) in own.items():
        (tmp_path / name).write_text(text)
        (cell,) = (cell for cell in book.cells if cell.source.startswith(f"{variable} = sample_"))
        cell.source = re.sub(r"sample_\w+", repr(name), cell.source, count=1)
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")  # where JupyterLab starts a kernel
    saved = str(executed(book, tmp_path, SETTINGS=as_text(tiny_settings(tiny, train_size=8))))
    assert "Zed: My own chat" in saved
    assert "{'train': 3, 'validation': 1, 'test': 1}" in saved.replace("\\", "")
    assert all((tmp_path / name).read_text() == text for name, text in own.values())


@each_notebook
def test_committed_outputs_are_there_small_and_clean(path):
    book = nbformat.read(path, as_version=4)
    code = [cell for cell in book.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code), "run make notebooks"
    assert all(output.get("name") != "stderr" for cell in code for output in cell.outputs)
    text = re.sub(r'("image/png": "|base64,)[^"]*"', "", path.read_text())
    assert not re.search(r"/(home|root|tmp|work|Users)/|it/s|Warning", text)
    assert path.stat().st_size < 500_000


def test_under_papermill_a_notice_goes_to_the_log_and_a_mistake_is_one_line(tmp_path, capsys):
    code = "from corefsum.errors import *\nnotice('Left out')\nraise CorefsumError('No file')"
    book = nbformat.v4.new_notebook(cells=[new_code_cell(code)])
    book.metadata = nbformat.read(NOTEBOOKS[0], as_version=4).metadata
    with pytest.raises(CorefsumError, match="No file"):
        executed(book, tmp_path)
    assert "Left out" in capsys.readouterr().err
    said, error = nbformat.read(tmp_path / "executed/copy.ipynb", as_version=4).cells[-1].outputs
    assert (said.name, error.traceback) == ("stderr", ["CorefsumError: No file"])


def test_unknown_parameter_stops_everything_before_any_work(tmp_path):
    first, second = NOTEBOOKS[1:3]
    with pytest.raises(CorefsumError, match=f"{second.name} has no parameter SEED"):
        execute([first, second], tmp_path / "out", {first: {}, second: {"SEED": 1}})
    assert not (tmp_path / "out").exists()


def test_failed_notebook_is_named_with_its_cause(tmp_path):
    with pytest.raises(CorefsumError, match="01_data.ipynb failed: .*Unknown profile 'huge'"):
        execute(NOTEBOOKS[1:2], tmp_path, {NOTEBOOKS[1]: {"PROFILE": "huge"}})
