"""The notebooks of the first release, without their outputs, run unchanged on today's library."""

import shutil
from importlib import import_module

import pytest
from conftest import REPOSITORY, as_text, tiny_settings

from corefsum.evaluation.run import run
from corefsum.moved import MOVED
from corefsum.report.reported import MODELS
from corefsum.training.study import Study
from tools.pipeline import execute

NOTEBOOKS = sorted(REPOSITORY.glob("tests/released/notebooks/*.ipynb"))


@pytest.mark.parametrize("old", MOVED)
def test_an_old_name_gives_the_very_same_module(old):
    assert import_module(old) is import_module(MOVED[old])


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_released_notebook_runs(path, tiny, tmp_path):
    shutil.copytree(REPOSITORY / "results", tmp_path / "results")
    settings = as_text(tiny_settings(tiny, train_size=8))
    parameters = {"SETTINGS": settings}
    if path.name.startswith("11"):
        parameters["RATER"] = "a test"
        for name in MODELS:
            run(Study("demo", settings), name)
    execute([path], tmp_path / "executed", {path: parameters})
    assert "Not attempted yet." in (tmp_path / "executed" / path.name).read_text()
