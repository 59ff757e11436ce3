"""The coreference graph in DGL, which the paper used. Training does not need it."""

import os
from importlib.util import find_spec
from typing import Any

from torch import Tensor

from corefsum.model.gnn import GraphLayer
from corefsum.model.links import NO_LINK


def has_dgl() -> bool:
    """Whether the Deep Graph Library is installed."""
    return find_spec("dgl") is not None


def dgl_graph(links: Tensor) -> Any:
    """§4.1.1 for one dialogue: n nodes, and each mention joined to its antecedent."""
    os.environ.setdefault("DGLBACKEND", "pytorch")  # or DGL writes a file in the home folder
    import dgl

    graph = dgl.graph(([], []), num_nodes=len(links))
    latest: dict[int, int] = {}
    for token, cluster in enumerate(links.tolist()):
        if cluster != NO_LINK:
            if cluster in latest:
                graph.add_edges([token, latest[cluster]], [latest[cluster], token])
            latest[cluster] = token
    return graph


def dgl_layer(layer: GraphLayer, graph: Any, h: Tensor) -> Tensor:
    """Eq. 1–4 by message passing, with the weights of `layer`. h is (n, d)."""
    import dgl.function as fn

    v = layer.norm_v(h + layer.dropout(layer.W1(layer.W0(h).relu())))
    with graph.local_scope():
        graph.ndata["W2v"] = v @ layer.W2.weight.T
        graph.update_all(fn.copy_u("W2v", "message"), fn.mean("message", "mean"))
        w = (graph.ndata["mean"] + layer.W2.bias).relu()
    return layer.norm_h(layer.dropout(w) + v)
