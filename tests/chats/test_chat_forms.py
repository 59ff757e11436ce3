"""Each app's way of writing a chat. Every example here is invented."""

import csv
import io
import json
import zipfile
from datetime import date

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from corefsum import CorefsumError, Dialogue, Turn, read_dialogues
from corefsum.chats import opening as files
from corefsum.chats.dialogues import as_dialogue

MARK = "\u200e"
TURNS = (
    Turn("Noor Aziz", "Has Ivo paid?"),
    Turn("Bea", "He paid me at 10:30, see https://example.org/a"),
    Turn("Noor Aziz", "Good: then I will book."),
)


@pytest.fixture
def read(tmp_path):
    def from_file(content, name="chat.txt", **options):
        if isinstance(content, list | dict):
            content, name = json.dumps(content), "chat.json"
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dialogues(tmp_path / name, **options)

    return from_file


def turns_in(text):
    return list(as_dialogue(text).turns)


def lines(template, opening=""):
    return lambda turns: (
        opening
        + "".join(
            template.format(n=n, who=who, said=said) for n, (who, said) in enumerate(turns, 1)
        )
    )


def objects(template, around=lambda items: items):
    return lambda turns: json.dumps(around([template(*turn) for turn in turns]))


def table(header, delimiter=","):
    def write(turns):
        csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([header, *turns])
        return text.getvalue()

    return write


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def parquet(rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), content := io.BytesIO())
    return content.getvalue()


