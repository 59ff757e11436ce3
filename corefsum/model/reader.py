"""From a dialogue and its clusters to the tokens that a model reads, whatever engine runs it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from corefsum.backbone.tokens import tokenize
from corefsum.coref.clusters import Clusters
from corefsum.coref.repair import STEPS
from corefsum.coref.resolvers import Resolved, resolve_all
from corefsum.data.dialogue import Dialogue
from corefsum.model.fusion import Fusion
from corefsum.model.hiding import hide_speakers
from corefsum.model.links import NO_LINK, shuffle_clusters, token_links
from corefsum.model.recipe import Recipe
from corefsum.model.variants import variant


class Example(NamedTuple):
    ids: list[int]
    links: list[int]
    labels: list[int]
    source_cut: int  # tokens that did not fit
    summary_cut: int
    false_labels: list[int] | None = None


def clusters_for(name: str, resolver: str, dialogues: Sequence[Dialogue]) -> Resolved:
    """The clusters that a variant reads."""
    fusion = variant(name)
    if not fusion.uses_links:
        return Resolved([[] for _ in dialogues])
    resolved = resolve_all(dialogues, resolver, STEPS if fusion.repairs_links else ())
    if not fusion.shuffles_links:
        return resolved
    pairs = zip(resolved.clusters, dialogues, strict=True)
    return resolved._replace(clusters=[shuffle_clusters(c, d.text) for c, d in pairs])


class Reader:
    tokenizer: Any
    frame: tuple[int, int]  # the ids of <s> and </s>
    recipe: Recipe
    fusion: Fusion
    batch_size = 8  # of `summarize`

    def count_tokens(self, text: str) -> int:
        return len(tokenize(self.tokenizer, text).ids)

    def example(self, dialogue: Dialogue, clusters: Clusters) -> Example:
        seen = dialogue, clusters
        text, clusters = self.fusion.rewrite(
            *(hide_speakers(*seen) if self.recipe.hide_speakers else seen)
        )
        source, n = tokenize(self.tokenizer, text), self.recipe.source_tokens - 2
        labels, summary_cut = self._labels(dialogue.summary or "")
        false, (bos, eos) = self.fusion.false_summary(dialogue), self.frame
        return Example(
            ids=[bos, *source.ids[:n], eos],
            links=[NO_LINK, *token_links(source, clusters, n), NO_LINK],
            labels=labels,
            source_cut=len(source.ids[n:]),
            summary_cut=summary_cut,
            false_labels=self._labels(false)[0] if false else None,
        )

    def examples(
        self, dialogues: Sequence[Dialogue], clusters: Sequence[Clusters]
    ) -> list[Example]:
        return [self.example(*pair) for pair in zip(dialogues, clusters, strict=True)]

    def _labels(self, summary: str) -> tuple[list[int], int]:
        """The tokens to write, and how many more did not fit."""
        ids = tokenize(self.tokenizer, " ".join(summary.split())).ids
        k, (bos, eos) = self.recipe.summary_tokens - 2, self.frame
        return [bos, *ids[:k], eos], len(ids[k:])

    def generate(self, examples: Sequence[Example]) -> list[str]:
        raise NotImplementedError

    def beams(self, examples: Sequence[Example]) -> list[list[str]]:
        """For each example, the texts that the search ended with, the likeliest first."""
        raise NotImplementedError

    def beams_of_batches(self, batches: Sequence[Sequence[Example]]) -> Iterator[list[list[str]]]:
        return map(self.beams, batches)

    def generate_batches(self, batches: Sequence[Sequence[Example]]) -> Iterator[list[str]]:
        return map(self.generate, batches)
