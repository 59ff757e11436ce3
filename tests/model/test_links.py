import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from corefsum.backbone.pretrained import load_tokenizer
from corefsum.backbone.tokens import tokenize
from corefsum.course.dgl_layers import dgl_graph, dgl_layer, has_dgl
from corefsum.model.gnn import GraphLayer
from corefsum.model.links import (
    attention_matrix,
    chain_edges,
    cluster_mean,
    neighbour_mean,
    shuffle_clusters,
    token_links,
)

FIGURE_5 = torch.tensor([0, 1, 0, -1, 1, -1, 0])
link_rows = st.lists(st.lists(st.integers(-1, 3), min_size=9, max_size=9), min_size=1, max_size=3)


def test_matrix_is_the_papers_figure_5():
    t, h = 1 / 3, 1 / 2
    first, second = [t, 0, t, 0, 0, 0, t], [0, h, 0, 0, h, 0, 0]
    alone = torch.eye(7).tolist()
    expected = torch.tensor([first, second, first, alone[3], second, alone[5], first])
    torch.testing.assert_close(attention_matrix(FIGURE_5), expected)


def test_graph_joins_only_adjacent_mentions_both_ways():
    edges = set(zip(*(side.tolist() for side in chain_edges(FIGURE_5[None])), strict=True))
    assert edges == {(0, 2), (2, 0), (2, 6), (6, 2), (1, 4), (4, 1)}


@given(link_rows)
def test_cluster_mean_equals_the_dense_matrix(rows):
    links = torch.tensor(rows)
    H = torch.randn(*links.shape, 4, generator=torch.Generator().manual_seed(0))
    dense = torch.stack([attention_matrix(row) for row in links]) @ H
    torch.testing.assert_close(cluster_mean(H, links), dense)


def test_authors_matrix_averages_a_mention_with_its_chain_neighbours():
    H = torch.tensor([1.0, 2, 4, 9]).view(1, 4, 1)
    mean = neighbour_mean(H, torch.tensor([[0, -1, 0, 0]]), with_self=True)
    assert mean.flatten().tolist() == pytest.approx([2.5, 2, 14 / 3, 6.5])


@pytest.mark.skipif(not has_dgl(), reason="DGL has no wheel for this platform")
@given(link_rows)
def test_dgl_and_torch_give_the_same_layer_output(rows):
    torch.manual_seed(0)
    links, layer = torch.tensor(rows), GraphLayer(6, dropout=0.0)
    H = torch.randn(*links.shape, 6)
    theirs = [dgl_layer(layer, dgl_graph(row), h) for row, h in zip(links, H, strict=True)]
    torch.testing.assert_close(layer(H, links), torch.stack(theirs))


def test_shorter_mention_keeps_a_shared_first_token(tiny):
    tokenizer, text = load_tokenizer(tiny), "Anna: my sister\nLuke: her"
    tokens = tokenize(tokenizer, text)
    links = token_links(tokens, [[(6, 15), (22, 25)], [(0, 4), (6, 8)]])
    linked = [(tokenizer.decode([i]), n) for i, n in zip(tokens.ids, links, strict=True) if n >= 0]
    assert linked == [(" Anna", 0), (" my", 0), (" her", 1)]


@given(
    st.lists(st.sampled_from(["</s>", "<pad>", "<s>", "<mask>", "#", "🙂", "é", " ", "\n", "Anna"]))
)
def test_any_text_stays_text_and_every_character_finds_its_token(tiny, parts):
    tokenizer, text = load_tokenizer(tiny), "A: " + "".join(parts)
    tokens = tokenize(tokenizer, text)
    assert not set(tokens.ids) & set(tokenizer.all_special_ids)
    assert tokenizer.decode(tokens.ids) == " " + text.replace("\n", "\n ")
    for position, character in enumerate(text):
        if character.isascii() and not character.isspace():
            assert character in tokenizer.decode([tokens.ids[tokens.at(position)]])


def test_shuffling_keeps_mentions_and_sizes_but_not_partners():
    clusters = [[(i, i + 1) for i in group] for group in (range(5), range(5, 8), range(8, 12))]
    shuffled = shuffle_clusters(clusters, "seed")
    assert list(map(len, shuffled)) == [5, 3, 4]
    assert sorted(sum(shuffled, [])) == sum(clusters, [])
    assert shuffled != clusters
