"""What each resolver and each repair step is worth (§3)."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from corefsum.backbone.pretrained import load_tokenizer
from corefsum.backbone.tokens import tokenize
from corefsum.coref import friends
from corefsum.coref.agreement import against_gold, against_links
from corefsum.coref.clusters import Clusters
from corefsum.coref.repair import STEPS, count_faults
from corefsum.coref.resolvers import resolve_all, resolver_version
from corefsum.data.corpora import chats_to_resolve, running_example, samsum
from corefsum.data.dialogue import Dialogue
from corefsum.model.links import token_links

STAGES: dict[str, tuple[str, tuple[str, ...]]] = {
    "rules": ("rules", STEPS),
    "document": ("document", ()),
    **{f"+ {step}": ("document", STEPS[: count + 1]) for count, step in enumerate(STEPS)},
    "default, unrepaired": ("default", ()),
    "default": ("default", STEPS),
}


def scorer_versions() -> list[str]:
    """The versions of the resolvers that are measured."""
    return [resolver_version(name) for name in ("rules", "document", "default")]


def total_faults(dialogues: Sequence[Dialogue], resolved: Sequence[Clusters]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for dialogue, clusters in zip(dialogues, resolved, strict=True):
        total.update(count_faults(dialogue, clusters))
    return dict(total)


def measure_resolvers() -> dict[str, Any]:
    """On SAMSum's test split and on episodes of Friends, none of which the scorer has seen."""
    test, scenes = samsum()["test"], friends.scenes(friends.HELD_OUT_EPISODES)
    links, stages = resolve_all(test, "released").clusters, {}
    for stage, (resolver, steps) in STAGES.items():
        on_test = resolve_all(test, resolver, steps).clusters
        on_scenes = resolve_all([scene.dialogue for scene in scenes], resolver, steps).clusters
        stages[stage] = {
            "links": against_links(test, on_test, links),
            "gold": against_gold(scenes, on_scenes),
            "faults": total_faults(test, on_test),
            "errors_by_scene": [
                against_gold([scene], [clusters])["all pairs"]["errors"]
                for scene, clusters in zip(scenes, on_scenes, strict=True)
            ],
        }
    return {"stages": stages, "authors_faults": total_faults(test, links), "scenes": len(scenes)}


def resolve_bundled() -> dict[str, Any]:
    """What the figures draw, so that drawing them needs no model."""
    dialogues = chats_to_resolve()
    ids = [dialogue.id for dialogue in dialogues]
    before, after, default = (
        dict(zip(ids, resolve_all(dialogues, *STAGES[stage]).clusters, strict=True))
        for stage in ("document", "+ merge", "default")
    )
    example, tokenizer = running_example(), load_tokenizer()
    tokens = tokenize(tokenizer, example.text)
    return {
        "before": before,
        "after": after,
        "default": default,
        "tokens": [tokenizer.decode([token]) for token in tokens.ids],
        "links": token_links(tokens, default[example.id]),
    }
