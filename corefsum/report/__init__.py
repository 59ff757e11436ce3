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
        "diagrams": ["attention_figure", "gnn_figure", "transformer_figure"],
        "document": ["write_report"],
        "headline": ["short_answer"],
        "link_tables": ["controls", "link_use", "swap_test"],
        "paper_tables": ["table1", "table2", "table3", "table4", "table5", "table6", "table7"],
        "plots": [
            "figure6",
            "gain_by_group",
            "gains_plot",
            "headline_gains",
            "lambda_curves",
            "lengths",
            "loss_curve",
            "precision_recall",
        ],
        "results": ["Results"],
        "runs": ["CONTROLS"],
        "study_tables": [
            "differences",
            "equal_length",
            "forced_length",
            "precision",
            "run_list",
            "seeds",
        ],
        "style": ["picture"],
        "summarizer_tables": ["trial_reading", "trial_scores"],
        "verdicts": ["verdict"],
    },
)
