import subprocess
import sys
from functools import partial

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
    together = list(model.generate_batches(batches))
    assert (model.translator.num_translators, torch.get_num_threads()) == (2, 2)
    assert together == [next(model.generate_batches([batch])) for batch in batches]
    assert model.translator.num_translators == 1 and len({text for [text] in together}) > 2


def test_a_conversion_is_made_once_and_again_if_it_was_cut_short(saved, capsys):
    folder = saved()
    converted = engine.converted_folder(folder)
    converted.with_suffix(".partial").mkdir(parents=True)  # as a kill leaves it
    first = texts(folder, engine="int8")
    assert "Converting" in capsys.readouterr().err
    assert texts(folder, engine="int8") == first and "Converting" not in capsys.readouterr().err
    weights = converted / "model.bin"
    weights.write_bytes(weights.read_bytes()[:5000])
    assert texts(folder, engine="int8") == first and "Converting" in capsys.readouterr().err
    assert not converted.with_suffix(".partial").exists()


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

    monkeypatch.setattr(loading, "SHIPPED", saved())
    assert is_int8(None) and is_int8("shipped")
    assert not is_int8(saved("base")) and not is_int8(None, "early_stopping=false")
    (tmp_path / "a file").touch()
    monkeypatch.setenv("COREFSUM_CACHE", str(tmp_path / "a file" / "cache"))
    assert not is_int8(None) and "cache is unusable" in capsys.readouterr().err
