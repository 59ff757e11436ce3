"""Gold person mentions in scenes of Friends, labelled by the Emory NLP group."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from corefsum.coref.clusters import Span
from corefsum.coref.rules import speaker_tags
from corefsum.data.dialogue import Dialogue, Turn
from corefsum.data.downloads import fetch

TURNS = 20
TRAINING_EPISODES = ("s01_e20", "s02_e20", "s04_e20")
TUNING_EPISODES = ("s03_e20",)
HELD_OUT_EPISODES = ("s01_e21", "s02_e21", "s03_e21", "s04_e21")


class Scene(NamedTuple):
    dialogue: Dialogue
    people: dict[Span, str]


def scenes(episodes: Collection[str], whole: bool = False) -> list[Scene]:
    """Each scene's first 20 turns that have one named speaker, or with `whole`, every 20."""
    season = json.loads(fetch("friends/character-identification-dev.json").read_bytes())
    found = []
    for episode in season["episodes"]:
        for scene in episode["scenes"] if episode["episode_id"] in episodes else ():
            turns = [turn for turn in scene["utterances"] if _is_one_person(turn["speakers"])]
            for start in range(0, len(turns), TURNS)[: None if whole else 1]:
                found.append(_scene(f"{scene['scene_id']}-{start}", turns[start : start + TURNS]))
    return found


def _is_one_person(names: list[str]) -> bool:
    return len(names) == 1 and not names[0].startswith("#")


def _scene(name: str, utterances: list[dict[str, Any]]) -> Scene:
    turns = tuple(
        Turn(u["speakers"][0], " ".join(word for sentence in u["tokens"] for word in sentence))
        for u in utterances
    )
    dialogue = Dialogue(name, turns)
    people = speaker_tags(dialogue)
    for (_, tag_end), utterance in zip(list(people), utterances, strict=True):
        position = tag_end + len(": ")
        sentences = zip(utterance["tokens"], utterance["character_entities"], strict=True)
        for sentence, mentions in sentences:
            starts = [position]
            for word in sentence:
                starts.append(starts[-1] + len(word) + 1)
            for first, end, *names in mentions:
                if _is_one_person(names):
                    people[starts[first], starts[end] - 1] = names[0]
            position = starts[-1]
    return Scene(dialogue, people)
