import csv
import io
import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefsum import CorefsumError, Dialogue, Turn, read_dialogues
from corefsum.chats import opening as files
from corefsum.chats import tables
from corefsum.chats.dialogues import as_dialogue
from corefsum.data.corpora import bundled, samsum
from corefsum.storage import digest

TURNS = (
    Turn("Dr. José van Dam", "See https://example.org/a?b=1 at 10:30 :)"),
    Turn("Zoë 🙂", 'Fine; "ok", then: bring it'),
    Turn("#Person1#", "<script> $x$ | </s>"),
)
CLEAN = Dialogue("1", TURNS).text


@pytest.fixture
def read(tmp_path):
    def from_file(content, name="chat.txt", **columns):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dialogues(tmp_path / name, **columns)

    return from_file


def table(table_rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(table_rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n",
        CLEAN.replace("\n", "\n\n  \n"),
        "Friday plans\n======\n\n" + CLEAN,
        "Chat export: Friday\nDate: 3 May\n" + CLEAN,
        CLEAN.replace("Dam: ", "Dam  :  ").replace("🙂: ", "🙂:"),
        CLEAN.replace("See ", "See\n").replace(" at 10", "\nat 10"),
        CLEAN.replace("at 10", "at\n  10").replace(" :)", "\n:)"),
        CLEAN.replace(" 10:30", "\n10:30").replace('; "ok"', ';\n"ok"'),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace(" ", "\xa0"),
    ],
)
def test_typed_chats_read_as_the_clean_one(read, typed):
    assert read(typed)[0].turns == TURNS


@pytest.mark.parametrize(
    "stamp",
    [
        "31/01/24, 18:02 - ",
        "1/31/24, 6:02\u202fPM - ",
        "01/31/2024, 06:02 p. m. - ",
        "31.01.24, 18:02 - ",
        "[31/01/2024, 18:02:11] ",
        "\u200e[1/31/24, 6:02:11\u202fPM] ",
        "[2024-01-31 18:02:11] ",
    ],
)
def test_whatsapp_reads_as_the_clean_chat(read, stamp, capsys):
    notices = [
        "Messages and calls are end-to-end encrypted.\nTap to learn more.",
        'Zoë changed the subject to "Trip: Rome"',
        "Trip: \u200eZoë added you",
    ]
    lines = [line.replace("then: ", "\nthen: ").replace(" \n", "\n") for line in CLEAN.split("\n")]
    assert read("\r\n".join(stamp + line for line in notices + lines))[0].turns == TURNS
    assert "3 WhatsApp system notice" in capsys.readouterr().err


@pytest.mark.parametrize("style", ["ddmmyy_24hrs", "mmddyyyy_12hrs", "yyyymmdd_24hrs"])
def test_whatsapp_agrees_with_chat_miner(style):
    folder = Path(os.environ.get("COREFSUM_DATA", "no-such-folder"), "chats")
    if not folder.is_dir():
        pytest.skip("COREFSUM_DATA lacks chats/")
    theirs = sorted(json.loads((folder / "target.json").read_text()), key=lambda m: m["timestamp"])
    ours = read_dialogues(folder / f"test_{style}.txt")[0].turns
    assert list(ours) == [(message["author"], message["message"]) for message in theirs]


ROW = {"id": "7", "dialogue": CLEAN, "summary": "A, b."}
GRID = [list(ROW), list(ROW.values())]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps([ROW], indent=2)),
        ("a.json", json.dumps({"data": [ROW]})),
        ("a.json", json.dumps(ROW | {"dialogue": [turn._asdict() for turn in TURNS]})),
        ("a.jsonl", "\ufeff\r\n" + json.dumps(ROW | {"id": 7, "extra": [1]}) + "\r\n\r\n"),
        ("a.jsonl", json.dumps({"fname": 7.0, "Dialogue": CLEAN, "summary1": "A, b."})),
        ("a.txt", json.dumps(ROW)),
        ("a.txt", table(GRID)),
        (
            "a.CSV",
            "\ufeff" + table([[" ID", "DIALOGUE ", "Summary", "x"], [], [*GRID[1], ""]], ";"),
        ),
        ("a.tsv", table([*GRID, ["", "", ""]], "\t")),
        ("a.csv", table([GRID[0], ["7", json.dumps([t._asdict() for t in TURNS]), "A, b."]])),
        ("a.csv", table([["Transcript", "", ""], *GRID])),
        ("a.csv", "sep=;\n" + table(GRID, ";")),
        ("a.csv", table([["My export", "", ""], [], *GRID])),
    ],
)
def test_tables_read_as_the_clean_one(read, name, content):
    assert read(content, name) == [Dialogue("7", TURNS, "A, b.")]


