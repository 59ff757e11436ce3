"""BART's weights and tokens, and the device that it runs on."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "device": ["device_type"],
        "pretrained": ["BART_BASE", "load_bart", "load_tokenizer"],
        "tokens": ["tokenize"],
    },
)
