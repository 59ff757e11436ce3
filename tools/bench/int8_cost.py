"""ROUGE of the shipped model in int8, against `torch`. Nothing differs but the engine."""

from statistics import fmean
from typing import Any

from corefsum.evaluation.intervals import bootstrap
from corefsum.evaluation.records import read_record
from corefsum.evaluation.rouge import METRICS, count_words, score_one
from corefsum.study.evaluate_stage import evaluate
from corefsum.study.splits import cut_to_size
from corefsum.study.study import Study
from tools.renaming import summaries

SIZE = {"validation_size": 400}


def measure(study: Study) -> dict[str, Any]:
    exact = read_record(evaluate("shipped", "validation", None, SIZE))
    whole = study.whole_corpus["validation"]
    dialogues = cut_to_size(whole, "validation", study.settings.model_copy(update=SIZE))
    written = summaries(dialogues, "shipped", "int8")
    scores = [score_one(text, d.references) for text, d in zip(written, dialogues, strict=True)]
    quality = {
        "dialogues": len(dialogues),
        "against": exact.run["settings"]["precision"],
        "identical": fmean(
            text == row["summary"] for text, row in zip(written, exact.predictions, strict=True)
        ),
        "words": {"torch": fmean(exact.column("words")), "int8": fmean(map(count_words, written))},
        **{
            metric: {
                "torch": exact.scores(metric).mean(),
                "int8": fmean(own := [score[metric]["f"] for score in scores]),
                "difference": bootstrap(own - exact.scores(metric))._asdict(),
            }
            for metric in METRICS
        },
    }
    return {"int8_quality": quality}
