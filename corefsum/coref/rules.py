"""What the turn structure alone says about who is meant."""

import re
from collections import Counter, defaultdict

from corefsum.coref import words
from corefsum.coref.clusters import Clusters, Span, group
from corefsum.coref.names import could_be_speaker, names_in
from corefsum.data.dialogue import Dialogue

# "Will you come?" and "May I?" name nobody, whoever is in the chat.
MODAL_QUESTION = re.compile(r"(Will|May) (I|you|u|he|she|it|we|they|do|be|the)\b")
POSSESSIVE = re.compile(f"^({'|'.join(sorted(words.POSSESSIVES))}) ", re.IGNORECASE)


def speaker_tags(dialogue: Dialogue) -> dict[Span, str]:
    starts = zip(dialogue.turn_starts, dialogue.turns, strict=True)
    return {(start, start + len(turn.speaker)): turn.speaker for start, turn in starts}


def utterance_words(dialogue: Dialogue) -> list[tuple[int, re.Match[str]]]:
    """Each word outside the speaker tags, with the index of its turn."""
    return [
        (index, word)
        for index, (_, tag_end) in enumerate(speaker_tags(dialogue))
        for word in words.WORD.finditer(
            dialogue.text, tag_end, tag_end + len(": ") + len(dialogue.turns[index].text)
        )
    ]


def speaker_words(dialogue: Dialogue) -> dict[Span, str]:
    """Mentions that surely mean a speaker: the tags, I/me/my, and the speakers' names."""
    found, text, name_end = speaker_tags(dialogue), dialogue.text, 0
    bearer_of, whole_names = _bearers(dialogue), names_in(dialogue)
    # Thousands of names may share a first word, but they have few lengths.
    lengths = defaultdict(set)
    for name in bearer_of:
        if first := words.WORD.match(name):
            lengths[first[0]].add(len(name))
    for turn, word in utterance_words(dialogue):
        start = word.start()
        if start < name_end:
            continue
        if word[0].lower() in words.FIRST_PERSON:
            found[word.span()] = dialogue.turns[turn].speaker
        elif not MODAL_QUESTION.match(text, start):
            for length in sorted(lengths.get(word[0], ()), reverse=True):
                end = min(start + length, len(text))
                speaker, whole = bearer_of.get(text[start:end]), whole_names.get(end)
                if speaker is None or text[end : end + 1].isalnum():
                    continue
                # "Tom Jones" is not the speaker Tom Smith.
                if not whole or text[start:end] == speaker or could_be_speaker(whole, speaker):
                    found[start, end], name_end = speaker, end
                    break
    return found


def _bearers(dialogue: Dialogue) -> dict[str, str]:
    """Each name that only one speaker has, with that speaker."""
    bearers = defaultdict(set)
    for speaker in dialogue.speakers:
        for name in (speaker, speaker.split()[0]):
            if len(name) > 1 and (name == speaker or name.lower().strip(".") not in words.TITLES):
                bearers[name].add(speaker)
                bearers[name[0].upper() + name[1:]].add(speaker)
    return {
        name: speakers.pop()
        for name, speakers in bearers.items()
        if len(speakers) == 1 and name.lower() not in words.DETERMINERS
    }


def other_speakers(speakers: list[str]) -> list[str | None]:
    """For each turn, who last spoke before it, other than its own speaker."""
    others: list[str | None] = []
    for index, speaker in enumerate(speakers):
        if index == 0:
            others.append(None)
        else:
            others.append(others[-1] if speakers[index - 1] == speaker else speakers[index - 1])
    return others


def resolve_by_rules(dialogue: Dialogue) -> Clusters:
    """Speaker words go to their speaker, and "you" to the last other speaker."""
    labels = speaker_words(dialogue)
    addressees = other_speakers([turn.speaker for turn in dialogue.turns])
    second_speaker = next(iter(dialogue.speakers[1:]), None)  # whom the opening turns address
    for turn, word in utterance_words(dialogue):
        addressee = addressees[turn] or second_speaker
        if addressee and word[0].lower() in words.SECOND_PERSON:
            labels.setdefault(word.span(), addressee)
    return group(labels)


def name_of(dialogue: Dialogue, cluster: list[Span], speaker_of: dict[Span, str]) -> str | None:
    """What to call a cluster: its speaker, else a name in it, else its first phrase."""
    if speakers := Counter(speaker_of[span] for span in cluster if span in speaker_of):
        return speakers.most_common(1)[0][0]
    mentions = [dialogue.text[start:end] for start, end in cluster]
    # "my brother" would be another man in another speaker's turn, so it becomes "brother".
    phrases = [POSSESSIVE.sub("", m) for m in mentions if m.lower() not in words.PRONOUNS]
    return next((phrase for phrase in phrases if phrase.istitle()), next(iter(phrases), None))
