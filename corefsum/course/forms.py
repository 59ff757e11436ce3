"""Two forms for a chat of your own: its links beside any head's attention, and its repair."""

from functools import lru_cache
from typing import Any

import torch

from corefsum.api import resolve
from corefsum.backbone.pretrained import load_bart, load_tokenizer
from corefsum.backbone.tokens import tokenize
from corefsum.coref.clusters import first_tokens
from corefsum.coref.colours import as_html, numbered_like
from corefsum.coref.repair import STEPS, count_faults
from corefsum.course.chat_form import ChatForm, menu, switch
from corefsum.course.matrices import show_links, token_texts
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
    def read(dialogue: Dialogue) -> tuple[str, list[str], list[int], Any]:
        tokens = tokenize(tokenizer, dialogue.text)
        if len(tokens.ids) > MAX_TOKENS:
            raise CorefsumError(f"That is {len(tokens.ids):,} tokens; {MAX_TOKENS} can be drawn")
        clusters = resolve(dialogue, settings.any_chat_resolver).clusters
        ids = [tokenizer.bos_token_id, *tokens.ids, tokenizer.eos_token_id]
        with torch.no_grad():
            attentions = encoder(torch.tensor([ids]), output_attentions=True).attentions
        # `token_links` would renumber the clusters, and their colours would differ from the text's.
        starts = first_tokens(clusters, tokens.at)
        links = [starts.get(token, NO_LINK) for token in range(-1, len(ids) - 1)]
        words = ["<s>", *token_texts(dialogue.text, tokens), "</s>"]
        return as_html(dialogue.text, clusters), words, links, attentions

    def view(dialogue: Dialogue) -> str:
        text, words, links, attentions = read(dialogue)
        title = f"Layer {layer.value}, head {head.value}"
        weights = attentions[layer.value - 1][0, head.value]
        return text + show_links(words, links, {title: weights}, only_mentions.value).data

    return ChatForm(running_example().text, [layer, head, only_mentions], view)


def repair_form(text: str, resolver: str) -> ChatForm:
    """A form with a switch for each repair step."""
    choice = menu("Resolver", list(dict.fromkeys([resolver, "default", "rules"])), resolver)
    switches = {step: switch(step, on=False) for step in STEPS}

    def view(dialogue: Dialogue) -> str:
        steps = [step for step in STEPS if switches[step].value]
        clusters = resolve(dialogue, choice.value, repair=steps).clusters
        steady = numbered_like(resolve(dialogue, choice.value).clusters, clusters)
        faults = ", ".join(f"{kind}: {n}" for kind, n in count_faults(dialogue, clusters).items())
        return f"{as_html(dialogue.text, steady)}<p><b>Faults.</b> {faults}</p>"

    return ChatForm(text, [choice, *switches.values()], view)
