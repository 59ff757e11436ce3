import ast
import re
import shutil
import subprocess
import sys
from collections import Counter
from importlib import import_module
from importlib.metadata import distributions
from pkgutil import resolve_name

import pytest
from conftest import REPOSITORY
from packaging.specifiers import SpecifierSet

from corefsum import __version__
from tools.reference import PAGE, reference


def test_imports_follow_the_documented_layout():
    layout = (REPOSITORY / "docs/extending.md").read_text().split("## Layout")[1].split("##")[0]
    rows = re.findall(r"^\| (`.*?) \|", layout, re.MULTILINE)
    order = [name for row in rows for name in re.findall(r"`(\w+)", row)]
    package = REPOSITORY / "corefsum"
    for path in package.rglob("[a-z]*.py"):
        part = path.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("corefsum."):
                imported = node.module.split(".")[1]
                assert order.index(imported) <= order.index(part), f"{path} imports {imported}"


@pytest.mark.parametrize("program", ["micromamba", "mamba", "conda"])
def test_make_finds_whichever_conda_is_installed(tmp_path, program):
    (tmp_path / program).touch(mode=0o755)
    command = [shutil.which("make"), "--dry-run", "--always-make", "allennlp"]
    planned = subprocess.check_output(command, cwd=REPOSITORY, env={"PATH": str(tmp_path)})
    assert f"{tmp_path / program} env create" in planned.decode()


def test_every_pin_installs_on_the_oldest_python_that_we_name():
    pins = re.findall(r"^(\S+)==(\S+)", (REPOSITORY / "constraints.txt").read_text(), re.MULTILINE)
    installed = [d for d in distributions() if (d.name, d.version) in pins]
    needs = {d.name: SpecifierSet(d.metadata.get("Requires-Python", "")) for d in installed}
    assert needs and [name for name in needs if "3.11.0" not in needs[name]] == []


def test_an_old_python_is_refused_before_anything_is_built(tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(REPOSITORY / name, tmp_path)
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 10, 9)")
    command = [shutil.which("make"), "setup", f"PYTHON={sys.executable}"]
    done = subprocess.run(command, cwd=tmp_path, env={"PYTHONPATH": "."}, capture_output=True)
    assert done.returncode and b"older than Python 3.11" in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_the_method_can_be_read_in_one_sitting():
    paths = [REPOSITORY / "corefsum/coref/repair.py", *REPOSITORY.glob("corefsum/model/*.py")]
    assert sum(len(path.read_text().splitlines()) for path in paths) < 1000


def test_the_citation_names_this_version():
    assert f"\nversion: {__version__}\n" in (REPOSITORY / "CITATION.cff").read_text()


def test_no_two_files_share_a_name():
    paths = [
        p for folder in ("corefsum", "tools") for p in (REPOSITORY / folder).rglob("[a-z]*.py")
    ]
    assert [name for name, count in Counter(p.name for p in paths).items() if count > 1] == []


def test_notebooks_import_from_a_few_packages_and_never_from_their_files():
    packages = {f"corefsum.{p.parent.name}" for p in REPOSITORY.glob("corefsum/*/__init__.py")}
    for path in REPOSITORY.glob("notebooks/*.ipynb"):
        imports = re.findall(r"(?:from|import) (corefsum[\w.]*)", path.read_text())
        assert set(imports) <= {"corefsum", *packages} and len(set(imports)) <= 6, path.name
    assert len(packages) < 12


def test_no_listed_name_is_hidden_by_a_file_of_that_name():
    for door in REPOSITORY.glob("corefsum/*/__init__.py"):
        names = import_module(f"corefsum.{door.parent.name}").__all__
        assert not {path.stem for path in door.parent.glob("*.py")} & set(names)


def test_importing_every_package_loads_no_heavy_library():
    rooms = ", ".join(
        f"corefsum.{p.parent.name}" for p in REPOSITORY.glob("corefsum/*/__init__.py")
    )
    program = (
        f"import sys, {rooms}; print({{'torch', 'transformers', 'pandas'}} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_the_reference_page_is_fresh():
    assert PAGE.read_text("utf-8") == reference(), "run make reference"


@pytest.mark.parametrize(
    "name",
    [
        "corefsum.data.corpora:samsum",
        "corefsum.evaluation.human:faceval_summaries",
        "corefsum.evaluation.rating_analysis:analyse_labels",
        "corefsum.evaluation.rating_analysis:export_labels",
        "corefsum.evaluation.rating_analysis:read_labels",
        "corefsum.evaluation.rating_sheet:collect_sheets",
        "corefsum.evaluation.rating_sheet:write_sheet",
        "corefsum.evaluation.ratings:RatingStudy",
        "corefsum.evaluation.records:read_record",
        "corefsum.model.fusion:Fusion",
        "corefsum.model.fusion:Source",
        "corefsum.model.links:cluster_mean",
        "corefsum.report.results:Results",
        "corefsum.report.study_tables:differences",
    ],
)
def test_an_import_that_a_released_manual_shows_still_works(name):
    assert callable(resolve_name(name))


def test_set_up_never_erases_an_environment_that_it_did_not_make(tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(REPOSITORY / name, tmp_path)
    (own := tmp_path / ".venv/mine").mkdir(parents=True)
    command = [shutil.which("make"), "setup", f"PYTHON={sys.executable}"]
    done = subprocess.run(command, cwd=tmp_path, env={}, capture_output=True)
    assert done.returncode and b"move or delete it" in done.stdout and own.exists()
