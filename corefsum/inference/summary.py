"""A dialogue's summary or notes, and the ways in which it shows itself."""

from dataclasses import dataclass, field
from functools import cached_property

from corefsum.coref.clusters import Clusters
from corefsum.coref.colours import as_html, as_terminal
from corefsum.coref.people import people_in, strangers_in
from corefsum.coref.resolvers import resolve_all
from corefsum.coref.rules import speaker_tags
from corefsum.data.dialogue import Dialogue
from corefsum.inference.note_pages import (
    markdown_literal,
    notes_as_html,
    notes_as_markdown,
    notes_as_text,
)
from corefsum.inference.notes import Note


@dataclass(frozen=True, repr=False)
class Summary:
    """`text` is the whole summary, and `notes` are its sentences with the turns that they rest on.

    Where there is no summary, `text` is empty and `reason` says why.
    """

    dialogue: Dialogue
    parts: tuple[str, ...]  # several, if the model read the dialogue in several parts
    clusters: Clusters  # those that the model read, if it read the dialogue whole and as it is
    resolver: str | None = None  # for the colours, if it did not
    notes: list[Note] = field(default_factory=list)
    reason: str | None = None
    is_notes: bool = False  # whether the model took notes, or wrote running text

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
        if not self.resolver:
            return self.clusters
        return resolve_all([self.dialogue], self.resolver).clusters[0]

    def _people(self, text: str) -> Clusters:
        return people_in(text, self.dialogue, self._shown_clusters)

    def _warning(self) -> str:
        return f"Not in the chat: {', '.join(names)}" if (names := self.unknown_names) else ""

    def explained(self, in_colour: bool = False) -> str:
        """The chat and its summary, with each person marked alike in both."""
        chat = as_terminal(self.dialogue.text, self._shown_clusters, in_colour)
        summary = as_terminal(repr(self), self._people(repr(self)), in_colour)
        return f"{chat}\n\n{summary}\n{self._warning()}".rstrip()

    def markdown(self) -> str:
        """Decisions, then each person's actions, then the other notes."""
        if not self.notes:
            return f"{markdown_literal(repr(self))}\n"
        return notes_as_markdown(self.notes, self.dialogue)

    def html(self) -> str:
        """The same as HTML, in which a click on a note shows its turns."""
        if not self.notes:
            return as_html(repr(self), [])
        tags, found = speaker_tags(self.dialogue), self._shown_clusters
        named = self._people(self.text)
        people = [c for c, names in zip(found, named, strict=False) if names or tags.keys() & c]
        linked = {span for cluster in people for span in cluster}
        people += [[tag] for tag in tags if tag not in linked]
        return notes_as_html(self.notes, self.dialogue, people)

    def __repr__(self) -> str:
        if self.reason:
            return f"No summary: {self.reason}."
        return "\n".join(notes_as_text(self.notes, self.dialogue)) if self.is_notes else self.text

    def _repr_html_(self) -> str:
        if self.is_notes or self.reason:
            return self.html()
        flag = as_html(f"⚠ {warning}", []) if (warning := self._warning()) else ""
        return as_html(self.text, self._people(self.text)) + flag
