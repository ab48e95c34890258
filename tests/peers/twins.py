"""Our networks, rebuilt layer for layer in Keras."""

import keras
from keras import layers as real

from course import nn

ARGUMENTS = [
    "units", "filters", "kernel_size", "pool_size", "rate", "activation",
    "return_sequences", "recurrent_dropout", "num_heads", "key_dim", "padding",
    "strides", "use_bias", "dropout", "epsilon", "mean", "variance",
]  # fmt: skip


class PositionEmbedding(real.Layer):
    def build(self, shape):
        self.embeddings = self.add_weight(shape[1:])

    def call(self, x):
        return x + self.embeddings


def twin(layer):
    if isinstance(layer, nn.Bidirectional):
        return real.Bidirectional(twin(layer.layers[0]))
    if isinstance(layer, nn.PositionEmbedding):
        return PositionEmbedding()
    arguments = {name: getattr(layer, name) for name in ARGUMENTS if hasattr(layer, name)}
    return getattr(real, layer.name)(**arguments)


def messages_passed(layer, x):
    """Keras has no graph layers, so this is the equation in its operations."""
    count, ops = layer.input_shape[0], keras.ops
    edges, nodes = ops.cast(x[..., :count] > 0.5, x.dtype), x[..., count:]
    edges = ops.maximum(edges, ops.transpose(edges, (0, 2, 1)))
    heard = ops.concatenate([nodes, ops.einsum("bij,bjf->bif", edges, nodes)], axis=-1)
    return ops.concatenate([edges, twin(layer.layers[0])(heard)], axis=-1)


def applied(layer, x):
    if isinstance(layer, nn.MessagePassing):
        return messages_passed(layer, x)
    if isinstance(layer, nn.DropEdges):
        return x[..., layer.input_shape[0] :]
    if isinstance(layer, nn.GlobalSumPooling1D):
        return keras.ops.sum(x, axis=1)
    if isinstance(layer, nn.Sequential):
        y = x
        for inner in layer.layers:
            y = applied(inner, y)
        return x + y if isinstance(layer, nn.Residual) else y
    return twin(layer)(x, x) if isinstance(layer, nn.MultiHeadAttention) else twin(layer)(x)


def in_keras(ours):
    """A Keras model with the layers and the weights of `ours`, which must be built."""
    inputs = keras.Input(ours.input_shape)
    model = keras.Model(inputs, applied(ours, inputs))
    # Attention keeps its heads on an axis of their own there.
    pairs = zip(ours.get_weights(), model.get_weights(), strict=True)
    # Copies, because JAX may share the memory of an array that our training then changes.
    model.set_weights([one.reshape(other.shape).copy() for one, other in pairs])
    return model
