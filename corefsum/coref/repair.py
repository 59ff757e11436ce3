"""The three repair steps of §3, and the three faults of Figure 2 that they answer."""

from collections import Counter
from collections.abc import Callable, Hashable

from corefsum.coref import words
from corefsum.coref.clusters import Clusters, Span, group, label
from corefsum.coref.names import fullest, joined, names_in
from corefsum.coref.rules import speaker_tags, speaker_words
from corefsum.data.dialogue import Dialogue

SEPARATORS = ("\n", ".", " #")
# Characters; every SAMSum dialogue is shorter. In a long chat each reading mixes some cluster,
# so the ensemble would always treble the time.
LONGEST_ENSEMBLE = 5000
STEPS = ("ensemble", "reassign", "merge")
Predict = Callable[[Dialogue, str], Clusters]  # a resolver, given the turn separator to read with


def resolve_and_repair(
    predict: Predict, dialogue: Dialogue, steps: tuple[str, ...] = STEPS
) -> Clusters:
    rereads = "ensemble" in steps and len(dialogue.text) <= LONGEST_ENSEMBLE
    clusters = ensemble(predict, dialogue, SEPARATORS if rereads else SEPARATORS[:1])
    if "reassign" in steps:
        clusters = reassign_speaker_words(dialogue, clusters)
    if "merge" in steps:
        clusters = merge_chains(dialogue, clusters)
    return group(label(clusters))


def ensemble(
    predict: Predict, dialogue: Dialogue, separators: tuple[str, ...] = SEPARATORS
) -> Clusters:
    """Step 1: the first reading in which no cluster holds two speakers, else the least mixed."""
    tags, readings = speaker_tags(dialogue), []
    for separator in separators:
        clusters = predict(dialogue, separator)
        mixed = sum(len(_speakers_in(cluster, tags)) > 1 for cluster in clusters)
        if not mixed:
            return clusters
        readings.append((mixed, clusters))
    return min(readings, key=lambda reading: reading[0])[1]


def reassign_speaker_words(dialogue: Dialogue, clusters: Clusters) -> Clusters:
    """Step 2: move speaker words that are unlinked, or in another's cluster, to their speaker."""
    speaker_of = speaker_words(dialogue)
    labels: dict[Span, Hashable] = {}
    cluster_of: dict[str, int] = {}  # each speaker's largest cluster
    moved = dict(speaker_of)
    for index, cluster in enumerate(sorted(group(label(clusters)), key=len, reverse=True)):
        labels.update(dict.fromkeys(cluster, index))
        if not (speakers := _speakers_in(cluster, speaker_of)):
            continue
        owner, *others = speakers
        cluster_of.setdefault(owner, index)
        for start, end in cluster:
            is_you = dialogue.text[start:end].lower() in words.SECOND_PERSON
            if speaker_of.get((start, end)) == owner:
                del moved[start, end]
            elif others and is_you and dialogue.speaker_at(start) == owner:
                moved.setdefault((start, end), others[0])  # the owner's "you" is someone else
    labels.update({span: cluster_of.get(speaker, speaker) for span, speaker in moved.items()})
    return group(labels)


def merge_chains(dialogue: Dialogue, clusters: Clusters) -> Clusters:
    """Step 3: join the clusters of one speaker, and other clusters that share a name.

    A shared "Lee" does not join Anna Lee and Bob Lee.
    """
    speaker_of, name_at = speaker_words(dialogue), names_in(dialogue)
    clusters = group(label(clusters))
    parent = list(range(len(clusters)))
    names = [fullest({name_at[end] for _, end in spans if end in name_at}) for spans in clusters]

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = parent[parent[index]]
            index = parent[index]
        return index

    first_of_speaker: dict[str, int] = {}
    first_with_name: dict[str, int] = {}
    for index, cluster in enumerate(clusters):
        if speakers := _speakers_in(cluster, speaker_of):
            parent[index] = first_of_speaker.setdefault(speakers[0], index)
            continue
        for mention in filter(_is_name, (dialogue.text[start:end] for start, end in cluster)):
            own, other = root(index), root(first_with_name.setdefault(mention, index))
            if own != other and (both := joined(names[own], names[other])) is not None:
                parent[own], names[other] = other, both
    return group({span: root(index) for span, index in label(clusters).items()})


def count_faults(dialogue: Dialogue, clusters: Clusters) -> dict[str, int]:
    """Figure 2's faults, as far as the speaker words reveal them."""
    speaker_of, labels = speaker_words(dialogue), label(clusters)
    linkable = Counter(speaker_of.values())
    speakers = [_speakers_in(cluster, speaker_of) for cluster in clusters]
    clusters_owned = Counter(inside[0] for inside in speakers if inside)
    return {
        "unlinked speaker words": sum(
            span not in labels and linkable[speaker] > 1 for span, speaker in speaker_of.items()
        ),
        "split speakers": sum(count > 1 for count in clusters_owned.values()),
        "mixed clusters": sum(len(inside) > 1 for inside in speakers),
    }


def _speakers_in(cluster: list[Span], speaker_of: dict[Span, str]) -> list[str]:
    """The most mentioned comes first, and owns the cluster."""
    counts = Counter(speaker_of[span] for span in cluster if span in speaker_of)
    return [speaker for speaker, _ in counts.most_common()]


def _is_name(mention: str) -> bool:
    return mention.istitle() and mention.lower() not in words.PRONOUNS | words.FUNCTION_WORDS
