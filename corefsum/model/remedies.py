"""Two additions to `named`, aimed at summaries that exchange the speaker and the addressee."""

from corefsum.coref.clusters import Clusters
from corefsum.coref.exchange import swap_names
from corefsum.coref.rules import other_speakers
from corefsum.data.dialogue import Dialogue
from corefsum.model.named import Named


class Addressed(Named):
    """Each turn says whom it answers: `Ann to Bob: …`."""

    def rewrite(self, dialogue: Dialogue, clusters: Clusters) -> tuple[str, Clusters]:
        text, _ = super().rewrite(dialogue, clusters)
        speakers = [turn.speaker for turn in dialogue.turns]
        before, after = other_speakers(speakers), other_speakers(speakers[::-1])[::-1]
        lines, turn = text.split("\n"), 0
        for index, (speaker, said) in enumerate(dialogue.turns):
            if addressee := before[index] or after[index]:
                lines[turn] = f"{speaker} to {addressee}{lines[turn].removeprefix(speaker)}"
            turn += 1 + said.count("\n")
        return "\n".join(lines), []


class Margin(Named):
    """The reference must be likelier, by a margin, than itself with two names exchanged."""

    def false_summary(self, dialogue: Dialogue) -> str | None:
        return swap_names(dialogue)