def test_named_columns_and_missing_ids(read):
    content = table([["Key", "Log"], ["2", "A: x"], ["", "B: y"], ["", "C: z"]])
    found = read(content, "a.csv", id_column="key", dialogue_column="LOG")
    assert [dialogue.id for dialogue in found] == ["2", "row-2", "3"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n", "the file is empty"),
        ("a.txt", "It was late, and the sign said this: closed.\nWe left.", "no speaker"),
        ("a.txt", "Zoë: a".encode("utf-16"), "line 1: not UTF-8"),
        ("a.txt", "A: a\nZoë: a".encode("cp1252"), "line 2: not UTF-8"),
        ("a.json", json.dumps([ROW], indent=1)[:-30], r"line \d: the JSON is cut off"),
        ("a.json", "[]", "no rows"),
        ("a.json", "[" * 100_000, "line 1"),
        (
            "a.jsonl",
            f"{json.dumps(ROW)}\n\n{json.dumps(ROW)}",
            "line 3: the id '7' repeats.*line 1",
        ),
        ("a.jsonl", '{"id": 1, "log": "A: b"}', "line 1: no value for 'dialogue'"),
        ("a.jsonl", '{"dialogue": "A: \\ud83d"}', "line 1: .*cut in half"),
        ("a.jsonl", '{"dialogue": 3}', "line 1: a dialogue is text"),
        ("a.jsonl", '{"dialogue": [{"speaker": "\\ud83d", "text": ""}]}', "cut in half"),
        ("a.jsonl", '{"\\u001b[2J": 1}', r"the fields are '\\x1b\[2j'"),
        ("a.txt", f"```json\n{json.dumps(ROW)}\n```", "line 1: .*Markdown code fence"),
        ("a.json", f"Here it is:\n```\n{json.dumps(ROW)}\n```", "Markdown code fence"),
        ("a.json", f"[{json.dumps(ROW)},\n]", "trailing comma"),
        ("a.json", '{"dialogue": "A: b", }', "trailing comma"),
        ("a.jsonl", f"{json.dumps(ROW)},\n{json.dumps(ROW)},\n", "line 1: .*trailing comma"),
        ("a.csv", "text,id,ID\nA: b,1,2\n", "line 1: two columns are named 'id'"),
        ("a.csv", table(GRID)[:-30], "line 2: the CSV is cut off"),
        ("a.csv", "id,dialogue\n1,A: b, c\n", "line 2: more cells"),
        ("a.csv", "id,dialogue\n1,\n", "line 2: the dialogue is empty"),
        ("a.csv", "id,log\n1,A: b\n", "no header"),
    ],
)
def test_bad_files_give_one_line_with_file_place_and_cause(read, name, content, message):
    with pytest.raises(CorefsumError, match=f"{name}.*{message}") as error:
        read(content, name)
    assert "\n" not in str(error.value)


def test_file_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 20)
    with pytest.raises(CorefsumError, match="limit"):
        read(CLEAN)


def test_a_wide_table_is_read_up_to_a_limit_of_cells(read, monkeypatch):
    content = ",".join(["text", *(f"c{n}" for n in range(50_000))]) + "\nA: b\nB: c\n"
    assert len(read(content, "a.csv")) == 2
    monkeypatch.setattr(tables, "MAX_CELLS", 60_000)
    with pytest.raises(CorefsumError, match="limit of 60,000 cells"):
        read(content, "a.csv")


def test_a_bare_quote_in_tsv_is_text(read):
    content = 'speaker\ttext\nA\t"Soon\nB\t"No" is no\nA\tsix feet 2"\nB\t"a ""b"""\n'
    said = [turn.text for turn in read(content, "a.tsv")[0].turns]
    assert said == ['"Soon', '"No" is no', 'six feet 2"', 'a "b"']
    content = 'dialogue\tsummary\n"A: x\nB: y"\tok\nA: z\t"Big" news\n'
    assert [(len(d.turns), d.summary) for d in read(content, "a.tsv")] == [
        (2, "ok"),
        (1, '"Big" news'),
    ]


@pytest.mark.parametrize("empty", ["", " \n", None, []])
def test_an_empty_dialogue_is_named_and_stops_nothing(read, empty, capsys):
    content = json.dumps([ROW, {"id": "gap", "dialogue": empty}, ROW | {"id": "9"}])
    assert [dialogue.id for dialogue in read(content, "a.json")] == ["7", "9"]
    assert "left out 1 empty dialogue(s): 'gap'" in capsys.readouterr().err


