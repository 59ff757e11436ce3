"""Where each app puts the time, the name and the words, and which of its lines are not speech.

A layout is written as regular expressions over whole lines. In them a space stands for any gap,
`\\n` for a line break with any blank lines, and a word in braces for its entry in `PARTS`.
One space is `\\x20`, and one line break `\\x0a`.
"""

from functools import cache
from typing import NamedTuple

import regex

from corefsum.chats.days import CLOCK, DAY, GAP, NEAR_DAY
from corefsum.chats.speakers import COLON, PARTICLES
from corefsum.errors import CorefsumError

_DATED = rf"(?:{DAY}|{NEAR_DAY}),?(?: at)?(?:{GAP}+|T){CLOCK}(?:Z| ?[+-]\d\d:?\d\d| UTC)?"
_TO, _SECONDS = r" ?(?:--?>|[-–,]) ?", r"\d{1,6}\.\d{1,3}s?"
_WORD, _CAPITAL = r"[^\s:：]{1,80}+", r"(?!\d+[./-]\d)[^\s:\p{Ll}—|•·][^\s:]{0,40}+"
_END = r"(?<![?!]|\p{Ll}{3}\.)"  # but "Jr." may end a name
SOUND = r"(?i:applause|crosstalk|inaudible|laugh|music|noise|pause|silence|sigh|unintelligible)"
NOTHING = "(?!)"
ROLES = ("header", "also", "skip", "loose")
PARTS = {
    "time": rf"(?:(?P<time>{_DATED}|{CLOCK})(?:{_TO}{CLOCK})?+"
    rf"|(?P<time>{_SECONDS}){_TO}{_SECONDS})",
    "stamp": r"[\[(]?{time}[\])]?",
    "dated": rf"(?P<time>{_DATED})",
    "elapsed": r"(?P<time>\d\d?:\d\d:\d\d(?:[.,]\d+)?)",
    "spoken": r"(?:\d\d? (?:hour|minute|second)s? ?){1,3}",
    "day": rf"[-— ]*(?P<day>{DAY})[-— ]*",
    "speaker": r"(?P<speaker>[^\s:][^:\t\n]{0,99}?)",
    # Up to six words that are no date and end no sentence.
    "heading": rf"(?!.{{140}})\[?(?!{DAY})"
    rf"(?P<speaker>(?:{_WORD} ){{0,5}}?[^\s:]{{1,80}}?){_END}\]?",
    # With nothing around it to mark it, a name is one word, or has capitals.
    "name": rf"(?P<name>(?!(?:[AP]M|—|{DAY}|{NEAR_DAY}),?(?!\S))(?P<speaker>{_CAPITAL}"
    rf"(?: (?:{_CAPITAL}|{PARTICLES})){{1,5}}|{_WORD})){_END}",
    "text": r"(?P<text>.*)",
    "words": r"(?P<words>.+)",  # they go on with the speaker above
    # A speaker inside `words` may prove to be the start of a sentence.
    "label": rf"(?P<speaker>{_WORD}(?: +{_WORD}){{0,5}}){GAP}*+{COLON}",
    "turn": r"(?P<words>{label}{text})",
    "inner": rf"(?!{SOUND})(?P<speaker>[^\s:\[\]()][^:\n\[\]()]{{0,60}})",
    "cue": r"(?P<words>(?:- ?|>> ?)?(?:[\[(]{inner}[\])]:|[\[(](?=\p{Lu}){inner}[\])] (?=\S)"
    r"|(?![<\[]){label}){text})",
}


class Layout(NamedTuple):
    header: str  # opens a message; the layout with the most of these is chosen
    also: str = NOTHING  # other lines that open a message, or go on with one
    skip: str = NOTHING  # lines that are not speech
    merges: bool = True  # one speaker's consecutive messages are one turn