STAMPS = [
    "17.2.2021 klo 8.15 - ",
    "17.02.21, 8:15 vorm. - ",
    "17/2/21, 8:15 de la mañana - ",
    "17/02/2021 às 08:15 - ",
    "2021/2/17 上午8:15 - ",
    "2021年2月17日 8:15 - ",
    "17/02/2021 08:15 上午 - ",
    "2021. 2. 17. 오전 8:15 - ",
    "\u200f١٧\u200f/٢\u200f/٢٠٢١، ٨:١٥ ص - ",
    "17/2/21, 8:15 पूर्वाह्न - ",
    "17.02.21 г., 8:15 ч. - ",
    "2021-02-17, 08 h 15 - ",
    "08:15, 17/02/2021 - ",
    "17 Feb 2021, 08:15 – ",
    "Feb 17, 2021, 8:15 AM - ",
    "17.02.21 08.15.09: ",
    "2/17/21, 8:15:09 AM: ",
    "17. 2. 2021. 08:15:09 ",
    "\ufeff17.02.21, 08:15 - ",
    "17.\u206002.21, 08\u200b:15 - ",
    f"{MARK}[17.02.21,{MARK} 08:15:09] ",
    "[17.02.21, 8:15:09 morgens] ",
    "[8:15 am, 17/02/2021] ",
    "[2021-02-17T08:15:09Z] ",
]
CUE = "{n}\n00:00:{n:02}.000 --> 00:00:{n:02}.900\n"
VTT = "WEBVTT\nKind: captions\n\nNOTE made by: a machine\n\n"
FORMS = {
    "typed": lines("{who}: {said}\n"),
    **{stamp: lines(stamp + "{who}: {said}\n") for stamp in STAMPS},
    "bold": lines("**{who}:** {said}\n", "# Exported: today\n"),
    "coloured": lines("\x1b[32m{who}\x1b[0m: {said}\n"),
    "no year": lines("[17/02, 08:15] {who}: {said}\n"),
    "all marked": lines("[17.02.21, 08:15:09] {who}: " + MARK + "{said}\n"),
    "zip": lambda turns: zipped({"_chat.txt": FORMS[STAMPS[0]](turns), "a.txt": "", "b.jpg": ""}),
    "vtt": lines(CUE + "{who}: {said}\n\n", VTT),
    "vtt voices": lines("a-9/" + CUE + "<v.loud {who}>{said}</v>\n\n", VTT),
    "srt": lines(CUE.replace(".", ",") + "[{who}]: {said}\r\n\r\n"),
    "srt wrapped": lines(CUE.replace(".", ",") + "- <i>{who}:</i>\n{said}\n\n"),
    "timed": lines("[00:00:{n:02}] {who}: {said}\n"),
    "timed with title": lines("0:{n:02} {who}: {said}\n", "Stand-up\nAttendees: two\n\n"),
    "timed span": lines("[00:{n:02}.000 --> 00:{n:02}.500] [{who}]: {said}\n"),
    "timed seconds": lines("[{n}.0s - {n}.5s] {who}: {said}\n"),
    "time after name": lines("{who} (00:{n:02}): {said}\n"),
    "time above": lines("00:05:{n:02}\n\n{who}: {said}\n"),
    "otter": lines("{who}  0:{n:02}  \n{said}\n\n"),
    "teams": lines("{who}   0:{n:02}\n{said}\n\n", "Stand-up\nMarch 4, 2024, 10:00AM\n31m 2s\n\n"),
    "teams spans": lines("0:0:{n}.0 --> 0:0:{n}.90\n{who}\n{said}\n"),
    "name above time": lines("{who}\n00:{n:02}\n{said}\n\n"),
    "rev": lines("{who} (00:{n:02}):\n{said}\n\n"),
    "zoom captions": lines("[{who}] 10:15:{n:02}\n{said}\n\n"),
    "time then name": lines("00:00:{n:02} {who}\n{said}\n"),
    "slack copy": lines("{who} 9:{n:02} AM\n{said}\n"),
    "discord text": lines("[17/02/2021 08:{n:02}] {who}\n{said}\n\n"),
    "discord copy": lines("{who} — Today at 8:{n:02} PM\n{said}\n"),
    "telegram copy": lines("{who}, [17.02.2021 08:{n:02}]\n{said}\n\n"),
    "zoom": lines("09:00:{n:02} From {who} to Everyone:\n\t{said}\n"),
    "zoom dated": lines("2021-02-17 09:00:{n:02} From {who} To Kai (direct message):\n\t{said}\n"),
    "zoom old": lines("09:00:{n:02}\t From  {who} : {said}\n"),
    "zoom german": lines("09:00:{n:02} Von {who} an Alle:\n\t{said}\n"),
    "zoom cloud": lines("00:00:{n:02}\t{who}:\t{said}\n"),
    "csv": table(["Speaker", "Text"]),
    "script": table(["character", "dialogue"], ";"),
    "tsv": table(["Sender Name", "message"], "\t"),
    "parquet": lambda turns: parquet([turn._asdict() for turn in turns]),
    "jsonl": lambda turns: "\n".join(json.dumps(turn._asdict()) for turn in turns),
    "roles": objects(lambda who, said: {"role": who, "content": said}),
    "blocks": objects(
        lambda who, said: {"role": who, "content": [{"type": "text", "text": said}]},
        lambda items: {"model": "m", "tools": [], "messages": items},
    ),
    "sharegpt": objects(
        lambda who, said: {"from": who, "value": said}, lambda items: [{"conversations": items}]
    ),
    "telegram": objects(
        lambda who, said: {"from": who, "text": [said[:3], {"type": "bold", "text": said[3:]}]},
        lambda items: {"name": "Flat", "messages": items},
    ),
    "telegram account": objects(
        lambda who, said: {"from": who, "from_id": "user1", "text": said},
        lambda items: {"contacts": {"list": [{}]}, "chats": {"list": [{"messages": items}]}},
    ),
    "discord": objects(
        lambda who, said: {"author": {"id": "1", "name": "x", "nickname": who}, "content": said},
        lambda items: {"guild": {"name": "g"}, "channel": {"name": "c"}, "messages": items},
    ),
    "teams api": objects(
        lambda who, said: {"from": {"user": {"displayName": who}}, "body": {"content": said}},
        lambda items: {"value": items},
    ),
    "diarized": objects(
        lambda who, said: {"speaker": who, "text": f" {said}", "start": 0.5},
        lambda items: {"text": "all of it", "words": items * 2, "utterances": items},
    ),
    "named transcript": objects(
        lambda who, said: {"speaker": who, "text": said},
        lambda items: {"name": "Stand-up", "text": "all of it", "transcript": items},
    ),
    "nested": objects(
        lambda who, said: {"speaker_label": who, "transcript": said},
        lambda items: {"results": {"items": [{"type": "word"}], "audio_segments": items}},
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_typed_chat(read, form):
    assert read(FORMS[form](TURNS)) == [Dialogue("1", TURNS)]


names = st.sampled_from(["Ann", "bob", "Mary Jane", "Dr. Ö", "SPEAKER_01", "Speaker 2", "明"])
words = st.sampled_from(["hi", "at 9:15 sharp", "http://a.b/c", "🙂", "é", ":)", "#", '"', "a, b"])
sentences = st.lists(words, max_size=5).map(lambda said: " ".join(["well", *said, "then"]))


@st.composite
def conversations(draw):
    """Transcripts merge a speaker's consecutive turns, so nobody speaks twice running."""
    speakers = draw(st.lists(names, min_size=2, max_size=4, unique=True)) * draw(st.integers(1, 3))
    return tuple(Turn(speaker, draw(sentences)) for speaker in speakers)


@settings(max_examples=15, phases=[Phase.generate])  # shrinking would take minutes
@given(conversations())
def test_any_dialogue_reads_back_from_every_form(tmp_path_factory, turns):
    path = tmp_path_factory.mktemp("forms") / "chat"
    for form, write in FORMS.items():
        content = write(turns)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        assert read_dialogues(path)[0].turns == turns, form


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(sorted(set(FORMS) - {"zip", "parquet"})), st.data())
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path_factory, form, data):
    text, path = FORMS[form](TURNS), tmp_path_factory.getbasetemp() / "damaged"
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.sampled_from([0, 1, 5, 30, 1000]))
    path.write_text(text[:start] + data.draw(st.text(f' :\n"[]~0{MARK}', max_size=3)) + text[end:])
    try:
        found = read_dialogues(path)
    except CorefsumError as error:
        assert "\n" not in str(error)
    else:
        assert all(d.turns and all(name.strip() for name in d.speakers) for d in found)