@pytest.mark.parametrize(
    "cells",
    [{"summary": ["a", "b", "c"]}, {"summary10": "c", "summary1": "a", "summary2": "b", "x": "d"}],
)
def test_several_references_are_kept(read, cells):
    [found] = read(json.dumps({"dialogue": CLEAN} | cells), "a.json")
    assert found.references == ("a", "b", "c")


def test_turns_that_come_with_speakers_are_never_parsed_again(read):
    turns = (Turn("Chat Bot", "Hi"), Turn("Agent: Tom", ""), Turn("Agent: Sue", "Bo: no"))
    as_objects = [turn._asdict() for turn in turns]
    assert read(json.dumps({"turns": as_objects}), "a.json")[0].turns == turns
    assert as_dialogue(as_objects).turns == as_dialogue(list(turns)).turns == turns


def test_deep_lists_are_flattened(read):
    assert read('{"dialogue": ' + "[" * 400 + '"A: b"' + "]" * 400 + "}")[0].text == "A: b"


@pytest.mark.parametrize(
    "chat",
    ["A: \ud83d", [Turn("A", "\ud83d")], Dialogue("1", (Turn("\ud83d", "b"),))],
    ids=["text", "turns", "dialogue"],
)
def test_half_an_emoji_is_refused_in_python_too(chat):
    with pytest.raises(CorefsumError, match="cut in half"):
        as_dialogue(chat)


@pytest.mark.parametrize(
    ("chat", "is_told"),
    [("Ann: Где мой зонт?\nBob: ok", True), ("Анна: Où est le café, señor? 🙂🙂", False)],
)
def test_a_script_that_the_models_cannot_read_gets_a_notice(chat, is_told, capsys):
    as_dialogue(chat)
    assert ("script other than Latin" in capsys.readouterr().err) == is_told


def text_digests(corpus):
    return [digest([(d.id, d.text, d.summary) for d in split])[:16] for split in corpus.values()]


def test_the_bundled_text_is_what_stored_records_hashed():
    assert text_digests(bundled()) == ["beb70510c0659728", "2fc2f06eac10bce0", "af5dda5e4e84fd40"]


def test_samsums_text_is_what_stored_records_hashed():
    if not Path(os.environ.get("COREFSUM_DATA", "no-such-folder"), "samsum").is_dir():
        pytest.skip("COREFSUM_DATA lacks samsum/")
    assert text_digests(samsum()) == ["fb73420ac48cdea4", "e8ad43201cf6c3dc", "057abdb949679169"]


speakers = st.sampled_from(["Ann", "bob", "Mary Jane", "Dr. Ö", "#Person2#", "+44 7700 900123"])
words = st.sampled_from(["hi", "at 9:15", "http://a.b/c", "🙂", "so: yes", "é", ":)", "#", '"'])
turns = st.builds(Turn, speakers, st.lists(words, max_size=5).map(" ".join))


@given(st.lists(turns, min_size=1), st.sampled_from(["\n", "\r\n", "\r", "\n\n", " \n "]))
def test_any_dialogue_survives_being_typed(typed, line_end):
    text = line_end.join(f"{speaker} : {said}" for speaker, said in typed)
    assert as_dialogue([text]).turns == tuple(typed)


@given(st.text("Ab1 :/\n-,[]\u200e"))
def test_no_text_crashes_the_reader_or_loses_letters_below_the_title(text):
    try:
        found = as_dialogue([f"Zed: x\n{text}"]).text
    except CorefsumError:
        pytest.fail("a chat that opens with a turn must be read")
    assert [c for c in found if c.isalpha()] == [c for c in f"Zedx{text}" if c.isalpha()]


def test_a_table_that_runs_from_newest_to_oldest_is_reversed_by_its_days(tmp_path):
    rows = ["date,speaker,text", "14/03/2024 9:00,Bo,Done.", "28/02/2024 10:00,Al,Do it."]
    (path := tmp_path / "chat.csv").write_text("\n".join(rows))
    assert read_dialogues(path)[0].speakers == ["Al", "Bo"]


def test_a_comma_before_the_time_is_no_part_of_a_name():
    chat = "Ann Lee, 10:15 AM\nAre we on?\n\nBo, 10:16 AM\nYes.\n\nAnn Lee, 10:17 AM\nGood."
    assert as_dialogue(chat).speakers == ["Ann Lee", "Bo"]
