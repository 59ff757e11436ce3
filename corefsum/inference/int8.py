"""Plain BART in 8-bit integers, on CTranslate2: the fast way to summarize on a CPU."""

import shutil
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from tokenizers import Tokenizer

from corefsum.backbone.pretrained import backbone_revision
from corefsum.data.corpora import bundled
from corefsum.errors import CorefsumError, notice
from corefsum.model.fusion import Fusion
from corefsum.model.reader import Example, Reader
from corefsum.model.recipe import Recipe
from corefsum.model.variants import variant
from corefsum.storage import cache_folder, digest, read_json, write_json

CONVERSION_VERSION = 1  # raise it when `convert` changes
SAMPLES = 4  # bundled dialogues that show each layer its usual input
TOKENIZER, SEAL = "tokenizer.json", "seal.json"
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
        "min_decoding_length": max(min(recipe.min_tokens - 1, recipe.max_tokens - 2), 0),
        "max_decoding_length": recipe.max_tokens - 2,
        "max_input_length": 0,  # nothing is cut
    }


class Int8Summarizer(Reader):
    def __init__(self, checkpoint: Path, recipe: Recipe) -> None:
        self.recipe, self.fusion = recipe, variant(recipe.variant)(None, recipe)
        self.folder = converted_folder(checkpoint)
        if not (window := _window_if_whole(self.folder)):  # a read-only cache allows no lock
            with FileLock(self.folder.with_suffix(".lock")):
                if not (window := _window_if_whole(self.folder)):
                    window = convert(checkpoint, recipe.variant, self.folder)
        if max(recipe.source_tokens, recipe.max_tokens) > window:
            raise CorefsumError(f"The backbone reads {window} tokens; lower the *_tokens settings")
        self.tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
        self.frame = self.tokenizer.token_to_id("<s>"), self.tokenizer.token_to_id("</s>")
        self.translator: Any = None

    def _start(self, workers: int) -> None:
        from ctranslate2 import Translator

        threads = torch.get_num_threads()
        self.translator = None  # frees the weights before they are read again
        self.translator = Translator(
            str(self.folder), inter_threads=workers, intra_threads=threads // workers
        )
        torch.set_num_threads(threads)  # a translator sets its whole process's count

    def beams_of_batches(self, batches: Sequence[Sequence[Example]]) -> Iterator[list[list[str]]]:
        """Cores are faster with a batch each than sharing one. A lone batch gets them all."""
        threads = torch.get_num_threads()
        most = min(MOST_WORKERS, len(batches))
        workers = max(count for count in range(1, most + 1) if threads % count == 0)
        if not self.translator or workers != self.translator.num_translators:
            self._start(workers)
        pool = ThreadPoolExecutor(workers)
        try:
            yield from pool.map(self._beams, batches)
        finally:
            pool.shutdown(cancel_futures=True)  # Ctrl-C need not wait for the batches not begun

    def _beams(self, examples: Sequence[Example]) -> list[list[str]]:
        sources = [list(map(self.tokenizer.id_to_token, example.ids)) for example in examples]
        options = search_options(self.recipe) | {"num_hypotheses": self.recipe.beams}
        found = self.translator.translate_batch(sources, [["<s>"]] * len(sources), **options)
        return [list(map(self._text, own.hypotheses)) for own in found]

    def _text(self, tokens: list[str]) -> str:
        ids = list(map(self.tokenizer.token_to_id, tokens))
        return " ".join(self.tokenizer.decode(ids).split())

    def generate(self, examples: Sequence[Example]) -> list[str]:
        [found] = self.beams_of_batches([examples])
        return [beams[0] for beams in found]


def converted_folder(checkpoint: Path) -> Path:
    """In the cache, named for the checkpoint's contents."""
    key = digest([CONVERSION_VERSION, backbone_revision(str(checkpoint))])[:16]
    return cache_folder() / "int8" / key


def _checksums(folder: Path) -> dict[str, int]:
    """CRC-32 finds damage in a fraction of the time that a cryptographic hash would take."""
    found = {}
    for path in sorted(set(folder.iterdir()) - {folder / SEAL}):
        with path.open("rb") as file:
            blocks = iter(partial(file.read, 2**20), b"")
            found[path.name] = reduce(lambda crc, block: zlib.crc32(block, crc), blocks, 0)
    return found


def _window_if_whole(folder: Path) -> int | None:
    """None if the converted model is missing, or any of its bytes has changed."""
    try:
        seal = read_json(folder / SEAL, ["window", "checksums"])
        return seal["window"] if seal["checksums"].items() <= _checksums(folder).items() else None
    except (OSError, CorefsumError):
        return None


def convert(checkpoint: Path, name: str, folder: Path, quantization: str = "int8") -> int:
    """The folder appears whole or not at all. Returns how many tokens the model can read."""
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
        window = model.bart.config.max_position_embeddings
        write_json(scratch / SEAL, {"window": window, "checksums": _checksums(scratch)})
        scratch.rename(folder)
        return window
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
