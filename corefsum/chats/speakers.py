"""Tell a speaker's name from other words before a colon."""

import regex

from corefsum.data.dialogue import Turn

UNKNOWN = "Unknown"  # the speaker of a message that names none
PARTICLES = "al|bin|da|de|del|den|der|di|la|le|of|van|von"
# A colon in a time, a smiley or a URL starts no turn.
COLON = r"(?!(?<=\b\d\d?):\d[\d:]|(?<=\s):['-]?(?:[()*/|]|[DPpOo3]\b))[:：](?!//)"
SPEAKER_AND_TEXT = regex.compile(rf"([^:：]{{1,80}}+){COLON}(.*)")
LOWER_CASE_WORD = regex.compile(rf"(?<!\S)(?!(?:{PARTICLES})\b)\p{{Ll}}")
TITLE = regex.compile(
    r"(?i)#+ |(attendees|channel|chat|conversation|date|duration|export(ed)?|generated|guild"
    r"|location|meeting|participants|recorded|report|saved|source|speakers|subject|title|topic"
    r"|transcript)\b"
)
FIELD = regex.compile(
    r"(?i)address|attachment|blocked|blockers?|cc|date|doing|done|edit|from|link|next|note|p\.?s\.?"
    r"|reaction|received|sent|status|subject|time|today|to ?do|tomorrow|type|url|when|where"
    r"|yesterday"
)
SENTENCE = regex.compile(
    r"(?i),|^[-*•>(#]|^\d+[.)]|\b(i|you|he|she|it|we|they|this|these|that|what|here|there"
    r"|is|are|was|were|be|ha[sd]|have|do|will|sa(id|ys?)|wrote|need|bring|see|so|but|then|also|if|as"
    r"|for|to|by|like|not|please|things?|list|link|time|address|news|plan|idea|question|answer"
    r"|notes?|example|title|export(ed)?|log|date|transcript|saved|history)\b|^and "
)


def split_at_colon(line: str, max_words: int = 6) -> Turn | None:
    match = SPEAKER_AND_TEXT.fullmatch(line)
    if not match or not 0 < len(words := match[1].split()) <= max_words:
        return None
    return Turn(" ".join(words), match[2].strip())


def is_name(words: str) -> bool:
    """True of "Ann Lee", "bob" and "big sis", and false of "Note" and "the plan is"."""
    if FIELD.fullmatch(words) or regex.search("[!?;]", words):
        return False
    return has_capitals(words) or not SENTENCE.search(words)


def has_capitals(words: str) -> bool:
    """One word needs none, as in a nickname."""
    return " " not in words or not LOWER_CASE_WORD.search(words)


def is_typed_turn(line: str) -> bool:
    turn = split_at_colon(line)
    return bool(turn and is_name(turn.speaker) and not TITLE.match(turn.speaker))
