"""The paper's SpanBERT resolver, spoken to through a worker in the AllenNLP environment."""

import json
import os
import re
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from corefsum.coref.clusters import Clusters, Span, group
from corefsum.coref.rules import speaker_tags
from corefsum.data.dialogue import Dialogue
from corefsum.data.downloads import fetch
from corefsum.errors import CorefsumError, first_line, progress
from corefsum.storage import cache_folder, home

ARCHIVE = "allennlp/coref-spanbert-large-2021.03.10.tar.gz"
ENCODER = "SpanBERT/spanbert-large-cased"
WORD = re.compile(r"\w+(?=n['’]t\b)|n['’]t\b|['’](?:s|m|d|ll|ve|re)\b|\w+|[^\w\s]|\n")
WINDOW = 1000  # words; the model's memory grows faster than its input


class SpanBert:
    """Starts its worker at the first dialogue, so that a cached corpus needs none."""

    def __init__(self) -> None:
        self.worker: subprocess.Popen[str] | None = None
        self.log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115

    def __call__(self, dialogue: Dialogue, separator: str) -> Clusters:
        found = list(WORD.finditer(dialogue.text))
        labels: dict[Span, tuple[int, int]] = {}
        tags = {start: (start, end) for start, end in speaker_tags(dialogue)}
        for offset in progress(range(0, len(found), WINDOW), "reading a long chat", leave=False):
            window = found[offset : offset + WINDOW]
            words = [(separator.strip() or "\n") if w[0] == "\n" else w[0] for w in window]
            for index, cluster in enumerate(self._ask(words) if len(words) > 1 else []):
                for first, last in cluster:
                    start = window[first].start()
                    span = tags.get(start, (start, window[last].end()))
                    labels.setdefault(span, (offset, index))
        return group(labels)

    def _ask(self, words: list[str]) -> list[list[list[int]]]:
        self.worker = self.worker or self._start()
        assert self.worker.stdin and self.worker.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(words), file=self.worker.stdin, flush=True)
        if answer := self.worker.stdout.readline():
            return json.loads(answer)
        status = self.worker.wait()
        self.log.seek(0)
        last_words = (self.log.read().strip() or "no message").splitlines()[-1]
        raise CorefsumError(f"The AllenNLP worker died with status {status}: {last_words}")

    def _start(self) -> "subprocess.Popen[str]":
        python = Path(os.environ.get("COREFSUM_ALLENNLP", home() / ".allennlp"), "bin", "python")
        if not python.exists():
            raise CorefsumError(
                f"No AllenNLP environment at {python.parents[1]}; build it with `make allennlp`, "
                "or name one in COREFSUM_ALLENNLP"
            )
        script = Path(__file__).with_name("allennlp_worker.py")
        return subprocess.Popen(
            [python, "-I", script, *model_files()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            text=True,
        )

    def close(self) -> None:
        if self.worker:
            self.worker.kill()
            self.worker.communicate()
        self.log.close()


def model_files() -> tuple[Path, Path]:
    """The archive, and a folder with its encoder's configuration and vocabulary."""
    from huggingface_hub import hf_hub_download

    archive, folder = fetch(ARCHIVE), cache_folder() / "spanbert"
    for name in ("config.json", "vocab.txt"):
        try:
            if not (folder / name).exists():
                hf_hub_download(ENCODER, name, local_dir=folder)
        except Exception as error:  # the hub's errors and its HTTP client's share no base
            raise CorefsumError(
                f"Could not download {name} of {ENCODER} ({first_line(error)}); put it in {folder}"
            ) from None
    return archive, folder
