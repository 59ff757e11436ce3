"""What is done around the shipped model. Here it is a tiny one that writes what a test tells it."""

import json
import threading

import pytest
from conftest import needs_samsum, tiny_study, write_rows

from corefsum import CorefsumError, Dialogue, Turn, as_dialogue, summarize
from corefsum.api import summaries_in_turn
from corefsum.data.corpora import all_bundled, samsum
from corefsum.inference import loading, writing
from corefsum.inference.int8 import Int8Summarizer
from corefsum.inference.passages import spoken_pieces, with_names, without_fillers
from corefsum.inference.screening import is_english
from corefsum.model.reader import Reader
from corefsum.storage import cache_folder
from corefsum.training.building import build_model
from corefsum.training.checkpoint import save_checkpoint

CHAT = "Ann: The exams are on 12.03.2024 and 14.03.2024.\nBob: I will tell the class."
FILLER = [Turn("Bob", f"Oh, lovely weather, lovely weather! Haha, {n}.") for n in range(60)]
MEETING = Dialogue(
    "stand-up",
    (
        Turn("Ann", "Um, so we launch the <b>website</b> on 3 May."),
        Turn("SPEAKER_01", "I will order the banners by Friday."),
        *FILLER[1:],
        Turn("Bob", "Ticket sales are at 340, which is down on last year."),
        Turn("Ann", "The website launch moves to 17 May."),
    ),
    times=tuple(f"10:{n:02}" for n in range(63)),
)


@pytest.fixture
def shipped(tiny, tmp_path, monkeypatch):
    model = build_model(tiny_study(tiny).settings, "named", 1, [])
    save_checkpoint(model, tmp_path / "shipped-weights")
    monkeypatch.setattr(loading, "SHIPPED_WEIGHTS", tmp_path / "shipped-weights")
    return model


@pytest.fixture
def script(shipped, monkeypatch):
    """Set `write` to a function from the text that is read to the beams. `read` lists the texts."""

    def texts(model, batches):
        for batch in batches:
            texts.read += (read := [shipped.tokenizer.decode(example.ids) for example in batch])
            yield list(map(texts.write, read))

    texts.read = []
    for engine in (Reader, Int8Summarizer):
        monkeypatch.setattr(engine, "beams_of_batches", texts)
    return texts


def take_notes(read):
    notes = {
        "3 May": "Decision: The <b>website</b> will launch on 3 May.",
        "banners": "Action: Alex will order the banners by Friday.",
        "17 May": "Point: The weather is lovely. Decision: The website launch moves to 17 May.",
    }
    return [" ".join(note for cue, note in notes.items() if cue in read) or "Nothing to note."]


def test_a_beam_whose_numbers_and_names_are_in_the_chat_is_preferred(script):
    right = "The exams are on 12.03.2024 and 14.03.2024."
    script.write = lambda _: ["An exam is on 14.03,2024.", "Ann tells Carl.", right, "Bob knows."]
    assert summarize(CHAT).text == right


@pytest.mark.parametrize(
    ("reply", "other_beam", "is_added"),
    [
        ("Good.", "Bob will send the signed lease by Friday.", True),
        ("Good.", "Ann will send the signed lease by Friday.", False),
        ("Good.", "Bob will burn the signed lease by Friday.", False),
        ("No, the bank has cancelled it.", "Bob will send the signed lease by Friday.", False),
    ],
)
def test_a_promise_that_stands_is_taken_from_another_beam(script, reply, other_beam, is_added):
    chat = f"Ann: The flat is ours.\nBob: I'll send the signed lease by Friday.\nAnn: {reply}"
    script.write = lambda _: ["Ann has a flat.", other_beam, other_beam]
    expected = "Ann has a flat." + f" {other_beam}" * is_added
    assert summarize(chat, max_tokens=60).text == expected
    assert summarize(chat, max_tokens=16).text == "Ann has a flat."


@pytest.mark.parametrize(
    ("later", "plan", "is_refused"),
    [
        ("Then I can't drive you, take the bus.", "Bob will drive her.", True),
        ("I won’t be able to bring the map after all.", "Bob will bring the map.", True),
        ("I can't bring the map.", "Bob will bring the tent.", False),
        ("I can't drive you.\nAnn: Please!\nBob: Fine.", "Bob will drive her.", False),
        ("I can't come.\nAnn: Sunday?\nBob: Good.", "Bob will come on Sunday.", False),
        ("I can't drive you.", "Ann will drive.", False),
    ],
)
def test_nobody_is_said_to_do_what_they_last_refused(script, later, plan, is_refused):
    chat = f"Ann: The trip has moved.\nBob: {later}"
    first, second = f"The trip has moved. {plan}", "The trip has moved. Bob declines."
    script.write = lambda _: [first, second]
    assert summarize(chat).text == (second if is_refused else first)
    script.write = lambda _: [first]
    assert summarize(f"{chat}\nAnn: Hm.").text == ("The trip has moved." if is_refused else first)


