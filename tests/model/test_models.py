import json
import math
import re

import pytest
import torch
from conftest import REPOSITORY, needs_data, tiny_settings

from corefsum import CorefsumError, Dialogue, resolve
from corefsum.backbone import pretrained as backbone
from corefsum.backbone.pretrained import load_bart
from corefsum.chats.dialogues import as_dialogue
from corefsum.coref.rules import resolve_by_rules
from corefsum.data.corpora import bundled
from corefsum.model import probe, reader
from corefsum.model.gnn import GraphLayer
from corefsum.model.links import attention_matrix
from corefsum.model.named import write_names
from corefsum.model.recipe import Recipe
from corefsum.model.transformer import replaced_head
from corefsum.model.variants import VARIANTS
from corefsum.settings import profile_settings
from corefsum.training import building
from corefsum.training.building import build_model
from corefsum.training.checkpoint import load_checkpoint, save_checkpoint
from corefsum.training.trainer import Trainer

FIVE = ["base", "gnn", "attention", "transformer", "named"]
DIALOGUES = bundled()["train"][:6]
LINKED = [(dialogue, resolve_by_rules(dialogue)) for dialogue in DIALOGUES]


def build(backbone, name, **changes):
    settings = profile_settings("demo", tiny_settings(backbone, **changes))
    model = build_model(settings, name, 1, LINKED).eval()
    return model, [model.example(*pair) for pair in LINKED], settings


def logits(model, examples):
    return model.logits(model.encode(examples), torch.tensor([[0, 7, 8, 9]] * len(examples)))


def test_graph_layer_against_equations_1_to_4_by_hand():
    layer = GraphLayer(3, dropout=0.0)
    with torch.no_grad():
        for W, scale in ((layer.W0, 1), (layer.W1, 2), (layer.W2, 3)):
            W.weight.copy_(scale * torch.eye(3))
            W.bias.zero_()
        layer.W2.bias[2] = 1

    def norm(x):
        mean = sum(x) / 3
        return [(a - mean) / math.sqrt(sum((b - mean) ** 2 for b in x) / 3) for a in x]

    h = [[1.0, 0, -1], [0, 2, 1], [-3, 0, 1], [1, 1, 0]]
    v = [norm([3, 0, -1]), norm([0, 6, 3]), norm([-3, 0, 3]), norm([3, 3, 0])]  # h + 2·ReLU(h)
    means = [v[1], [(a + b) / 2 for a, b in zip(v[0], v[2], strict=True)], v[1], [0, 0, 0]]
    expected = [
        norm([max(3 * m + b, 0) + x for m, b, x in zip(mean, (0, 0, 1), own, strict=True)])
        for mean, own in zip(means, v, strict=True)
    ]
    output = layer(torch.tensor([h]), torch.tensor([[0, 0, 0, -1]]))[0]
    torch.testing.assert_close(output, torch.tensor(expected), atol=1e-4, rtol=0)


def test_equations_5_and_6_by_hand(tiny):
    H = torch.tensor([0.0, 5, 10]).view(1, 3, 1)
    mixed = build(tiny, "attention")[0].fusion.mix(H, torch.tensor([[0, -1, 0]]))
    assert mixed.flatten().tolist() == pytest.approx([1.5, 5, 8.5])


def test_equation_7_by_hand():
    own_token, partner = torch.eye(3), torch.tensor([[0.0, 1, 0], [1, 0, 0], [1, 0, 0]])
    found = probe.similarity(
        torch.stack([own_token, partner]), probe.targets(torch.tensor([0, 0, -1]))
    )
    expected = [[2 / 6**0.5, 1 / 6**0.5], [1, 0], [0, 2 / 6**0.5]]
    torch.testing.assert_close(found, torch.tensor(expected))


def test_equations_8_to_10_with_one_head_replaced(tiny):
    attention = load_bart(tiny).get_encoder().layers[0].self_attn
    x, links = torch.randn(1, 5, 32), torch.tensor([[0, -1, 0, 1, 1]])
    Q, K, V = (
        W(x[0]).view(5, 4, 8).transpose(0, 1)
        for W in (attention.q_proj, attention.k_proj, attention.v_proj)
    )
    weights = (Q @ K.mT / 8**0.5).softmax(dim=-1).clone()
    weights[2] = attention_matrix(links[0])
    with replaced_head(attention, 2, links):
        output = attention(x)[0][0]
    torch.testing.assert_close(output, attention.out_proj(torch.cat(list(weights @ V), dim=-1)))
    assert not torch.allclose(attention(x)[0][0], output), "the hooks must be gone"


