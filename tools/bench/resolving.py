"""The default resolver, with repair and without its cache."""

from typing import Any

from corefsum.backbone.precision import matmul_gflops
from corefsum.backbone.pretrained import bare_tokenizer
from corefsum.backbone.tokens import tokenize
from corefsum.coref.agreement import against_links
from corefsum.coref.encoder import DEPTH, WIDTH, has_fast_int8
from corefsum.coref.features import windows
from corefsum.coref.repair import resolve_and_repair
from corefsum.coref.scorer import decode, resolve_by_scorer, trained_scorer
from corefsum.data.dialogue import Dialogue
from corefsum.study.study import Study
from tools.bench import costs
from tools.bench.racing import each_apart, race, timed

RESOLVED = 200


def _resolving(_who: str, dialogues: list[Dialogue]) -> float:
    resolve_and_repair(resolve_by_scorer, dialogues[0])
    return timed(lambda: [resolve_and_repair(resolve_by_scorer, chat) for chat in dialogues])


def measure(study: Study) -> dict[str, Any]:
    dialogues = study.corpus["validation"][:RESOLVED]
    times = race("resolve", ["ours"], each_apart(_resolving, dialogues), len(dialogues))
    tokens = 0

    def exactly(dialogue: Dialogue, separator: str) -> Any:
        nonlocal tokens
        tokens += len(tokenize(bare_tokenizer(), dialogue.text, separator).ids) + 2
        return decode(trained_scorer("default"), windows(dialogue, separator, exact=True))

    usual = [resolve_and_repair(resolve_by_scorer, dialogue) for dialogue in dialogues]
    exact = [resolve_and_repair(exactly, dialogue) for dialogue in dialogues]
    gflop = 2 * DEPTH * 12 * WIDTH**2 * tokens / len(dialogues) / 1e9  # of the linear layers
    limit = costs.int8_gops() if has_fast_int8() else matmul_gflops("fp32")
    return {
        "times": {"resolve": times},
        "shares": {"resolve": {"ours": costs.share_of(limit, gflop, times["ours"])}},
        "resolved_a_second": 1 / times["ours"]["median"],
        "resolver_agreement": {"fp32": against_links(dialogues, usual, exact)},
    }