def test_a_summary_in_the_style_of_notes_loses_their_marks(script):
    script.write = lambda _: ["Point: Ann asks. Action: Bob will tell."]
    assert summarize(CHAT).text == "Ann asks. Bob will tell."


def test_a_summary_ends_on_a_whole_sentence_and_repeats_none(script):
    script.write = lambda _: ["Bob tells. Bob tells. Ann says that the exams are on 12."]
    assert summarize(CHAT, max_tokens=16).text == "Bob tells."
    script.write = lambda _: ["Ann says that the"]
    assert "no whole sentence fits" in summarize(CHAT, max_tokens=6).reason


@pytest.mark.parametrize("engine", ["torch", "int8"])
def test_either_engine_gives_every_beam(shipped, engine):
    loaded = loading.load_once(None, None, "max_tokens=9", engine)
    examples = [loaded.model.example(dialogue, []) for dialogue in all_bundled()[:3]]
    [found] = loaded.model.beams_of_batches([examples])
    assert [beams[0] for beams in found] == loaded.model.generate(examples)
    assert all(len(set(beams)) == 2 for beams in found)


def test_the_model_never_sees_a_chat_with_nothing_in_it_or_in_another_language(script):
    script.write = lambda _: ["Bob will tell the class."]
    chats = [
        "Bob: 👍\nAnn: ok",
        "Bob: 👍\n" * 99,
        "Can: Yarın geliyor musun?\nEla: Evet, saat beşte.",
    ]
    own_words, nothing, foreign, usual = summarize([*chats, CHAT])
    assert own_words.text == "Bob: 👍 / Ann: ok" and "too few words" in nothing.reason
    assert "English" in foreign.reason and not foreign.text and not nothing.text
    assert usual.text and len(script.read) == 1


@pytest.mark.parametrize(
    ("said", "english"),
    [
        ("u comin 2nite? ya c u l8r", True),
        ("Is Oluwaseun in Ljubljana? No, Zagreb.", True),
        ("Kommst du morgen? Ja, um fünf.", False),
        ("Kom je vanavond? Ja, ik ben er om acht uur.", False),
        ("kal milte hain? haan bhai 5 baje aa jana", False),
        ("Ты где? Дома", False),
        ("明天见 好的", False),
    ],
)
def test_languages(said, english):
    assert is_english(Dialogue("1", (Turn("A", said),))) == english


@needs_samsum
def test_no_validation_dialogue_is_refused_for_its_language():
    assert [d.id for d in samsum()["validation"] if not is_english(d)] == []


def test_a_long_input_gets_notes_that_cite_their_turns(script):
    script.write = take_notes
    summary = summarize(MEETING)
    assert [(note.kind, note.turns, note.changed_by) for note in summary.notes] == [
        ("decision", [0], 3),
        ("action", [1], None),
        ("point", [61], None),
        ("decision", [62], None),
    ]
    assert "Action: SPEAKER_01 will order the banners by Friday. (10:01, turn 1)" in repr(summary)
    assert "Um" not in script.read[0] and "weather" not in summary.text
    assert summary.notes[2].is_quote and "340" in summary.notes[2].text, "the model missed it"
    assert "[SPEAKER_01]" in summary.explained().split("\n\n")[1]
    assert [note.changed_by for note in summarize(MEETING, brief=True).notes] == [2, None, None]


@pytest.mark.parametrize(
    "doubtful",
    [
        "Action: Ann will order the banners by Friday.",
        "Action: Alex will order 900 banners by Friday.",
    ],
)
def test_a_note_that_no_one_sentence_bears_out_gives_way_to_a_quotation(script, doubtful):
    script.write = lambda read: [doubtful if "banners" in read else "Nothing to note."]
    [note] = [note for note in summarize(MEETING).notes if 1 in note.turns]
    assert note.text.endswith("SPEAKER_01: “I will order the banners by Friday.”")
    assert note.is_quote and note.owner == "SPEAKER_01"
    assert "900" not in summarize(MEETING, wording="written").text


