"""What only the notebooks show: forms, exercises, and the comparison with DGL."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "dgl_layers": ["dgl_graph", "dgl_layer", "has_dgl"],
        "findings": ["beside_the_paper", "in_words", "largest_study", "links_in_words", "outcome"],
        "forms": ["explorer", "repair_form"],
        "matrices": ["mention_texts", "show_links", "token_texts"],
        "raters": ["report_ratings", "write_rating_pages"],
        "teaching": [
            "beam_tree",
            "check",
            "coloured",
            "miniature",
            "resolved_example",
            "settings_without_data",
            "source",
            "tokens_of",
            "untrained",
        ],
    },
)
