import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import REPOSITORY, as_text, corefsum, tiny_settings, write_rows
from hypothesis import given, settings
from hypothesis import strategies as st

from corefsum import Dialogue, Turn, __version__, cli, summarize
from corefsum.data.corpora import bundled
from corefsum.inference.loading import SHIPPED_WEIGHTS
from corefsum.inference.parts import fitting_parts
from corefsum.settings import profile_settings
from corefsum.training.building import build_model
from corefsum.training.checkpoint import save_checkpoint

CHAT = "Ann: I  called you.\nBob: I know, Ann."


def test_output_is_utf8_whatever_the_locale():
    options = {"env": os.environ | {"PYTHONIOENCODING": "ascii"}, "encoding": "utf-8"}
    done = corefsum("resolve", "-", "--resolver", "rules", input="Zoë: 😀", **options)
    assert done.stdout == "Zoë: 😀\n"


def test_resolve_reads_standard_input_and_leaves_clean_text_alone():
    found = json.loads(corefsum("resolve", "-", "--json", "--resolver", "rules", input=CHAT).stdout)
    assert (found["id"], found["text"]) == ("1", CHAT)
    assert found["turns"][1] == {"speaker": "Bob", "text": "I know, Ann."}
    assert [CHAT[start:end] for start, end in found["clusters"][0]] == ["Ann", "I", "Ann"]


def test_terminal_codes_in_a_chat_stay_text():
    shown = corefsum("resolve", "-", "--resolver", "rules", input="Ann: I \x1b[2J").stdout
    assert shown == "[Ann]1: [I]1 \\x1b[2J\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["resolve", "missing.txt"], "missing.txt: No such file"),
        (["resolve", "-", "--resolver", "x"], "invalid choice"),
        (["summarize", "-", "--model", "no/such/folder"], "corefsum train --variant"),
        (["train", "--variant", "base", "--profile", "x"], "Unknown profile"),
        (["train", "--variant", "base", "--profile", "demo", "--seed", "9" * 23], "64 bits"),
    ],
)
def test_mistakes_exit_with_one_line(arguments, message):
    done = corefsum(*arguments, input=CHAT)
    assert done.returncode and not done.stdout
    assert message in done.stderr and done.stderr.count("\n") == 1


def test_importing_loads_nothing_heavy():
    code = "import sys, corefsum.cli; print({'torch', 'nltk', 'requests'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_score_matches_by_id_or_by_line(command, tmp_path):
    rows = [{"id": 1, "summary": "Ann called."}, {"id": 2, "summary": "Bob knows it."}]
    references = write_rows(tmp_path / "references.jsonl", rows)
    write_rows(tmp_path / "reordered.jsonl", rows[::-1])
    (tmp_path / "lines.txt").write_text("\ufeff\r\nBob knows it.\r\n\r\n")
    for name, expected in (("reordered.jsonl", 100), ("lines.txt", 50)):
        found = json.loads(command("score", name, "--references", references, "--json"))
        assert [found[s]["rougeL"]["f"] for s in ("rouge-score", "py-rouge")] == [expected] * 2
    for wrong, message in (([rows[0]], "has 1 summaries"), ([{"id": 3, "summary": "x"}], "'3'")):
        with pytest.raises(SystemExit, match=message):
            command("score", write_rows(tmp_path / "bad.jsonl", wrong), "--references", references)


def own_corpus(folder):
    """In DialogSum's form."""
    options = []
    for split, dialogues in bundled().items():
        rows = [
            {
                "fname": d.id,
                "dialogue": d.text.replace(d.speakers[0], "#Person1#"),
                "summary": d.summary,
            }
            for d in dialogues[:4]
        ]
        options += [f"--{split}", write_rows(folder / f"{split}.jsonl", rows)]
    return options


def test_train_on_own_files_then_summarize(command, tiny, tmp_path):
    options = [*own_corpus(tmp_path), "--set", *as_text(tiny_settings(tiny)).split()]
    record = Path(command("train", "--variant", "named", "--profile", "paper", *options).strip())
    model = record.parents[2] / "checkpoints" / record.name
    printed = command("summarize", "test.jsonl", "--model", model, "--json")
    stored = map(json.loads, (record / "predictions.jsonl").read_text().splitlines())
    assert [json.loads(line)["id"] for line in printed.splitlines()] == [
        row["id"] for row in stored
    ]


@pytest.fixture(scope="module")
def small_window(tiny):
    return build_model(
        profile_settings("demo", tiny_settings(tiny, source_tokens=48)), "named", 1, []
    )


