"""Type a dialogue, and watch its clusters, graph, matrix and any head's attention change."""

import io
from functools import lru_cache
from typing import Any

import ipywidgets as widgets
import torch

from corefsum.api import resolve
from corefsum.coref.colours import escape
from corefsum.data.backbone import load_bart, load_tokenizer, tokenize
from corefsum.data.corpora import running_example
from corefsum.errors import CorefsumError
from corefsum.model.links import NO_LINK, token_links
from corefsum.report.diagrams import link_views
from corefsum.settings import Settings

MAX_TOKENS = 100  # more would not be legible


def explorer(settings: Settings) -> widgets.VBox:
    tokenizer = load_tokenizer(settings.backbone)
    encoder = load_bart(settings.backbone, "eager").get_encoder().eval()
    size = {"width": "95%", "height": "8em"}
    chat = widgets.Textarea(running_example().text, continuous_update=False, layout=size)
    layers, heads = encoder.config.encoder_layers, encoder.config.encoder_attention_heads
    layer = widgets.Dropdown(options=range(1, layers + 1), value=layers, description="Layer")
    head = widgets.Dropdown(options=range(heads), description="Head")
    clusters, picture = widgets.HTML(), widgets.Image(layout={"max_width": "900px"})

    @lru_cache(maxsize=1)
    def read(text: str) -> tuple[str, list[str], list[int], Any]:
        resolution = resolve(text, settings.any_chat_resolver)
        tokens = tokenize(tokenizer, resolution.dialogue.text)
        if len(tokens.ids) > MAX_TOKENS:
            raise CorefsumError(f"That is {len(tokens.ids)} tokens; {MAX_TOKENS} can be drawn")
        ids = [tokenizer.bos_token_id, *tokens.ids, tokenizer.eos_token_id]
        with torch.no_grad():
            attentions = encoder(torch.tensor([ids]), output_attentions=True).attentions
        links = [NO_LINK, *token_links(tokens, resolution.clusters), NO_LINK]
        return resolution._repr_html_(), [tokenizer.decode([i]) for i in ids], links, attentions

    def update(_change: Any = None) -> None:
        try:
            clusters.value, tokens, links, attentions = read(chat.value)
        except CorefsumError as error:
            clusters.value, picture.layout.display = f"<b>{escape(str(error))}</b>", "none"
            return
        weights, png = attentions[layer.value - 1][0, head.value].numpy(), io.BytesIO()
        title = f"Layer {layer.value}, head {head.value}"
        link_views(tokens, links, weights, title).savefig(png, format="png", dpi=150)
        picture.value, picture.layout.display = png.getvalue(), None

    for control in (chat, layer, head):
        control.observe(update, "value")
    update()
    draw = widgets.Button(description="Draw")  # a click leaves the text box, which sends its text
    return widgets.VBox([chat, widgets.HBox([draw, layer, head]), clusters, picture])
