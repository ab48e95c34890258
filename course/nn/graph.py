"""Layers for graphs. A graph is an array (nodes, nodes + features): in each node's row, first a 1
for each node that it is joined to, and then its own features.
"""

import numpy as np

from course.errors import CourseError
from course.nn.activations import checked_activation
from course.nn.base import Layer, Shape, shown
from course.nn.dense import Dense


class MessagePassing(Layer):
    """Each node adds up its neighbours' features. One dense layer reads that beside the node's own.

    A kind of your own defines `messages` and `messages_back`.

    >>> chain = np.array([[[0, 1, 0], [1, 0, 1], [0, 1, 0]]])
    >>> MessagePassing(8).messages(chain, np.array([[[1], [10], [100]]])).ravel()
    array([ 10, 101,  10])
    """

    axes = ("nodes", "nodes + features")

    def __init__(self, units: int, activation: str | None = None) -> None:
        super().__init__()
        self.units, self.activation = units, checked_activation(activation)
        self.layers = [Dense(units, activation)]

    def messages(self, edges: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """What each node hears, from edges (batch, nodes, nodes) and nodes (batch, nodes, any)."""
        return edges @ nodes

    def messages_back(self, edges: np.ndarray, nodes: np.ndarray, d: np.ndarray) -> np.ndarray:
        """The gradient at `nodes`, from `d`, the one at what `messages` returned."""
        return edges.mT @ d

    def create(self, shape: Shape) -> None:
        _require_graph(self, shape)
        heard = self._heard(*edges_and_nodes(np.ones((2, *shape), np.float32)))
        self.layers[0].build(heard.shape[1:], self.rng)

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        edges, nodes = edges_and_nodes(x)
        self.saved.update(edges=edges, nodes=nodes)
        new_nodes = self.layers[0](self._heard(edges, nodes), training)
        return np.concatenate([edges, new_nodes], axis=-1)

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        edges, nodes = self.saved["edges"], self.saved["nodes"]
        d_heard = self.layers[0].backward(d_y[..., edges.shape[-1] :])
        d_own, d_messages = np.split(d_heard, [nodes.shape[-1]], axis=-1)
        d_sent = self.messages_back(edges, nodes, d_messages)
        if np.shape(d_sent) != nodes.shape:
            raise CourseError(
                f"{self.name}.messages_back has to return the shape of the nodes, {nodes.shape}, "
                f"and not {np.shape(d_sent)}."
            )
        # An edge is there or it is not, so a nudge to it changes nothing.
        return np.concatenate([np.zeros_like(edges), d_own + d_sent], axis=-1)

    def _heard(self, edges: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        messages = self.messages(edges, nodes)
        if np.shape(messages)[:-1] != nodes.shape[:-1]:
            raise CourseError(
                f"{self.name}.messages has to return a row for each node, "
                f"{shown([nodes.shape[1], 'any'])}, and not the shape {np.shape(messages)}."
            )
        return np.concatenate([nodes, messages], axis=-1, dtype=nodes.dtype)


class DropEdges(Layer):
    """Leaves the nodes' features alone, as (nodes, features): a set."""

    axes = ("nodes", "nodes + features")

    def create(self, shape: Shape) -> None:
        _require_graph(self, shape)

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        return x[..., x.shape[1] :]

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        batch, count, _ = d_y.shape
        return np.concatenate([np.zeros((batch, count, count), d_y.dtype), d_y], axis=-1)


def edges_and_nodes(graphs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The adjacency matrices, in which every edge goes both ways, and the nodes' features."""
    count = graphs.shape[1]
    is_joined = graphs[..., :count] > 0.5
    return (is_joined | is_joined.mT).astype(graphs.dtype), graphs[..., count:]


def _require_graph(layer: Layer, shape: Shape) -> None:
    if shape[1] <= shape[0]:
        raise CourseError(
            f"{layer.name} needs graphs: a column for each node, and then the features. "
            f"It got {shown(shape)}."
        )
