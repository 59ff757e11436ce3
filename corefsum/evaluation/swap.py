"""What passes the swap test without reading the dialogue."""

from collections.abc import Iterable

from corefsum.coref.exchange import exchangeable_pair, names_pattern
from corefsum.data.dialogue import Dialogue


def swap_baseline(dialogues: Iterable[Dialogue]) -> dict[str, bool]:
    """By id: does the true summary name the earlier of its two exchanged speakers first?"""
    return {
        dialogue.id: names_pattern(pair).findall(dialogue.summary or "")[0] == pair[0]
        for dialogue in dialogues
        if (pair := exchangeable_pair(dialogue))
    }
