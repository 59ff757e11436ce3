"""Examples chosen by a rule, so that nobody picks the flattering ones."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from corefsum.coref.clusters import Clusters
from corefsum.coref.colours import as_html, people_in
from corefsum.data.corpora import all_bundled
from corefsum.data.dialogue import Dialogue
from corefsum.report.results import Runs

RULE = "These are the dialogues where Coref-Attention's ROUGE-2 gain is highest and lowest."


class Case(NamedTuple):
    kind: str
    gain: float
    dialogue: Dialogue
    base: str
    attention: str

    def html(self, clusters: Clusters) -> str:
        cells = [as_html(self.dialogue.text, clusters)] + [
            as_html(summary, people_in(summary, self.dialogue, clusters))
            for summary in (self.base, self.attention)
        ]
        heads = (f"{self.kind}: ROUGE-2 {self.gain:+.1f}", "BART-base", "Coref-Attention")
        head = "".join(f'<th style="text-align:left;width:18em">{text}</th>' for text in heads)
        return f"<table><tr>{head}</tr><tr><td>{'</td><td>'.join(cells)}</td></tr></table>"


def win_and_loss(
    base: list[dict[str, Any]], attention: list[dict[str, Any]], dialogues: Sequence[Dialogue]
) -> list[Case]:
    by_id, examples = {dialogue.id: dialogue for dialogue in dialogues}, []
    for plain, fused in zip(base, attention, strict=True):
        gain = fused["rouge-score"]["rouge2"]["f"] - plain["rouge-score"]["rouge2"]["f"]
        kind = "Win" if gain > 0 else "Loss" if gain < 0 else "Tie"
        examples.append(Case(kind, gain, by_id[plain["id"]], plain["summary"], fused["summary"]))
    examples.sort(key=lambda example: -example.gain)
    return [examples[0], examples[-1]] if examples else []


def bundled_examples(runs: Runs) -> list[Case]:
    base, attention = (runs.variants[name][0].run["bundled"] for name in ("base", "attention"))
    return win_and_loss(base, attention, all_bundled())
