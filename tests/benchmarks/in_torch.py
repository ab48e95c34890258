"""Our networks, rebuilt in PyTorch for timing. It has no recurrent dropout, which favours it."""

from torch import nn as real

from course import nn


class Through(real.Module):
    """Calls `function(x, layer)`, for the steps that PyTorch leaves to plain code."""

    def __init__(self, function, layer=None):
        super().__init__()
        self.function, self.layer = function, layer

    def forward(self, x):
        return self.function(x, self.layer)


def recurrent(layer, both_ways=False):
    inner = getattr(real, layer.name)(
        layer.input_shape[-1], layer.units, batch_first=True, bidirectional=both_ways
    )
    steps = slice(None) if layer.return_sequences else -1
    return Through(lambda x, inner: inner(x)[0][:, steps], inner)


def channels_first(inner):
    return Through(lambda x, inner: inner(x.movedim(-1, 1)).movedim(1, -1), inner)


def in_torch(layer):
    width = layer.input_shape[-1]
    match layer:
        case nn.Sequential():
            inner = real.Sequential(*map(in_torch, layer.layers))
            return Through(lambda x, f: x + f(x), inner) if layer.name == "Residual" else inner
        case nn.Dense():
            inner = real.Linear(width, layer.units)
        case nn.Conv1D() | nn.Conv2D():
            kind = getattr(real, layer.name.replace("D", "d"))
            inner = channels_first(kind(width, layer.filters, layer.kernel_size))
        case nn.MaxPooling1D() | nn.MaxPooling2D():
            kind = getattr(real, layer.name.replace("ing", "").replace("D", "d"))
            return channels_first(kind(layer.pool_size))
        case nn.LSTM() | nn.GRU():
            return recurrent(layer)
        case nn.Bidirectional():
            return recurrent(layer.layers[0], both_ways=True)
        case nn.MultiHeadAttention():
            inner = real.MultiheadAttention(width, layer.num_heads, batch_first=True)
            return Through(lambda x, inner: inner(x, x, x, need_weights=False)[0], inner)
        case nn.PositionEmbedding():
            return Through(lambda x, inner: x + inner.weight, real.Embedding(*layer.input_shape))
        case nn.LayerNormalization():
            return real.LayerNorm(width)
        case nn.GlobalAveragePooling1D():
            return Through(lambda x, _: x.mean(1))
        case nn.Dropout():
            return real.Dropout(layer.rate)
        case nn.Flatten():
            return real.Flatten()
    return real.Sequential(inner, real.ReLU()) if layer.activation else inner