def test_the_released_transformer_attends_to_a_mention_and_its_neighbours(tiny):
    model, *_ = build(tiny, "transformer-released")
    V, links = torch.randn(1, 5, 8), torch.tensor([[0, -1, 0, 1, 0]])
    rows = [[1, 0, 1, 0, 0], [0, 1, 0, 0, 0], [1, 0, 1, 0, 1], [0, 0, 0, 1, 0], [0, 0, 1, 0, 1]]
    matrix = torch.nn.functional.normalize(torch.tensor(rows).float(), p=1)
    torch.testing.assert_close(model.fusion.attend(V, links), matrix @ V)

    papers, examples, _ = build(tiny, "transformer")
    assert [layer for layer, _ in model.recipe.heads] == [0, 1, 2]  # all that this backbone has
    papers.fusion.recipe = model.recipe
    assert not torch.allclose(papers(examples), model(examples))


@pytest.mark.parametrize("name", ["base", "gnn", "attention", "transformer"])
def test_neutral_fusion_gives_stock_barts_logits(tiny, name):
    model, examples, _ = build(tiny, name)
    if hasattr(model.fusion, "lam"):
        model.fusion.lam.data.fill_(1)
    model.fusion.recipe = model.recipe.model_copy(update={"heads": ()})
    stock = load_bart(tiny)(torch.tensor([examples[0].ids]), labels=torch.tensor([[0, 7, 8, 9]]))
    torch.testing.assert_close(logits(model, examples[:1]), stock.logits)


@pytest.mark.parametrize(
    "name", [name for name in VARIANTS if name not in ("base", "gnn-identity")]
)
def test_links_change_the_loss_and_the_summaries(tiny, name):
    model, linked, _ = build(tiny, name, max_tokens=24)
    unlinked = [model.example(dialogue, []) for dialogue in DIALOGUES]
    assert model(unlinked).isfinite().all()
    assert (model(linked) != model(unlinked)).all()
    assert model.generate(linked) != model.generate(unlinked)


def test_the_identity_gnn_starts_as_bart_and_learns_to_read_its_links(tiny):
    model, linked, settings = build(tiny, "gnn-identity")
    assert torch.equal(model(linked), build(tiny, "base")[0](linked))
    trainer = Trainer(model, settings, 1)
    for step in range(3):
        trainer.step(linked, step, 3)
    unlinked = [model.example(dialogue, []) for dialogue in DIALOGUES]
    assert abs(model.fusion.learned_lambda() - 1) > 10 * settings.learning_rate
    assert (model.eval()(linked) != model(unlinked)).any()


@pytest.mark.parametrize("name", [*FIVE, "attention-released", "transformer-released"])
def test_padded_batches_generate_what_single_dialogues_do(tiny, name):
    model, examples, _ = build(tiny, name, beams=5)
    examples.append(model.example(as_dialogue("Ann: Hi"), []))
    together = model.generate(examples)
    assert together == [model.generate([example])[0] for example in examples]
    assert len(set(together)) > 1


def test_our_cache_generates_what_no_cache_does(tiny):
    model, examples, _ = build(tiny, "attention", beams=5, max_tokens=24)
    plain = model.bart.generate(**model.encode(examples), use_cache=False)
    texts = model.tokenizer.batch_decode(plain, skip_special_tokens=True)
    assert model.generate(examples) == [" ".join(text.split()) for text in texts]


@pytest.mark.parametrize(("name", "count"), [("gnn", 21), ("attention", 1)])
def test_gradients_reach_every_new_parameter(tiny, name, count):
    model, examples, _ = build(tiny, name)
    model(examples).sum().backward()
    assert [bool(p.grad.abs().sum() > 0) for p in model.fusion.parameters()] == [True] * count


@pytest.mark.parametrize("name", FIVE)
def test_each_variant_overfits_and_survives_saving(tiny_without_dropout, tmp_path, name):
    options = {"learning_rate": 1e-2, "label_smoothing": 0, "max_tokens": 60, "no_repeat_ngram": 0}
    # Greedy, since beam search may stop on two worse endings before the best one is complete.
    model, examples, settings = build(tiny_without_dropout, name, beams=1, **options)
    trainer = Trainer(model, settings, 1)
    for step in range(120):
        trainer.step(examples[:3], step, 120)
    assert model.eval().generate(examples[:3]) == [d.summary for d in DIALOGUES[:3]]
    save_checkpoint(model, tmp_path / "model")
    reloaded = load_checkpoint(tmp_path / "model").to(model.bart.device)
    assert reloaded.generate(examples) == model.generate(examples)
    assert torch.equal(reloaded(examples), model(examples))


