"""What our labels mean. A caption gains the entries that it needs in order to stand alone."""

import re

# A pattern that finds the label, and what to say of it.
GLOSSARY = {
    r"\b[Pp]aper|[Rr]eported|Coref-|[Aa]uthors'": (
        "The paper is Liu, Shi and Chen (2021), Coreference-Aware Dialogue Summarization."
    ),
    "SAMSum": "SAMSum is a corpus of chats with summaries written by people (Gliwa et al., 2019).",
    r"[Rr]eported\b": "Reported figures are printed in the paper.",
    "[Rr]escored": "Rescored figures are computed by us from what others released.",
    r"\b[Oo]urs\b": "Ours are our own runs.",
    r"R-[12L]\b": "R-1, R-2 and R-L are ROUGE-1, ROUGE-2 and ROUGE-L.",
    "ROUGE|R-[12L]": "ROUGE measures the words shared with a reference summary, from 0 to 100.",
    "Coref-": (
        "Coref-GNN, Coref-Attention and Coref-Transformer are the paper's three ways to give BART "
        "coreference links, which join words that mean the same person or thing."
    ),
    r"Named|\bnamed\b": "Named writes a name beside each pronoun of the input.",
    "Identity GNN": "Identity GNN is Coref-GNN with the graph's share starting at zero.",
    "-shuffled": "A -shuffled model is trained and tested with links dealt at random.",
    "-released": "A -released model follows the authors' code where it differs from the paper.",
    "-unrepaired": "An -unrepaired model reads links without the paper's repair steps.",
    "-random": "A -random model replaces random attention heads, and not those the paper chose.",
    "[Ss]hipped": "The shipped summarizer is Named on BART-large, which comes with corefsum. These "
    "figures are from before its further training on model-written examples.",
    "speakers hidden": "With speakers hidden, all but a speaker's first turn is tagged Someone.",
    "resolver version": "A resolver finds the links; runs with two versions of it are kept apart.",
    "[Ss]wap": (
        "A model passes the swap test if it finds the reference summary likelier than a copy with "
        "two speakers' names exchanged."
    ),
    r"\b[Ss]eeds?\b": "A seed fixes the random choices of one training run.",
    "model-labelled": "Model-labelled means rated by language models, and checked by no person.",
    "Verdict": (
        "A gain is confirmed if its interval lies above zero, and contradicted if it lies below. "
        "It is not found if the interval includes zero and excludes a gain of the size claimed, "
        "and otherwise unclear."
    ),
}


def standing_alone(title: str, note: str, labels: str) -> str:
    """The title, the note, and the meaning of each label that they or `labels` use."""
    title = re.sub(r"^(Table|Figure) \d\W+", "", title)
    title = title[:1].upper() + title[1:] + ("" if title.endswith("?") or not title else ".")
    text = f"{title} {note} {labels}"
    meanings = (meaning for pattern, meaning in GLOSSARY.items() if re.search(pattern, text))
    return " ".join(filter(None, [title, note, *meanings]))
