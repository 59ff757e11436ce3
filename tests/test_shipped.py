import json

import pytest
from conftest import corefsum

from corefsum.evaluation.loading import SHIPPED
from corefsum.training.card import whole_recipe
from corefsum.training.study import Study
from tools.summarizer import OVERRIDES, VARIANT

CHAT = "Ann: Is Tom coming tonight?\nBob: No, he is ill. But I can lend you my car.\nAnn: Thanks!"


def test_the_adapters_are_small_whole_and_what_make_summarizer_trains():
    recipe, settings = whole_recipe(SHIPPED), Study("large", OVERRIDES).settings.model_dump()
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 15e6
    assert recipe.variant == VARIANT and len(recipe.backbone_revision) == 40
    assert recipe.model_dump(include=set(settings) - {"name"}).items() <= settings.items()


@pytest.mark.slow
def test_a_chat_is_summarized_with_no_training(tmp_path, bart_base):
    (chat := tmp_path / "chat.txt").write_text(CHAT)
    done = corefsum("summarize", chat, "--explain", "--json")
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["summary"][0].isupper() and len(found["summary"].split()) < 30
    assert "Tom" in found["summary"] and "car" in found["summary"] and not found["unknown_names"]
