"""From an empty `results/`, the whole list makes every table and figure of the committed report."""

import json
import shutil

import pytest
from conftest import REPOSITORY, needs_data

from corefsum.backbone.pretrained import bare_tokenizer
from corefsum.coref import authors_links, friends
from corefsum.coref.rules import resolve_by_rules
from corefsum.data.corpora import bundled, samsum
from corefsum.data.sources import SOURCES
from corefsum.evaluation.records import read_record
from corefsum.inference import loading
from corefsum.model.probe import authors_validation_rows
from corefsum.report import Results, write_report
from corefsum.settings import PROFILES
from corefsum.study import Study, resolver_scores, running
from tools import everything, pipeline, selection

NEEDS_RATERS = {"summarizer_trials_errors", "summarizer_peers_errors"}  # no command can make these
TRAINING_LINKS = "coref_dial_summ/train.source"
PUBLIC = ("samsum", "coref_dial_summ", "friends", "human", "outputs")
needs_public_data = needs_data(
    *(name for name in SOURCES if name.startswith(PUBLIC) and name != TRAINING_LINKS)
)


def authors_row(dialogue):
    """As the authors write one: tokens, ids, mentions, their antecedents, and the length."""
    encoding = bare_tokenizer().encode(
        "# " + dialogue.text.replace("\n", " # "), None, False, False
    )

    def token(start):
        return encoding.char_to_token(start + 2 * (1 + dialogue.turn_at(start)))

    chains = [[token(start) for start, _ in cluster] for cluster in resolve_by_rules(dialogue)]
    mentions, antecedents = sum((c[1:] for c in chains), []), sum((c[:-1] for c in chains), [])
    numbers = map(json.dumps, (encoding.ids, mentions, antecedents, len(encoding.ids)))
    return " ##### ".join([" ".join(encoding.tokens), *numbers])


@pytest.fixture
def small_world(tiny, bart_base, tmp_path, monkeypatch):
    """Every profile on a tiny model and a few short dialogues. The resolvers are the real ones."""
    for split, size in (("train", 12), ("validation", 4)):
        short = [dialogue for dialogue in samsum()[split] if 100 < len(dialogue.text) < 200]
        monkeypatch.setitem(samsum(), split, short[:size])
    for name, own in PROFILES.items():
        backbone = tmp_path / ("bart-large" if name == "large" else "bart-base")
        shutil.copytree(tiny, backbone, dirs_exist_ok=True)
        small = {"backbone": str(backbone), "test_size": 12, "max_tokens": 9, "precision": "fp32"}
        small |= {"epochs": min(own.get("epochs", 1), 2), "train_size": own.get("train_size", 8)}
        monkeypatch.setitem(PROFILES, name, own | small | {"generation_batch": 16})
    monkeypatch.setattr(running, "all_bundled", lambda: bundled()["test"])

    scenes, test = friends.scenes(friends.HELD_OUT_EPISODES)[:2], Study("laptop").corpus["test"]
    monkeypatch.setattr(friends, "scenes", lambda _: scenes)
    monkeypatch.setattr(resolver_scores, "samsum", lambda: {"test": test[:3]})
    rows = [([n % 1000 for n in ids], links) for ids, links in authors_validation_rows()[:3]]
    monkeypatch.setattr(everything, "authors_validation_rows", lambda: rows)

    shipped = running.train_only(Study("large", "name=stand-in"), "named")
    monkeypatch.setattr(everything, "SAMSUM_ADAPTERS", shipped)
    monkeypatch.setattr(loading, "SHIPPED_WEIGHTS", shipped)
    monkeypatch.setattr(
        pipeline, "run_notebooks", lambda _, s, *__: write_report(Results(s.results), s.root)
    )


@pytest.fixture
def training_links(small_world, tmp_path, monkeypatch):
    """A stand-in for the authors' file, which like theirs lacks three dialogues."""
    (stand_in := tmp_path / "train.source").write_text(
        "".join(f"{authors_row(dialogue)}\n" for dialogue in samsum()["train"][3:]), "utf-8"
    )
    fetch = authors_links.fetch
    monkeypatch.setattr(
        authors_links, "fetch", lambda name: stand_in if name == TRAINING_LINKS else fetch(name)
    )
    yield
    authors_links.released_rows.cache_clear()
    authors_links._rows_by_letters.cache_clear()


@pytest.mark.slow
@needs_public_data
def test_every_table_and_figure_is_made_or_needs_raters(
    make, training_links, tmp_path, monkeypatch
):
    def missing():
        made = {path.name for path in (tmp_path / "figures").iterdir()}
        return {p.stem for p in (REPOSITORY / "figures").iterdir() if p.name not in made}

    monkeypatch.setattr(selection, "device_type", lambda: "cpu")
    assert not (tmp_path / "results").exists()
    make("reproduce", "ALL=1")
    assert missing() <= NEEDS_RATERS

    monkeypatch.setattr(selection, "device_type", lambda: "cuda")
    assert all("/paper/" in folder for folder in make("reproduce"))
    assert missing() <= NEEDS_RATERS
    assert {line.split()[0] for line in make("reproduce", "DRY=1")} == {"done"}
    run = read_record(tmp_path / "results/paper/attention-seed1").run
    assert run["unaligned"] == {"train": 3, "validation": 0, "test": 0, "bundled": 0}
    dialogue = samsum()["train"][-1]
    aligned, planted = authors_links.released_clusters(dialogue), resolve_by_rules(dialogue)
    assert [[a for a, _ in c] for c in aligned] == [[a for a, _ in c] for c in planted] != []
