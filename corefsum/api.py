"""One call to resolve a chat and one to summarize it, with results that display themselves."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import overload

from corefsum.coref.clusters import Clusters
from corefsum.coref.colours import as_html, as_terminal, people_in
from corefsum.coref.repair import STEPS
from corefsum.coref.resolvers import resolve_all
from corefsum.data.dialogue import Dialogue
from corefsum.data.reading import as_dialogue


@dataclass(frozen=True, repr=False)
class Resolution:
    """`clusters` are lists of (start, end) in `dialogue.text`; the end is exclusive."""

    dialogue: Dialogue
    clusters: Clusters

    def __repr__(self) -> str:
        return as_terminal(self.dialogue.text, self.clusters, in_colour=False)

    def _repr_html_(self) -> str:
        return as_html(self.dialogue.text, self.clusters)


@dataclass(frozen=True, repr=False)
class Summary:
    """`parts` has more than one summary when the chat was longer than the model's window."""

    dialogue: Dialogue
    parts: tuple[str, ...]
    clusters: Clusters

    @property
    def text(self) -> str:
        return " ".join(self.parts)

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return as_html(self.text, people_in(self.text, self.dialogue, self.clusters))


class Summaries(list[Summary]):
    def _repr_html_(self) -> str:
        return f"<ol>{''.join(f'<li>{summary._repr_html_()}</li>' for summary in self)}</ol>"


def resolve(
    chat: str | Dialogue, resolver: str = "default", *, repair: Iterable[str] = STEPS
) -> Resolution:
    """Find who and what each word means. `repair` names the steps of §3 to apply."""
    dialogue = as_dialogue(chat)
    return Resolution(dialogue, resolve_all([dialogue], resolver, tuple(repair)).clusters[0])


@overload
def summarize(chats: str | Dialogue, model: str | Path) -> Summary: ...  # type: ignore[overload-overlap]
@overload
def summarize(chats: Sequence[str | Dialogue], model: str | Path) -> list[Summary]: ...
def summarize(
    chats: str | Dialogue | Sequence[str | Dialogue], model: str | Path
) -> Summary | list[Summary]:
    """Summarize one chat, or a list of them, with the checkpoint in the folder `model`."""
    if isinstance(chats, str | Dialogue):
        return summarize([chats], model)[0]
    return Summaries(each_summary([as_dialogue(chat) for chat in chats], Path(model)))


def each_summary(dialogues: Sequence[Dialogue], folder: Path) -> Iterator[Summary]:
    from corefsum.model.inference import summarize_in_parts  # torch takes seconds to import

    return (Summary(*result) for result in summarize_in_parts(dialogues, folder))
