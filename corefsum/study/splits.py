"""The dialogues that settings choose."""

from pathlib import Path

from corefsum.chats.dialogues import read_dialogues
from corefsum.data.corpora import Corpus, bundled, samsum
from corefsum.data.dialogue import SPLITS, Dialogue
from corefsum.errors import CorefsumError, notice
from corefsum.settings import COLUMNS, Settings
from corefsum.storage import digest, users_path


def whole_corpus(settings: Settings) -> Corpus:
    if settings.data_file:
        dialogues = with_summaries(settings.data_file, settings)
        return split_by_seed(dialogues, settings.split_seed, settings.held_out)
    if settings.corpus == "files":
        return {s: with_summaries(getattr(settings, f"{s}_file"), settings) for s in SPLITS}
    return samsum() if settings.corpus == "samsum" else bundled()


def with_summaries(path: str | Path, settings: Settings) -> list[Dialogue]:
    dialogues = read_dialogues(users_path(path), **settings.model_dump(include=COLUMNS))
    if bare := next((dialogue for dialogue in dialogues if not dialogue.summary), None):
        raise CorefsumError(f"{path}: dialogue {bare.id!r} has no summary")
    return dialogues


def split_by_seed(dialogues: list[Dialogue], seed: int, held_out: float) -> Corpus:
    """Copies of a dialogue go to the same split, and the order of the file does not matter."""
    texts = sorted({dialogue.text for dialogue in dialogues}, key=lambda t: digest([seed, t]))
    if len(texts) < len(SPLITS):
        raise CorefsumError(f"{len(texts)} different dialogue(s) cannot be split three ways")
    size = max(1, int(len(texts) * held_out))
    place = dict.fromkeys(texts[:size], "test")
    place |= dict.fromkeys(texts[size : 2 * size], "validation")
    return {
        split: [d for d in dialogues if place.get(d.text, "train") == split] for split in SPLITS
    }


def cut_to_size(dialogues: list[Dialogue], split: str, settings: Settings) -> list[Dialogue]:
    """By a hash of the ids, so every seed sees the same dialogues."""
    usable = [dialogue for dialogue in dialogues if dialogue.turns]
    size = getattr(settings, f"{split}_size")
    chosen = set(sorted((dialogue.id for dialogue in usable), key=digest)[:size])
    if len(chosen) < len(dialogues):
        empty = len(dialogues) - len(usable)
        notice(
            f"Using {len(chosen):,} of {len(dialogues):,} {split} dialogues "
            f"({split}_size={size or 'all'}{f'; {empty} empty' if empty else ''})"
        )
    return [dialogue for dialogue in usable if dialogue.id in chosen]


def data_digest(dialogues: list[Dialogue]) -> str:
    return digest([(d.id, d.text, d.summary, *d.other_summaries) for d in dialogues])
