"""Measures of summaries: ROUGE, the swap test, ratings and intervals (§6, §7)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "comparison": ["compare"],
        "human": ["peoples_labels"],
        "intervals": ["Estimate", "Interval", "bootstrap", "dialogue_variance", "seed_variance"],
        "records": ["Record", "read_record"],
        "rescoring": ["first_three_turns", "rescore_released"],
        "rouge": ["SCORERS", "count_words", "score_one"],
        "swap": ["swap_baseline"],
    },
)
