"""The Makefile's targets: work through a list of runs, then run notebooks under papermill."""

import argparse
import os
import shlex
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat
import papermill
from papermill.exceptions import PapermillExecutionError
from traitlets.config import Config

from corefsum.errors import CorefsumError, exit_on_mistakes, first_line, notice
from corefsum.storage import write_text
from corefsum.study.study import Study

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
TARGETS = {
    "demo": range(1, 15),
    "notebooks": range(15),
    "reproduce": [*range(1, 13), 14],  # 13 makes no result
    "controls": [12, 14],
    "figures": [14],
}


def notebook(number: int) -> Path:
    return next(NOTEBOOKS.glob(f"{number:02}_*.ipynb"))


def execute(paths: Iterable[Path], folder: Path, parameters: dict[Path, dict[str, Any]]) -> None:
    paths = list(paths)
    for path in paths:  # papermill would only warn, and after the earlier notebooks had run
        if unknown := set(parameters[path]) - set(papermill.inspect_notebook(path)):
            raise CorefsumError(f"{path.name} has no parameter {min(unknown)}")
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        notice(f"== {path.name}")
        try:
            # Private sockets: over TCP, other users of the machine could read the kernel's traffic.
            with tempfile.TemporaryDirectory() as sockets:
                papermill.execute_notebook(
                    path,
                    folder / path.name,
                    parameters[path],
                    kernel_name="python3",
                    progress_bar=False,
                    stderr_file=sys.stderr,
                    config=Config(KernelManager={"transport": "ipc", "ip": f"{sockets}/kernel"}),
                )
        except PapermillExecutionError as error:
            raise CorefsumError(
                f"{path.name} failed: {error.ename}: {first_line(Exception(error.evalue))} "
                f"(the cell is marked in {folder / path.name})"
            ) from None
        except RuntimeError as error:
            raise CorefsumError(
                f"{path.name} failed: {first_line(error)}. If memory ran out, lower batch_tokens"
            ) from None


def publish(executed: Path, destination: Path) -> None:
    """Keep what a reader should see: no progress, timings, injected cells or live widgets."""
    book = nbformat.read(executed, as_version=4)
    book.cells = [cell for cell in book.cells if "injected-parameters" not in cell.metadata.tags]
    book.metadata = nbformat.read(destination, as_version=4).metadata
    count = 0
    for cell in book.cells:
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.tags else {}
        if cell.cell_type == "code":
            cell.execution_count = count = count + 1
            cell.outputs = [output for output in cell.outputs if _worth_keeping(output)]
            for output in cell.outputs:
                if "execution_count" in output:
                    output.execution_count = count
    write_text(destination, nbformat.writes(nbformat.from_dict(book)) + "\n")


def _worth_keeping(output: Any) -> bool:
    is_widget = "application/vnd.jupyter.widget-view+json" in output.get("data", {})
    return output.get("name") != "stderr" and not is_widget


def run_notebooks(numbers: Iterable[int], study: Study, overrides: str, seeds: list[int]) -> None:
    paths = [notebook(number) for number in numbers]
    parameters: dict[Path, dict[str, Any]] = {}
    for path in paths:
        parameters[path] = {"PROFILE": study.profile, "SETTINGS": overrides, "KEEP": study.keep}
        if "SEEDS" in papermill.inspect_notebook(path):
            parameters[path]["SEEDS"] = seeds
    execute(paths, study.scratch / "notebooks", parameters)
    notice(f"The executed notebooks are in {study.scratch / 'notebooks'}")
    print(study.root / "paper_results.md")


def pass_on_style(args: argparse.Namespace) -> None:
    """The kernels inherit these. They are checked now, and not after hours of training."""
    if not (args.width or args.font or args.style):
        return
    from corefsum.report.style import look_of

    look_of(args.width, args.font, args.style)
    file = Path(args.style).expanduser().resolve()
    given = {
        "WIDTH": args.width,
        "FONT": args.font,
        "STYLE": str(file) if file.is_file() else args.style,
    }
    os.environ.update({f"COREFSUM_FIGURE_{name}": value for name, value in given.items() if value})


def seeds_of(args: argparse.Namespace) -> list[int]:
    try:
        return [int(seed) for seed in words(args.seeds)] or [1]
    except ValueError:
        raise CorefsumError(f'Write seeds as SEEDS="1 2 3", not {args.seeds!r}') from None


def words(text: str) -> list[str]:
    return list(dict.fromkeys(text.replace(",", " ").split()))


def train_and_report(args: argparse.Namespace, overrides: str) -> None:
    from tools import queueing, selection  # they import torch, which other targets do without

    seeds = seeds_of(args)
    study, entries = selection.chosen(args, overrides, seeds, words(args.variants))
    if args.only:
        entries = queueing.matching(entries, words(args.only))
    if args.dry == "1":
        queueing.show(entries)
        return
    failed = queueing.work_through(entries)
    if not args.only:
        # A lesson would train its own model if that were missing.
        numbers = TARGETS["figures" if failed or args.variants else args.target]
        run_notebooks(numbers, Study(study.profile, overrides, keep=True), overrides, seeds)
    if failed:
        raise CorefsumError(f"Failed: {', '.join(failed)}. The same command tries only those again")


def run_target(args: argparse.Namespace) -> None:
    pass_on_style(args)
    overrides = args.set
    if args.backbone:
        overrides = f"{overrides} backbone={shlex.quote(args.backbone)}".strip()
    if args.target in ("reproduce", "controls"):
        train_and_report(args, overrides)
        return
    profile = args.profile or ("laptop" if args.target == "figures" else "demo")
    study = Study(profile, overrides, args.keep == "1")
    run_notebooks(TARGETS[args.target], study, overrides, seeds_of(args))
    if args.target == "notebooks":
        for path in map(notebook, TARGETS["notebooks"]):
            publish(study.scratch / "notebooks" / path.name, path)


def parser() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("target", choices=TARGETS)
    for name in words("profile set backbone seeds variants only width font style"):
        options.add_argument(f"--{name}", default="")
    for name in ("keep", "all", "dry"):
        options.add_argument(f"--{name}", choices=("", "0", "1"), default="")
    return options


if __name__ == "__main__":
    exit_on_mistakes(lambda: run_target(parser().parse_args()))
