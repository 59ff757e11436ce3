"""Text as apps write it, with all that they put around the words. Every example is invented."""

import pytest

from corefsum import CorefsumError, read_dialogues
from corefsum.chats.dialogues import as_dialogue
from corefsum.chats.layouts import LAYOUTS

CHAT = "Uma Rao: Who has the van?\nleo_k: I do, until 6\nUma Rao: Fine, keep it"
RULE = "=" * 62
# For each example: its text, the first turn's time, and the reading if it is not CHAT.
EXAMPLES = {
    "irssi": (
        "--- Log opened Tue Mar 04 09:00:00 2025\n09:00 -!- leo_k [~l@host] has joined #vans\n"
        "09:01 <@uma> who has the van?\n09:02 < leo_k> uma: I do\n"
        "09:02  * leo_k looks for the key\n"
        "09:03 -!- kit [~k@host] has quit [Ping timeout: 240 seconds]\n"
        "09:04 <@uma> note: keep it\n",
        "09:01",
        "uma: who has the van?\nleo_k: uma: I do\nleo_k: looks for the key\numa: note: keep it",
    ),
    "dated irc": (
        "[2025-03-04 09:01:00] *** Joins: leo (l@host)\n[2025-03-04 09:01:07] <uma> leo: the van?\n"
        "[2025-03-04 09:02:00] <leo> uma: mine\n[2025-03-04 09:02:30] * kit has left #vans\n",
        "2025-03-04 09:01:07",
        "uma: leo: the van?\nleo: uma: mine",
    ),
    "bare irc": (
        "<uma> leo: the van?\n=== kit is now known as kat\n<leo> uma: mine\n<leo> until 6\n",
        None,
        "uma: leo: the van?\nleo: uma: mine\nleo: until 6",
    ),
    "weechat": (
        "2025-03-04 09:00:00\t-->\tleo (l@host) has joined\n2025-03-04 09:01:07\t@uma\tthe van?\n"
        "2025-03-04 09:02:00\tleo\tuma: mine\n2025-03-04 09:03:00\t<--\tleo has quit\n",
        "2025-03-04 09:01:07",
        "uma: the van?\nleo: uma: mine",
    ),
    "line": (
        "[LINE] Chat history in Vans\nSaved on: 2025/03/06 10:00\n\n2025/03/04(Tue)\n"
        "09:00\t\tleo_k joined the group.\n09:01\tUma Rao\tWho has the van?\n"
        "09:02\tleo_k\tI do,\nuntil 6\n\n2025/03/05(Wed)\n07:00\tUma Rao\tFine, keep it\n",
        "2025/03/04(Tue) 09:01",
    ),
    "kakao on a phone": (
        "Vans 2 KakaoTalk Chats\nDate Saved : Mar 6, 2025 at 10:00\n\nTuesday, March 4, 2025\n"
        "Mar 4, 2025 at 09:00: Uma Rao invited leo_k.\nMar 4, 2025 at 09:01, Uma Rao : Who has the "
        "van?\nMar 4, 2025 at 09:02, leo_k : I do,\nuntil 6\n\nMar 5, 2025 at 07:00\n"
        "Mar 5, 2025 at 07:00, Uma Rao : Fine, keep it\n",
        "Mar 4, 2025 at 09:01",
    ),
    "kakao in korean": (
        "2025년 3월 4일 오후 9:01\n2025년 3월 4일 오후 9:01, Uma Rao : Who has the van?\n"
        "2025년 3월 4일 오후 9:02, leo_k : I do, until 6\n"
        "2025년 3월 4일 오후 9:03, Uma Rao : Fine, keep it\n",
        "2025년 3월 4일 오후 9:01",
    ),
    "kakao on a computer": (
        "Date Saved : 2025-03-06 10:00:00\n\n----- Tuesday, March 4, 2025 -----\n"
        "Uma Rao invited leo_k.\n[Uma Rao] [9:01 PM] Who has the van?\n[leo_k] [9:02 PM] I do,\n"
        "until 6\n----- Wednesday, March 5, 2025 -----\n[Uma Rao] [7:00 AM] Fine, keep it\n",
        "Tuesday, March 4, 2025 9:01 PM",
    ),
    "imessage": (
        "Mar 04, 2025  9:01:00 PM (Read by you after 3 seconds)\nUma Rao\nWho has the van?\n"
        "Tapbacks:\n    Liked by leo_k\n\n    Mar 04, 2025  9:02:00 PM\n    leo_k\n    I do\n\n"
        "Mar 04, 2025  9:02:00 PM\nleo_k\nI do, until 6\nThis message responded to an earlier "
        "message.\n\nMar 04, 2025  9:02:30 PM leo_k named the conversation Vans\n\n"
        "Mar 04, 2025 10:03:00 PM\nUma Rao\nFine,\n\nkeep it\n",
        "Mar 04, 2025 9:01:00 PM",
    ),
    "signal": (
        "Conversation: Vans\n\nFrom: Uma Rao\nType: incoming\n"
        "Sent: Tue, 4 Mar 2025 09:01:00 +0100\n"
        "Received: Tue, 4 Mar 2025 09:01:02 +0100\nReaction: 👍 from leo_k\n\nWho has the van?\n\n"
        "From: leo_k\nType: group-v2-change\nSent: Tue, 4 Mar 2025 09:01:30 +0100\n\n"
        "From: leo_k\nType: outgoing\nSent: Tue, 4 Mar 2025 09:02:00 +0100\n\n> From: Uma Rao\n"
        "> Sent: Tue, 4 Mar 2025 09:01:00 +0100\n>\n> Who has the van?\n\nI do, until 6\n\n"
        "From: Uma Rao\nType: incoming\nSent: Tue, 4 Mar 2025 09:03:00 +0100\n"
        "Attachment: key.jpg (image/jpeg, 90 bytes)\n\nFine, keep it\n",
        "Tue, 4 Mar 2025 09:01:00 +0100",
    ),
    "teams' window": (
        "Transcript\nUR\n\nRAO, Uma\n0 minutes 7 seconds0:07\n"
        "RAO, Uma 0 minutes 7 seconds\nWho has\n"
        "RAO, Uma 1 minute\nthe van?\nLK\n\nLeo Kim (Guest)\n1 hour 2 minutes 3 seconds1:02:03\n"
        "Leo Kim (Guest) 1 hour 2 minutes 3 seconds\nOK\n\nRAO, Uma\n1 hour 3 minutes1:03:00\n"
        "RAO, Uma 1 hour 3 minutes\nIt took 5 minutes\n\nRAO, Uma stopped transcription\n",
        "0:07",
        "RAO, Uma: Who has the van?\nLeo Kim (Guest): OK\nRAO, Uma: It took 5 minutes",
    ),
    "slack's window": (
        "Uma Rao\n:palm_tree:\n  21:01\nWho has the van?\n:eyes:\n2\n\n3 replies\n"
        "Last reply 2 days agoView thread\n\nleo_k\n  21:02\nOk\n21:02\nMine (edited)\n"
        "21:03\nReally"
        "\nToday\n\nUma Rao\n  07:00\n10:30\n",
        "21:01",
        "Uma Rao: Who has the van?\nleo_k: Ok Mine Really\nUma Rao: 10:30",
    ),
    "slack's window, unindented": (
        "Uma Rao\n9:01 PM\nWho has the van?\nleo_k\n9:02 PM\nMine\n9:02\nSorry\n9:03\nUntil Six\n",
        "9:01 PM",
        "Uma Rao: Who has the van?\nleo_k: Mine Sorry Until Six",
    ),
    "slack's newer window": (
        "Uma Rao  [9:01 PM]\nWho has the van?\nleo_k  [9:02 PM]\nI do,\n[9:02 PM]until 6\n"
        "Uma Rao  [9:03 PM]\nFine, keep it\n",
        "9:01 PM",
    ),
    "a stand-up in slack's window": (
        "Uma Rao\n  9:01 AM\nWins: van\nRisks: key\n\nLeo Kim\n  9:02 AM\nWins: map\n"
        "Risks: none\n\n"
        "Uma Rao\n  9:05 AM\nWins: key\nRisks: rain\n",
        "9:01 AM",
        "Uma Rao: Wins: van Risks: key\nLeo Kim: Wins: map Risks: none\n"
        "Uma Rao: Wins: key Risks: rain",
    ),
    "a stand-up under headings": (
        "Uma Rao  9:01 AM\nYesterday: van\nToday: key\nLeo Kim  9:02 AM\nYesterday: map\n"
        "Today: rest",
        "9:01 AM",
        "Uma Rao: Yesterday: van Today: key\nLeo Kim: Yesterday: map Today: rest",
    ),
    "discord's exporter": (
        f"{RULE}\nGuild: Movers\nChannel: Text / vans\nTopic: who drives\n{RULE}\n\n"
        "[04-Mar-25 09:01 PM] Uma Rao (pinned)\nWho has the van?\n\n{Embed}\nVans\n"
        "https://a.example"
        "\n\n{Reactions}\n👀 (2)\n\n[04-Mar-25 09:01 PM] leo_k\nPinned a message.\n\n\n"
        "[04-Mar-25 09:02 PM] kit\n\n{Attachments}\nhttps://a.example/key.png\n\n"
        "[04-Mar-25 09:02 PM] leo_k\nI do, until 6\n\n[04-Mar-25 09:03 PM] kit\n"
        "Started a call that lasted 4 minutes.\n\n[04-Mar-25 09:09 PM] Uma Rao\nFine, keep it\n\n\n"
        f"{RULE}\nExported 6 message(s)\n{RULE}\n",
        "04-Mar-25 09:01 PM",
    ),
    "telegram's window": (
        "Uma Rao, [04.03.2025 09:01]\nWho has the van?\n\nUma Rao, [04.03.2025 09:02]\n"
        "[Forwarded from leo_k]\nI do, until 6\n\nUma Rao, [04.03.2025 09:03]\n"
        "[In reply to leo_k]\n"
        "Fine, keep it\n",
        "04.03.2025 09:01",
    ),
    "zoom's chat": (
        "09:01:00 From Uma Rao to Everyone:\n\tWho has the van?\n09:02:00 From leo_k to Everyone:\n"
        "\tI do, until 6\n09:03:00 From Uma Rao to leo_k(Direct Message):\n\tFine, keep it\n",
        "09:01:00",
    ),
    "meet": (
        "Vans (2025-03-04 09:00 GMT+1) - Transcript\nAttendees\nUma Rao, leo_k\nTranscript\n"
        "This editable transcript was computer generated and might contain errors.\n"
        "Uma Rao: Who has the van?\nleo_k: I do, until 6\n00:05:00\nUma Rao: Fine, keep it\n"
        "Meeting ended after 00:05:40 👋\n",
        "",
    ),
    "meet in markdown": (
        "# Vans \\- Transcript\n\n### 00:00:00 {#00:00:00}\n\n**Uma Rao:** Who has the van?  \n"
        "**leo\\_k:** I do, until 6\n\n### 00:01:00 {#00:01:00}\n\n**Uma Rao:** Fine, keep it\n\n"
        "### Transcription ended after 00:01:40\n\n"
        "*This editable transcript was made by a machine.*",
        "00:00:00",
    ),
    "minutes above typed lines": (
        "0:01\nUma Rao: Who has the van?\n0:05\nleo_k: I do,\n0:07\nuntil 6\n0:09\n"
        "Uma Rao: Fine, keep it\n",
        "0:01",
    ),
    "timed lines": (
        "[00:00:01] Uma Rao: Who has\n[00:00:03] the van?\n[00:00:05] leo_k: I do, until 6\n"
        "[00:00:09] Uma Rao: Fine, keep it\n",
        "00:00:01",
    ),
    "timed seconds": (
        "[61.5s - 63.0s] Uma Rao: Who has the van?\n[63.0s - 65.0s] leo_k: I do, until 6\n"
        "[65.0s - 66.0s] Uma Rao: Fine, keep it\n",
        "00:01:01",
    ),
    "time after the name": (
        "Uma Rao (00:01): Who has the van?\nleo_k (00:05): I do,\n(00:07): until 6\n"
        "Uma Rao (00:09): Fine, keep it\n",
        "00:01",
    ),
    "time after the colon": (
        "Uma Rao: [00:01] Who has the van?\nleo_k: [00:05] I do, until 6\n"
        "Uma Rao: [00:09] Fine, keep it\n",
        "00:01",
    ),
    "minutes after the colon": (
        "Uma Rao: 00:01 Who has the van?\nleo_k: 00:55 I do, until 6\nUma Rao: 01:09 Fine, keep it",
        "00:01",
    ),
    "discord's window": (
        "Uma Rao — 3/4/2025 9:01 PM\nWho has the van?\nleo_k\nOP\n — Yesterday at 9:02 PM\n"
        "I do, until 6\nUma Rao — 9:03 PM\nFine, keep it\n",
        "3/4/2025 9:01 PM",
    ),
    "a thread in slack's window": (
        "Uma Rao\n  3 hours ago\nWho has the van?\n\nleo_k\n  9:02 PM\nI do,\n  9:03\nuntil 6\n\n"
        "Uma Rao\n  5 minutes ago\nFine, keep it\n",
        "3 hours ago",
    ),
    "typed, with a stand-up's labels": (
        "Uma: Mine\nYesterday: a\nToday: b\nLeo: Mine\nYesterday: c\nToday: d\nKit: 00:30 is late",
        None,
        "Uma: Mine Yesterday: a Today: b\nLeo: Mine Yesterday: c Today: d\nKit: 00:30 is late",
    ),
    "name, space, time": (
        "Uma Rao 9:01 AM\nWho has the van?\nleo_k 9:02 AM\nI do, until 6\nUma Rao 9:03 AM\n"
        "Fine, keep it\n",
        "9:01 AM",
    ),
    "time, space, name": (
        "00:01 Uma Rao\nWho has the van?\n00:05 leo_k\nI do, until 6\n00:09 Uma Rao\nFine, keep it",
        "00:01",
    ),
    "name above time": (
        "Uma Rao\n00:01\nVan\nleo_k\n00:05\nMine\nUma Rao\n00:09\nFine\n",
        "00:01",
        "Uma Rao: Van\nleo_k: Mine\nUma Rao: Fine",
    ),
    "time above name": (
        "Vans\n00:01\nUma Rao\nVan\n00:05\nleo_k\nMine\n00:09\nUma Rao\nFine\n",
        "00:01",
        "Uma Rao: Van\nleo_k: Mine\nUma Rao: Fine",
    ),
    "square brackets": (
        "[nurse] two things : rest and ice .\n[patient_guest] ok\n[inaudible] thanks\n"
        "[nurse] bye\n",
        None,
        "nurse: two things : rest and ice .\npatient_guest: ok [inaudible] thanks\nnurse: bye",
    ),
    "round brackets": (
        "(PERSON1) Who has the van?\nAnyone?\n(PERSON2)\nI do.\n(laughs) Sorry.\n(PERSON1) Fine.\n",
        None,
        "PERSON1: Who has the van? Anyone?\nPERSON2: I do. (laughs) Sorry.\nPERSON1: Fine.",
    ),
    "names above cues": (
        'WEBVTT\n\n1 "Uma Rao" (100)\n00:01:01.000 --> 00:01:02.000\nWho has the van?\n\n'
        '2 "leo_k" (200)\n00:01:03.000 --> 00:01:04.000\nI do, until 6\n\n'
        '3 "Uma Rao" (100)\n00:01:05.000 --> 00:01:06.000\nFine, keep it\n',
        "00:01:01",
    ),
    "names on a cue's first line": (
        "1\n00:00:01,000 --> 00:00:02,000\n(Uma Rao)\nWho has the van?\n-\n\n(leo_k)\nI do,\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\n(leo_k)\nuntil 6\n\n"
        "3\n00:00:05,000 --> 00:00:06,000\n(Uma Rao)\nFine, keep it\n",
        "00:00:01",
    ),
    "a cue that wraps before a colon": (
        "1\n00:00:01,000 --> 00:00:02,000\nUma: We need two\nlarge vans: red ones.\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\nbig sis: Fine.\n",
        "00:00:01",
        "Uma: We need two large vans: red ones.\nbig sis: Fine.",
    ),
    "typed, with times between": (
        "Today 9:01 AM\nUma Rao: Who has the van?\nleo_k: I do, until 6\nToday 9:30 AM\n"
        "Uma Rao: Fine, keep it\n",
        "Today 9:01 AM",
    ),
    "typed, with stage directions": (
        "[Scene One] A yard\nUma: Van?\nLeo: Mine.\n(Kit) waves\nUma: Fine.\n",
        None,
        "Uma: Van?\nLeo: Mine. (Kit) waves\nUma: Fine.",
    ),
    "typed, about times": (
        "Uma: 10:30 or later?\nLeo: 11:00 is better\nUma: Plan\n11:00 load\n12:00 drive\n",
        None,
        "Uma: 10:30 or later?\nLeo: 11:00 is better\nUma: Plan 11:00 load 12:00 drive",
    ),
}


