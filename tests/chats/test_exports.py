"""Apps' exports in JSON, CSV, zip, Word and Parquet, and the limits. Every example is invented."""

import io
import json
import subprocess
import sys

import docx
import pyarrow
import pyarrow.parquet
import pytest
from test_chat_forms import FORMS, STAMPS, TURNS, zipped

from corefsum import CorefsumError, read_dialogues
from corefsum.chats import opening
from corefsum.chats.dialogues import as_dialogue


@pytest.fixture
def read(tmp_path):
    def from_file(content, name="chat.json", **options):
        content = json.dumps(content) if isinstance(content, list | dict) else content
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dialogues(path, **options)

    return from_file


@pytest.mark.parametrize(
    "name", ["Łucja Żak", "Åsa", "Niccolò", "Hà", "Şule", "Иван", "明", "Zoë 🦊"]
)
def test_metas_escapes_are_mended(read, name):
    turns = [(name, "voilà"), ("Leo", "£5, it’s ❤️")]
    for write in (lambda text: text.encode().decode("latin-1"), str):
        messages = [
            {"sender_name": write(who), "content": write(said), "timestamp_ms": 1741078860000}
            for who, said in [*turns, ("Leo", "Reacted 👍 to your message")]
        ]
        assert list(read({"messages": messages})[0].turns) == turns


USERS = [{"id": "U01", "real_name": "Uma Rao"}, {"id": "U02", "profile": {"real_name": "Leo Kim"}}]
MONDAY = [
    {"user": "U02", "ts": "1741000000.1", "subtype": "channel_join", "text": "<@U02> has joined"},
    {"user": "U01", "ts": "1741000060.1", "text": "<@U02>, the van?"},
]
TUESDAY = [{"user": "U02", "ts": "1741078860.1", "text": "Mine"}]


@pytest.mark.parametrize("top", ["", "Movers export/"])
def test_slacks_zip_gives_a_dialogue_for_each_channel(read, top):
    files = {
        "vans/2025-03-04.json": TUESDAY,
        "vans/2025-03-03.json": MONDAY,
        "vans/2025-03-05.json": [],
        "food/2025-03-04.json": TUESDAY,
        "users.json": USERS,
        "channels.json": [{"name": "vans"}],
    }
    archive = zipped({top + name: json.dumps(content) for name, content in files.items()})
    food, vans = read(archive, "slack.zip")
    assert (food.id, vans.id) == ("food", "vans")
    assert vans.text == "Uma Rao: @Leo Kim, the van?\nLeo Kim: Mine"
    assert vans.times[1] == "2025-03-04 09:01:00 UTC"
    assert read(archive, "slack.zip", by="day")[1].id == "vans/2025-03-03"


def test_an_unpacked_slack_day_finds_its_names_or_says_that_it_has_none(read, tmp_path, capsys):
    assert read(TUESDAY, "vans/2025-03-04.json")[0].speakers == ["U02"]
    assert "no name for 'U02'" in capsys.readouterr().err
    (tmp_path / "users.json").write_text(json.dumps(USERS))
    assert read(TUESDAY, "vans/2025-03-04.json")[0].speakers == ["Leo Kim"]


@pytest.mark.parametrize(
    ("said", "more"),
    [("Wins: van\nRisks: key", {"ts": "1741078860.1"}), ("Yesterday: van\nToday: key", {})],
)
def test_a_stand_up_channel_is_one_chat_between_its_people(read, said, more):
    [chat] = read([{"user": who, "text": said} | more for who in ("Uma", "Leo")])
    assert chat.speakers == ["Uma", "Leo"]


def test_forwarded_words_belong_to_their_author(read):
    messages = [
        {"from": "Uma", "text": "I quit", "forwarded_from": "Kit"},
        {"from": "Uma", "text": "I won", "forwarded_from": None},
        {"from": "Uma", "text": "See above"},
    ]
    assert read({"messages": messages})[0].text == "Kit: I quit\nUnknown: I won\nUma: See above"


def test_discords_events_are_no_speech_in_json_or_csv(read):
    said = {"Default": "Van?", "Call": "Rang.", "ChannelPinnedMessage": "Pinned a message."}
    messages = [
        {"type": kind, "author": {"name": "uma"}, "content": text, "reactions": [{"count": 2}]}
        for kind, text in said.items()
    ]
    assert read({"messages": messages})[0].text == "uma: Van?"
    texts = ["Van?", "Pinned a message.", "Started a call that lasted 2 minutes."]
    rows = "".join(f"7,uma,2025-03-04T09:01:00+01:00,{text},,👍 (2)\n" for text in texts)
    [chat] = read("AuthorID,Author,Date,Content,Attachments,Reactions\n" + rows, "a.csv")
    assert (chat.text, chat.times) == ("uma: Van?", ("2025-03-04T09:01:00+01:00",))


