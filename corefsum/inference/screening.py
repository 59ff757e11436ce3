"""Chats that the shipped model must not be given, since it would invent a summary."""

import re

import pycld2

from corefsum.coref import words
from corefsum.data.dialogue import Dialogue

NOT_SPEECH = re.compile(
    r"https?://\S+|www\.\S+|<[^<>]{1,60}>|\b\w+ omitted\b|\S+ \(file attached\)|:\w+:|\[\w+\]", re.I
)
CHATTER = """aha ah ahh alright bye cheers cool fine good great gtg ha hah hahaha hehe hm hmm k kk
lmao morning nah nice night nope np omg ooh right rofl sure thank thx ttyl ty wow xd xx xxx yay yea
yep yo yup"""
COMMON = words.FUNCTION_WORDS | words.PRONOUNS | set(CHATTER.split())
FEWEST_WORDS = 3  # other than the common ones
COMMON_SHARE = 0.3  # English chats have more. It overrules the detector, which slang misleads.
SAMPLE = 20_000  # characters, spread over the chat, from which its language is judged


def has_little_to_say(dialogue: Dialogue) -> bool:
    return len(set(words.WORD.findall(_speech(dialogue).lower())) - COMMON) < FEWEST_WORDS


def is_english(dialogue: Dialogue) -> bool:
    speech = _speech(dialogue)
    said = re.findall(r"[^\W\d_]+", speech.lower())
    if sum(word in COMMON or word in words.CLITICS for word in said) >= COMMON_SHARE * len(said):
        return True
    readable = "".join(filter(str.isprintable, speech))  # the detector refuses control characters
    _, _, [(_, code, *_), *_] = pycld2.detect(readable, isPlainText=True, bestEffort=True)
    return code in ("en", "sco") or (code == "un" and speech.isascii())  # Scots, or unknown


def _speech(dialogue: Dialogue) -> str:
    turns = dialogue.turns[:: len(dialogue.text) // SAMPLE + 1]
    return NOT_SPEECH.sub(" ", " ".join(turn.text[:SAMPLE] for turn in turns))