def expected(name):
    text, time, *reading = EXAMPLES[name]
    return text, time, reading[0] if reading else CHAT


@pytest.fixture
def read(tmp_path):
    def from_file(text, **options):
        (tmp_path / "chat.txt").write_bytes(text.encode())
        return read_dialogues(tmp_path / "chat.txt", **options)

    return from_file


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_gives_its_turns_and_times(name):
    text, time, reading = expected(name)
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n")):
        chat = as_dialogue(saved)
        assert chat.text == reading
        assert chat.times[:1] == (() if time is None else (time,))
        assert len(chat.times) in (0, len(chat.turns))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_without_its_layout_a_file_is_read_right_or_refused(layout, monkeypatch):
    monkeypatch.delitem(LAYOUTS, layout)
    refusals = []
    for name in EXAMPLES:
        text, _, reading = expected(name)
        try:
            assert as_dialogue(text).text == reading, name
        except CorefsumError as error:
            refusals.append(str(error))
    assert refusals, "no example needs this layout"
    assert all("--layout" in refusal for refusal in refusals)


UNKNOWN_LAYOUTS = [
    "{speaker} | {time} | {text}",
    "{time} | {speaker} | {text}",
    "{time} {speaker} - {text}",
    "{time} {speaker}> {text}",
    "{speaker} @ {time}: {text}",
    "{speaker} said at {time}\\n{text}",
    "2025-03-04 {time} | {speaker} | {text}",
    "[2025-03-04 {time}] {speaker} - {text}",
    "Sender: {speaker}\\nTime: {time}\\nMessage: {text}",
    "Name: {speaker}\\nSent: {time}\\n{text}",
    "#{skip} {speaker} [{time}] {text}",
]


