"""The layers of a Transformer encoder."""

import numpy as np

from course.errors import CourseError, whole_number
from course.nn.base import Layer, Shape
from course.nn.dense import Dense, as_rows, total
from course.nn.random import checked_rate, dropout_mask


class MultiHeadAttention(Layer):
    """Self-attention: each step becomes a weighted average of all steps' *values*.

    An attention *score* says how well one step's *query* matches another's *key*, and a softmax
    turns a query's scores into its attention *weights*. Each of `num_heads` heads does this on its
    own, with `key_dim` numbers. Nothing here knows the order of the steps. In training, `dropout`
    is the dropout rate of the attention weights.
    """

    axes = ("time", "features")

    def __init__(self, num_heads: int, key_dim: int, *, dropout: float = 0.0) -> None:
        super().__init__()
        self.num_heads = whole_number("num_heads", num_heads)
        self.key_dim = whole_number("key_dim", key_dim)
        self.dropout = checked_rate(dropout, "dropout")

    def create(self, shape: Shape) -> None:
        (steps, features), width = shape, self.num_heads * self.key_dim
        self.layers = [Dense(width), Dense(width), Dense(width), Dense(features)]
        for layer, inputs in zip(self.layers, [features] * 3 + [width], strict=True):
            layer.build((steps, inputs), self.rng)

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        query, key, value = (self._heads(layer(x, training)) for layer in self.layers[:3])
        weights = self._attention_weights(query, key)
        self.saved.update(query=query, key=key, value=value, weights=weights)
        if training and self.dropout:
            self.saved["mask"] = dropout_mask(self.rng, weights.shape, self.dropout)
            weights = weights * self.saved["mask"]
        return self.layers[3](_joined(weights @ value), training)

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        query, key, value, weights = (self.saved[k] for k in ("query", "key", "value", "weights"))
        to_query, to_key, to_value, to_output = self.layers
        d_context = self._heads(to_output.backward(d_y))
        d_weights, masked_weights = d_context @ value.mT, weights
        if self.dropout:
            d_weights, masked_weights = d_weights * self.saved["mask"], weights * self.saved["mask"]
        d_scores = (d_weights - np.einsum("...k,...k", weights, d_weights)[..., None]) * weights
        d_query = _joined(d_scores @ key) * self.key_dim**-0.5
        d_key = _joined(d_scores.mT @ query) * self.key_dim**-0.5
        d_value = _joined(masked_weights.mT @ d_context)
        return to_query.backward(d_query) + to_key.backward(d_key) + to_value.backward(d_value)

    def shares(self, x: np.ndarray) -> np.ndarray:
        """The attention weights for `x`: (batch, heads, queries, keys). Each row adds up to one."""
        return self._attention_weights(*(self._heads(layer(x)) for layer in self.layers[:2]))

    def _attention_weights(self, query: np.ndarray, key: np.ndarray) -> np.ndarray:
        scores = query * self.key_dim**-0.5 @ key.mT
        return softmax(scores)

    def _heads(self, x: np.ndarray) -> np.ndarray:
        """(batch, time, heads × key_dim) as (batch, heads, time, key_dim)."""
        return x.reshape(*x.shape[:2], self.num_heads, self.key_dim).swapaxes(1, 2)


def _joined(heads: np.ndarray) -> np.ndarray:
    return heads.swapaxes(1, 2).reshape(len(heads), heads.shape[2], -1)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Turns each row of scores into positive weights that add up to one.

    >>> softmax(np.log([[1.0, 3.0]]))
    array([[0.25, 0.75]])
    """
    highest = np.moveaxis(scores, -1, 0).copy().max(axis=0)  # faster than along short rows
    exponentials = np.exp(scores - highest[..., None])  # which cannot overflow
    return exponentials / row_sums(exponentials)


def row_sums(x: np.ndarray) -> np.ndarray:
    """x.sum(axis=-1, keepdims=True), as a matrix product, which is far faster on short rows."""
    return (as_rows(x) @ np.ones(x.shape[-1], x.dtype)).reshape(*x.shape[:-1], 1)


class PositionEmbedding(Layer):
    """Adds a learnt vector to each step, which is how a Transformer can tell when it was."""

    axes = ("time", "features")

    def create(self, shape: Shape) -> None:
        self.weights = {"embeddings": self.rng.uniform(-0.05, 0.05, shape)}

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        return x + self.weights["embeddings"]

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        self.gradients = {"embeddings": d_y.sum(axis=0)}
        return d_y


class LayerNormalization(Layer):
    """Standardises the features of each step, then gives each a learnt scale and offset.

    `epsilon` is added to the variance, to prevent a division by zero.
    """

    def __init__(self, *, epsilon: float = 1e-3) -> None:
        super().__init__()
        if not isinstance(epsilon, int | float | np.floating) or not epsilon > 0:
            raise CourseError(f"epsilon must be a number > 0, got {epsilon!r}.")
        self.epsilon = float(epsilon)

    def create(self, shape: Shape) -> None:
        self.weights = {"gamma": np.ones(shape[-1]), "beta": np.zeros(shape[-1])}

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        centred = x - _means(x)
        spread = np.sqrt(_means(centred**2) + self.epsilon)
        normal = centred / spread
        self.saved.update(normal=normal, spread=spread)
        return normal * self.weights["gamma"] + self.weights["beta"]

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        normal, spread = self.saved["normal"], self.saved["spread"]
        self.gradients = {"gamma": total(d_y * normal), "beta": total(d_y)}
        d_normal = d_y * self.weights["gamma"]
        # Shifting or stretching a whole row changes nothing, so those parts are taken out.
        return (d_normal - _means(d_normal) - normal * _means(d_normal * normal)) / spread


def _means(x: np.ndarray) -> np.ndarray:
    return row_sums(x) / x.shape[-1]
