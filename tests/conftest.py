import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from corefsum.data.sources import SOURCES

REPOSITORY = Path(__file__).parents[1]
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side, on tiny models

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def needs_data(*names):
    folder = Path(os.environ.get("COREFSUM_DATA", "no-such-folder"))
    assert all(name in SOURCES for name in names)
    missing = [name for name in names if not (folder / name).exists()]
    return pytest.mark.skipif(bool(missing), reason=f"COREFSUM_DATA lacks {missing}")


needs_samsum = needs_data("samsum/corpus.7z")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("COREFSUM_HOME", str(tmp_path))
    monkeypatch.setenv("COREFSUM_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def bart_base():
    """Tests of the default resolver need the real encoder."""
    from corefsum.coref.features import frozen_encoder
    from corefsum.errors import CorefsumError

    try:
        return frozen_encoder()
    except CorefsumError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


def make_tiny_backbone(folder, dropout):
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import BartConfig, BartForConditionalGeneration, BartTokenizer

    from corefsum.data.corpora import all_bundled

    texts = [f" {d.text} {d.summary}" for d in all_bundled()]
    pieces = ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces.train_from_iterator(texts, 1200, 1, show_progress=False, special_tokens=special)
    pieces.save_model(str(folder))
    tokenizer = BartTokenizer.from_pretrained(folder)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = BartConfig(
        vocab_size=len(tokenizer),
        d_model=32,
        encoder_layers=3,
        decoder_layers=1,
        encoder_attention_heads=4,
        decoder_attention_heads=4,
        encoder_ffn_dim=64,
        decoder_ffn_dim=64,
        dropout=dropout,
        attention_dropout=dropout,
        init_std=0.3,  # large enough that an untrained decoder's output depends on its input
    )
    BartForConditionalGeneration(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return make_tiny_backbone(tmp_path_factory.mktemp("tiny"), dropout=0.1)


@pytest.fixture(scope="session")
def tiny_without_dropout(tmp_path_factory):
    return make_tiny_backbone(tmp_path_factory.mktemp("tiny"), dropout=0.0)


def tiny_settings(backbone, **changes):
    usual = {"resolver": "rules", "epochs": 1, "max_tokens": 12, "beams": 2, "precision": "fp32"}
    return {"backbone": backbone, **usual, **changes}


def as_text(settings):
    return " ".join(f"{name}={value}" for name, value in settings.items())


def corefsum(*arguments, **options):
    command = [sys.executable, "-m", "corefsum", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def tiny_study(backbone, keep=False, **changes):
    from corefsum.study.study import Study

    return Study("demo", tiny_settings(backbone, **{"train_size": 16, **changes}), keep)


@pytest.fixture
def in_fp32(monkeypatch):
    """A random model's summaries change with any rounding, and some machines choose bf16."""
    monkeypatch.setattr("corefsum.backbone.precision.fastest_precision", lambda: "fp32")


@pytest.fixture
def trainings(monkeypatch):
    from corefsum.training.trainer import Trainer

    calls, fit = [], Trainer.fit
    monkeypatch.setattr(Trainer, "fit", lambda *args: calls.append(1) or fit(*args))
    return calls


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """The command, in this process. It returns standard output, and keeps standard error."""
    from corefsum import cli

    def call(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["corefsum", *map(str, arguments)])
        capsys.readouterr()
        cli.main()
        printed, call.notices = capsys.readouterr()
        return printed

    return call


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def make(monkeypatch, capsys, tmp_path):
    """What make would run, in this process and with no timing. It returns the lines printed."""
    from corefsum.errors import CorefsumError
    from tools import pipeline, queueing

    def in_this_process(work):
        try:
            work()
        except CorefsumError as error:
            print(error, file=sys.stderr)
            return False
        return True

    monkeypatch.setattr(queueing, "in_own_process", in_this_process)
    monkeypatch.setattr(queueing, "say_how_long", lambda entries: None)

    def call(*arguments):
        asked = [shutil.which("make"), "--dry-run", "READY=", *arguments]
        planned = shlex.split(subprocess.check_output(asked, cwd=REPOSITORY, env={}, text=True))
        monkeypatch.chdir(tmp_path)
        capsys.readouterr()
        pipeline.run_target(pipeline.parser().parse_args(planned[3:]))
        printed, call.notices = capsys.readouterr()
        return printed.splitlines()

    return call


def give_answers(study, name, answers, kind="person"):
    rater = study.rater(name)
    rater.kind, rater.answers = kind, rater.answers | answers
    study.store(rater)