ANDROID, IOS = "17/02/2021, 08:15 - ", "[17.02.21, 08:15:09] "


@pytest.mark.parametrize("stamp", [ANDROID, IOS])
@pytest.mark.parametrize(
    ("written", "turn"),
    [
        (f"Raj: {MARK}No, I left it at home.", ("Raj", "No, I left it at home.")),
        ("Raj:Count me in", ("Raj", "Count me in")),
        ("Raj:No, and note this: never", ("Raj", "No, and note this: never")),
        ("Ann:Note: twice", ("Ann", "Note: twice")),
        (f"Raj: {MARK}This is Raj", ("Raj", "This is Raj")),
        ('Raj "Ace: say "hi"', ('Raj "Ace', 'say "hi"')),
        ("Raj:", ("Raj", "")),
        ('Raj "Ace" Rao: say "hi"', ('Raj "Ace" Rao', 'say "hi"')),
        ("Mum :): hello", ("Mum :)", "hello")),
        ("\u202a+44 7700 900123\u202c: hello", ("+44 7700 900123", "hello")),
        ("~\u202fRaj: hello", ("Raj", "hello")),
        ("~: hello", ("~", "hello")),
        (f"Raj: {MARK}image omitted", ("Raj", "image omitted")),
        ("Raj: By the\npond <This message was edited>", ("Raj", "By the pond")),
        (f"Raj: Am Teich {MARK}<Diese Nachricht wurde bearbeitet.>", ("Raj", "Am Teich")),
        ("Raj: use <b>", ("Raj", "use <b>")),
        ("Raj: This message was deleted, he said", ("Raj", "This message was deleted, he said")),
        ("Raj: Plan\n18.02.2021 19:00 dinner", ("Raj", "Plan 18.02.2021 19:00 dinner")),
        ("Raj: Look\n[16/02, 10:00] Kai: no", ("Raj", "Look [16/02, 10:00] Kai: no")),
    ],
)
def test_whatsapp_loses_no_turn(stamp, written, turn):
    text = f"{stamp}Ann: Hi\n{stamp}{written}\n{stamp}Ann: Bye"
    assert turns_in(text) == [("Ann", "Hi"), turn, ("Ann", "Bye")]


@pytest.mark.parametrize(
    ("written", "counted"),
    [
        (ANDROID + "Raj: This message was deleted", "1 deleted message"),
        (IOS + f"Raj: {MARK}Du hast diese Nachricht gelöscht.", "1 deleted message"),
        (ANDROID + "Du hast die Gruppe „Ski: 2021“ erstellt.", "1 WhatsApp system notice"),
        (ANDROID + "Raj moved the event to 10:30", "1 WhatsApp system notice"),
        (IOS + f"Ski: {MARK}Sinut lisättiin", "1 WhatsApp system notice"),
        (ANDROID + "Your security code with Dr: Rao changed.", "1 WhatsApp system notice"),
        (IOS + f"Raj: {MARK}Raj poistui", "1 WhatsApp system notice"),
        (IOS + f"Ann: {MARK}Missed voice call, {MARK}Tap to call back", "1 WhatsApp system notice"),
        (
            f"{IOS}Ski: Alps: {MARK}{'Viestit on salattu päästä päähän. ' * 2}\n"
            f"{IOS}Ski: Alps: {MARK}Sinut lisättiin",
            "2 WhatsApp system notice",
        ),
        (
            f"{IOS}Ski: Messages and calls are end-to-end encrypted.\n{IOS}Ski: Ann added you",
            "2 WhatsApp system notice",
        ),
    ],
)
def test_what_whatsapp_wrote_is_counted_and_is_no_speech(written, counted, capsys):
    stamp = IOS if written.startswith(IOS) else ANDROID
    assert turns_in(f"{written}\n{stamp}Ann: Hi\n{stamp}Bo: Yo") == [("Ann", "Hi"), ("Bo", "Yo")]
    assert counted in capsys.readouterr().err


