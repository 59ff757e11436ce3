"""Whom each cluster names while it grows, so that none comes to hold two people."""

from collections import defaultdict

from corefsum.coref.mentions import Mention
from corefsum.coref.names import Name, could_be_speaker, fullest, joined


class Referents:
    """Two speakers' own words may still share a cluster: that is for repair to mend."""

    def __init__(self) -> None:
        self.speakers: dict[int, set[str]] = defaultdict(set)
        self.names: dict[int, set[Name]] = defaultdict(set)
        # Repair will join a speaker's clusters, so their names must agree as well.
        self.other_names: dict[str, set[Name]] = defaultdict(set)

    def allows(self, mention: Mention, cluster: int) -> bool:
        names, speakers = self.names[cluster], self.speakers[cluster]
        if mention.name:
            if len(speakers) > 1 or joined(names, {mention.name}) is None:
                return False
            return all(self._fits({mention.name}, speaker) for speaker in speakers)
        if names and mention.speaker_meant and mention.speaker_meant not in speakers:
            return not speakers and self._fits(names, mention.speaker_meant)
        return True

    def add(self, mention: Mention, cluster: int) -> None:
        if mention.name:
            self.names[cluster] = fullest({*self.names[cluster], mention.name})
        if mention.speaker_meant:
            self.speakers[cluster].add(mention.speaker_meant)
        if names := self.names[cluster]:
            for speaker in self.speakers[cluster]:
                self.other_names[speaker] = fullest(self.other_names[speaker] | names)

    def _fits(self, names: set[Name], speaker: str) -> bool:
        agree = joined(self.other_names[speaker], names) is not None
        return agree and all(could_be_speaker(name, speaker) for name in names)
