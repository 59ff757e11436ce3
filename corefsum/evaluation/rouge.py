"""ROUGE by the two packages whose figures papers print, and summary length."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution, version
from pathlib import Path
from statistics import fmean
from typing import Any

from nltk.stem import PorterStemmer
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from rouge_score.rouge_scorer import RougeScorer

from corefsum.errors import CorefsumError, notice

METRICS = ("rouge1", "rouge2", "rougeL")
SCORERS = ("rouge-score", "py-rouge")
WEIGHT_FACTOR = 1.2
MAX_WORDS = 2000  # ROUGE-L's time grows with the product of the two lengths
Scores = dict[str, dict[str, float]]  # metric, then "f", "p" or "r", from 0 to 100


class PyRougeWords:
    """py-rouge's tokens. Importing it needs pkg_resources and NLTK data, so only its table of
    irregular forms is read from the installed package."""

    def __init__(self) -> None:
        self.stem = cache(PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM).stem)
        self.irregular: dict[str, str] = {}
        for name in ("wordnet_key_value.txt", "wordnet_key_value_special_cases.txt"):
            table = Path(str(distribution("py-rouge").locate_file(f"rouge/{name}")))
            self.irregular |= dict(line.split("|") for line in table.read_text("utf-8").split())

    def tokenize(self, text: str) -> list[str]:
        plain = re.sub("[^a-z0-9]", " ", text.lower()).replace("cannot", "_cannot_")
        words = [word.replace("_", "") for word in NLTKWordTokenizer().tokenize(plain)]
        return [self.irregular.get(w) or self.stem(w) if len(w) > 3 else w for w in words]


@cache
def _scorer(name: str) -> RougeScorer:
    if name == "rouge-score":
        return RougeScorer(METRICS, use_stemmer=True)
    # py-rouge takes each line as a sentence, as rougeLsum does.
    return RougeScorer(["rouge1", "rouge2", "rougeLsum"], tokenizer=PyRougeWords())


def score_one(
    prediction: str, reference: str | Sequence[str], scorer: str = "rouge-score"
) -> Scores:
    """Of several references, each metric takes the one that gives it the best F."""
    scores = {}
    for metric, (p, r, _) in _scorer(scorer).score_multi(_listed(reference), prediction).items():
        if metric == "rougeLsum":  # py-rouge applies ROUGE-W's exponent to ROUGE-L too
            metric, p, r = "rougeL", p ** (1 / WEIGHT_FACTOR), r ** (1 / WEIGHT_FACTOR)
        scores[metric] = {"f": 200 * p * r / (p + r) if p else 0.0, "p": 100 * p, "r": 100 * r}
    return scores


def _listed(reference: str | Sequence[str]) -> Sequence[str]:
    return [reference] if isinstance(reference, str) else reference


def most_references(references: Sequence[str | Sequence[str]]) -> int:
    return max(len(_listed(reference)) for reference in references)


def mean_scores(scores: Sequence[Scores]) -> Scores:
    return {m: {part: fmean(one[m][part] for one in scores) for part in "fpr"} for m in METRICS}


def signature(scorer: str, references: int = 1) -> str:
    """`references` is the most that any dialogue has."""
    options = {
        "rouge-score": "stem:porter|rougeL:whole-text",
        "py-rouge": f"stem:porter+wordnet|alpha:0.5|weight_factor:{WEIGHT_FACTOR}|by:corefsum",
    }
    several = f"|references:best-of-{references}" if references > 1 else ""
    return f"{scorer}:{version(scorer)}|{options[scorer]}{several}|average:mean"


def check_scorable(summaries: Sequence[str | Sequence[str]], source: str) -> None:
    """Refuse a text that would take too long, and say when the scorers cannot read one."""
    unread = []
    for number, texts in enumerate(map(_listed, summaries), 1):
        for text in texts:
            if max(len(re.findall("[a-z0-9]+", text.lower())), text.count("\n")) > MAX_WORDS:
                raise CorefsumError(
                    f"{source}: summary {number} is over ROUGE's limit of {MAX_WORDS:,} words"
                )
        if any(map(_is_mostly_dropped, texts)):
            unread.append(number)
    if unread:
        notice(
            f"{source}: ROUGE reads only the Latin letters a to z and digits, so it drops most of "
            f"{len(unread)} of {len(summaries)} summaries (the first is number {unread[0]}), and "
            "their scores mean little"
        )


def _is_mostly_dropped(text: str) -> bool:
    letters = list(filter(str.isalpha, text))
    return 2 * sum(map(str.isascii, letters)) < len(letters)


def score_all(
    predictions: Sequence[str], references: Sequence[str | Sequence[str]]
) -> dict[str, dict[str, Any]]:
    check_scorable(predictions, "The predictions")
    check_scorable(references, "The references")
    pairs = list(zip(predictions, references, strict=True))
    return {
        scorer: {
            "signature": signature(scorer, most_references(references)),
            **mean_scores([score_one(*pair, scorer) for pair in pairs]),
        }
        for scorer in SCORERS
    }


def count_words(text: str) -> int:
    """The paper's "words", which include punctuation."""
    sentences = PunktSentenceTokenizer().tokenize(text)
    return sum(len(NLTKWordTokenizer().tokenize(sentence)) for sentence in sentences)