_ZOOM_WORDS = ("From to", "Von an", "De à|a|para", "Da a", "Van aan|naar", "Od do")
_FROM_AND_TO = "|".join(
    rf"{before} (?P<speaker>[^:\x0a]{{1,99}}) (?i:{after}) .{{1,100}}?"
    for before, after in map(str.split, _ZOOM_WORDS)
)
_NICK = r"<\x20?[@+%&~]?(?P<speaker>[^\s<>]+(?: [^\s<>]+){0,2})>:?(?: {text})?"
_IRC_ACTION = (
    r"(?:{stamp} )?\* (?P<speaker>\S+) (?!has (joined|left|quit)|is now|sets mode|\(){text}"
)
_IRC_EVENT = r"---.*?(?P<day>\w{3} \d\d \d{4})|(?:{stamp} |(?:={3}|\*{1,4}|-!-|-+>|<-+|---) ).*"
_WINDOW = (  # what is copied along with the messages from an app's window
    r"\d+ repl(?:y|ies)|Last reply .*|(?:\d+ \w+ ago)?View thread|:[\w+:-]+:\n\d+|\(edited\)"
    r"|(?:{day}|Today|Yesterday|New|\w+day, \w+ \d+\w\w)(?=\n(?:.*\n)?.*\d:\d\d.{0,4}$)"
)
_SIGNAL_FIELDS = r"(?:\n(?:(?:Sent|Received|Attachment|Reaction|Edited): |>).*)*"

TYPED = Layout(r"(?:(?:{dated}|{elapsed})\n)?{turn}", merges=False)
VOICES = Layout(r"(?:-->{time}\n)?<v (?P<speaker>.+?)>{text}", r"(?:-->{time}\n)?{words}")
CUES = Layout(r"-->{time}\n{cue}", r"{cue}|(?:-->{time}\n)?{words}")
# Of two layouts that fit equally well, the earlier is chosen.
LAYOUTS = {
    "Zoom's chat": Layout(
        rf"(?<!\t){{time}}(?: (?:{_FROM_AND_TO}|From {{speaker}} ?):|\t{{speaker}}:(?=\t|$))"
        "{text}",
        merges=False,
    ),
    "IRC": Layout("{stamp} ?" + _NICK, _IRC_ACTION, _IRC_EVENT, merges=False),
    "LINE, WeeChat": Layout(
        r"{time}\t(?![-<=*]+>?\t)[@+]?{speaker}\t{text}", skip=r"{day}|{time}\t.*", merges=False
    ),
    "KakaoTalk on a phone": Layout(
        r"{dated}, {speaker} :{text}", skip=r"{day}|{dated}(?:[:,] .*)?", merges=False
    ),
    "KakaoTalk on a computer": Layout(
        r"\[{speaker}\] \[{time}\] {text}",
        skip=r"{day}|(?!I |We ).{1,60} (?:invited .{1,80}|(?:joined|left) this chatroom)\.",
        merges=False,
    ),
    "iMessage": Layout(
        r"(?<!\x20|\S\x0a)(?=\w{3} \d+, \d{4} \d+:\d+:){dated}(?: \(.*\))?\n{speaker}",
        skip=r"(?<=\x20{4}).+|Tapbacks:|Reactions:|This message responded to an .*|{dated} .+"
        r"|Sent with (?:Balloons|Confetti|Echo|Fireworks|Gentle|Invisible Ink|Lasers|Loud|Slam)",
        merges=False,
    ),
    "Signal": Layout(
        r"From: {speaker}\n(?:Type: (?:incoming|outgoing)\n)?Sent: {time}" + _SIGNAL_FIELDS,
        skip=r"(?<!\S\x0a)(?:From: .*\n)?Type: [a-z\d-]+$" + _SIGNAL_FIELDS,
        merges=False,
    ),
    "Teams' window": Layout(
        r"{speaker}\n?{spoken}{time}(?:\n\g<speaker> {spoken})?",
        r"(?P<name>{heading}) (?P<time>{spoken})",
        r"\p{Lu}{1,3}(?=\n.*\n?{spoken}\d+:)",
    ),
    "Slack's window": Layout(
        r"(?<!:\d\d(?:.[AP]M)?\x0a)(?:(?<!\S\x0a){heading}|{name}|{heading}(?=\n\S+ [AP]M$))"
        r"(?:\n?(?::[\w+-]+:|APP))?\n"
        r"(?:(?<=\x20)|(?=\S+ [AP]M$))(?:{time}|(?P<time>\d+ \w+ ago))",
        r"{time}",
        _WINDOW,
    ),
    "time, name, words": Layout(
        r"{stamp}(?: [-–|] |:? |(?<=[\])])){cue}", r"{stamp}:?(?: {words})?|{cue}"
    ),
    "name, time, words": Layout(
        r"{speaker} ?[\[(]{time}[\])]:{text}", r"[\[(]{time}[\])]:?{words}?"
    ),
    "name, colon, time, words": Layout(
        r"{speaker}: (?:{elapsed}|[\[(]{time}[\])]|{time}(?=\t|\x20\x20)|(?=0?0:){time})"
        r"(?: {text})?",
        r"{speaker}: {time}(?: {text})?|{turn}",
    ),
    "time above typed lines": Layout(r"(?!.*[AP]M$)(?!{day}){stamp}:?\n{cue}", r"{stamp}:?|{cue}"),
    "name and time above words": Layout(
        r"(?=.*\d:)"
        r"{heading}(?:,?(?:\t|\x20\x20| [-–—|•·] |(?<=\]) ) ?{time}|[,:]? [\[(]{time}[\])]):?"
        r"|{heading}(?:\n(?:OP|APP|BOT))?\n— {time}",
        r"{stamp}:?|\[{time}\]{words}",
        _WINDOW,
    ),
    "time and name above words": Layout(
        r"(?:[\[(]{time}[\])] |{time}(?:\t|\x20\x20| [-–—|•·] ) ?){heading}(?: \(pinned\))?:?"
    ),
    "name, space, time": Layout(r"{name}\x20{time}:?", r"{stamp}:?", _WINDOW),
    "time, space, name": Layout(r"{time}\x20{name}:?"),
    "name above time": Layout(r"{name}\n{stamp}:?"),
    "time above name": Layout(r"{stamp}:?\n{name}"),
    "<name> words": Layout(_NICK, _IRC_ACTION, r"(?:={3}|\*{3}|-!-|\*) .*", merges=False),
    "[name] words": Layout(r"(?P<words>\[{inner}\](?!\():?{text})", merges=False),
    "(name) words": Layout(r"(?P<words>\({inner}\):?{text})", merges=False),
}
# What programs write around a chat, whatever its layout: Discord's exporter, Meet, Teams, Otter.
FRAME = regex.compile(
    r"(?m)^(?:=+\n(?=Guild: |Exported \d)(?:.+\n){1,8}?=+"
    r"|\{(?:Attachments|Embed|Reactions|Stickers)\}(?:\n.+)*"
    r"|[#*_ ]*(?:(?:Transcription|Meeting|Session) ended after \d+:|This editable transcript was).*"
    r"|(?:People can also change the text after it was created\.|Transcribed by \S+)"
    r"|(?!I |We )[^:\n]{1,80} (?:started|stopped) transcription)$"
)


