import json

import pytest


def test_a_notebooks_pictures_get_their_description_or_their_heading_as_alt_text(tmp_path):
    site = pytest.importorskip("tools.site")
    cells = [{"cell_type": "markdown", "source": ["# Title\n", "## Training\n", "Some words."]}]
    for text in ("The loss at each step", "<Picture>"):
        outputs = [{"data": {"image/png": "", "text/plain": [text]}}]
        cells.append({"cell_type": "code", "metadata": {}, "outputs": outputs})
    (path := tmp_path / "book.ipynb").write_text(json.dumps({"cells": cells}))
    site.describe_pictures(path)
    _, *drawn = json.loads(path.read_text())["cells"]
    described = [cell["metadata"]["mystnb"]["image"]["alt"] for cell in drawn]
    assert described == ["The loss at each step", "A figure for: Training"]