@pytest.mark.parametrize("layout", UNKNOWN_LAYOUTS)
@pytest.mark.parametrize("opening", ["Hello", "Leo: hello"])
def test_an_unknown_layout_is_refused_until_it_is_given(read, layout, opening):
    turns = [("Uma", opening), ("Leo", "the van is out"), ("Uma", "Why?"), ("Leo", "Rule: ask")] * 2
    text = "".join(
        layout.replace("\\n", "\n").format(speaker=who, text=said, time=f"09:0{n}", skip=n) + "\n"
        for n, (who, said) in enumerate(turns)
    )
    with pytest.raises(CorefsumError, match=r"line \d+: .*, from '.*--layout '\[\{time\}\] <"):
        read(text)
    [chat] = read(text, layout=layout)
    assert (list(chat.turns), chat.times[1]) == (turns, "09:01")


def test_a_given_layout_is_taken_at_its_word(read):
    assert read("Note: call me\nToday: yes", layout="{speaker}: {text}")[0].speakers == [
        "Note",
        "Today",
    ]
    text = "[9.01] <uma> van?\nplease\n[9:02] === leo has joined\n[9.03] <leo> mine"
    assert read(text, layout="[{time}] <{speaker}> {text}")[0].text == "uma: van? please\nleo: mine"
    with pytest.raises(CorefsumError, match="line 1: no speaker.*'Uma: Hi'"):
        read("Uma: Hi", layout="{speaker} (.*)+ {text}")


