"""Table 1's statistics, and the overlap between splits."""

from collections import Counter
from statistics import fmean, pstdev
from typing import Any

from corefsum.data.corpora import Corpus
from corefsum.evaluation.rouge import count_words


def corpus_statistics(corpus: Corpus) -> dict[str, dict[str, Any]]:
    """For each split: its size, and its mean speakers, turns and summary length."""
    in_train = {dialogue.text for dialogue in corpus["train"]}
    statistics = {}
    for split, dialogues in corpus.items():
        words = [count_words(dialogue.summary or "") for dialogue in dialogues]
        speakers = [len(dialogue.speakers) for dialogue in dialogues]
        statistics[split] = {
            "dialogues": len(dialogues),
            "speakers": fmean(speakers),
            "turns": fmean(len(dialogue.turns) for dialogue in dialogues),
            "words": fmean(words),
            "words_sd": pstdev(words),
            "also_in_train": sum(dialogue.text in in_train for dialogue in dialogues),
            "by_speakers": {str(n): count for n, count in sorted(Counter(speakers).items())},
        }
    return statistics
