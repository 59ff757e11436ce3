"""Examples chosen by a rule, so that nobody picks the flattering ones."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from corefsum.data.corpora import all_bundled
from corefsum.data.dialogue import Dialogue
from corefsum.report.rated import example_labels
from corefsum.report.results import Results

Labels = Mapping[str, Mapping[str, Mapping[str, float]]]  # by dialogue, system and measure
BY_ROUGE = (
    "They are those where Coref-Attention's ROUGE-2 gain is highest and lowest. Nobody "
    "has rated them, and a summary with a higher score may still be wrong."
)
BY_LABELS = (
    "They are those where {} scores favour Coref-Attention most and least. A win needs "
    "the higher score, no rater's mark for a wrong reference, and a score above zero."
)


class Case(NamedTuple):
    kind: str
    gain: float
    dialogue: Dialogue
    base: str
    attention: str


def _outcome(labels: Mapping[str, Mapping[str, float]]) -> tuple[int, float]:
    """1 if Coref-Attention won, -1 if BART-base did, or else 0; and the lead in score."""
    lead = labels["attention"]["score"] - labels["base"]["score"]
    better = labels["attention" if lead > 0 else "base"]
    is_clear = lead != 0 and better["score"] > 0 and not better["wrong reference"]
    return (1 if lead > 0 else -1) * is_clear, lead


def win_and_loss(
    base: list[dict[str, Any]],
    attention: list[dict[str, Any]],
    dialogues: Sequence[Dialogue],
    labels: Labels | None = None,
) -> list[Case]:
    """The best and the worst case for Coref-Attention. Only raters' labels can make one a win."""
    by_id, cases = {dialogue.id: dialogue for dialogue in dialogues}, []
    for plain, fused in zip(base, attention, strict=True):
        gain = fused["rouge-score"]["rouge2"]["f"] - plain["rouge-score"]["rouge2"]["f"]
        cases.append(Case("", gain, by_id[plain["id"]], plain["summary"], fused["summary"]))
    cases.sort(key=lambda case: -case.gain)
    if not cases:
        return []
    if not labels:
        return [cases[0]._replace(kind="Highest gain"), cases[-1]._replace(kind="Lowest gain")]
    outcomes = {name: _outcome(own) for name, own in labels.items()}
    rated = [case for case in cases if case.dialogue.id in outcomes]
    rated.sort(key=lambda case: outcomes[case.dialogue.id], reverse=True)
    kinds = {1: "Win", 0: "No clear winner", -1: "Loss"}
    return [
        case._replace(kind=kinds[outcomes[case.dialogue.id][0]]) for case in rated[:1] + rated[-1:]
    ]


def bundled_examples(results: Results) -> tuple[list[Case], str]:
    """Two cases that may be published, as SAMSum's may not, and how they were chosen."""
    if not (runs := results.largest_with("base", "attention")):
        return [], "Both models must be trained first."
    base, attention = (runs.variants[name][0].run["bundled"] for name in ("base", "attention"))
    kind, labels = example_labels(results.folder / "analysis", runs) or ("", None)
    rule = (
        BY_LABELS.format("people's" if kind == "person" else "model-labelled")
        if labels
        else BY_ROUGE
    )
    return win_and_loss(
        base, attention, all_bundled(), labels
    ), f"The summaries are {runs.source}. The dialogues are model-written. {rule}"