def test_a_whatsapp_name_may_hold_a_colon():
    turns = [("Work: Ann", "Hi"), ("Bo", "Note: late"), ("Work: Ann", "Fine")]
    assert turns_in(FORMS[STAMPS[0]](turns)) == turns


def test_zip_limit_is_on_the_unpacked_text(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2000)
    photo = str(3**9000 % 10**4000).encode() + bytes(range(256)) * 50
    archive = zipped({"WhatsApp Chat with Bea.txt": FORMS["typed"](TURNS), "a.jpg": photo})
    assert len(archive) > 2000
    assert read(archive, "a.zip")[0].turns == TURNS
    with pytest.raises(CorefsumError, match="_chat.txt: larger than the limit"):
        read(zipped({"_chat.txt": "Ann: hi\n" * 1000}), "a.zip")


@pytest.mark.parametrize("form", ["vtt", "vtt voices", "srt", "timed", "otter", "diarized"])
def test_a_transcript_merges_one_speakers_pieces(read, form):
    pieces = [Turn("Ann", "We ship"), Turn("Ann", "on Friday."), Turn("Bo", "Good.")]
    assert read(FORMS[form](pieces))[0].text == "Ann: We ship on Friday.\nBo: Good."


@pytest.mark.parametrize("form", ["zoom", "csv", "telegram", STAMPS[0]])
def test_a_chat_keeps_one_speakers_messages_apart(read, form):
    turns = (Turn("Ann", "We ship"), Turn("Ann", "on Friday."))
    assert read(FORMS[form](turns))[0].turns == turns


def test_cues_without_a_name_go_on_and_broken_ones_are_counted(capsys):
    cues = ["Ann: R&amp;D costs < 5", "[Music] and more", "<v-less> end\n- Bo: Yes"]
    text = VTT + "".join(CUE.format(n=n) + f"{cue}\n\n" for n, cue in enumerate(cues))
    assert turns_in(text + "00:0x --> 00:09\nAnn: lost") == [
        ("Ann", "R&D costs < 5 [Music] and more <v-less> end"),
        ("Bo", "Yes"),
    ]
    assert "left out 2 line(s)" in capsys.readouterr().err


def test_a_paragraph_may_end_in_a_time_or_start_with_a_label():
    text = "Ann  0:01\nAgenda: lunch\nSee You 10:30\n\n0:20\nOr later.\n\nBo  0:31\nFine.\n\n"
    assert turns_in(text + "Transcribed by https://example.org") == [
        ("Ann", "Agenda: lunch See You 10:30 Or later."),
        ("Bo", "Fine."),
    ]


@pytest.mark.parametrize("form", ["otter", "rev", "timed", "vtt", "zoom"])
def test_words_that_open_with_a_label_are_not_a_speaker(form):
    turns = [("Ann", "Question: why?"), ("Bo", "10:30 From here: a --> b")]
    assert turns_in(FORMS[form](turns)) == turns


def test_a_timed_line_may_hold_only_its_speaker():
    text = "[00:01] Ann: Hi\n[00:02] Chat Bot: Yo\n[00:03] Bo:\nLater"
    assert turns_in(text) == [("Ann", "Hi"), ("Chat Bot", "Yo"), ("Bo", "Later")]


def test_a_stamp_of_another_kind_is_not_joined_in_silence(capsys):
    assert len(turns_in(f"{ANDROID}Ann: Hi\nMonday, 17/02/2021 08:15 GMT+1 | Bo: Yo")) == 1
    assert "1 line(s) with another kind of time stamp" in capsys.readouterr().err


