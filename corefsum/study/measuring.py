"""Measure a trained model: its summaries, their scores, and how much it leans on its links."""

from statistics import fmean
from typing import Any

from corefsum.coref.clusters import Clusters
from corefsum.data.corpora import Corpus
from corefsum.data.dialogue import Dialogue
from corefsum.evaluation.rouge import METRICS, SCORERS, count_words, score_one, signature
from corefsum.evaluation.swap import swap_baseline
from corefsum.inference.evaluator import Evaluator
from corefsum.model.links import shuffle_clusters
from corefsum.model.reader import Example
from corefsum.study.train_stage import count_cuts

Rows = list[dict[str, Any]]


def scored_summaries(
    evaluator: Evaluator, task: str, dialogues: list[Dialogue], examples: list[Example]
) -> Rows:
    rows = []
    for summary, dialogue in zip(evaluator.summaries(task, examples), dialogues, strict=True):
        row: dict[str, Any] = {"id": dialogue.id, "summary": summary}
        for scorer in SCORERS:
            scores = score_one(summary, dialogue.references, scorer)
            row[scorer] = {m: {part: round(x, 3) for part, x in scores[m].items()} for m in METRICS}
        rows.append(row)
    return rows


def predict(
    evaluator: Evaluator, split: str, dialogues: list[Dialogue], clusters: list[Clusters]
) -> tuple[Rows, dict[str, Any]]:
    """A row for each dialogue, and what a record must say of how they were made."""
    examples = evaluator.model.examples(dialogues, clusters)
    cuts = count_cuts(evaluator.model, split, dialogues, examples)
    rows = scored_summaries(evaluator, f"{split} summaries", dialogues, examples)
    for row, dialogue in zip(rows, dialogues, strict=True):
        row["words"] = count_words(row["summary"])
        row["reference_words"] = count_words(dialogue.summary or "")
        row["dialogue_words"] = count_words(dialogue.text)
        row["speakers"] = len(dialogue.speakers)
    references = max(len(dialogue.references) for dialogue in dialogues)
    signatures = {scorer: signature(scorer, references) for scorer in SCORERS}
    return rows, {"signatures": signatures, "truncated": {split: cuts}}


def validation_scores(
    evaluator: Evaluator, epoch: int, dialogues: list[Dialogue], clusters: list[Clusters]
) -> dict[str, float]:
    examples = evaluator.model.examples(dialogues, clusters)
    scores = {"loss": evaluator.loss(f"epoch {epoch + 1} loss", examples)}
    if evaluator.settings.selection == "rouge2":
        written = evaluator.summaries(f"epoch {epoch + 1} ROUGE", examples)
        pairs = zip(written, dialogues, strict=True)
        scores["rouge2"] = fmean(score_one(s, d.references)["rouge2"]["f"] for s, d in pairs)
    return scores


def measure(
    evaluator: Evaluator,
    corpus: Corpus,
    clusters: dict[str, list[Clusters]],
    training_texts: set[str],
) -> tuple[Rows, dict[str, Any]]:
    """A study's test: the predictions, the swap test, and both losses with altered links."""
    model, test = evaluator.model, corpus["test"]
    rows, figures = predict(evaluator, "test", test, clusters["test"])
    by_order = swap_baseline(test)
    for row, dialogue in zip(rows, test, strict=True):
        row["also_in_train"] = dialogue.text in training_texts
        row["swap_baseline"] = by_order.get(dialogue.id)

    means = figures["validation_loss"] = {}
    each = figures["validation_losses"] = {}
    for condition in ("own", "removed", "shuffled") if model.fusion.uses_links else ("own",):
        validation = _altered(corpus["validation"], clusters["validation"], condition)
        examples = model.examples(corpus["validation"], validation)
        losses = evaluator.losses(f"validation loss {condition} links", examples)
        each["tokens"] = [model.count_targets([example]) for example in examples]
        each[condition] = [round(loss, 3) for loss in losses]
        means[condition] = round(sum(losses) / sum(each["tokens"]), 5)
        altered = _altered(test, clusters["test"], condition)
        passed = evaluator.swap_test(f"swap test {condition} links", test, altered)
        for row in rows:
            row[f"swap_{condition}"] = passed.get(row["id"])

    examples = model.examples(corpus["bundled"], clusters["bundled"])
    bundled = scored_summaries(evaluator, "bundled summaries", corpus["bundled"], examples)
    return rows, figures | {"bundled": bundled}


def _altered(dialogues: list[Dialogue], clusters: list[Clusters], condition: str) -> list[Clusters]:
    if condition == "shuffled":
        return [shuffle_clusters(c, d.id) for d, c in zip(dialogues, clusters, strict=True)]
    return clusters if condition == "own" else [[] for _ in clusters]
