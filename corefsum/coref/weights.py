"""The learned resolvers' weights. `document` is the default scorer with the speaker rules off."""

from pathlib import Path

WEIGHTS = {
    "default": Path(__file__).with_name("scorer.safetensors"),
    "document": Path(__file__).with_name("document_scorer.safetensors"),
}