def test_zoom_reactions_and_quotes_are_not_speech(capsys):
    said = [("Ann", "Lunch?"), ("Bo", 'Reacted to "Lunch?" with 👍')]
    text = FORMS["zoom"]([*said, ("Bo", 'Replying to "Lunch?"\n\t\n\tYes')])
    assert turns_in(text) == [("Ann", "Lunch?"), ("Bo", "Yes")]
    assert "1 reaction(s), 1 quoted message(s)" in capsys.readouterr().err


@pytest.mark.parametrize(
    "title", ["Stand-up 10:30", "10:30 Stand-up", "17/02/2021 10:30 Stand-up", "17.02.2021, 10:30"]
)
def test_a_time_in_the_title_leaves_a_typed_chat_typed(title):
    turns = [("Ann", "Hi"), ("Ann", "10:30"), ("Bo", "See you 11:00")]
    assert turns_in(f"{title}\n" + FORMS["typed"](turns)) == turns


def test_slack_codes_become_names_and_events_are_counted(read, capsys):
    ann = {"user": "U1", "ts": "1613549700.0001"}
    messages = [
        ann | {"subtype": "channel_join", "text": "<@U1> has joined the channel"},
        ann
        | {"text": "R&amp;D at <https://example.org|the wiki>", "user_profile": {"name": "Ann"}},
        {"user": "U2", "ts": "1613549800.0001", "text": "Thanks <@U1>"},
        {"user": "U2", "ts": "1613549900.0001", "text": "", "files": [{}]},
    ]
    for order in (messages, messages[::-1]):
        [chat] = read(order, by="day")
        assert (chat.id, chat.text) == ("2021-02-17", "Ann: R&D at the wiki\nU2: Thanks @Ann")
        assert "1 system notice(s), 1 wordless message(s)" in capsys.readouterr().err


def test_flags_name_unknown_or_ambiguous_fields(read):
    rows = [{"sender": "Ann", "author": "Bo", "by": {"nick": "Cy"}, "text": "Hi", "said": "Yo"}]
    with pytest.raises(CorefsumError, match="'sender', 'author' could each.*--speaker-field"):
        read(rows)
    assert read(rows, speaker_field="Author")[0].text == "Bo: Hi"
    assert read({"log": rows}, speaker_field="by.nick", text_field="said")[0].text == "Cy: Yo"
    with pytest.raises(CorefsumError, match="--speaker-field and --text-field"):
        read("who,said\nAnn,Hi", "a.csv")
    assert read("who,said\nAnn,Hi", "a.csv", speaker_field="who", text_field="said")[0].turns
    two = {"draft": [{"role": "a", "content": "x"}], "final": [{"role": "a", "content": "y"}]}
    with pytest.raises(CorefsumError, match="'draft', 'final'; name one with --dialogue-column"):
        read(two)
    assert read(two, dialogue_column="final")[0].text == "a: y"


@pytest.mark.parametrize("column", ["conversation_id", "id", "Dialogue"])
def test_rows_of_messages_are_grouped_by_their_dialogue(read, column):
    found = read(f"{column},speaker,text\n7,A,x\n8,C,z\n7,B,y\n8,D,w\n", "a.csv")
    assert [(d.id, d.text) for d in found] == [("7", "A: x\nB: y"), ("8", "C: z\nD: w")]


@pytest.mark.parametrize("wrap", [lambda turns: turns, lambda turns: {"messages": turns}])
def test_each_line_of_jsonl_may_be_a_conversation(read, wrap):
    text = "\n".join(json.dumps(wrap([{"role": "user", "content": said}])) for said in "xy")
    assert [d.text for d in read(text, "a.jsonl")] == ["user: x", "user: y"]


@pytest.mark.parametrize("column", ["text", "dialogue", "transcript"])
@pytest.mark.parametrize("chat", ["A: x\nB: y", f"{ANDROID}A: x\n{ANDROID}B: y"])
def test_a_corpus_with_an_author_is_still_a_corpus(read, column, chat):
    found = read([{"id": n, "author": "Kim", column: chat} for n in (4, 5)])
    assert [(d.id, d.speakers) for d in found] == [("4", ["A", "B"]), ("5", ["A", "B"])]


def dated(*days):
    return "".join(f"{day}, 08:15 - Ann: day {n}\n" for n, day in enumerate(days, 1))


