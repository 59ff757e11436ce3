import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import needs_samsum

from corefsum import CorefsumError
from corefsum.data.corpora import all_bundled, samsum
from corefsum.data.downloads import fetch
from corefsum.data.sources import PublicFile
from corefsum.study.corpus_facts import corpus_statistics

CONTENT = b"hello\n"
SHA256 = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"
GIT_BLOB = "git-blob:ce013625030ba8dba906f756967f9e9ca394464a"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(403 if self.path == "/refused" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/cut": CONTENT[:3], "/wrong": b"HELLO\n"}.get(self.path, CONTENT))

    def do_CONNECT(self):
        self.send_error(407)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


@pytest.mark.parametrize("checksum", [SHA256, GIT_BLOB])
def test_good_download_is_kept(server, checksum):
    assert fetch("a/b.txt", PublicFile(f"{server}/good", checksum)).read_bytes() == CONTENT
    assert fetch("a/b.txt", PublicFile(f"{server}/refused", checksum)).read_bytes() == CONTENT


@pytest.mark.parametrize("path", ["cut", "wrong", "refused"])
@pytest.mark.parametrize("checksum", [SHA256, GIT_BLOB])
def test_failed_download_says_what_to_fetch_and_leaves_nothing(server, tmp_path, path, checksum):
    with pytest.raises(CorefsumError) as error:
        fetch("a/b.txt", PublicFile(f"{server}/{path}", checksum))
    assert f"Fetch {server}/{path} and put it at {tmp_path}/cache/data/a/b.txt" in str(error.value)
    assert not list((tmp_path / "cache/data/a").iterdir())


@pytest.mark.parametrize(("scheme", "cause"), [("http", "407"), ("socks5", "SOCKS")])
def test_a_proxy_that_refuses_is_named(server, monkeypatch, scheme, cause):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("NO_PROXY", "")
    monkeypatch.setenv("https_proxy", server.replace("http", scheme))
    with pytest.raises(CorefsumError, match=f"Could not download b.txt .*{cause}"):
        fetch("b.txt", PublicFile(server.replace("http", "https"), SHA256))


def test_local_folder_comes_first_and_is_checked(server, tmp_path, monkeypatch):
    monkeypatch.setenv("COREFSUM_DATA", str(tmp_path))
    (tmp_path / "b.txt").write_bytes(CONTENT)
    assert fetch("b.txt", PublicFile(f"{server}/refused", SHA256)) == tmp_path / "b.txt"
    (tmp_path / "b.txt").write_bytes(b"other")
    with pytest.raises(CorefsumError, match="does not have the checksum"):
        fetch("b.txt", PublicFile(f"{server}/good", SHA256))


@needs_samsum
def test_table_1():
    found = corpus_statistics(samsum())
    keys = ("dialogues", "speakers", "turns", "words")
    assert [[found[split][key] for key in keys] for split in found] == [
        pytest.approx([14732, 2.39, 11.17, 23.46], abs=0.011),
        pytest.approx([818, 2.39, 10.83, 23.43], abs=0.011),
        pytest.approx([819, 2.36, 11.25, 23.13], abs=0.011),
    ]
    assert [found[split]["also_in_train"] for split in ("validation", "test")] == [47, 42]


def test_bundled_dialogues_are_distinct_and_hold_hard_cases():
    dialogues = all_bundled()
    assert len({d.id for d in dialogues}) == len({d.text for d in dialogues}) >= 60
    assert sum(len(d.speakers) > 2 for d in dialogues) >= 15