def test_chatgpts_tree_gives_the_branch_that_was_shown(read):
    def node(parent, role, text):
        return {
            "parent": parent,
            "message": {"author": {"role": role}, "content": {"parts": [text]}},
        }

    tree = {
        "s": node("b", "system", "Be brief."),  # a loop, which must not hang
        "q": node("s", "user", "Van or car?"),
        "a": node("q", "assistant", "Car."),
        "t": node("q", "tool", "3 results"),
        "b": node("t", "assistant", "Van."),
    }
    one = {"id": "c1", "mapping": tree, "current_node": "b", "safe_urls": []}
    archive = zipped({"conversations.json": json.dumps([one]), "user.json": "{}"})
    for found in (read(one), read([one]), read(archive, "a.zip")):
        assert [(d.id, d.text) for d in found] == [("c1", "user: Van or car?\nassistant: Van.")]


def test_a_word_transcript_is_read(read):
    document = docx.Document()
    for text in ("Vans-20250304-Meeting Recording", "March 4, 2025, 9:00AM", "2m 3s"):
        document.add_paragraph(text)
    document.add_paragraph("\nNoor Aziz started transcription")
    for number, (who, said) in enumerate(TURNS):
        document.add_paragraph(f"\n{who}   0:0{number}\n{said}")
    document.save(content := io.BytesIO())
    [chat] = read(content.getvalue(), "a.docx")
    assert (chat.turns, chat.times) == (TURNS, ("0:00", "0:01", "0:02"))
    with pytest.raises(CorefsumError, match="cut off, broken or locked"):
        read(zipped({"word/document.xml": "<"}), "a.docx")


def test_nanoseconds_in_parquet_need_no_pandas(tmp_path):
    moment = pyarrow.array([1741078860_000000001], pyarrow.timestamp("ns"))
    nested = pyarrow.array([[1]], pyarrow.list_(pyarrow.duration("ns")))
    columns = {"speaker": ["Uma"], "text": ["Van?"], "timestamp": moment, "waits": nested}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet")
    (tmp_path / "pandas.py").write_text("raise ImportError")
    code = (
        "import sys; sys.path.insert(0, sys.argv[1]); import corefsum\n"
        "print(*corefsum.read_dialogues(sys.argv[1] + '/a.parquet')[0].times)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True)
    assert printed == "2025-03-04 09:01:00\n"


@pytest.mark.parametrize(
    ("cells", "time"),
    [
        ({"start": 3725.5}, "01:02:05"),
        ({"start": 65}, "00:01:05"),
        ({"start": 65000}, "00:01:05"),
        ({"start_ms": 250}, "00:00:00"),
        ({"date": "04/03/2025", "time": "9:01"}, "04/03/2025 9:01"),
        ({"time": "9:01"}, "9:01"),
        ({"timestamp": 1741078860000}, "2025-03-04 09:01:00 UTC"),
    ],
)
def test_a_rows_time_is_readable(read, cells, time):
    assert read([{"speaker": "Uma", "text": "Van?"} | cells])[0].times == (time,)


def test_times_follow_the_turns(read):
    rows = [{"speaker": "Uma", "text": "Van?", "time": "9:01"}, {"speaker": "Leo", "text": "Mine"}]
    assert read(rows)[0].times == ("9:01", "")
    assert read(rows[1:])[0].times == as_dialogue("Uma: at 9:01").times == ()
    assert as_dialogue(FORMS[STAMPS[0]](TURNS)).times == ("17.2.2021 klo 8.15",) * 3


@pytest.mark.parametrize("form", ["typed", "zip", "csv", "jsonl", "parquet", "vtt"])
def test_too_many_messages_are_refused(read, monkeypatch, form):
    monkeypatch.setattr(opening, "MAX_MESSAGES", 20)
    assert read(FORMS[form](TURNS), "chat")[0].turns == TURNS
    with pytest.raises(CorefsumError, match="limit of 20 messages"):
        read(FORMS[form](TURNS * 7), "chat")


def test_the_limit_holds_over_a_whole_corpus(read, monkeypatch):
    monkeypatch.setattr(opening, "MAX_MESSAGES", 20)
    with pytest.raises(CorefsumError, match="limit of 20 messages"):
        read([{"dialogue": FORMS["typed"](TURNS)}] * 7)


@pytest.mark.parametrize("name", ["chat.txt", "~/My chats/export.ZIP", r"C:\chats\a.vtt"])
def test_a_files_name_is_not_taken_for_a_chat(name):
    with pytest.raises(CorefsumError, match=r"is a file's name.*pass Path\("):
        as_dialogue(name)
    assert as_dialogue(f"Uma: see {name}").speakers == ["Uma"]


def test_a_missing_file_says_where_it_was_looked_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CorefsumError, match=f"looked for {tmp_path}/chat.txt"):
        read_dialogues("chat.txt")
