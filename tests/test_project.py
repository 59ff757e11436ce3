import ast
import re
import shutil
import subprocess

import pytest
from conftest import REPOSITORY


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
