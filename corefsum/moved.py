"""Modules that were released under another name. Importing the old name gives the new module."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "corefsum.backbone": "corefsum.data.backbone",
    "corefsum.colours": "corefsum.coref.colours",
    "corefsum.coref.released": "corefsum.coref.authors_links",
    "corefsum.evaluation.released": "corefsum.evaluation.rescoring",
    "corefsum.messages": "corefsum.errors",
    "corefsum.model.checkpoint": "corefsum.training.checkpoint",
    "corefsum.model.dgl_graph": "corefsum.course.dgl_graph",
    "corefsum.records": "corefsum.evaluation.records",
    "corefsum.spreadsheet": "corefsum.data.spreadsheet",
    "corefsum.study": "corefsum.training.study",
    "corefsum.teaching": "corefsum.course.teaching",
    "corefsum.training.run": "corefsum.evaluation.run",
    "corefsum.widgets": "corefsum.course",
    "corefsum.widgets.explorer": "corefsum.course.explorer",
    "corefsum.widgets.rating_form": "corefsum.course.rating_form",
}


class Forwarder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


def forward_moved_modules() -> None:
    sys.meta_path.insert(0, Forwarder())
