import os
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from conftest import REPOSITORY

from corefsum import CorefsumError, resolve
from corefsum.chats.dialogues import as_dialogue
from corefsum.coref import spanbert
from corefsum.coref.resolvers import resolve_all
from corefsum.data.corpora import bundled

ENVIRONMENT = Path(os.environ.get("COREFSUM_ALLENNLP", REPOSITORY / ".allennlp"))


def test_missing_environment_names_the_make_target(monkeypatch):
    monkeypatch.delenv("COREFSUM_ALLENNLP", raising=False)
    with pytest.raises(CorefsumError, match="make allennlp"):
        resolve("Ann: Hi", "allennlp")


def test_a_network_error_is_one_line(monkeypatch):
    def refuse(*_, **__):
        raise RuntimeError("The client has been closed.\nMore follows.")

    monkeypatch.setattr(spanbert, "fetch", Path)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(CorefsumError, match=r"config.json .*\(The client has been closed.\); put"):
        spanbert.model_files()


@pytest.mark.slow
@pytest.mark.skipif(not ENVIRONMENT.exists(), reason="needs conda, and `make allennlp`")
def test_real_predictor_on_a_tiny_archive(tmp_path, monkeypatch):
    monkeypatch.setenv("COREFSUM_ALLENNLP", str(ENVIRONMENT))
    monkeypatch.setenv("TRANSFORMERS_OFFLINE", "1")
    builder = Path(__file__).with_name("make_allennlp_archive.py")
    subprocess.run([ENVIRONMENT / "bin/python", builder, tmp_path], check=True)
    (tmp_path / "cache").mkdir()
    (tmp_path / "encoder").rename(tmp_path / "cache" / "spanbert")

    monkeypatch.setattr(spanbert, "fetch", lambda _: tmp_path / "linking.tar.gz")
    chat = as_dialogue("Ann Lee: I don't 🙂\nBo: Zoë's here")
    with closing(spanbert.SpanBert()) as worker:
        found = [chat.text[start:end] for start, end in sorted(sum(worker(chat, "\n"), []))]
        assert found[:7] == ["Ann Lee", "Lee", ":", "I", "do", "n't", "🙂"]
        assert found[-3:] == ["Zoë", "'s", "here"]
        assert worker(chat, ".") and worker(chat, " #")
        worker.worker.kill()
        with pytest.raises(CorefsumError, match="worker died"):
            worker(chat, "\n")

    monkeypatch.setattr(spanbert, "fetch", lambda _: tmp_path / "silent.tar.gz")
    with pytest.raises(CorefsumError, match="found no cluster in 8 dialogues"):
        resolve_all(bundled()["test"], "allennlp")
