"""Pretrained weights and tokenizers, from the Hugging Face Hub or a folder.

`transformers` takes seconds to import, so only the functions that need it import it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import pooch
from huggingface_hub import (
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import logging as hub_logging
from tokenizers import Tokenizer

from corefsum.backbone.device import device_type
from corefsum.errors import CorefsumError, first_line, notice, progress
from corefsum.settings import BART_BASE, BART_LARGE_CNN
from corefsum.storage import digest

REVISIONS = {
    BART_BASE: "aadd2ab0ae0c8268c7c9693540e9904811f36177",
    BART_LARGE_CNN: "37f520fa929c961707657b28798b30c003dd100b",
}
DOWNLOAD_GB = {BART_BASE: 0.56, BART_LARGE_CNN: 1.6}
WEIGHTS = "model.safetensors"


def read_tokenizer(name: str = BART_BASE) -> Any:
    from transformers import AutoTokenizer

    return pretrained(AutoTokenizer, name)


@cache
def load_tokenizer(name: str = BART_BASE) -> Any:
    """A model's tokenizer, read once and then shared."""
    return read_tokenizer(name)


@cache
def bare_tokenizer() -> Tokenizer:
    """BART-base's, as far as `tokenize` needs it."""
    return Tokenizer.from_file(bart_base_file("tokenizer.json"))


def bart_base_file(name: str) -> str:
    if name == WEIGHTS:
        _download_weights(BART_BASE)
    with _naming_model(BART_BASE):
        _check_reachable(BART_BASE, name, REVISIONS[BART_BASE])
        return hf_hub_download(BART_BASE, name, revision=REVISIONS[BART_BASE])


def load_bart(name: str = BART_BASE, attention: str | None = None, **options: Any) -> Any:
    """Fused attention on a GPU. Only `eager`, which a CPU gets, returns attention weights."""
    from transformers import BartForConditionalGeneration

    _download_weights(name, options.get("revision"))
    attention = attention or ("sdpa" if device_type() == "cuda" else "eager")
    if name == BART_LARGE_CNN:  # it has this old option, which would only print a warning
        options["force_bos_token_to_be_generated"] = False
    return pretrained(
        BartForConditionalGeneration,
        name,
        attn_implementation=attention,
        dtype="float32",
        **options,
    )


def _download_weights(name: str, revision: str | None = None) -> None:
    """With a bar of plain text. The hub's own is hidden in logs, and in the course's notebooks."""
    revision = revision or REVISIONS.get(name)
    if name not in DOWNLOAD_GB or try_to_load_from_cache(name, WEIGHTS, revision=revision):
        return
    bar: Any = partial(progress, None)
    with _naming_model(name):
        _check_reachable(name, WEIGHTS, revision)
        notice(f"Downloading {name} ({DOWNLOAD_GB[name]} GB), once")
        hf_hub_download(name, WEIGHTS, revision=revision, tqdm_class=bar)


def backbone_revision(name: str) -> str:
    """The hub's commit, or for a folder a hash of its files."""
    if Path(name).is_dir():
        files = sorted(path for path in Path(name).iterdir() if path.is_file())
        return digest([pooch.file_hash(str(path)) for path in files])
    if name in REVISIONS:
        return REVISIONS[name]
    from transformers import AutoConfig
    from transformers.utils import cached_file

    pretrained(AutoConfig, name)  # names the cause if there is no such model
    return Path(str(cached_file(name, "config.json"))).parent.name  # snapshots/COMMIT/config.json


def pretrained(kind: Any, name: str, revision: str | None = None, **options: Any) -> Any:
    """No code that comes with a model is run, and no GPU kernel is fetched from the Hub."""
    revision = revision or REVISIONS.get(name, "main")
    if kind.__name__ not in ("AutoTokenizer", "AutoConfig"):
        options["use_kernels"] = False
    with _naming_model(name), without_file_bars():
        _check_reachable(name, "config.json", revision)
        return kind.from_pretrained(name, revision=revision, trust_remote_code=False, **options)


def _check_reachable(name: str, file: str, revision: str | None) -> None:
    """Ask once for a file that is not cached. Offline, the Hub's own retries take half a minute."""
    if Path(name).is_dir() or try_to_load_from_cache(name, file, revision=revision):
        return
    url = hf_hub_url(name, file, revision=revision)
    try:
        get_hf_file_metadata(url)
    except HfHubHTTPError:
        return  # the Hub answered, and loading will say what is wrong
    except Exception as error:
        raise OSError(
            f"it is not downloaded yet, and the Hugging Face Hub cannot be reached "
            f"({first_line(error)}); check the connection and any proxy"
        ) from None


@contextmanager
def _naming_model(name: str) -> Iterator[None]:
    verbosity = hub_logging.get_verbosity()
    hub_logging.set_verbosity_error()  # it would print two lines for each retry
    try:
        yield
    except Exception as error:  # HTTP clients, proxies and Xet storage share no narrower class
        raise CorefsumError(f"Could not load the model {name}: {first_line(error)}") from None
    finally:
        hub_logging.set_verbosity(verbosity)


@contextmanager
def without_file_bars() -> Iterator[None]:
    """Reading or writing weights takes a moment, and needs no bar. Downloads keep theirs."""
    from transformers.utils.logging import set_tqdm_hook

    usual = set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        set_tqdm_hook(usual)
