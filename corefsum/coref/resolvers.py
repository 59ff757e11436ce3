"""One way in to every resolver: dialogues in, repaired character spans out."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import NamedTuple

from corefsum.coref.cache import cached
from corefsum.coref.clusters import Clusters
from corefsum.coref.repair import STEPS, Predict, resolve_and_repair
from corefsum.coref.rules import resolve_by_rules
from corefsum.coref.weights import WEIGHTS
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError, notice, progress

# Raise a number when that resolver's answers change: cached clusters and runs then go stale.
VERSIONS = {"default": 2, "rules": 2, "document": 2, "allennlp": 2, "released": 2}
SMALLEST_CORPUS = 3  # fewer dialogues than this may truly have no clusters


class Resolved(NamedTuple):
    clusters: list[Clusters]
    unaligned: int = 0  # dialogues that `released` passed on to the default resolver


def resolver_version(name: str) -> str:
    if name not in VERSIONS:
        raise CorefsumError(f"Unknown resolver {name!r}; choose from {', '.join(VERSIONS)}")
    version = f"{name}-{VERSIONS[name]}"
    if weights := WEIGHTS.get("default" if name == "released" else name):
        version += f"-{hashlib.sha256(weights.read_bytes()).hexdigest()[:12]}"
    return version


def resolve_all(
    dialogues: Sequence[Dialogue], resolver: str = "default", repair: Iterable[str] = STEPS
) -> Resolved:
    if resolver == "released":
        return _released(dialogues, _steps(repair))
    return Resolved(list(resolve_each(dialogues, resolver, repair)))


def resolve_each(
    dialogues: Sequence[Dialogue], resolver: str = "default", repair: Iterable[str] = STEPS
) -> Iterator[Clusters]:
    """Each dialogue's clusters, as soon as they are found. `repair` names one step or several."""
    steps, found_any = _steps(repair), False
    if resolver == "released":
        yield from _released(dialogues, steps).clusters
        return

    def watched(dialogue: Dialogue, separator: str) -> Clusters:
        nonlocal found_any
        clusters = predict(dialogue, separator)
        found_any = found_any or bool(clusters)
        return clusters

    with _predictor(resolver) as predict:
        for dialogue in progress(dialogues, "resolving"):
            yield resolve_and_repair(watched, dialogue, steps)
    # Checked before repair, which would hide the failure behind the speakers' clusters.
    if resolver == "allennlp" and not found_any and len(dialogues) >= SMALLEST_CORPUS:
        raise CorefsumError(
            f"AllenNLP found no cluster in {len(dialogues)} dialogues; "
            "its tokenizer files may not belong to its archive"
        )


def _steps(repair: Iterable[str]) -> tuple[str, ...]:
    steps = (repair,) if isinstance(repair, str) and repair else tuple(repair)
    for step in steps:
        if step not in STEPS:
            raise CorefsumError(f"Unknown repair step {step!r}; choose from {', '.join(STEPS)}")
    return steps


@contextmanager
def _predictor(name: str) -> Iterator[Predict]:
    version = resolver_version(name)
    if name == "rules":
        yield lambda dialogue, _: resolve_by_rules(dialogue)
    elif name == "allennlp":
        from corefsum.coref.spanbert import SpanBert

        with closing(SpanBert()) as spanbert, cached(spanbert, version) as predict:
            yield predict
    else:
        with cached(partial(_by_scorer, name=name), version) as predict:
            yield predict


def _by_scorer(dialogue: Dialogue, separator: str, name: str) -> Clusters:
    from corefsum.coref.scorer import resolve_by_scorer  # a cached answer needs no torch

    return resolve_by_scorer(dialogue, separator, name)


def _released(dialogues: Sequence[Dialogue], repair: tuple[str, ...]) -> Resolved:
    from corefsum.coref.authors_links import released_clusters

    if set(repair) != set(STEPS):
        raise CorefsumError("The authors released their links only after repair")
    aligned = [released_clusters(dialogue) for dialogue in progress(dialogues, "aligning")]
    missing = [d for d, clusters in zip(dialogues, aligned, strict=True) if clusters is None]
    if missing:
        notice(f"{len(missing)} dialogue(s) have no released links; the default resolver took them")
    stand_ins = iter(resolve_all(missing).clusters)
    return Resolved([next(stand_ins) if c is None else c for c in aligned], len(missing))
