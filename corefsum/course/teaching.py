"""Small helpers for the notebooks."""

import inspect
from typing import Any

from IPython.display import HTML, Markdown

from corefsum.coref.clusters import Clusters
from corefsum.coref.colours import as_html
from corefsum.data.corpora import bundled, running_example
from corefsum.evaluation.records import Record
from corefsum.model.summarizer import Example, Summarizer, clusters_for
from corefsum.report.table import Table, number
from corefsum.training.building import build_model
from corefsum.training.study import Study


def source(*objects: Any) -> Markdown:
    """The library's own code, so that a notebook never shows a copy that could go stale."""
    code = "\n\n".join(inspect.cleandoc(f"\n{inspect.getsource(one)}") for one in objects)
    return Markdown(f"```python\n{code}\n```")


def coloured(text: str, clusters: Clusters) -> HTML:
    return HTML(as_html(text, clusters))


def untrained(study: Study, variant: str) -> tuple[Summarizer, Example]:
    """A variant before fine-tuning, and the running example as that variant reads it."""
    dialogues = [running_example(), *bundled()["validation"]]
    clusters = clusters_for(variant, study.settings.any_chat_resolver, dialogues).clusters
    pairs = list(zip(dialogues, clusters, strict=True))
    model = build_model(study.settings, variant, seed=1, validation=pairs[1:])
    return model.eval().requires_grad_(False), model.example(*pairs[0])


def tokens_of(model: Summarizer, example: Example) -> list[str]:
    return [model.tokenizer.decode([token]) for token in example.ids]


def outcome(records: list[Record]) -> Table:
    rows = [
        [f"{record.variant}-seed{record.seed}", number(record.run["validation_loss"]["own"], 3)]
        + [number(record.scores(metric).mean()) for metric in ("rouge1", "rouge2")]
        + [row["summary"] for row in record.run["bundled"] if row["id"] == running_example().id]
        for record in records
    ]
    run = records[0].run
    warning = "" if run["is_result"] else " That is far too few to be a result."
    return Table(
        "After training",
        ["Run", "Validation loss", "R-1", "R-2", "Its summary of our dialogue"],
        rows,
        f"Ours ({run['study']}), by rouge-score on {run['dialogues']['test']} dialogues.{warning}",
    )


def check(answer: Any, is_right: Any) -> None:
    """Mark an exercise. `is_right` is a function of the answer."""
    if answer is None:
        print("Not attempted yet.")
    elif is_right(answer):
        print("Correct.")
    else:
        raise AssertionError("Not right yet. Try again, or unfold the solution.")
