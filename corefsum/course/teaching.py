"""Small helpers for the notebooks."""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from IPython.display import HTML, Markdown
from transformers import BartConfig, BartForConditionalGeneration
from transformers.utils.logging import disable_progress_bar

from corefsum.api import Resolution, resolve
from corefsum.backbone.pretrained import load_tokenizer
from corefsum.coref.clusters import Clusters
from corefsum.coref.colours import as_html
from corefsum.course.answers import ANSWERS
from corefsum.course.exercises import mark
from corefsum.data.corpora import bundled, running_example
from corefsum.model.fused_bart import Summarizer
from corefsum.model.reader import Example, clusters_for
from corefsum.model.recipe import Recipe
from corefsum.settings import DATA
from corefsum.study.study import Study
from corefsum.training.building import build_model

# In Jupyter the bars of downloads are widgets, which a saved notebook reopens as errors.
disable_progress_bar()


def source(*objects: Any) -> Markdown:
    """The library's own code, so that a notebook never shows a copy that could go stale."""
    code = "\n\n".join(inspect.cleandoc(f"\n{inspect.getsource(one)}") for one in objects)
    return Markdown(f"```python\n{code}\n```")


def coloured(text: str, clusters: Clusters) -> HTML:
    """A text with each cluster in its own colour."""
    return HTML(as_html(text, clusters))


def resolved_example(study: Study) -> Resolution:
    """The dialogue that every notebook follows, with the clusters of this study's resolver."""
    return resolve(running_example(), study.settings.any_chat_resolver)


def settings_without_data(study: Study) -> dict[str, Any]:
    """A study's overrides, less those that choose its dialogues and links."""
    return {name: value for name, value in study.changes.items() if name not in DATA}


def untrained(study: Study, variant: str) -> tuple[Summarizer, Example]:
    """A variant before fine-tuning, and the running example as that variant reads it."""
    dialogues = [running_example(), *bundled()["validation"]]
    clusters = clusters_for(variant, study.settings.any_chat_resolver, dialogues).clusters
    pairs = list(zip(dialogues, clusters, strict=True))
    model = build_model(study.settings, variant, seed=1, validation=pairs[1:])
    return model.eval().requires_grad_(False), model.example(*pairs[0])


def miniature(study: Study) -> Summarizer:
    """BART with random weights, 16 numbers wide and without dropout. Every call gives the same."""
    tokenizer = load_tokenizer(study.settings.backbone)
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    both = {f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()}
    torch.manual_seed(0)
    config = BartConfig(vocab_size=len(tokenizer), d_model=16, dropout=0.0, **both)
    return Summarizer(BartForConditionalGeneration(config), tokenizer, Recipe())


def tokens_of(model: Summarizer, example: Example) -> list[str]:
    """The text of each token that the encoder reads."""
    return [model.tokenizer.decode([token]) for token in example.ids]


def beam_tree(
    tried: dict[tuple[Any, ...], float], best: tuple[Any, ...], word: Callable[[Any], str] = str
) -> str:
    """`tried` has the log-probability of each sequence that a search looked at."""

    def branches(parent: Sequence[Any], indent: str) -> Iterator[str]:
        children = [path for path in tried if path[:-1] == parent]
        for path in children:
            fork, stem = ("└─", "   ") if path == children[-1] else ("├─", "│  ")
            star = " *" if path == best[: len(path)] else ""
            yield f"{indent}{fork} {word(path[-1]).strip()} {math.exp(tried[path]):.2g}{star}"
            yield from branches(path, indent + stem)

    root = min(tried, key=len)[:-1]
    return "\n".join([word(root[-1]), *branches(root, "")])


def check(answer: Any, exercise: str) -> None:
    """Mark an answer to the exercise of this number, such as "07.2"."""
    print(mark(answer, ANSWERS[exercise]))
