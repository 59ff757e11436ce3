"""The positive control: a dialogue in which only the links say who is speaking."""

from dataclasses import replace

from corefsum.coref.clusters import Clusters, group, label
from corefsum.data.dialogue import Dialogue, Turn

SOMEONE = "Someone"


def hide_speakers(dialogue: Dialogue, clusters: Clusters) -> tuple[Dialogue, Clusters]:
    """Each tag after a speaker's first reads `Someone`, and each mention keeps its cluster."""
    turns, heard = [], set()
    for speaker, text in dialogue.turns:
        turns.append(Turn(SOMEONE if speaker in heard else speaker, text))
        heard.add(speaker)
    hidden = replace(dialogue, turns=tuple(turns))

    def moved(position: int) -> tuple[int, int]:
        """Where a character now stands. One in a hidden tag has become the whole tag."""
        turn = dialogue.turn_at(position)
        old, new = dialogue.turns[turn].speaker, turns[turn].speaker
        offset, start = position - dialogue.turn_starts[turn], hidden.turn_starts[turn]
        if new != old and offset < len(old):
            return start, start + len(new)
        start += offset + len(new) - len(old)
        return start, start + 1

    carried = ([(moved(start)[0], moved(end - 1)[1]) for start, end in one] for one in clusters)
    return hidden, group(label(carried))
