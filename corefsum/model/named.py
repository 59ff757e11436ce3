"""Our own fifth variant: write who is meant beside each personal pronoun."""

import re

from corefsum.coref import words
from corefsum.coref.clusters import Clusters
from corefsum.coref.rules import name_of, speaker_tags, speaker_words
from corefsum.data.dialogue import Dialogue
from corefsum.model.fusion import Fusion
from corefsum.model.hiding import SOMEONE

PERSONAL = words.FIRST_PERSON | words.SECOND_PERSON | words.HE | words.SHE
WITH_CLITIC = re.compile(r"\w+(['’]\w+)?")  # "I'll" stays in one piece


def write_names(
    dialogue: Dialogue, clusters: Clusters, name_format: str, nobody: str | None = None
) -> str:
    """The dialogue's text, with a name beside each personal pronoun, and each tag of `nobody`."""
    text, tags = dialogue.text, speaker_tags(dialogue)
    hidden = {span for span, speaker in tags.items() if speaker == nobody}
    speaker_of = {span: who for span, who in speaker_words(dialogue).items() if who != nobody}
    names = {
        start: name
        for cluster in clusters
        if (name := name_of(dialogue, [span for span in cluster if span not in hidden], speaker_of))
        for start, end in cluster
        if (start, end) in hidden
        or (text[start:end].lower() in PERSONAL and (start, end) not in tags)
    }

    def with_name(word: re.Match[str]) -> str:
        name = names.get(word.start())
        return name_format.format(pronoun=word[0], name=name) if name else word[0]

    return WITH_CLITIC.sub(with_name, text)


class Named(Fusion):
    uses_links = True

    def rewrite(self, dialogue: Dialogue, clusters: Clusters) -> tuple[str, Clusters]:
        nobody = SOMEONE if self.recipe.hide_speakers else None
        return write_names(dialogue, clusters, self.recipe.name_format, nobody), []
