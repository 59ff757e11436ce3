import re
import shutil

import nbformat
import pytest
from conftest import REPOSITORY, as_text, tiny_settings

from corefsum import CorefsumError
from corefsum.evaluation.run import run
from corefsum.report.reported import MODELS
from corefsum.training.study import Study
from tools.pipeline import execute

NOTEBOOKS = sorted(REPOSITORY.glob("notebooks/*.ipynb"))
WRONG_ANSWER = """
spoil = {str: lambda a: "Maya calls Omar.", list: lambda a: a[::-1] if len(a) > 1 else a * 2}
answer = (0, 1, 1.1) if isinstance(answer, tuple) else answer
answer = (spoil | {tuple: tuple}).get(type(answer), lambda a: a + 1)(answer)
"""


def tagged(book, tag):
    (cell,) = (cell for cell in book.cells if tag in cell.metadata.get("tags", []))
    return cell


def test_the_course_has_fourteen_notebooks():
    assert [int(path.name[:2]) for path in NOTEBOOKS] == list(range(1, 15))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs_alone_and_marks_its_exercise(path, tiny, tmp_path):
    shutil.copytree(REPOSITORY / "results", tmp_path / "results")
    book = nbformat.read(path, as_version=4)
    check = tagged(book, "check").source
    solution = re.search(r"```python\n(.*)```", tagged(book, "solution").source, re.DOTALL)[1]
    refused = f"import pytest\nwith pytest.raises(AssertionError):\n    exec({check!r})"
    book.cells += map(nbformat.v4.new_code_cell, [solution, check, WRONG_ANSWER, refused])
    nbformat.write(book, copy := tmp_path / path.name)

    settings = as_text(tiny_settings(tiny, train_size=8))
    parameters = {"SETTINGS": settings}
    if path.name.startswith("11"):
        parameters["RATER"] = "a test"
        for name in MODELS:
            run(Study("demo", settings), name)
    if path.name.startswith("12"):
        parameters["TRAIN_CONTROLS"] = True
    execute([copy], tmp_path / "executed", {copy: parameters})
    executed = nbformat.read(tmp_path / "executed" / path.name, as_version=4)
    assert executed.cells[-3].outputs[-1].text == "Correct.\n"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_committed_outputs_are_there_small_and_clean(path):
    book = nbformat.read(path, as_version=4)
    code = [cell for cell in book.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code), "run make notebooks"
    assert all(output.get("name") != "stderr" for cell in code for output in cell.outputs)
    text = re.sub(r'"image/png": "[^"]*"', "", path.read_text())
    assert not re.search(r"/(home|root|tmp|work|Users)/|it/s|Warning", text)
    assert path.stat().st_size < 500_000


def test_unknown_parameter_stops_everything_before_any_work(tmp_path):
    first, second = NOTEBOOKS[:2]
    with pytest.raises(CorefsumError, match=f"{second.name} has no parameter SEED"):
        execute([first, second], tmp_path / "out", {first: {}, second: {"SEED": 1}})
    assert not (tmp_path / "out").exists()


def test_failed_notebook_is_named_with_its_cause(tmp_path):
    with pytest.raises(CorefsumError, match="01_data.ipynb failed: .*Unknown profile 'huge'"):
        execute(NOTEBOOKS[:1], tmp_path, {NOTEBOOKS[0]: {"PROFILE": "huge"}})
