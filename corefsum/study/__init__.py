"""Which runs to make, what is reused, and where each is kept."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "corpus_facts": ["corpus_statistics"],
        "evaluate_stage": ["evaluate"],
        "resolver_scores": ["measure_resolvers", "resolve_bundled", "scorer_versions"],
        "running": ["run"],
        "study": ["Study"],
    },
)
