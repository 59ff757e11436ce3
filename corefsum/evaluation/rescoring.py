"""Rescore the test summaries that other authors released, and the first-three-turns baseline."""

from statistics import fmean, pstdev
from typing import Any

from corefsum.data.corpora import samsum
from corefsum.data.dialogue import Dialogue
from corefsum.data.downloads import fetch
from corefsum.evaluation.rouge import count_words, score_all, score_one

AUTHORS, MULTI_VIEW, LEAD = "Authors' model (large)", "Multi-View BART (large)", "First three turns"
RELEASED = {
    AUTHORS: "coref_dial_summ/SAMSum_CorefAware_outputs.txt",
    "LM-Annotator (large)": "outputs/samsum.txt",
    MULTI_VIEW: "outputs/test_best_multi_attn.hypo",
    "Chen and Yang's BART-base": "outputs/baseline_test_generations.txt",
}


def first_three_turns(dialogue: Dialogue) -> str:
    """A summary that needs no model."""
    return " ".join(dialogue.text.split("\n")[:3])


def rescore_released() -> dict[str, dict[str, Any]]:
    """ROUGE and length for the test summaries that other authors released."""
    test = samsum()["test"]
    references = [dialogue.summary or "" for dialogue in test]
    systems = {name: fetch(file).read_text("utf-8").splitlines() for name, file in RELEASED.items()}
    systems[LEAD] = list(map(first_three_turns, test))
    rescored = {}
    for name, summaries in systems.items():
        words, pairs = list(map(count_words, summaries)), zip(summaries, references, strict=True)
        rescored[name] = {
            **score_all(summaries, references),
            "words": fmean(words),
            "words_sd": pstdev(words),
        }
        if name in (AUTHORS, MULTI_VIEW):  # the pair that the abstract's claim rests on
            rescored[name]["each_rouge2"] = [round(score_one(*p)["rouge2"]["f"], 2) for p in pairs]
    return rescored
