"""Candidate mentions for the learned scorer: every tag, pronoun and content word."""

import re
from typing import NamedTuple

from corefsum.coref import words
from corefsum.coref.clusters import Span
from corefsum.coref.names import Name, names_in
from corefsum.coref.rules import speaker_tags, speaker_words, utterance_words
from corefsum.data.dialogue import Dialogue

# A pronoun's kind is the index of its class in `words.PRONOUN_CLASSES`.
FIRST, SECOND = 0, 1
TAG, NAME, PHRASE, OTHER = range(len(words.PRONOUN_CLASSES), len(words.PRONOUN_CLASSES) + 4)
KINDS = OTHER + 1
PRONOUN_KINDS = {word: kind for kind, group in enumerate(words.PRONOUN_CLASSES) for word in group}
NOT_WORDS = re.compile(r"<\w{1,20}>|https?://\S+")
MAX_MODIFIERS = 2


class Mention(NamedTuple):
    head: Span  # the word that the scorer reads
    span: Span  # the phrase that it stands for
    kind: int
    turn: int
    speaker_meant: str | None
    name: Name | None = None  # unless it surely means a speaker


def find_mentions(dialogue: Dialogue) -> list[Mention]:
    text, speaker_of = dialogue.text, speaker_words(dialogue)
    speaker_word_ends, names = dict(speaker_of.keys()), names_in(dialogue)
    skipped = {i for match in NOT_WORDS.finditer(text) for i in range(*match.span())}
    mentions = [
        Mention(span, span, TAG, turn, speaker)
        for turn, (span, speaker) in enumerate(speaker_tags(dialogue).items())
    ]
    found, covered = utterance_words(dialogue), 0
    matches = [word for _, word in found]
    for index, (turn, word) in enumerate(found):
        start, lower = word.start(), word[0].lower()
        is_clitic = lower in words.CLITICS and text[start - 1] in "'’`"
        if start < covered or start in skipped or is_clitic:
            continue
        head = span = (start, speaker_word_ends.get(start, word.end()))
        if lower in PRONOUN_KINDS:
            kind = PRONOUN_KINDS[lower]
        elif head in speaker_of:
            kind = NAME
        elif lower in words.FUNCTION_WORDS or lower.isdigit():
            continue
        else:
            span = _phrase(matches, index)
            kind = PHRASE if span[0] < start else NAME if word[0][0].isupper() else OTHER
        covered = head[1]
        name = None if head in speaker_of else names.get(span[1])
        mentions.append(Mention(head, span, kind, turn, speaker_of.get(head), name))
    return sorted(mentions)


def _phrase(matches: list[re.Match[str]], head: int) -> Span:
    """Extend a word back to its determiner, and a name over the capitalised words after it."""

    def joined(left: int) -> bool:
        if not 0 <= left < len(matches) - 1:
            return False
        return matches[left].string[matches[left].end() : matches[left + 1].start()] in (" ", "-")

    def is_content(index: int) -> bool:
        lower = matches[index][0].lower()
        return lower not in words.FUNCTION_WORDS and lower not in words.PRONOUNS

    first = last = head
    for index in range(head - 1, head - 2 - MAX_MODIFIERS, -1):
        if joined(index) and matches[index][0].lower() in words.DETERMINERS:
            first = index
        if not joined(index) or not is_content(index):
            break
    while last - head < MAX_MODIFIERS and joined(last) and is_content(last + 1):
        if not (matches[last][0].istitle() and matches[last + 1][0].istitle()):
            break
        last += 1
    return matches[first].start(), matches[last].end()
