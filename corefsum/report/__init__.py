"""From stored records to tables, figures and verdicts."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "analysis_tables": [
            "dialsummeval_table",
            "faceval_table",
            "probe_table",
            "resolvers_table",
        ],
        "chat_figures": ["figure1", "figure2", "figure3"],
        "claims": ["claims_table"],
        "diagrams": [
            "attention_figure",
            "figure4",
            "figure5",
            "figure7",
            "gnn_figure",
            "transformer_figure",
        ],
        "document": ["write_report"],
        "experiments": ["authors_links", "objections"],
        "headline": ["headline_table", "short_answer"],
        "length_effect": ["baselines_in_words", "precision_by_length"],
        "link_tables": ["controls", "link_use", "swap_test"],
        "paper_tables": ["other_studies", *(f"table{number}" for number in range(1, 8))],
        "plots": [
            "controls_plot",
            "figure6",
            "gain_by_epoch",
            "gain_by_group",
            "gain_by_size",
            "headline_gains",
            "lambda_curves",
            "lengths",
            "loss_curve",
        ],
        "planted_check": ["planted_links"],
        "positive_control": ["hidden_speakers"],
        "results": ["Results"],
        "runs": ["CONTROLS"],
        "study_tables": ["differences", "forced_length", "run_list", "seeds"],
        "style": ["picture"],
        "summarizer_tables": ["peer_reading", "trial_reading", "trial_scores"],
        "verdicts": ["verdict"],
    },
)