@pytest.mark.parametrize("layout", ["", "{text}", "{who}: {text}", "{speaker}{speaker}"])
def test_a_faulty_layout_is_explained(read, layout):
    with pytest.raises(CorefsumError, match="--layout needs one {speaker}"):
        read("Uma: Hi", layout=layout)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Yesterday: van\nToday: key\nYesterday: map\nToday: rest", "field names, such as 'Yester"),
        ("# Uma: Van? # Leo: Mine.\n# Kit: Lunch? # Uma: Yes.", "further turns on the same line"),
        ("Uma: Van? # Leo: Mine. # Uma: Fine.", "further turns on the same line"),
        ("08:15 Uma the van\n08:20 Leo yes: ok\n08:21 Uma good", "no speaker"),
        ("WEBVTT\n\nintro\n00:02.000 --> 00:04.000\n(music)\nHello", "name no speaker"),
        ("0:01\nOkay\n0:05\nwe start now\n0:07\nYes\n0:09\nas I said\n", "time stamp"),
    ],
)
def test_a_reading_that_cannot_be_right_is_refused(text, cause):
    with pytest.raises(CorefsumError, match=cause):
        as_dialogue(text)


def test_a_role_may_be_called_pm():
    assert as_dialogue("PM: Van?\nUI: Mine.\nPM: Fine.").speakers == ["PM", "UI"]


@pytest.mark.parametrize(
    "name", ["my landlord", "mum and dad", "chat bot", "the guy from next door"]
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_lower_case_speaker_keeps_their_one_turn(name, place):
    turns = [("Uma", "who has the van"), ("Leo", "not me")]
    turns.insert(place, (name, "it is out"))
    assert list(as_dialogue("\n".join(map(": ".join, turns))).turns) == turns


@pytest.mark.parametrize(
    "line", ["Note: call me", "the plan is: go", "  red van: out", "- eggs: 2"]
)
def test_a_label_stays_in_its_turn_with_advice_that_works(line, capsys):
    assert as_dialogue(f"Uma: Hi\n{line}\nLeo: Yo").speakers == ["Uma", "Leo"]
    assert "give a --layout such as '{speaker}: {text}'" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["line", "kakao on a phone", "kakao on a computer"])
def test_a_line_for_the_day_dates_the_messages_below_it(read, name):
    days = read(EXAMPLES[name][0], by="day")
    assert [(day.id, len(day.turns)) for day in days] == [("2025-03-04", 2), ("2025-03-05", 1)]