def test_quotations_that_overlap_are_one_note(script):
    both = "Point: Ann will order the website banners. Action: Ann will order 9 banners by Friday."
    script.write = lambda read: [both if "banners" in read else "Nothing to note."]
    assert summarize(MEETING).text.count("I will order the banners") == 1


def test_only_a_passage_has_the_cue_to_take_notes(script):
    script.write = lambda _: ["Nothing to note."]
    assert [summary.is_notes for summary in summarize([CHAT, MEETING])] == [False, True]
    assert all(("Take notes" in read) != ("exams" in read) for read in script.read)


def test_pages_group_the_notes_and_keep_text_as_text(script, command, tmp_path):
    script.write = take_notes
    (tmp_path / "chat.txt").write_text(MEETING.text)
    markdown, html = (command("summarize", "chat.txt", "--format", f) for f in ("markdown", "html"))
    headings = [line[3:] for line in markdown.splitlines() if line.startswith("## ")]
    assert headings == ["Decisions", r"Actions: SPEAKER\_01", "Other points"]
    assert "<b>" not in markdown + html and html.count("<details>") == 4
    assert "MAY HAVE CHANGED LATER: see turn 62" in markdown
    found = json.loads(command("summarize", "chat.txt", "--json"))
    assert list(found) == ["id", "summary", "notes"] and found["notes"][1]["turns"] == [1]


def test_what_summarize_prints_can_be_scored(script, command, tmp_path):
    script.write = lambda _: ["Bob will tell the class."]
    chats = [CHAT, "Can: Yarın geliyor musun?\nEla: Evet, saat beşte."]
    rows = [
        {"id": n, "dialogue": c, "summary": "Bob will tell the class."} for n, c in enumerate(chats)
    ]
    corpus = write_rows(tmp_path / "corpus.jsonl", rows)
    for flags in ([], ["--json"]):
        (tmp_path / "written").write_text(command("summarize", corpus, *flags))
        scores = json.loads(command("score", "written", "--references", corpus, "--json"))
        assert scores["rouge-score"]["rouge1"]["f"] == 50


def test_a_pronoun_finds_its_name_in_an_earlier_passage(shipped, bart_base):
    shipped.recipe = shipped.recipe.model_copy(update={"resolver": "default"})
    chat = as_dialogue("Ann: I met Marcus today.\nBob: Is he well?\nAnn: Yes, he is.")
    first, second, third = spoken_pieces(chat)
    passages = with_names(shipped, [[second], [third]], earlier=[first])
    assert [p.named.text for p in passages] == [
        "Bob: Is he Marcus well?",
        "Ann: Yes, he Marcus is.",
    ]
    assert passages[0].quotable.text == "Bob: Is he [Marcus?] well?"


def test_fillers_go_and_words_stay():
    assert without_fillers("Um , it 's {vocalsound} the the 5 mm one .") == "it's the 5 mm one."
    assert without_fillers("Mm-hmm .") == "" and without_fillers("Umar: 👍") == "Umar: 👍"


def test_results_come_early_and_a_rerun_skips_them_without_storing_text(script):
    script.write = lambda _: ["Somebody whispers a secret."]
    chats = all_bundled()[:30]
    assert next(summaries_in_turn(chats, None, None, "", "auto", False)).dialogue is chats[0]
    assert 0 < len(script.read) <= writing.FIRST_WINDOW
    assert [summary.dialogue for summary in summarize(chats)] == chats and len(script.read) == 30
    assert b"whispers" not in (cache_folder() / "written-v1.sqlite").read_bytes()
    summarize(chats[0], beams=3)
    assert len(script.read) == 31


def test_threads_share_one_model_that_is_loaded_once(shipped, monkeypatch):
    loads, load, found = [], loading._load, []
    monkeypatch.setattr(loading, "_load", lambda *given: loads.append(1) or load(*given))

    def work(chat):
        found.append(summarize(chat, engine="torch", max_tokens=9))

    threads = [threading.Thread(target=work, args=[chat]) for chat in all_bundled()[:3]]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert (len(found), len(loads)) == (3, 1)


def test_no_other_model_stands_in_for_the_shipped_one(shipped, tmp_path):
    save_checkpoint(shipped, tmp_path / loading.DEMO)
    (loading.SHIPPED_WEIGHTS / "model.safetensors").unlink()
    with pytest.raises(CorefsumError, match="damaged"):
        summarize(as_dialogue(CHAT))