said = st.lists(st.sampled_from(["I ", "you ", "word ", "🙂", "x" * 150]), max_size=30).map("".join)


@settings(max_examples=30)
@given(
    st.lists(
        st.builds(Turn, st.sampled_from(["Ann", "Bob"]), said.map(str.strip)),
        min_size=1,
        max_size=6,
    )
)
def test_parts_of_a_long_chat_lose_nothing(small_window, turns):
    def letters(turns):
        return [(speaker, c) for speaker, text in turns for c in text if c != " "]

    parts = list(fitting_parts(small_window, Dialogue("1", tuple(turns))))
    assert all(len(example.ids) <= 48 and not example.source_cut for _, example, *_ in parts)
    assert letters(turn for part in parts for turn in part.dialogue.turns) == letters(turns)


def test_long_chat_is_summarized_in_parts_with_a_notice(small_window, tmp_path, capsys):
    save_checkpoint(small_window, tmp_path / "model")
    long, short = summarize([f"{CHAT}\n" * 20, CHAT], tmp_path / "model")
    assert f"too long to read at once: {len(long.parts)} parts" in capsys.readouterr().err
    assert len(long.parts) > 5 and short.parts == summarize(CHAT, tmp_path / "model").parts


@pytest.mark.slow
def test_wheel_works_outside_the_checkout(tiny, bart_base, tmp_path):
    copy, site = tmp_path / "copy", tmp_path / "site"
    shutil.copytree(REPOSITORY / "corefsum", copy / "corefsum")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, copy)
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, copy]
    subprocess.run(install, check=True, capture_output=True)
    shutil.rmtree(copy)

    def installed(*arguments):
        return subprocess.check_output(
            arguments, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, text=True
        )

    assert str(site) in installed(sys.executable, "-c", "import corefsum; print(corefsum.__file__)")
    shipped = {path.name for path in SHIPPED_WEIGHTS.iterdir()}
    assert {path.name for path in site.glob(f"*/*/{SHIPPED_WEIGHTS.name}/*")} == shipped
    program, overrides = site / "bin/corefsum", as_text(tiny_settings(tiny)).split()
    own_corpus(tmp_path)
    assert "[Leo]" in installed(program, "resolve", "test.jsonl")
    record = installed(
        program, "train", "--variant", "gnn", "--profile", "demo", "--set", *overrides
    )
    model = Path(record.strip()).parents[2] / "checkpoints/gnn-seed1"
    written = installed(program, "summarize", "test.jsonl", "--model", model, "--json")
    (tmp_path / "written.jsonl").write_text(written)
    assert "py-rouge" in installed(program, "score", "written.jsonl", "--references", "test.jsonl")


def test_json_spells_out_what_a_terminal_would_obey(command, tmp_path):
    (tmp_path / "chat.txt").write_text("Ann: I \x9b2J", "utf-8")
    printed = command("resolve", "chat.txt", "--json", "--resolver", "rules")
    assert "\x9b" not in printed and json.loads(printed)["text"] == "Ann: I \x9b2J"


def test_ctrl_c_during_start_up_prints_nothing(tmp_path):
    (tmp_path / "pydantic.py").write_text("raise KeyboardInterrupt")
    done = corefsum("resolve", "-", env=os.environ | {"PYTHONPATH": f"{tmp_path}:{REPOSITORY}"})
    assert (done.returncode, done.stderr) == (130, "")


def test_a_split_seed_of_zero_overrides_another():
    train = ["train", "--variant", "base", "--profile", "demo", "--set", "split_seed=5"]
    args = cli.parser().parse_args(train)
    assert profile_settings("demo", cli._settings(args, {"split_seed": 0})).split_seed == 0


def test_the_version_is_the_one_to_cite():
    assert corefsum("--version").stdout == f"corefsum {__version__}\n"
    assert re.search(rf'(?m)^version: "?{__version__}', (REPOSITORY / "CITATION.cff").read_text())


def test_other_formats_of_clusters_and_comparisons(command, tmp_path):
    (tmp_path / "chat.txt").write_text(CHAT)
    resolve = "resolve", "chat.txt", "--resolver", "rules", "--format"
    assert command(*resolve, "conll").startswith("#begin document")
    assert len(json.loads(command(*resolve, "jsonlines"))["clusters"]) == 2
    for name, text in {"right": "a b\nc d", "wrong": "x\ny"}.items():
        (tmp_path / name).write_text(text)
    compare = "compare", "wrong", "right", "--references", "right", "--format"
    assert "100" in command(*compare, "csv") and "+100.00" in command(*compare, "latex")
