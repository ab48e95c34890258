"""Every gradient, against finite differences in double precision."""

from contextlib import nullcontext

import numpy as np
import pytest

from course import nn
from course.nn.losses import LOSSES
from course.nn.training import in_training

SEQUENCE = (7, 3)
LAYERS = {
    "dense": (lambda: nn.Dense(4), (5,)),
    "dense relu on a sequence": (lambda: nn.Dense(4, "relu"), SEQUENCE),
    "dense tanh": (lambda: nn.Dense(4, "tanh"), (5,)),
    "conv1d sigmoid": (lambda: nn.Conv1D(2, 2, "sigmoid"), SEQUENCE),
    "flatten": (nn.Flatten, SEQUENCE),
    "dropout": (lambda: nn.Dropout(0.4), SEQUENCE),
    "lstm": (lambda: nn.LSTM(4), SEQUENCE),
    "lstm sequences": (lambda: nn.LSTM(4, return_sequences=True), SEQUENCE),
    "lstm dropout": (lambda: nn.LSTM(4, recurrent_dropout=0.4), SEQUENCE),
    "lstm input dropout": (lambda: nn.LSTM(4, dropout=0.4), SEQUENCE),
    "gru both dropouts": (lambda: nn.GRU(4, True, 0.4, dropout=0.4), SEQUENCE),
    "gru": (lambda: nn.GRU(4), SEQUENCE),
    "gru sequences": (lambda: nn.GRU(4, return_sequences=True), SEQUENCE),
    "gru dropout": (lambda: nn.GRU(4, True, recurrent_dropout=0.4), SEQUENCE),
    "bidirectional": (lambda: nn.Bidirectional(nn.LSTM(3)), SEQUENCE),
    "bidirectional sequences": (lambda: nn.Bidirectional(nn.GRU(3, True)), SEQUENCE),
    "conv1d": (lambda: nn.Conv1D(4, 3, "relu"), SEQUENCE),
    "conv2d": (lambda: nn.Conv2D(3, 2, "relu"), (5, 4, 2)),
    "zero padding 2d": (lambda: nn.ZeroPadding2D(2), (5, 4, 2)),
    "max pooling 1d": (lambda: nn.MaxPooling1D(2), SEQUENCE),
    "max pooling 2d": (lambda: nn.MaxPooling2D(2), (5, 4, 2)),
    "average pooling": (nn.GlobalAveragePooling1D, SEQUENCE),
    "sum pooling": (nn.GlobalSumPooling1D, SEQUENCE),
    "global max pooling 1d": (nn.GlobalMaxPooling1D, SEQUENCE),
    "global max pooling 2d": (nn.GlobalMaxPooling2D, (5, 4, 2)),
    "message passing": (lambda: nn.MessagePassing(3, "relu"), (5, 7)),
    "drop edges": (nn.DropEdges, (5, 7)),
    "layer normalization": (nn.LayerNormalization, SEQUENCE),
    "attention": (lambda: nn.MultiHeadAttention(2, 4), SEQUENCE),
    "attention dropout": (lambda: nn.MultiHeadAttention(2, 4, dropout=0.4), SEQUENCE),
    "positions": (nn.PositionEmbedding, SEQUENCE),
    "residual": (lambda: nn.Residual([nn.Dense(5, "relu"), nn.Dense(3)]), SEQUENCE),
    "stack": (lambda: nn.Sequential([nn.Flatten(), nn.Dense(4, "relu"), nn.Dense(2)]), SEQUENCE),
}


@pytest.mark.parametrize("name", LAYERS)
def test_layer(name):
    make, shape = LAYERS[name]
    assert nn.check_gradients(make(), shape) < 1e-6


@pytest.mark.parametrize("name", LAYERS)
def test_neither_a_prediction_nor_being_first_changes_the_gradients(name):
    make, shape = LAYERS[name]

    def gradients(disturbed):
        model, rng = nn.Sequential([make()]), np.random.default_rng(0)
        x, d_y = rng.normal(size=(3, *shape)), rng.normal(size=(3, *model.build(shape)))
        with in_training(model) if disturbed and model.get_weights() else nullcontext():
            model(x, training=True)
            if disturbed:
                model(-x)
            d_x = model.backward(d_y)
        return model.get_gradients() or [d_x]

    for one, other in zip(gradients(True), gradients(False), strict=True):
        np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize("name", [name for name in LAYERS if "dropout" not in name])
def test_predicting_gives_the_same_output_as_training(name):
    make, shape = LAYERS[name]
    layer, x = make(), np.random.default_rng(0).normal(size=(3, *shape))
    first = layer(x)
    layer(-x, training=True)  # must not reach back into an output that was handed out
    np.testing.assert_allclose(first, layer(x, training=True), atol=1e-12)


def generate_targets(loss, rng, row_count):
    """Return valid targets for the loss named `loss` and an output of shape (row_count, 3)."""
    labels = rng.integers(3, size=row_count)
    targets_by_loss = {
        "cross_entropy": labels,
        "sparse_categorical_crossentropy": labels,
        "categorical_crossentropy": np.eye(3, dtype="f")[labels],
        "binary_crossentropy": rng.integers(2, size=(row_count, 3)).astype("f"),
    }
    return targets_by_loss.get(loss, rng.normal(size=(row_count, 3)).astype("f"))


@pytest.mark.parametrize("name", LOSSES)
def test_loss(name):
    rng = np.random.default_rng(0)
    output = rng.normal(size=(5, 3))
    target = generate_targets(name, rng, 5)
    expected = nn.finite_differences(lambda: LOSSES[name](output, target)[0], output)
    np.testing.assert_allclose(LOSSES[name](output, target)[1], expected, atol=1e-7)
