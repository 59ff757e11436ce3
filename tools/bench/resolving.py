"""The default resolver, with repair and without its cache, beside the first release's."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from corefsum.coref.agreement import against_links
from corefsum.coref.encoder import DEPTH, WIDTH, has_fast_int8
from corefsum.coref.features import windows
from corefsum.coref.repair import resolve_and_repair
from corefsum.coref.scorer import decode, trained_scorer
from corefsum.data.backbone import bare_tokenizer, tokenize
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError
from corefsum.model.hardware import matmul_gflops
from corefsum.training.study import Study
from tools.bench import costs
from tools.bench.racing import Timing, launched, race, ratio

RELEASE, RESOLVED = "6030314", 200
REPOSITORY = Path(__file__).parents[2]
# Run against either version's package.
TIMER = """
import json, sys, time
from corefsum import Dialogue, Turn
from corefsum.coref.repair import resolve_and_repair
from corefsum.coref.scorer import resolve_by_scorer

chats = [Dialogue("", tuple(Turn(*turn) for turn in turns)) for turns in json.load(sys.stdin)]
resolve_and_repair(resolve_by_scorer, chats[0])
started = time.perf_counter()
clusters = [resolve_and_repair(resolve_by_scorer, chat) for chat in chats]
print(json.dumps([time.perf_counter() - started, clusters]))
"""


def measure(study: Study) -> dict[str, Any]:
    dialogues, found = study.corpus["validation"][:RESOLVED], {}
    with tempfile.TemporaryDirectory() as released:
        _unpack_release(Path(released))

        def run(who: str) -> Timing:
            printed, (_, memory) = launched(
                ["-c", TIMER],
                input=json.dumps([dialogue.turns for dialogue in dialogues]),
                cwd=REPOSITORY if who == "ours" else released,  # `-c` imports from there first
            )
            seconds, clusters = json.loads(printed)
            found[who] = [[list(map(tuple, spans)) for spans in own] for own in clusters]
            return seconds, memory

        times = race("resolve", ("ours", "release"), run, len(dialogues))

    tokens = 0

    def exactly(dialogue: Dialogue, separator: str) -> Any:
        nonlocal tokens
        tokens += len(tokenize(bare_tokenizer(), dialogue.text, separator).ids) + 2
        return decode(trained_scorer("default"), windows(dialogue, separator, exact=True))

    found["fp32"] = [resolve_and_repair(exactly, dialogue) for dialogue in dialogues]
    gflop = 2 * DEPTH * 12 * WIDTH**2 * tokens / len(dialogues) / 1e9  # of the linear layers
    limit = costs.int8_gops() if has_fast_int8() else matmul_gflops("fp32")
    return {
        "ratios": {"resolve_vs_release": ratio(times, "release")},
        "times": {"resolve": times},
        "shares": {"resolve": {"ours": costs.share_of(limit, gflop, times["ours"])}},
        "resolved_a_second": 1 / times["ours"]["median"],
        "resolver_agreement": {
            peer: against_links(dialogues, found["ours"], found[peer])
            for peer in ("fp32", "release")
        },
    }


def _unpack_release(folder: Path) -> None:
    command = ["git", "archive", "--output", str(folder / "release.zip"), RELEASE, "corefsum"]
    if not shutil.which("git") or subprocess.run(command, cwd=REPOSITORY).returncode:
        raise CorefsumError(f"Timing the resolver needs git, and a clone with commit {RELEASE}")
    shutil.unpack_archive(folder / "release.zip", folder)
