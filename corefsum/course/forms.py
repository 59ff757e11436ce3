"""Two forms for a chat of your own: its links beside any head's attention, and its repair."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import torch

from corefsum.api import resolve
from corefsum.backbone.pretrained import load_bart, load_tokenizer
from corefsum.backbone.tokens import Tokens, tokenize
from corefsum.coref.clusters import Clusters, first_tokens, label
from corefsum.coref.colours import as_html, escape, numbered_like
from corefsum.coref.repair import STEPS, count_faults
from corefsum.course.chat_form import ChatForm, menu, switch
from corefsum.course.matrices import mention_texts, show_links
from corefsum.data.corpora import running_example
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError
from corefsum.model.links import NO_LINK
from corefsum.settings import Settings

MAX_TOKENS = 500  # a picture of them all is then 8,000 pixels wide


def explorer(settings: Settings) -> ChatForm:
    """A form that draws a chat's links beside any attention head."""
    tokenizer = load_tokenizer(settings.backbone)
    encoder = load_bart(settings.backbone, "eager").get_encoder().eval()
    layers, heads = encoder.config.encoder_layers, encoder.config.encoder_attention_heads
    layer, head = menu("Layer", range(1, layers + 1), layers), menu("Head", range(heads), 0)
    only_mentions = switch("Only mentions")

    @lru_cache(maxsize=1)
    def read(dialogue: Dialogue) -> tuple[Tokens, Clusters, Any]:
        tokens = tokenize(tokenizer, dialogue.text)
        if len(tokens.ids) > MAX_TOKENS:
            raise CorefsumError(f"That is {len(tokens.ids):,} tokens; {MAX_TOKENS} can be drawn")
        clusters = resolve(dialogue, settings.any_chat_resolver).clusters
        ids = [tokenizer.bos_token_id, *tokens.ids, tokenizer.eos_token_id]
        with torch.no_grad():
            attentions = encoder(torch.tensor([ids]), output_attentions=True).attentions
        return tokens, clusters, attentions

    def view(dialogue: Dialogue) -> str:
        tokens, clusters, attentions = read(dialogue)
        # `token_links` would renumber the clusters, and their colours would differ from the text's.
        starts = first_tokens(clusters, tokens.at)
        links = [starts.get(token, NO_LINK) for token in range(-1, len(tokens.ids) + 1)]
        named_whole = clusters if only_mentions.value else []
        words = ["<s>", *mention_texts(dialogue.text, tokens, named_whole), "</s>"]
        title = f"Layer {layer.value}, head {head.value}"
        weights = attentions[layer.value - 1][0, head.value]
        pictures = show_links(words, links, {title: weights}, only_mentions.value)
        return as_html(dialogue.text, clusters) + pictures.data

    return ChatForm(running_example().text, [layer, head, only_mentions], view)


def repair_form(chats: Mapping[str, str], resolver: str) -> ChatForm:
    """A form with a switch for each repair step, and a menu of `chats` by their titles."""
    example = menu("Example", list(chats), next(iter(chats)))
    choice = menu("Resolver", list(dict.fromkeys([resolver, "default", "rules"])), resolver)
    switches = {step: switch(step, on=False) for step in STEPS}

    def view(dialogue: Dialogue) -> str:
        def repaired(*steps: str) -> Clusters:
            return resolve(dialogue, choice.value, repair=steps).clusters

        ticked: list[str] = []
        reports = []
        for step, box in switches.items():
            moved = _moved(dialogue, repaired(*ticked), repaired(*ticked, step))
            did = f"moved {moved}" if box.value else f"is off, and would move {moved}"
            reports.append(f"<b>{step}</b> {escape(did) if moved else 'has nothing to mend here'}.")
            if box.value:
                ticked.append(step)
        clusters = repaired(*ticked)
        faults = ", ".join(f"{kind}: {n}" for kind, n in count_faults(dialogue, clusters).items())
        text = as_html(dialogue.text, numbered_like(repaired(*STEPS), clusters))
        return f"{text}<hr>{'<br>'.join(reports)}<br><b>Faults.</b> {faults}"

    form = ChatForm(chats[example.value], [*switches.values(), choice, example], view)
    example.observe(lambda chosen: setattr(form.chat, "value", chats[chosen.new]), "value")
    return form


def _moved(dialogue: Dialogue, before: Clusters, after: Clusters) -> str:
    """The mentions that a step put in another cluster, or took out of one."""
    was, now = label(numbered_like(after, before)), label(after)
    spans = sorted(span for span in was | now if was.get(span) != now.get(span))
    lines = (dialogue.text.count("\n", 0, start) + 1 for start, _ in spans)
    return ", ".join(
        f"“{dialogue.text[start:end]}” in line {line}"
        for (start, end), line in zip(spans, lines, strict=True)
    )
