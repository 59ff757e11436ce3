"""Measure a trained model: its summaries, their scores, and how much it leans on its links."""

from typing import Any

from corefsum.coref.clusters import Clusters
from corefsum.data.corpora import Corpus
from corefsum.data.dialogue import Dialogue
from corefsum.evaluation.evaluator import Evaluator
from corefsum.evaluation.rouge import METRICS, SCORERS, count_words, score_one
from corefsum.model.links import shuffle_clusters
from corefsum.model.summarizer import Example, Summarizer

CorpusClusters = dict[str, list[Clusters]]


def make_examples(
    model: Summarizer, dialogues: list[Dialogue], clusters: list[Clusters]
) -> list[Example]:
    return [model.example(*pair) for pair in zip(dialogues, clusters, strict=True)]


def scored(summary: str, dialogue: Dialogue) -> dict[str, Any]:
    row: dict[str, Any] = {"id": dialogue.id, "summary": summary}
    for scorer in SCORERS:
        scores = score_one(summary, dialogue.summary or "", scorer)
        row[scorer] = {m: {part: round(x, 3) for part, x in scores[m].items()} for m in METRICS}
    return row


def measure(
    evaluator: Evaluator, corpus: Corpus, clusters: CorpusClusters, training_texts: set[str]
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """A row for each test dialogue, and the figures that belong to the run as a whole."""
    model, test = evaluator.model, corpus["test"]

    def summarize(split: str) -> list[dict[str, Any]]:
        examples = make_examples(model, corpus[split], clusters[split])
        summaries = evaluator.summaries(f"{split} summaries", examples)
        return [scored(*pair) for pair in zip(summaries, corpus[split], strict=True)]

    rows = summarize("test")
    for row, dialogue in zip(rows, test, strict=True):
        row["words"] = count_words(row["summary"])
        row["reference_words"] = count_words(dialogue.summary or "")
        row["dialogue_words"] = count_words(dialogue.text)
        row["speakers"] = len(dialogue.speakers)
        row["also_in_train"] = dialogue.text in training_texts

    validation_loss = {}
    for condition in ("own", "removed", "shuffled") if model.fusion.uses_links else ("own",):
        validation = _altered(corpus["validation"], clusters["validation"], condition)
        examples = make_examples(model, corpus["validation"], validation)
        validation_loss[condition] = evaluator.loss(f"validation loss {condition} links", examples)
        altered = _altered(test, clusters["test"], condition)
        passed = evaluator.swap_test(f"swap test {condition} links", test, altered)
        for row in rows:
            row[f"swap_{condition}"] = passed.get(row["id"])
    return rows, {"validation_loss": validation_loss, "bundled": summarize("bundled")}


def _altered(dialogues: list[Dialogue], clusters: list[Clusters], condition: str) -> list[Clusters]:
    if condition == "shuffled":
        return [shuffle_clusters(c, d.id) for d, c in zip(dialogues, clusters, strict=True)]
    return clusters if condition == "own" else [[] for _ in clusters]
