"""Models decoded again to one length, and the table of their gains."""

from argparse import Namespace

import pytest
from conftest import as_text, needs_samsum, tiny_settings
from planted import made_up, plant

from corefsum.errors import CorefsumError
from corefsum.evaluation.records import write_record
from corefsum.model.fused_bart import Summarizer
from corefsum.report.results import EQUAL_LENGTH, Results
from corefsum.report.study_tables import forced_length
from corefsum.storage import digest
from corefsum.study.running import run
from corefsum.study.study import Study
from tools import equal_length


def plant_both(folder, variant, free, forced, weights=None):
    plant(folder, variant, free, history={"loss": [variant], "lambda": []})
    again = made_up(variant, [20 + forced + n % 3 for n in range(200)])
    origin = {"history_sha256": digest({"loss": [weights or variant], "lambda": []})}
    write_record(folder / EQUAL_LENGTH / "laptop" / variant, again.run | origin, again.predictions)


def test_the_table_scores_the_forced_summaries_of_the_same_weights(tmp_path):
    plant_both(tmp_path, "base", free=0, forced=0)
    plant_both(tmp_path, "attention", free=3, forced=1)
    plant_both(tmp_path, "gnn", free=3, forced=2, weights="an earlier model")
    (row,) = forced_length(Results(tmp_path)).frame.to_dict("records")
    assert row["Model"] == "Coref-Attention" and row["ΔR-2"] == pytest.approx(1)


@needs_samsum
def test_each_run_writes_the_same_number_of_tokens_and_trains_no_more(tiny, trainings, monkeypatch):
    settings = as_text(tiny_settings(tiny, train_size=8, validation_size=4, test_size=4))
    study, arguments = Study("laptop", settings), Namespace(profile="laptop", set=settings)
    with pytest.raises(CorefsumError, match="no runs yet"):
        equal_length.main(arguments)
    for name in ("base", "attention"):
        run(study, name)
    lengths, texts = set(), Summarizer._texts

    def watched(model, output):
        lengths.update((output != model.tokenizer.eos_token_id).sum(dim=1).tolist())
        return texts(model, output)

    monkeypatch.setattr(Summarizer, "_texts", watched)
    equal_length.main(arguments)
    assert len(lengths) == 1 and lengths.pop() > study.settings.max_tokens
    assert len(trainings) == 2
    assert len(forced_length(Results(study.results)).rows) == 1
