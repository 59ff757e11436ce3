import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import pytest
import torch
from conftest import tiny_study

from corefsum import CorefsumError, summarize
from corefsum.data.corpora import all_bundled
from corefsum.inference import int8 as engine
from corefsum.inference import loading
from corefsum.training.building import build_model
from corefsum.training.checkpoint import save_checkpoint

CHATS = all_bundled()[:12]


@pytest.fixture
def saved(tiny, tmp_path):
    def save(name="named", **changes):
        model = build_model(tiny_study(tiny, **changes).settings, name, 1, [])
        model.bart.final_logits_bias[0, model.tokenizer.eos_token_id] = 6  # so that lengths vary
        save_checkpoint(model, tmp_path / name)
        return tmp_path / name

    return save


def texts(*arguments, **options):
    return [summary.text for summary in summarize(CHATS, *arguments, **options)]


@pytest.mark.parametrize(
    ("decoding", "may_differ"),
    [
        ({"beams": 1, "min_tokens": 20}, 0),
        ({"beams": 4, "min_tokens": 0, "no_repeat_ngram": 0, "length_penalty": 2.0}, 3),
    ],
)
def test_unquantized_the_engine_writes_what_torch_writes(
    saved, monkeypatch, in_fp32, decoding, may_differ
):
    monkeypatch.setattr(engine, "convert", partial(engine.convert, quantization="float32"))
    folder = saved(max_tokens=100)
    expected, found = (texts(folder, engine=name, **decoding) for name in ("torch", "int8"))
    assert len({len(text.split()) for text in expected}) > 2
    assert sum(a != b for a, b in zip(expected, found, strict=True)) <= may_differ


def test_batches_written_side_by_side_keep_their_order_and_torchs_threads(saved, request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)
    model = loading.load_model(saved(), None, "", "int8")
    batches = [[model.example(chat, [])] for chat in CHATS]
    together = [[beams[0]] for [beams] in model.beams_of_batches(batches)]
    assert (model.translator.num_translators, torch.get_num_threads()) == (2, 2)
    assert together == [model.generate(batch) for batch in batches]
    assert model.translator.num_translators == 1 and len({text for [text] in together}) > 2


@pytest.mark.parametrize("damage", [lambda b: b[:5000], lambda b: b[:-900] + bytes(99) + b[-801:]])
def test_a_conversion_is_made_once_and_again_if_it_is_damaged(saved, capsys, damage):
    def is_converted():
        loading.load_model(folder, None, "", "int8")
        return "Converting" in capsys.readouterr().err

    folder = saved()
    converted = engine.converted_folder(folder)
    converted.with_suffix(".partial").mkdir(parents=True)  # as a kill leaves it
    assert is_converted() and not is_converted()
    whole = (weights := converted / "model.bin").read_bytes()
    weights.write_bytes(damage(whole))
    assert is_converted() and weights.read_bytes() == whole
    assert not converted.with_suffix(".partial").exists()


def test_a_converted_model_needs_no_lock(saved, monkeypatch):
    loading.load_model(folder := saved(), None, "", "int8")
    monkeypatch.setattr(engine, "FileLock", None)  # which a read-only cache would refuse
    assert len(texts(folder, engine="int8")) == len(CHATS)


def test_the_engine_takes_or_explains_the_limits_that_torch_does(saved):
    folder = saved()
    assert all(len(text.split()) < 8 for text in texts(folder, engine="int8", max_tokens=8))
    with pytest.raises(CorefsumError, match="The backbone reads 1024 tokens"):
        texts(folder, engine="int8", source_tokens=4000)


def test_a_converted_model_runs_without_importing_transformers(saved, bart_base):
    folder = saved(resolver="default")
    texts(folder, engine="int8")
    script = f"""if True:
        import sys, corefsum
        corefsum.summarize("Ann: Is Tom in?\\nBob: I saw him.", {str(folder)!r}, engine="int8")
        sys.exit("transformers" in sys.modules)
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_what_the_engine_cannot_run_is_refused(saved, tiny):
    with pytest.raises(CorefsumError, match="changes BART's encoder"):
        texts(saved("attention"), engine="int8")
    with pytest.raises(CorefsumError, match="early_stopping"):
        texts(saved(), engine="int8", early_stopping=False)
    with pytest.raises(CorefsumError, match="no int8 engine"):
        texts(tiny, engine="int8")
    with pytest.raises(CorefsumError, match="Unknown engine"):
        texts(tiny, engine="fast")


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU always runs torch")
def test_only_the_shipped_model_is_quantized_unasked(saved, monkeypatch, tmp_path, capsys):
    def is_int8(model, settings=""):
        return isinstance(loading.load_model(model, None, settings, "auto"), engine.Int8Summarizer)

    monkeypatch.setattr(loading, "SHIPPED_WEIGHTS", saved())
    assert is_int8(None) and is_int8("shipped")
    assert not is_int8(saved("base")) and not is_int8(None, "early_stopping=false")
    with monkeypatch.context() as windows:
        windows.setattr(loading, "sys", SimpleNamespace(platform="win32"))
        assert not is_int8(None)
    (tmp_path / "a file").touch()
    monkeypatch.setenv("COREFSUM_CACHE", str(tmp_path / "a file" / "cache"))
    assert not is_int8(None) and "cache is unusable" in capsys.readouterr().err
