"""One call to resolve a chat and one to summarize it, with results that display themselves."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, overload

from corefsum.chats.dialogues import as_dialogue, read_dialogues
from corefsum.coref.clusters import Clusters
from corefsum.coref.colours import as_html, as_terminal
from corefsum.coref.people import people_in, strangers_in
from corefsum.coref.repair import STEPS
from corefsum.coref.resolvers import resolve_all
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError

Chat = str | Path | Dialogue  # a string is the chat's text, and a Path is its file
Model = str | Path | None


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
    clusters: Clusters  # those that the model read
    resolver: str | None = None  # for the colours, when the model read none

    @property
    def text(self) -> str:
        return " ".join(self.parts)

    @property
    def unknown_names(self) -> list[str]:
        """Names that are in the summary and not in the chat."""
        text = self.text
        return [*dict.fromkeys(text[a:b] for a, b in strangers_in(text, self.dialogue))]

    @cached_property
    def _shown_clusters(self) -> Clusters:
        return resolve(self.dialogue, self.resolver).clusters if self.resolver else self.clusters

    def _people(self) -> Clusters:
        return people_in(self.text, self.dialogue, self._shown_clusters)

    def _warning(self) -> str:
        return f"Not in the chat: {', '.join(names)}" if (names := self.unknown_names) else ""

    def explained(self, in_colour: bool = False) -> str:
        """The chat and its summary, with each person marked alike in both."""
        chat = as_terminal(self.dialogue.text, self._shown_clusters, in_colour)
        summary = as_terminal(self.text, self._people(), in_colour)
        return f"{chat}\n\n{summary}\n{self._warning()}".rstrip()

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        flag = as_html(f"⚠ {warning}", []) if (warning := self._warning()) else ""
        return as_html(self.text, self._people()) + flag


class Summaries(list[Summary]):
    def _repr_html_(self) -> str:
        return f"<ol>{''.join(f'<li>{summary._repr_html_()}</li>' for summary in self)}</ol>"


def resolve(chat: Chat, resolver: str = "default", *, repair: Iterable[str] = STEPS) -> Resolution:
    """Find who and what each word means. `repair` names the steps of §3 to apply."""
    dialogue = _one_dialogue(chat)
    return Resolution(dialogue, resolve_all([dialogue], resolver, repair).clusters[0])


@overload
def summarize(chats: Chat, model: Model = None, **options: Any) -> Summary: ...
@overload
def summarize(chats: Sequence[Chat], model: Model = None, **options: Any) -> list[Summary]: ...
def summarize(
    chats: Chat | Sequence[Chat], model: Model = None, **options: Any
) -> Summary | list[Summary]:
    """Summarize one chat, or a list of them.

    `model` is a checkpoint, any sequence-to-sequence folder or Hub id, or by default the shipped
    summarizer. The options are `variant`, to allow your own code, `engine`, and settings such as
    `beams=4`.
    """
    if isinstance(chats, str | PathLike | Dialogue):
        return summarize([chats], model, **options)[0]
    dialogues, variant = [_one_dialogue(chat) for chat in chats], options.pop("variant", None)
    engine = options.pop("engine", "auto")
    return Summaries(each_summary(dialogues, model, variant, options, engine))


def each_summary(
    dialogues: Sequence[Dialogue], model: Model, variant: str | None, overrides: Any, engine: str
) -> Iterator[Summary]:
    from corefsum.inference.loading import load_model
    from corefsum.inference.parts import summarize_in_parts  # torch takes seconds to import

    loaded = load_model(model, variant, overrides, engine)
    for dialogue, parts, clusters in summarize_in_parts(dialogues, loaded):
        lacks_colours = len(parts) == 1 and not loaded.fusion.uses_links
        resolver = loaded.recipe.any_chat_resolver if lacks_colours else None
        yield Summary(dialogue, parts, clusters, resolver)


def _one_dialogue(chat: Chat) -> Dialogue:
    if not isinstance(chat, PathLike):
        return as_dialogue(chat)
    dialogues = read_dialogues(chat)
    if len(dialogues) != 1:
        raise CorefsumError(f"{chat} holds {len(dialogues)} dialogues; use read_dialogues on it")
    return dialogues[0]