def given_layout(template: str) -> Layout:
    """A user's layout, in which all but the words in braces is taken literally."""
    parts = {
        "{speaker}": r"(?P<speaker>\S.{0,99}?)",
        "{time}": r"(?:{time}|(?P<time>.{0,30}?\d.{0,30}?))",
        "{text}": "{text}",
        "{skip}": ".{0,200}?",
        r"\n": r"\n",
        r"\t": r"\t",
    }
    tokens = regex.findall(r"\{\w*\}|\\[nt]| +|.", template.strip().replace("\n", r"\n"))
    unknown = [token for token in tokens if regex.match(r"\{.", token) and token not in parts]
    if unknown or tokens.count("{speaker}") != 1 or tokens.count("{text}") > 1:
        raise CorefsumError(
            f"--layout needs one {{speaker}}, and may have {{time}}, {{text}} and {{skip}}, as in "
            f"'[{{time}}] <{{speaker}}> {{text}}'; it was {template!r}"
        )
    literal = {token: regex.escape(token, literal_spaces=True) for token in tokens}
    header = "".join(parts.get(token, literal[token]) for token in tokens)
    header = regex.sub(r" +\{text\}$", "(?: {text})?", regex.sub(" +", " ", header))
    events = r"\[{time}\].*" if template.startswith("[{time}]") else NOTHING
    return Layout(header, skip=events, merges=False)


@cache
def compiled(layout: Layout) -> "regex.Pattern[str]":
    """Every line that is not blank is in one match, and in the group of one of the `ROLES`."""
    roles = zip(ROLES, [layout.header, layout.also, layout.skip, ".+"], strict=True)
    pattern = "|".join(f"(?P<{role}>{lines})" for role, lines in roles)
    pattern = pattern.replace(r"\n", r"(?:\n\s*+)").replace(" ", f"(?:{GAP}++)")
    while (filled := regex.sub(r"\{([a-z]+)\}", lambda part: PARTS[part[1]], pattern)) != pattern:
        pattern = filled
    absent = "(?!)(?P<text>)(?P<time>)(?P<day>)(?P<words>)(?P<name>)"  # so that every group exists
    return regex.compile(rf"(?m)^{GAP}*+(?:{pattern}|{absent})$")