@pytest.mark.parametrize("name", VARIANTS)
def test_adapters_train_alone_and_are_all_that_is_saved(tiny, tmp_path, name):
    model, examples, settings = build(tiny, name, lora_rank=2, learning_rate=1e-2)
    before = {key: weight.detach().clone() for key, weight in model.bart.named_parameters()}
    untrained, trainer = model(examples), Trainer(model, settings, 1)
    for step in range(2):
        trainer.step(examples, step, 2)
    moved = {key for key, w in model.bart.named_parameters() if not w.cpu().equal(before[key])}
    assert {key for key in before if "lora_B" in key} <= moved
    assert all("lora_" in key for key in moved)
    save_checkpoint(model, folder := tmp_path / "model")
    assert {path.stem for path in folder.iterdir()} == {
        "adapter_config",
        "adapter_model",
        "corefsum",
        "fusion",
    }
    reloaded = load_checkpoint(folder).to(model.bart.device)
    torch.testing.assert_close(reloaded(examples), model.eval()(examples), rtol=1e-4, atol=1e-2)
    assert not torch.allclose(reloaded(examples).cpu(), untrained, rtol=1e-3)


def test_peft_alone_reads_our_adapters(tiny, tmp_path):
    from peft import PeftModel

    model, examples, settings = build(tiny, "base", lora_rank=2, learning_rate=1e-2)
    Trainer(model, settings, 1).step(examples, 0, 1)
    save_checkpoint(model, tmp_path / "model")
    theirs = PeftModel.from_pretrained(load_bart(tiny), tmp_path / "model")
    output = theirs(input_ids=torch.tensor([examples[0].ids]), labels=torch.tensor([[0, 7, 8, 9]]))
    torch.testing.assert_close(output.logits, logits(model.eval().cpu(), examples[:1]))


@pytest.mark.parametrize("first_token_loss", [True, False])
def test_likelihood_by_hand_and_apart_from_the_training_loss(tiny, first_token_loss):
    model, (example, *_), _ = build(tiny, "base", first_token_loss=first_token_loss)
    log_p = model.logits(model.encode([example]), torch.tensor([example.labels]))[0].log_softmax(-1)
    counted = slice(0 if first_token_loss else 1, None)
    true = -log_p[range(len(log_p)), example.labels][counted]
    assert model.count_targets([example]) == len(true)
    torch.testing.assert_close(model.negative_log_likelihood([example])[0], true.sum())
    smoothed = 0.9 * true.sum() - 0.1 * log_p[counted].mean(dim=-1).sum()
    torch.testing.assert_close(model.training_loss([example], 0.1)[0], smoothed)


@pytest.mark.parametrize("first_token_loss", [True, False])
def test_a_summarys_loss_is_the_same_in_a_padded_batch(tiny, first_token_loss):
    model, examples, _ = build(tiny, "base", first_token_loss=first_token_loss)
    assert len({len(example.labels) for example in examples}) > 1
    alone = torch.cat([model.training_loss([example], 0.1) for example in examples])
    torch.testing.assert_close(model.training_loss(examples, 0.1), alone)


def test_margin_adds_what_the_exchanged_summary_lacks_of_its_lead(tiny):
    model, _, _ = build(tiny, "named-margin")
    turns = as_dialogue("Ann: I pay.\nBob: Good.").turns
    summaries = "Ann pays Bob.", "Bob pays Ann.", "Ann pays."
    examples = [model.example(Dialogue("1", turns, summary), []) for summary in summaries]
    a, b, alone = model.negative_log_likelihood(examples).tolist()
    expected = [a + max(5 - (b - a), 0), b + max(5 - (a - b), 0), alone]
    assert model.training_loss(examples, 0).tolist() == pytest.approx(expected, abs=1e-3)


def test_each_turn_names_its_addressee(tiny):
    chat = resolve("Ann: Hi\nAnn: Tea?\nBob: I do\nCy: No", "rules")
    text, _ = build(tiny, "named-addressed")[0].fusion.rewrite(chat.dialogue, chat.clusters)
    assert text == "Ann to Bob: Hi\nAnn to Bob: Tea?\nBob to Ann: I Bob do\nCy to Bob: No"


