"""Plain BART in 8-bit integers, on CTranslate2: the fast way to summarize on a CPU."""

import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from tokenizers import Tokenizer

from corefsum.backbone.pretrained import backbone_revision
from corefsum.data.corpora import bundled
from corefsum.errors import notice
from corefsum.model.fusion import Fusion
from corefsum.model.reader import Example, Reader
from corefsum.model.recipe import Recipe
from corefsum.model.variants import variant
from corefsum.storage import cache_folder, digest

CONVERSION_VERSION = 1  # raise it when `convert` changes
SAMPLES = 4  # bundled dialogues that show each layer its usual input
TOKENIZER = "tokenizer.json"
MOST_WORKERS = 4  # they share the weights, but each holds a batch in memory


def why_not_int8(recipe: Recipe) -> str | None:
    if variant(recipe.variant).forward is not Fusion.forward:
        return f"{recipe.variant} changes BART's encoder"
    if recipe.beams > 1 and recipe.early_stopping is not True:
        return "its search always has early_stopping=true"
    return None


def search_options(recipe: Recipe) -> dict[str, Any]:
    """The search of `generate`, whose lengths also count the start token, and the last </s>."""
    return {
        "beam_size": recipe.beams,
        "length_penalty": recipe.length_penalty,
        "no_repeat_ngram_size": recipe.no_repeat_ngram,
        "min_decoding_length": max(recipe.min_tokens - 1, 0),
        "max_decoding_length": recipe.max_tokens - 2,
        "max_input_length": 0,  # nothing is cut
    }


class Int8Summarizer(Reader):
    batch_size = 4

    def __init__(self, checkpoint: Path, recipe: Recipe) -> None:
        self.recipe, self.fusion = recipe, variant(recipe.variant)(None, recipe)
        self.folder = converted_folder(checkpoint)
        with FileLock(self.folder.with_suffix(".lock")):
            try:
                self._open()
            except Exception:  # missing or damaged; `tokenizers` raises nothing more exact
                convert(checkpoint, recipe.variant, self.folder)
                self._open()
        self.frame = self.tokenizer.token_to_id("<s>"), self.tokenizer.token_to_id("</s>")

    def _open(self) -> None:
        self.tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
        self._start(workers=1)

    def _start(self, workers: int) -> None:
        from ctranslate2 import Translator

        threads = torch.get_num_threads()
        self.translator: Any = None  # frees the weights before they are read again
        self.translator = Translator(
            str(self.folder), inter_threads=workers, intra_threads=threads // workers
        )
        torch.set_num_threads(threads)  # a translator sets its whole process's count

    def generate_batches(self, batches: Sequence[Sequence[Example]]) -> Iterator[list[str]]:
        """Cores are faster with a batch each than sharing one. A lone batch gets them all."""
        threads = torch.get_num_threads()
        most = min(MOST_WORKERS, len(batches))
        workers = max(count for count in range(1, most + 1) if threads % count == 0)
        if workers != self.translator.num_translators:
            self._start(workers)
        with ThreadPoolExecutor(workers) as pool:
            yield from pool.map(self.generate, batches)

    def generate(self, examples: Sequence[Example]) -> list[str]:
        sources = [list(map(self.tokenizer.id_to_token, example.ids)) for example in examples]
        found = self.translator.translate_batch(
            sources, [["<s>"]] * len(sources), **search_options(self.recipe)
        )
        ids = [list(map(self.tokenizer.token_to_id, own.hypotheses[0])) for own in found]
        return [" ".join(text.split()) for text in self.tokenizer.decode_batch(ids)]


def converted_folder(checkpoint: Path) -> Path:
    """In the cache, named for the checkpoint's contents."""
    key = digest([CONVERSION_VERSION, backbone_revision(str(checkpoint))])[:16]
    return cache_folder() / "int8" / key


def convert(checkpoint: Path, name: str, folder: Path, quantization: str = "int8") -> None:
    """The folder appears whole or not at all."""
    from ctranslate2.converters.transformers import BartLoader

    from corefsum.training.checkpoint import load_checkpoint

    model, scratch = load_checkpoint(checkpoint, name), folder.with_suffix(".partial")
    notice(f"Converting the model to {quantization}, once, into {folder}")
    model.bart.config.normalize_before = False  # true of every BART, but not every one says so
    with torch.no_grad():
        centre_feed_forward(model)
        description = BartLoader()(model.bart, model.tokenizer)
    description.validate()
    description.optimize(quantization=quantization)
    for stale in (scratch, folder):
        shutil.rmtree(stale, ignore_errors=True)
    try:
        scratch.mkdir(parents=True)
        description.save(str(scratch))
        (scratch / TOKENIZER).write_text(model.tokenizer.backend_tokenizer.to_str(), "utf-8")
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def centre_feed_forward(model: Any) -> None:
    """Move each feed-forward layer's usual input into its biases. BART computes the same.

    A few channels of that input sit far from zero, and would take nearly all the 255 steps.
    """
    layers = [*model.bart.get_encoder().layers, *model.bart.get_decoder().layers]
    seen: dict[Any, list[torch.Tensor]] = {layer.fc1: [] for layer in layers}
    hooks = [
        fc1.register_forward_pre_hook(lambda fc1, x: seen[fc1].append(x[0][0])) for fc1 in seen
    ]
    for dialogue in bundled()["train"][:SAMPLES]:
        model.negative_log_likelihood([model.example(dialogue, [])])
    for layer, hook in zip(layers, hooks, strict=True):
        hook.remove()
        usual = torch.cat(seen[layer.fc1]).median(dim=0).values  # <s> would drag a mean away
        getattr(layer, "encoder_attn_layer_norm", layer.self_attn_layer_norm).bias -= usual
        layer.fc1.bias += layer.fc1.weight @ usual
        layer.fc2.bias += usual  # for the skip path
