"""Users' own models, variants and files, through the command."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from conftest import (
    REPOSITORY,
    as_text,
    corefsum,
    needs_samsum,
    tiny_settings,
    tiny_study,
    write_rows,
)

from corefsum import CorefsumError, Summary, resolve, summarize
from corefsum.data.corpora import bundled, running_example, samsum
from corefsum.evaluation.swap import swap_baseline
from corefsum.inference import loading
from corefsum.inference.evaluator import Evaluator
from corefsum.study.running import run
from corefsum.training.building import build_model
from corefsum.training.checkpoint import load_checkpoint, save_checkpoint

CHAT = "Ann Lee: I called you.\nBob: I know."


@pytest.fixture
def corpus(tmp_path):
    rows = [{"id": d.id, "dialogue": d.text, "summary": d.summary} for d in bundled()["test"]]
    return write_rows(tmp_path / "corpus.jsonl", rows)


def predictions_of(command):
    return re.search("The predictions are in (.*)", command.notices)[1]


def test_evaluate_gives_the_runs_own_scores_and_keeps_each_decoding(
    command, tiny, corpus, monkeypatch
):
    one = tiny_study(tiny, learning_rate=2e-2, epochs=5)
    record, model = run(one, "attention"), one.checkpoint_folder("attention", 1)
    evaluate = ["evaluate", model, "--test", corpus, "--json", "--set", "precision=fp32"]
    scores, first = json.loads(command(*evaluate)), predictions_of(command)
    assert scores == record.mean_scores() and scores["py-rouge"]["rouge1"]["f"] > 0
    again = json.loads(command("score", first, "--references", corpus, "--json"))
    assert scores["py-rouge"]["rouge1"] == pytest.approx(again["py-rouge"]["rouge1"], abs=1e-3)
    assert json.loads(command(*evaluate, "max_tokens=30", "min_tokens=30")) != scores
    compared = command("compare", first, predictions_of(command), "--references", corpus, "--json")
    assert set(json.loads(compared)["rouge2"]) == {"f", "difference", "low", "high"}
    monkeypatch.setattr(Evaluator, "summaries", lambda *_: pytest.fail("decoded twice"))
    assert json.loads(command(*evaluate)) == scores
    with pytest.raises(SystemExit, match="Inapplicable setting 'epochs'"):
        command(*evaluate, "epochs=2")


@needs_samsum
def test_evaluate_reads_samsums_validation_split(command, tiny):
    command("evaluate", tiny, "--split", "validation", "--set", "validation_size=3", "max_tokens=9")
    rows = Path(predictions_of(command), "predictions.jsonl").read_text().splitlines()
    ids = {json.loads(row)["id"] for row in rows}
    assert len(ids) == 3 and ids < {dialogue.id for dialogue in samsum()["validation"]}


@pytest.mark.parametrize("family", ["Bart", "T5"])
def test_a_stock_model_writes_what_its_own_generate_does(tiny, tmp_path, family, in_fp32):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    model, prefix = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny), ""
    if family == "T5":
        shape = {"d_model": 16, "d_ff": 16, "num_layers": 1, "decoder_start_token_id": 1}
        task = {"summarization": {"prefix": (prefix := "sum up: ")}}
        config = transformers.T5Config(
            vocab_size=len(tokenizer), task_specific_params=task, **shape
        )
        model = transformers.T5ForConditionalGeneration(config).eval()
    model.generation_config.update(num_beams=3, max_length=14, min_length=9, no_repeat_ngram_size=1)
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "stock")
    output = model.generate(**tokenizer(prefix + CHAT, return_tensors="pt"))
    expected = " ".join(tokenizer.decode(output[0], skip_special_tokens=True).split())
    assert summarize(CHAT, tmp_path / "stock").text == expected != ""
    assert len(summarize(CHAT, tmp_path / "stock", max_tokens=5).text) < len(expected)


def test_a_stock_model_is_refused_without_its_tokenizer_or_as_a_pickle(tiny, tmp_path):
    import torch
    from safetensors.torch import load_file

    bare, pickled = (shutil.copytree(tiny, tmp_path / name) for name in ("bare", "pickled"))
    for name in ("tokenizer.json", "vocab.json", "merges.txt"):
        (bare / name).unlink()
    torch.save(load_file(pickled / "model.safetensors"), pickled / "pytorch_model.bin")
    (pickled / "model.safetensors").unlink()
    for folder, message in ((bare, "tokenizer"), (pickled, "safetensors")):
        with pytest.raises(CorefsumError, match=message):
            summarize(CHAT, folder)


def test_the_documented_variant_trains_and_is_imported_only_by_name(
    command, tiny, corpus, tmp_path, trainings, monkeypatch
):
    page = (REPOSITORY / "docs/extending.md").read_text()
    code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "mine.py").write_text(code)
    monkeypatch.setattr(sys, "path", [*sys.path])
    train = ["train", "--variant", "mine:Replace", "--profile", "demo", "--name", "trial"]
    train += ["--data", corpus.name, "--set", *as_text(tiny_settings(tiny)).split()]
    record = json.loads(Path(command(*train).strip(), "run.json").read_text())
    assert "rouge1  F" in command.notices
    assert record["validation_loss"]["own"] != record["validation_loss"]["removed"]
    assert record["dialogues"] == {"train": 6, "validation": 1, "test": 1}

    del sys.modules["mine"]
    summarizing = ["summarize", corpus, "--model", "runs/trial/checkpoints/mine.Replace-seed1"]
    with pytest.raises(SystemExit, match="--variant mine:Replace"):
        command(*summarizing)
    assert "mine" not in sys.modules
    assert command(*summarizing, "--variant", "mine:Replace").count("\n") == 8

    (tmp_path / "mine.py").write_text(f"{code}# edited\n")
    command(*train)
    assert "the variant's code changed" in command.notices and len(trainings) == 2
    del sys.modules["mine"]


def test_the_documented_parameters_are_trained_and_saved(tiny, tmp_path, monkeypatch):
    page = (REPOSITORY / "docs/extending.md").read_text()
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    (tmp_path / "gated.py").write_text(f"{code}class Bare(Fusion):\n    def __init__(self): ...\n")
    monkeypatch.setattr(sys, "path", [*sys.path])
    study = tiny_study(tiny)
    before = build_model(study.settings, "gated:Gate", 1, []).fusion.gate.weight
    losses = run(study, "gated:Gate").run["validation_loss"]
    after = load_checkpoint(study.checkpoint_folder("gated:Gate", 1), "gated:Gate").fusion.gate
    assert 10 * study.settings.learning_rate < (after.weight - before).abs().max() < 0.01
    assert losses["own"] != losses["removed"]
    with pytest.raises(CorefsumError, match=r"__init__\(self, config, recipe\)"):
        run(study, "gated:Bare")


@pytest.mark.parametrize(
    ("name", "message"), [("nosuch:Thing", "No module named"), ("json:dumps", "not a subclass")]
)
def test_a_variant_that_is_none_is_explained(tiny, name, message):
    with pytest.raises(CorefsumError, match=message):
        run(tiny_study(tiny), name)


def test_files_are_found_in_the_working_folder_and_then_at_home(corpus, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    assert len(tiny_study("any", data_file=corpus.name).corpus["train"]) == 6
    Path(corpus.name).write_text("".join(corpus.read_text().splitlines(keepends=True)[:5]))
    assert len(tiny_study("any", data_file=corpus.name).corpus["train"]) == 3


def test_no_other_model_stands_in_when_the_shipped_ones_backbone_has_changed(
    command, tiny, tmp_path, monkeypatch
):
    backbone = shutil.copytree(tiny, tmp_path / "backbone")
    adapted = build_model(tiny_study(str(backbone), lora_rank=1).settings, "base", 1, [])
    save_checkpoint(adapted, tmp_path / "adapters")
    monkeypatch.setattr(loading, "SHIPPED_WEIGHTS", tmp_path / "adapters")
    (chat := tmp_path / "chat.txt").write_text(CHAT)
    expected = summarize(chat, tmp_path / "adapters", engine="torch")
    assert command("summarize", chat, "--engine", "torch") == f"{expected}\n"
    save_checkpoint(build_model(tiny_study(tiny).settings, "base", 1, []), tmp_path / loading.DEMO)
    (backbone / "model.safetensors").unlink()
    with pytest.raises(SystemExit, match="has changed since"):
        command("summarize", chat)


def test_offline_and_with_nothing_downloaded_the_model_and_the_cause_are_named(tmp_path):
    (chat := tmp_path / "chat.txt").write_text(CHAT)
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    done = corefsum("summarize", chat, env=offline)
    assert "facebook/bart-large-cnn: it is not downloaded yet" in done.stderr
    assert done.returncode and "Could not load" in done.stderr and "Traceback" not in done.stderr


def test_people_share_their_clusters_marks_and_strangers_are_flagged():
    dialogue = resolve(CHAT, "rules").dialogue
    summary = Summary(dialogue, ("Yesterday Ann called Bob. They met <b>Zed</b>.",), [], "rules")
    assert summary.explained() == (
        "[Ann Lee]1: [I]1 called [you]2.\n[Bob]2: [I]2 know.\n\n"
        "Yesterday [Ann]1 called [Bob]2. They met <b>Zed</b>.\nNot in the chat: Zed"
    )
    assert "Not in the chat: Zed" in summary._repr_html_() and "<b>" not in summary._repr_html_()
    assert not Summary(running_example(), (running_example().summary,), []).unknown_names


@needs_samsum
def test_naming_the_earlier_speaker_first_passes_much_of_the_swap_test():
    passed = swap_baseline(samsum()["test"])
    assert (len(passed), sum(passed.values())) == (533, 325)