def test_length_penalty_and_early_stopping_reach_the_search(tiny):
    options = {"length_penalty": 2.5, "early_stopping": "never"}
    config = build(tiny, "base", **options)[0].bart.generation_config
    assert {name: getattr(config, name) for name in options} == options


def test_damaged_checkpoint_is_named(tiny, tmp_path):
    save_checkpoint(build(tiny, "gnn")[0], tmp_path / "model")
    (tmp_path / "model" / "fusion.safetensors").write_bytes(b"cut")
    with pytest.raises(CorefsumError, match="damaged"):
        load_checkpoint(tmp_path / "model")


def test_random_heads_avoid_the_probed_ones_in_the_same_layers(tiny):
    probed, random = (build(tiny, n)[0].recipe.heads for n in ("transformer", "transformer-random"))
    assert [layer for layer, _ in probed] == [layer for layer, _ in random] == [1, 2]
    assert not set(probed) & set(random)


def test_unrepaired_control_differs_from_its_model_only_by_repair(monkeypatch):
    asked = []
    monkeypatch.setattr(reader, "resolve_all", lambda _, *how: asked.append(how))
    for name in ("attention", "attention-unrepaired"):
        reader.clusters_for(name, "default", [])
    assert asked == [("default", ("ensemble", "reassign", "merge")), ("default", ())]


def test_names_go_beside_personal_pronouns_only():
    chat = resolve("Ann: I'll call {you}.\nBob: Thanks, Ann. It is mine.", "rules")
    assert write_names(chat.dialogue, chat.clusters, "{pronoun} ({name})") == (
        "Ann: I'll (Ann) call {you (Bob)}.\nBob: Thanks, Ann. It is mine (Bob)."
    )


def test_committed_probe_finds_the_heads_in_use_and_the_known_winners():
    shares = json.loads((REPOSITORY / "results/analysis/probe.json").read_text())["values"]
    assert probe.choose_heads(shares) == probe.BART_BASE_HEADS
    for name, last in (("transformer", 2), ("transformer-released", 4)):
        chosen = building._probed_heads(backbone.BART_BASE, Recipe(variant=name), [])
        assert chosen == probe.choose_heads(shares, last)
    winners = [torch.tensor(shares[way]).argmax(dim=1).tolist() for way in probe.WAYS]
    assert winners == [[0, 7, 0, 9, 7, 10], [0, 7, 0, 9, 7, 10], [1, 7, 0, 9, 7, 5]]


@needs_data("coref_dial_summ/val.source")
def test_probe_on_real_rows(bart_base):
    encoder = load_bart(attention="eager").get_encoder()
    shares = probe.probe_heads(encoder, probe.authors_validation_rows()[:25])
    assert probe.choose_heads(shares) == probe.BART_BASE_HEADS


def test_an_unpinned_backbone_is_identified_by_its_commit(bart_base, monkeypatch):
    monkeypatch.setattr(backbone, "REVISIONS", {})
    assert re.fullmatch("[0-9a-f]{40}", backbone.backbone_revision(backbone.BART_BASE))


@pytest.mark.slow
def test_every_variant_fits_bart_large(tmp_path):
    """BART-large's widths, heads and encoder depth, with random weights."""
    from conftest import make_tiny_backbone
    from transformers import BartConfig, BartForConditionalGeneration

    config = BartConfig.from_pretrained(make_tiny_backbone(tmp_path, 0.1))
    config.update({"d_model": 1024, "encoder_layers": 12, "encoder_attention_heads": 16})
    config.init_std = 0.02
    BartForConditionalGeneration(config).save_pretrained(tmp_path)
    for name in FIVE:
        model, examples, _ = build(str(tmp_path), name)
        assert model(examples[:2]).isfinite().all()
        assert [layer for layer, _ in model.recipe.heads] == [10, 11] * (name == "transformer")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
@pytest.mark.parametrize("name", FIVE)
def test_cuda_agrees_with_the_cpu_and_learns(tiny, name, precision):
    model, examples, settings = build(tiny, name, precision=precision, learning_rate=3e-3)
    on_cpu = model(examples)
    torch.testing.assert_close(model.cuda()(examples).cpu(), on_cpu, rtol=1e-3, atol=1e-2)
    trainer = Trainer(model, settings, 1)
    losses = [trainer.step(examples, step, 60) for step in range(60)]
    assert losses[-1] < 0.8 * losses[0]
    assert model.bart.config._attn_implementation == "sdpa"
    assert len(model.eval().generate(examples)) == len(examples)
