"""One call to resolve a chat and one to summarize it, with results that display themselves."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, overload

from corefsum.chats.dialogues import as_dialogue, read_dialogues
from corefsum.coref.clusters import Clusters
from corefsum.coref.colours import as_html, as_terminal
from corefsum.coref.repair import STEPS
from corefsum.coref.resolvers import resolve_all
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError
from corefsum.inference.summary import Summary
from corefsum.settings import Overrides

Chat = str | Path | Dialogue  # a string is the chat's text, and a Path is its file
Model = str | Path | None
WORDINGS = ("mixed", "quoted", "written")  # of notes
SUMMARIZING = threading.Lock()  # threads share one model, which already uses every core


@dataclass(frozen=True, repr=False)
class Resolution:
    """`clusters` are lists of (start, end) in `dialogue.text`; the end is exclusive."""

    dialogue: Dialogue
    clusters: Clusters

    def __repr__(self) -> str:
        return as_terminal(self.dialogue.text, self.clusters, in_colour=False)

    def _repr_html_(self) -> str:
        return as_html(self.dialogue.text, self.clusters)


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
    summarizer. The options are `brief`, for actions and decisions alone; `wording`, of notes;
    `variant`, to allow your own code; `engine`; and settings such as `beams=4`.
    """
    if isinstance(chats, str | PathLike | Dialogue):
        return summarize([chats], model, **options)[0]
    dialogues, variant = [_one_dialogue(chat) for chat in chats], options.pop("variant", None)
    engine = options.pop("engine", "auto")
    style = {name: options.pop(name) for name in ("brief", "wording") if name in options}
    with SUMMARIZING:
        return Summaries(summaries_in_turn(dialogues, model, variant, options, engine, **style))


def summaries_in_turn(
    dialogues: Sequence[Dialogue],
    model: Model,
    variant: str | None,
    overrides: Overrides,
    engine: str,
    brief: bool = False,
    wording: str = "mixed",
) -> Iterator[Summary]:
    from corefsum.inference.loading import load_once  # torch takes seconds to import
    from corefsum.inference.summaries import Style, each_summary

    if wording not in WORDINGS:
        raise CorefsumError(f"Unknown wording {wording!r}; choose from {', '.join(WORDINGS)}")
    loaded = load_once(model, variant, overrides, engine)
    if brief and not loaded.is_shipped:
        raise CorefsumError("Only the shipped model tells actions and decisions from other notes")
    return each_summary(dialogues, loaded, Style(brief, wording))


def _one_dialogue(chat: Chat) -> Dialogue:
    if not isinstance(chat, PathLike):
        return as_dialogue(chat)
    dialogues = read_dialogues(chat)
    if len(dialogues) != 1:
        raise CorefsumError(f"{chat} holds {len(dialogues)} dialogues; use read_dialogues on it")
    return dialogues[0]