@pytest.mark.parametrize("stamp", [*STAMPS, "zoom dated", "discord text", "telegram copy"])
def test_every_stamp_gives_its_day(read, stamp):
    assert read(FORMS[stamp](TURNS), by="day") == [Dialogue("2021-02-17", TURNS)]


def test_days_are_chosen_inclusively_and_the_rest_is_counted(read, capsys):
    text = dated("12/02/21", "13/02/21", "13/02/21", "01/03/21", "02/03/21")
    [chat] = read(text, since="2021-02-13", until=date(2021, 3, 1))
    assert [turn.text for turn in chat.turns] == ["day 2", "day 3", "day 4"]
    assert "left out 2 message(s) from other days" in capsys.readouterr().err
    found = read(text, until="2021-02-28", by="day")
    assert [(d.id, len(d.turns)) for d in found] == [("2021-02-12", 1), ("2021-02-13", 2)]


def test_an_ambiguous_order_matters_only_when_days_are_chosen(read):
    text = dated("01/02/21", "03/02/21")
    assert len(read(text)[0].turns) == 2
    with pytest.raises(CorefsumError, match="cannot be told apart.*--date-order dmy or mdy"):
        read(text, by="day")
    assert [d.id for d in read(text, by="day", date_order="mdy")] == ["2021-01-02", "2021-03-02"]
    with pytest.raises(CorefsumError, match="--date-order dmy or ymd"):
        read(dated("21/02/17", "21/02/18"), by="day")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Ann: Hi", {"by": "day"}, "holds no dates"),
        (dated("17/02/21"), {"since": "2022-01-01"}, "runs from 2021-02-17 to 2021-02-17"),
        (dated("17/02/21"), {"since": "17/02/21"}, "--since takes a date such as"),
        (dated("17/02/21"), {"since": "2021-03-01", "until": "2021-02-01"}, "is after --until"),
        (dated("17/02/21"), {"by": "week"}, "--by takes 'day'"),
        (dated("17/02/21"), {"by": "day", "date_order": "mdy"}, "cannot read '17/02/21'"),
        (dated("17/02"), {"by": "day"}, "cannot read '17/02'"),
        ("Ann: Hi\n\n" + "The rain went on.\n" * 6, {}, "line 3: most lines fit no.*The rain"),
        ("Ann: Hi\nBo: Yo\nAnn: So\n" + "<cy> what\n" * 6, {}, "line 4: most lines fit no"),
        (ANDROID + "Ann: Hi\n" + "The rain went on.\n" * 6, {}, "line 2: most lines fit no"),
        ("[00:01] Ann: Hi\n" + "The rain went on.\n" * 6, {}, "line 2: most lines fit no"),
        ("Minutes 10:30\n" + "The rain went on.\n" * 6, {}, "line 1: no speaker"),
        ("who,text\nAnn,Hi", {}, "line 2: no speaker.*--speaker-field"),
        ("who,text\nAnn,Hi", {"speaker_field": "whom"}, "no value for 'whom'"),
        (ANDROID + "Ann left\n", {}, "empty, but for what was left out"),
        (VTT + CUE.format(n=1) + "Nobody is named.\n", {}, "most cues name no speaker"),
        (VTT, {}, "no cue"),
        (zipped({"a.json": "[]", "b.json": "[]"}), {}, "holds 2 text files"),
        (zipped({"[Content_Types].xml": ""}), {}, "Excel"),
        (zipped({"_chat.txt": "Ann: Hi"})[:-9], {}, "the zip is cut off"),
        (parquet([{"dialogue": "Ann: Hi"}])[:-9], {}, "the Parquet file is cut off"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(read, text, options, message):
    with pytest.raises(CorefsumError, match=message):
        read(text, **options)


def test_a_chat_wrapped_over_many_lines_is_still_read(capsys):
    text = "Ann: we need\n- eggs\n- milk\n- salt\nBo: I will go\nafter work\nand be back\nby six"
    assert [speaker for speaker, _ in turns_in(text)] == ["Ann", "Bo"]
    assert "joined 6 line(s)" in capsys.readouterr().err


def test_parquet_corpus_and_its_limit(read, monkeypatch):
    rows = [{"id": str(n), "dialogue": "A: " + "x" * 99, "summary": "S."} for n in range(200)]
    assert read(parquet(rows), "a.parquet")[7] == Dialogue("7", (Turn("A", "x" * 99),), "S.")
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    with pytest.raises(CorefsumError, match="larger than the limit"):
        read(parquet(rows), "a.parquet")
