"""From clusters to token links, and BART with a fusion that reads them (§4)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "attention": ["CorefAttention"],
        "fused_bart": ["MARGIN", "Summarizer"],
        "fusion": ["Fusion", "Source"],
        "gnn": ["CorefGNN", "GraphLayer"],
        "hiding": ["hide_speakers"],
        "links": [
            "NO_LINK",
            "attention_matrix",
            "chain_edges",
            "cluster_mean",
            "neighbour_mean",
            "shuffle_clusters",
            "token_links",
        ],
        "named": ["write_names"],
        "probe": [
            "BART_BASE_HEADS",
            "WAYS",
            "authors_validation_rows",
            "choose_heads",
            "probe_heads",
            "similarity",
            "targets",
        ],
        "recipe": ["Recipe"],
        "remedies": ["Addressed"],
        "transformer": ["CorefTransformer", "replaced_head"],
    },
)
