"""The shipped summarizer beside `generate` and CTranslate2, with the same weights and search."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from transformers import AutoConfig

from corefsum import summarize
from corefsum.backbone.precision import matmul_gflops
from corefsum.backbone.pretrained import load_bart, read_tokenizer
from corefsum.coref.cache import FILE_NAME
from corefsum.coref.encoder import has_fast_int8
from corefsum.data.dialogue import Dialogue
from corefsum.inference import remembered
from corefsum.inference.int8 import converted_folder, search_options
from corefsum.inference.loading import ANY_CHAT, SHIPPED_WEIGHTS, load_model
from corefsum.model.reader import clusters_for
from corefsum.model.recipe import Recipe
from corefsum.storage import cache_folder
from corefsum.study.study import Study
from tools.bench import costs
from tools.bench.racing import Timing, apart, each_apart, launched, race, ratio, timed

TIMED, STOCK_BATCH, ONE_CHAT_REPEATS = 64, 8, 5
BATCH_SIZES = (4, 8, 16)
STOCK_PROGRAM = """
import sys
from transformers import AutoTokenizer, BartForConditionalGeneration

tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
model = BartForConditionalGeneration.from_pretrained(sys.argv[1])
output = model.generate(**tokenizer(open(sys.argv[2]).read(), return_tensors="pt"))
print(tokenizer.decode(output[0], skip_special_tokens=True))
"""


def measure(study: Study) -> dict[str, Any]:
    dialogues = study.corpus["validation"][:TIMED]
    model = load_model("shipped", None, ANY_CHAT, "int8")
    recipe = model.recipe
    clusters = clusters_for(recipe.variant, recipe.resolver, dialogues).clusters
    examples = model.examples(dialogues, clusters)
    ids = sorted((example.ids for example in examples), key=len)
    tokens = [list(map(model.tokenizer.id_to_token, own)) for own in ids]
    layouts = {  # apart, since a translator sets the thread count of its whole process
        (size, workers): apart(ctranslate2, tokens, recipe, size, workers, ours=False)[0]
        for size in BATCH_SIZES
        for workers in {1, torch.get_num_threads()}
    }
    size, workers = min(layouts, key=layouts.__getitem__)
    with tempfile.TemporaryDirectory() as scratch:
        merged = Path(scratch)
        apart(_save_merged, merged)
        inputs = dialogues, (ids, merged), (tokens, recipe, size, workers)
        run = each_apart(_contender, *inputs)
        corpus = race("summarize", ("ours", "ctranslate2"), run, len(dialogues))
        corpus |= race("summarize", ["stock"], run, len(dialogues), repeats=1)  # it is far slower
        usual = sorted(range(len(dialogues)), key=lambda i: len(examples[i].ids))[len(ids) // 2]
        read, _ = model.fusion.rewrite(dialogues[usual], clusters[usual])
        one_chat = _one_chat(dialogues[usual].text, read, merged)
        gflop = costs.generation_gflop(model, AutoConfig.from_pretrained(merged), examples)
    limits = {"stock": matmul_gflops("fp32")}
    if has_fast_int8():  # elsewhere torch's int8 product is a plain loop, and shows no limit
        limits["ours"] = costs.int8_gops()
    return {
        "ratios": {
            "summarize_vs_stock": ratio(corpus, "stock"),
            "summarize_vs_ctranslate2": ratio(corpus, "ctranslate2"),
            "one_chat_vs_stock": ratio(one_chat, "stock"),
        },
        "times": {"summarize": corpus, "one_chat": one_chat},
        "shares": {"summarize": {w: costs.share_of(limits[w], gflop, corpus[w]) for w in limits}},
        "ctranslate2": [
            {"batch": size, "workers": workers, "seconds_a_dialogue": seconds / len(ids)}
            for (size, workers), seconds in layouts.items()
        ],
    }


@contextmanager
def with_only_the_model_cached() -> Iterator[None]:
    """A cache that holds the converted model, and nothing else."""
    models = converted_folder(SHIPPED_WEIGHTS).parent
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, COREFSUM_CACHE=cache):
        (cache_folder() / models.name).symlink_to(models)
        yield


def _contender(who: str, dialogues: list[Dialogue], for_stock: Any, for_engine: Any) -> float:
    """The peers are handed the tokens that our model reads, and pay for no resolver."""
    if who != "ours":
        return stock(*for_stock) if who == "stock" else ctranslate2(*for_engine)
    with with_only_the_model_cached():
        summarize(dialogues[:2])
        for name in (FILE_NAME, remembered.FILE_NAME):
            (cache_folder() / name).unlink()
        return timed(lambda: summarize(dialogues))


def stock(ids: list[list[int]], merged: Path) -> float:
    model, tokenizer = load_bart(str(merged), "sdpa"), read_tokenizer(str(merged))

    def write(ids: list[list[int]]) -> None:
        for start in range(0, len(ids), STOCK_BATCH):
            batch = {"input_ids": ids[start : start + STOCK_BATCH]}
            model.generate(**tokenizer.pad(batch, return_tensors="pt"))

    write(ids[:1])
    return timed(lambda: write(ids))


def ctranslate2(tokens: list[list[str]], recipe: Recipe, size: int, workers: int) -> float:
    from ctranslate2 import Translator

    threads = {"inter_threads": workers, "intra_threads": torch.get_num_threads() // workers}
    translator = Translator(str(converted_folder(SHIPPED_WEIGHTS)), **threads)

    def write(tokens: list[list[str]]) -> None:
        prefixes = [["<s>"]] * len(tokens)
        translator.translate_batch(tokens, prefixes, max_batch_size=size, **search_options(recipe))

    write(tokens[:1])
    return timed(lambda: write(tokens))


def _save_merged(folder: Path) -> None:
    model = load_model("shipped", None, ANY_CHAT)
    model.bart.save_pretrained(folder)
    model.tokenizer.save_pretrained(folder)


def _one_chat(chat: str, as_read: str, merged: Path) -> dict[str, Any]:
    (merged / "ours.txt").write_text(chat, "utf-8")
    (merged / "stock.txt").write_text(" " + as_read.replace("\n", "\n "), "utf-8")
    (merged / "stock.py").write_text(STOCK_PROGRAM)
    programs = {
        "ours": ["corefsum", "summarize"],
        "stock": [str(merged / "stock.py"), str(merged)],
    }

    def run(who: str) -> Timing:
        with with_only_the_model_cached():
            return launched([*programs[who], merged / f"{who}.txt"], ours=who == "ours")[1]

    return race("one chat", list(programs), run, 1, ONE_CHAT_REPEATS)
