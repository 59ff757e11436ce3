"""Write `docs/reference.md` from the docstrings of the names that each package lists."""

import inspect
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import corefsum
from corefsum.report.table import markdown_text
from corefsum.storage import write_text

PAGE = Path(__file__).parents[1] / "docs/reference.md"
OPENING = """# Python reference

You can import each name below from the package that it stands under:

```python
from corefsum.model import cluster_mean
```

The notebooks use no other names. `corefsum.report`, `corefsum.course` and the ratings and intervals
of `corefsum.evaluation` need `pip install ".[notebooks]"`. `make reference` writes this page from
the docstrings.
"""


def _row(name: str, thing: Any) -> str:
    if not callable(thing):
        return f"| `{name}` | The constant `{thing!r}`. |"
    # A class without a docstring would show its parent's, or one that Python made up.
    if not (text := thing.__doc__) or text.startswith(f"{name}("):
        raise ValueError(f"{thing.__module__}.{name} needs a docstring")
    call = "" if inspect.isclass(thing) else f"({', '.join(inspect.signature(thing).parameters)})"
    pieces = " ".join(inspect.cleandoc(text).split()).split("`")
    pieces[::2] = map(markdown_text, pieces[::2])  # the others are code
    return f"| `{name}{call}` | {'`'.join(pieces)} |"


def _lines() -> Iterator[str]:
    yield OPENING
    packages = [f"corefsum.{one.name}" for one in iter_modules(corefsum.__path__) if one.ispkg]
    for package in map(import_module, ["corefsum", *packages]):
        yield f"## `{package.__name__}`\n\n{str(package.__doc__).splitlines()[0]}\n"
        yield "| Name | What it is |\n|---|---|"
        yield from (_row(name, getattr(package, name)) for name in package.__all__)
        yield ""


def reference() -> str:
    return "\n".join(_lines())


if __name__ == "__main__":
    write_text(PAGE, reference())
