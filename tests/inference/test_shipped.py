import json
import re
import shutil

import pytest
from conftest import REPOSITORY, corefsum, tiny_study

from corefsum.backbone.pretrained import backbone_revision
from corefsum.errors import CorefsumError
from corefsum.evaluation.records import read_record
from corefsum.inference.loading import SHIPPED_WEIGHTS
from corefsum.report.summarizer_tables import TESTED
from corefsum.study.running import score_only, train_only
from corefsum.study.study import Study
from corefsum.training.card import read_card, whole_recipe
from tools.notes.lessons import LESSONS, SAMSUM_ADAPTERS
from tools.notes.written_examples import written_chats
from tools.summarizer import OVERRIDES, SCORED, VARIANT, package

README_CHAT = """\
Ann: Is Tom coming tonight?
Bob: No, he's ill. He asked if you could bring his tickets to me.
Ann: Sure, I'll drop them at your office at 5.
"""


def test_the_adapters_are_small_whole_and_what_make_summarizer_trains():
    recipe, settings = (
        whole_recipe(SHIPPED_WEIGHTS),
        Study("large", OVERRIDES).settings.model_dump(),
    )
    assert sum(path.stat().st_size for path in SHIPPED_WEIGHTS.iterdir()) < 15e6
    assert recipe.variant == VARIANT and len(recipe.backbone_revision) == 40
    assert recipe.model_dump(include=set(settings) - {"name"}).items() <= settings.items()


def test_the_stored_test_scores_are_of_the_adapters_before_their_lessons():
    tested = read_record(REPOSITORY / "results" / TESTED).run
    assert tested["history"] == read_card(SAMSUM_ADAPTERS)["training"]["history"]
    assert tested["dialogues"]["test"] == 819


def test_packaged_weights_are_tested_only_in_the_study_that_trained_them(tiny, tmp_path):
    study, packaged = tiny_study(tiny, lora_rank=1), tmp_path / "packaged"
    package(trained := train_only(study, VARIANT), packaged)
    shutil.rmtree(trained)
    tested = read_record(score_only(study, packaged)).run
    assert tested["history"] == read_card(packaged)["training"]["history"]
    assert not trained.exists()

    with pytest.raises(CorefsumError, match="differs in the train data"):
        score_only(tiny_study(tiny, lora_rank=1, train_size=8), packaged)


def test_packaged_weights_are_tested_with_the_decoding_that_they_were_last_given(tiny, tmp_path):
    train_only(first := tiny_study(tiny, lora_rank=1, name="mine"), VARIANT)
    tuned = tiny_study(tiny, lora_rank=1, name="mine", length_penalty=2)
    package(train_only(tuned, VARIANT), packaged := tmp_path / "packaged")
    assert read_record(score_only(tuned, packaged)).run["settings"]["length_penalty"] == 2
    with pytest.raises(CorefsumError, match="differs in the setting length_penalty"):
        score_only(first, packaged)


@pytest.mark.slow
def test_a_chat_is_summarized_with_no_training(tmp_path, bart_base):
    (chat := tmp_path / "chat.txt").write_text(README_CHAT)
    done = corefsum("summarize", chat, "--explain", "--json")
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert len(found["summary"].split()) < 30 and not found["unknown_names"]
    # Who does what, but not the wording: a CPU's rounding may choose another beam.
    assert re.search(r"\bAnn will \w+ Tom's tickets (to|at) Bob", found["summary"])


def test_the_packaged_adapters_went_on_from_samsums_through_every_lesson():
    card = read_card(SHIPPED_WEIGHTS)
    assert card["training"] == read_card(SAMSUM_ADAPTERS)["training"]
    assert whole_recipe(SAMSUM_ADAPTERS) == whole_recipe(SHIPPED_WEIGHTS)
    for done, lesson in zip(card["lessons"], LESSONS, strict=True):
        written = len(written_chats("training")) * lesson.changes_of_plan
        assert done["passages"] == lesson.passages.stop - lesson.passages.start
        assert done["chats"] == lesson.samsum.stop - lesson.samsum.start + written
        assert done["settings"]["learning_rate"] == lesson.learning_rate


def test_no_validation_chat_was_taught():
    taught = {chat.text for chat in written_chats("training")}
    assert taught.isdisjoint(chat.text for chat in written_chats("validation"))


def test_the_stored_scores_as_packaged_are_of_the_packaged_adapters():
    for place in SCORED.values():
        scored = read_record(REPOSITORY / "results" / place).run
        assert scored["model_revision"] == backbone_revision(str(SHIPPED_WEIGHTS))
