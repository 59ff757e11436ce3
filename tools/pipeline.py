"""Run the notebooks under papermill, for the Makefile's targets."""

import argparse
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
# What a dialogue costs BART-base on a CPU, as GFLOP at the machine's best matrix-multiply rate.
TRAINING_COST, TESTING_COST, VALIDATION_COST = 110, 190, 70
GPU_SECONDS = 0.012  # to train on a dialogue; there the work is too small to reach that rate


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


def estimated_hours(study: Study, runs: int) -> float:
    from corefsum.backbone.device import device_type
    from corefsum.backbone.precision import matmul_gflops

    settings = study.settings
    train, validation, test = map(len, study.corpus.values())
    selecting = TESTING_COST * settings.epochs if settings.selection == "rouge2" else 0
    cost = train * settings.epochs * TRAINING_COST + test * TESTING_COST
    cost += validation * (VALIDATION_COST + selecting)
    rate = (
        TRAINING_COST / GPU_SECONDS
        if device_type() == "cuda"
        else matmul_gflops(settings.precision)
    )
    return runs * cost * (3 if "large" in settings.backbone else 1) / rate / 3600


def run_target(args: argparse.Namespace) -> None:
    profile = args.profile or ("laptop" if args.target == "figures" else "demo")
    trains = args.target in ("reproduce", "controls")
    if trains and not args.profile:
        from corefsum.backbone.device import device_type

        profile = "paper" if device_type() == "cuda" else "laptop"
    overrides = f"{args.set} backbone={args.backbone}".strip() if args.backbone else args.set
    study = Study(profile, overrides, args.keep == "1")
    try:
        seeds = [int(seed) for seed in args.seeds.replace(",", " ").split()] or [1]
    except ValueError:
        raise CorefsumError(f'Write seeds as SEEDS="1 2 3", not {args.seeds!r}') from None
    if trains:
        runs = len(seeds) * 5 if args.target == "reproduce" else len(seeds) * 4 + 2
        hours = estimated_hours(study, runs)
        notice(f"Profile {profile}: {runs} runs, roughly {hours:.1f} hours if none is done yet")
    paths = [notebook(number) for number in TARGETS[args.target]]
    parameters: dict[Path, dict[str, Any]] = {}
    for path in paths:
        parameters[path] = {"PROFILE": profile, "SETTINGS": overrides, "KEEP": study.keep}
        if "SEEDS" in papermill.inspect_notebook(path):
            parameters[path]["SEEDS"] = seeds
    if args.target == "controls":
        parameters[notebook(12)]["TRAIN_CONTROLS"] = True
    execute(paths, study.scratch / "notebooks", parameters)
    if args.target == "notebooks":
        for path in paths:
            publish(study.scratch / "notebooks" / path.name, path)
    notice(f"The executed notebooks are in {study.scratch / 'notebooks'}")
    print(study.root / "paper_results.md")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    for option in ("profile", "set", "backbone", "seeds"):
        parser.add_argument(f"--{option}", default="")
    parser.add_argument("--keep", choices=("", "0", "1"), default="")
    exit_on_mistakes(lambda: run_target(parser.parse_args()))
