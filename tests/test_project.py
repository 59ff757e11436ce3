import ast
import re
import shutil
import subprocess
import sys
from importlib.metadata import distributions

import pytest
from conftest import REPOSITORY
from packaging.specifiers import SpecifierSet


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
