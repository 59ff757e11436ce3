import os
import re
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import REPOSITORY

from corefsum.backbone.pretrained import REVISIONS, load_bart, pretrained
from corefsum.settings import BART_BASE

AS_IN_A_NOTEBOOK = """
import sys
from huggingface_hub.utils import disable_progress_bars
from corefsum.backbone.pretrained import WEIGHTS
from corefsum.backbone.pretrained import bart_base_file

disable_progress_bars()
sys.stderr.isatty = lambda: True  # redraws more often
print(open(bart_base_file(WEIGHTS)).read(), open(bart_base_file(WEIGHTS)).read())
"""


class SlowHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", REVISIONS[BART_BASE])
        self.send_header("ETag", "0" * 64)
        self.send_header("Content-Length", "7")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        time.sleep(2.5)  # a quicker job shows no bar
        self.wfile.write(b"weights")


def test_weights_are_downloaded_once_with_their_size_and_a_bar(tmp_path):
    with HTTPServer(("127.0.0.1", 0), SlowHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path)}
        environment = os.environ | own | {"HF_HUB_OFFLINE": "0", "NO_PROXY": "127.0.0.1"}
        command = [sys.executable, "-c", AS_IN_A_NOTEBOOK]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        hub.shutdown()
    assert done.stdout == "weights weights\n", done.stderr
    assert done.stderr.count("(0.56 GB), once") == 1 and "100%|" in done.stderr


AS_A_COMMAND = """
import time
from corefsum.backbone.pretrained import WEIGHTS, bart_base_file
from corefsum.errors import exit_on_mistakes

time.sleep = lambda seconds: print("waited")
exit_on_mistakes(lambda: bart_base_file(WEIGHTS))
"""


class FailingHub(BaseHTTPRequestHandler):
    """A hub that drops its downloads, its Xet storage, and a proxy that wants a password."""

    def answer(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def do_CONNECT(self):
        self.answer(407)

    def do_HEAD(self):
        if self.path.startswith("/down/"):
            return
        about = {"X_Repo_Commit": REVISIONS[BART_BASE], "ETag": "0" * 64, "Content_Length": "7"}
        if self.path.startswith("/xet/"):
            about |= {"X_Xet_Hash": "1" * 64, "X_Xet_Refresh_Route": f"{self.server.url}/token"}
        self.answer(200, **about)

    def do_GET(self):
        if self.path.startswith("/drops/"):
            self.answer(200, Content_Length="7")
        elif "token" in self.path:
            token = {"X_Xet_Access_Token": "none", "X_Xet_Token_Expiration": "9999999999"}
            self.answer(200, X_Xet_Cas_Url=self.server.url, Content_Length="0", **token)
        else:
            self.answer(403, Content_Length="0")

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(
    ("endpoint", "proxy", "cause"),
    [
        ("http://{}/down", "", "not downloaded yet, and the Hugging Face Hub cannot be reached"),
        ("http://{}/drops", "", "closed connection"),
        ("http://{}/xet", "", "403"),
        ("https://{}", "http://{}", "407"),
        ("https://{}", "socks5://{}", "(?i)socks|malformed"),
    ],
)
def test_a_failed_download_ends_in_one_line_with_its_cause(tmp_path, endpoint, proxy, cause):
    with HTTPServer(("127.0.0.1", 0), FailingHub) as hub:
        address = f"127.0.0.1:{hub.server_port}"
        hub.url = f"http://{address}"
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        own = {"HF_ENDPOINT": endpoint.format(address), "ALL_PROXY": proxy.format(address)}
        environment = own | {"HF_HOME": str(tmp_path), "PYTHONPATH": str(REPOSITORY)}
        command = [sys.executable, "-c", AS_A_COMMAND]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
        hub.shutdown()
    [line] = [line for line in done.stderr.splitlines() if line and "Downloading" not in line]
    assert done.returncode == 1 and re.match(f"corefsum: Could not load .*{BART_BASE}", line)
    assert re.search(cause, line)
    assert "waited" not in done.stdout or endpoint.endswith("drops")


def test_no_model_may_fetch_a_kernel(tiny, monkeypatch):
    from transformers import AutoModelForSeq2SeqLM, PreTrainedModel

    asked = []
    monkeypatch.setattr(PreTrainedModel, "set_use_kernels", lambda _, use, *__: asked.append(use))
    load_bart(tiny)
    pretrained(AutoModelForSeq2SeqLM, tiny)
    assert asked == [False, False]
