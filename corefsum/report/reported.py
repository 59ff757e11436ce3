"""Figures printed in the paper. Nothing here is measured, and tables label it *reported*."""

MODELS = {
    "base": "BART-base",
    "gnn": "Coref-GNN",
    "attention": "Coref-Attention",
    "transformer": "Coref-Transformer",
}
FUSIONS = ("gnn", "attention", "transformer")

# Dialogues, speakers, turns, summary words.
TABLE_1 = {
    "train": (14732, 2.40, 11.17, 23.44),
    "validation": (818, 2.39, 10.83, 23.42),
    "test": (819, 2.36, 11.25, 23.12),
}
# F, P and R of ROUGE-1, ROUGE-2 and ROUGE-L. The paper quotes the first five from Chen and Yang.
TABLE_2: dict[str, tuple[float | None, ...]] = {
    "Pointer-Generator": (40.1, None, None, 15.3, None, None, 36.6, None, None),
    "Fast-Abs-RL-Enhanced": (42.0, None, None, 18.1, None, None, 39.2, None, None),
    "DynamicConv-News": (45.4, None, None, 20.6, None, None, 41.5, None, None),
    "BART-large": (48.2, 49.3, 51.7, 24.5, 25.1, 26.4, 46.6, 47.5, 49.5),
    "Multi-View BART (large)": (49.3, 51.1, 52.2, 25.6, 26.5, 27.4, 47.7, 49.3, 49.9),
    "base": (48.7, 50.8, 51.5, 23.9, 25.8, 24.9, 45.3, 48.4, 47.3),
    "gnn": (50.3, 56.1, 50.3, 24.5, 27.3, 24.6, 46.0, 50.9, 46.8),
    "attention": (50.9, 54.6, 52.8, 25.5, 27.4, 26.8, 46.6, 50.0, 48.4),
    "transformer": (50.3, 55.5, 50.9, 25.1, 27.7, 25.6, 46.2, 50.9, 46.9),
}
TABLE_3 = {
    "Multi-View BART (large)": (53.42, 27.98, 49.97),
    "LM-Annotator (large)": (53.70, 28.79, 50.81),
    "Authors' model (large)": (53.91, 28.58, 50.39),
}
# Mean words and their standard deviation.
TABLE_4 = {
    "Reference": (23.12, 12.20),
    "base": (22.72, 10.78),
    "gnn": (19.62, 8.75),
    "attention": (21.68, 10.27),
    "transformer": (20.54, 9.39),
}
TABLE_5 = {"base": 0.60, "gnn": 0.84, "attention": 1.16, "transformer": 0.96}
# Missing information, redundant information, wrong reference, incorrect reasoning; percent.
TABLE_6 = {
    "base": (34, 26, 22, 20),
    "gnn": (32, 8, 14, 16),
    "attention": (28, 4, 12, 9),
    "transformer": (32, 12, 14, 12),
}
HEADS = {5: (7, 95.2), 6: (5, 68.9)}  # by layer: the winning head and its share of dialogues
EPOCHS = 20
LAMBDA = 0.69
REPAIR_PERCENT = 19
UNREPAIRED_LOSS_PERCENT = 10


def rated_difference(measure: str, variant: str) -> float:
    """From BART-base: in "score" by Table 5, or else in wrong references by Table 6."""
    if measure == "score":
        return TABLE_5[variant] - TABLE_5["base"]
    return TABLE_6[variant][2] - TABLE_6["base"][2]


def difference(measure: str, variant: str, baseline: str = "base") -> float | None:
    """By Table 2 or Table 4, where they have both models and the measure."""
    if variant not in MODELS or baseline not in MODELS or measure.startswith("swap"):
        return None
    if measure == "words":
        return TABLE_4[variant][0] - TABLE_4[baseline][0]
    metric, _, part = measure.partition("-")
    column = 3 * ("rouge1", "rouge2", "rougeL").index(metric) + "fpr".index(part or "f")
    ours, theirs = TABLE_2[variant][column], TABLE_2[baseline][column]
    return None if ours is None or theirs is None else ours - theirs


def decimals(measure: str) -> int:
    """How many the paper prints. Table 2's ROUGE has one, and Table 3's has two."""
    return {"words": 2, "score": 2, "wrong reference": 0, "Table 3": 2}.get(measure, 1)


def least_size(printed: float, measure: str = "rouge2") -> float:
    """The smallest that a `difference` can have been before the paper rounded its two figures."""
    return abs(printed) - 0.1 ** decimals(measure)
