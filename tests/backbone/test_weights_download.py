import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from corefsum.backbone.pretrained import REVISIONS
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
