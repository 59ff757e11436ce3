"""Which records may be compared with each other."""

from collections.abc import Sequence
from typing import Any

from corefsum.errors import notice
from corefsum.evaluation.records import Record
from corefsum.report.runs import as_setting
from corefsum.settings import OPERATIONAL, Settings
from corefsum.storage import digest

SHARED = ("study", "data_sha256", "method_version", "input_format", "backbone_revision")


def _conditions(record: Record) -> dict[str, Any]:
    """What compared runs must share. A setting that an older record lacks had its default."""
    settings = Settings().model_dump() | record.run["settings"]
    shared = {name: settings[name] for name in settings.keys() - OPERATIONAL - {"precision"}}
    return shared | {key: record.run[key] for key in SHARED}


def _resolver(record: Record) -> str | None:
    return record.run.get("resolver_version")


def comparable(records: Sequence[Record]) -> list[list[Record]]:
    """A run that reads no links has no resolver, and joins the runs of each one."""
    alike: dict[str, list[Record]] = {}
    for record in records:
        alike.setdefault(digest(_conditions(record)), []).append(record)
    return [
        _each_seed_once([record for record in group if _resolver(record) in (None, version)])
        for group in alike.values()
        for version in sorted(set(filter(None, map(_resolver, group))), reverse=True) or [""]
    ]


def _each_seed_once(records: Sequence[Record]) -> list[Record]:
    """A copy of a run is no new seed, and would make seeds look as if they agreed."""
    first: dict[tuple[str, int], Record] = {}
    for record in records:
        if (
            first.setdefault((record.variant, record.seed), record).predictions
            != record.predictions
        ):
            notice(f"{record} is stored twice with different summaries; only the first is reported")
    return list(first.values())


def what_differs(groups: Sequence[Sequence[Record]]) -> list[dict[str, Any]]:
    """For each group, its conditions that are not the same in them all."""
    each = [
        _conditions(group[0])
        | {"resolver_version": next(filter(None, map(_resolver, group)), None)}
        for group in groups
    ]
    for conditions in each:
        conditions["data_sha256"] = digest(conditions["data_sha256"])[:6]
    names = sorted({name for one in each for name in one})
    names = [name for name in names if any(one.get(name) != each[0].get(name) for one in each)]
    return [{name: one.get(name) for name in names} for one in each]


def differences_in_words(groups: Sequence[Sequence[Record]]) -> list[list[str]]:
    """Of a resolver's version, such as "default-2-c8ce", only the parts that differ are named."""
    each = what_differs(groups)
    versions = [(one.pop("resolver_version", None) or "").split("-") for one in each]
    common, said = set.intersection(*map(set, versions)), []
    for one, version in zip(each, versions, strict=True):
        marks = [as_setting(*mark) for mark in one.items()]
        if own := "-".join(part for part in version if part not in common):
            marks.append(f"resolver version {own}")
        said.append(marks)
    return said
