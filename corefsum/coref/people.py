"""The people in a summary: whom in the dialogue each name means, and which names mean nobody."""

from collections import Counter
from itertools import dropwhile

from corefsum.coref import words
from corefsum.coref.clusters import Clusters, Span
from corefsum.coref.exchange import names_pattern
from corefsum.coref.rules import name_of, speaker_words
from corefsum.data.dialogue import Dialogue

# Words that a summary may capitalise without naming anyone.
OTHER_CAPITALS = """monday tuesday wednesday thursday friday saturday sunday january february march
july august september october november december today tomorrow tonight yesterday next last first
both everyone everybody someone somebody nobody neither none one two three each other others people
friends however although though since according apparently unfortunately finally later afterwards
meanwhile instead otherwise despite due during once only"""
NOT_NAMES = {*OTHER_CAPITALS.split(), *words.FUNCTION_WORDS, *words.PRONOUNS, *words.TITLES}


def people_in(summary: str, dialogue: Dialogue, clusters: Clusters) -> Clusters:
    """The names in a summary, in the places that their clusters have in the dialogue's list."""
    speaker_of = speaker_words(dialogue)
    names = [name_of(dialogue, cluster, speaker_of) or "" for cluster in clusters]
    named = set(names)
    names += [speaker for speaker in dialogue.speakers if speaker not in named]
    speakers, found = set(dialogue.speakers), []
    # A speaker may be called by a first name, if nobody else has it.
    first_names = Counter(name.partition(" ")[0] for name in set(names))
    for name in names:
        if name not in speakers:  # "friend Marcus" is written as "Marcus"
            name = " ".join(dropwhile(str.islower, name.split()))
        is_person = name in speakers or (name.istitle() and name.lower() not in words.PRONOUNS)
        first = name.partition(" ")[0]
        is_own = name in speakers and first_names[first] == 1 and _may_be_name(first.strip("."))
        forms = [form for form in ([name, first] if is_own else [name]) if form in summary]
        matches = names_pattern(forms).finditer(summary) if is_person and forms else ()
        found.append([match.span() for match in matches])
    return found


def strangers_in(summary: str, dialogue: Dialogue) -> list[Span]:
    """Capitalised words that the chat does not hold in any case: names that were made up."""
    said = set(words.WORD.findall(dialogue.text.lower()))
    return [
        word.span()
        for word in words.WORD.finditer(summary)
        if _may_be_name(word[0]) and word[0].lower() not in said
    ]


def _may_be_name(word: str) -> bool:
    return word.istitle() and word.isalpha() and word.lower() not in NOT_NAMES
