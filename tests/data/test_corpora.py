from conftest import REPOSITORY, needs_samsum

from corefsum.evaluation.records import read_record
from corefsum.study.splits import data_digest
from corefsum.study.study import Study


@needs_samsum
def test_samsum_is_read_exactly_as_it_was_for_the_committed_runs():
    stored = read_record(REPOSITORY / "results/full/base-seed1").run["data_sha256"]
    assert {split: data_digest(own) for split, own in Study("full").corpus.items()} == stored
