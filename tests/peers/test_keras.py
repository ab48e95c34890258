"""From the same weights, each layer gives Keras' outputs and gradients."""

import jax
import keras
import numpy as np
import pytest
from keras import layers as real

from course import nn
from course.nn.losses import LOSSES
from course.nn.training import train_step
from tests.peers.twins import in_keras
from tests.test_gradients import LAYERS, generate_targets
from tests.test_keras_arguments import SEQUENCE, SPELLINGS, create_layer


def build_with_random_weights(layer, shape):
    rng = np.random.default_rng(1)
    layer.build(shape)
    layer.set_weights([rng.normal(0, 0.5, weight.shape) for weight in layer.get_weights()])
    return layer


def assert_same_outputs_and_gradients(ours, theirs, x):
    direction = np.random.default_rng(2).normal(size=(len(x), *ours.output_shape)).astype("f")

    def compute_output(x, weights):
        return theirs.stateless_call(weights, theirs.non_trainable_variables, x)[0]

    @jax.jit  # one compilation, instead of one for each operation
    def compute_output_and_gradients(x, weights):
        output, pull_back = jax.vjp(compute_output, x, weights)
        return output, *pull_back(direction)

    weights = [weight.value for weight in theirs.trainable_variables]
    expected, d_x, d_weights = compute_output_and_gradients(x, weights)
    np.testing.assert_allclose(ours(x, training=True), expected, atol=2e-5)
    np.testing.assert_allclose(ours.backward(direction), d_x, atol=5e-5)
    for one, other in zip(ours.get_gradients(), d_weights, strict=True):
        np.testing.assert_allclose(one, other.reshape(one.shape), atol=1e-4)


@pytest.mark.parametrize("name", [name for name in LAYERS if "dropout" not in name])
def test_layer(name):
    make, shape = LAYERS[name]
    ours = build_with_random_weights(make(), shape)
    x = np.random.default_rng(0).normal(size=(5, *shape)).astype("f")
    assert_same_outputs_and_gradients(ours, in_keras(ours), x)


@pytest.mark.parametrize("source", SPELLINGS)
def test_same_constructor_call_gives_the_same_layer(source):
    ours = build_with_random_weights(create_layer(source), SPELLINGS[source])
    theirs = create_layer(source, real)
    theirs.build((None, *ours.input_shape))
    theirs.set_weights(ours.get_weights())
    # Rounding creates ties, for which max pooling has to choose the same input as Keras.
    x = np.random.default_rng(0).normal(size=(5, *ours.input_shape)).round(1).astype("f")
    assert_same_outputs_and_gradients(ours, theirs, x)


@pytest.mark.parametrize("source", ["GRU(4, dropout=0.4)", "MultiHeadAttention(2, 4, dropout=0.4)"])
def test_dropout_argument_gives_the_same_output_distribution(source):
    keras.utils.set_random_seed(0)
    ours = build_with_random_weights(create_layer(source), SEQUENCE)
    theirs = in_keras(ours)
    x = np.random.default_rng(0).normal(size=(1, *SEQUENCE)).astype("f").repeat(20_000, axis=0)
    weights, seeds = theirs.get_weights(), [seed.value for seed in theirs.non_trainable_variables]
    compute_output = jax.jit(lambda x: theirs.stateless_call(weights, seeds, x, training=True)[0])
    output, expected = ours(x, training=True), np.array(compute_output(x))
    standard_error = expected.std(axis=0) * np.sqrt(2 / len(x))
    assert (np.abs(output.mean(axis=0) - expected.mean(axis=0)) < 5 * standard_error).all()
    np.testing.assert_allclose(output.std(axis=0), expected.std(axis=0), rtol=0.05)


def test_dropout_keeps_the_same_share_at_the_same_scale():
    x = np.ones((200, 500), "f")
    ours, theirs = nn.Dropout(0.3)(x, True), np.array(real.Dropout(0.3, seed=0)(x, training=True))
    np.testing.assert_allclose(np.unique(ours), np.unique(theirs), rtol=1e-6)
    assert ours.mean() == pytest.approx(theirs.mean(), abs=0.02)


@pytest.mark.parametrize("loss", ["mse", "mae", "cross_entropy"])
def test_twenty_steps_of_adam_end_at_the_same_weights(loss):
    rng, classify = np.random.default_rng(0), loss == "cross_entropy"
    x = rng.normal(size=(32, 6)).astype("f")
    y = generate_targets(loss, rng, 32)
    ours = nn.Sequential([nn.Dense(5, "relu"), nn.Dense(3)])
    ours.build((6,))
    theirs, adam = in_keras(ours), nn.Adam(ours.get_weights(), weight_decay=0.1)
    cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    theirs.compile(keras.optimizers.AdamW(0.01, 0.1), cross_entropy if classify else loss)
    for _ in range(20):
        train_step(ours, adam, LOSSES[loss], x, y, 0.01)
        theirs.train_on_batch(x, y)
    for one, other in zip(ours.get_weights(), theirs.get_weights(), strict=True):
        np.testing.assert_allclose(one, other, atol=1e-4)


@pytest.mark.parametrize(
    ("loss", "activation", "unit_count"),
    [
        ("mean_squared_error", "linear", 3),
        ("mean_absolute_error", "sigmoid", 3),
        ("sparse_categorical_crossentropy", "softmax", 3),
        ("categorical_crossentropy", "softmax", 3),
        ("binary_crossentropy", "sigmoid", 1),
        ("binary_crossentropy", None, 1),
    ],
)
def test_fit_with_keras_loss_name_matches_keras(loss, activation, unit_count):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(32, 6)).astype("f"), generate_targets(loss, rng, 32)
    y = y[:, 0] if unit_count == 1 else y
    normalization = nn.Normalization(mean=x.mean(axis=0), variance=x.var(axis=0))
    hidden = nn.Dense(5, "tanh", use_bias=False)
    ours = nn.Sequential([normalization, hidden, nn.Dense(unit_count, activation)])
    ours.build((6,))
    theirs = in_keras(ours)
    from_logits = {"class_name": loss.title().replace("_", ""), "config": {"from_logits": True}}
    theirs.compile(
        keras.optimizers.Adam(0.01), loss if activation else keras.losses.get(from_logits)
    )
    history = nn.fit(ours, (x, y), (x, y), nn.Recipe(10, 0.01, batch_size=32, loss=loss))
    # Keras reports the loss before each step, and `validation_loss` is the loss after it.
    expected_losses = []
    for _ in range(10):
        expected_losses.append(theirs.train_on_batch(x, y))
        theirs.reset_metrics()
    np.testing.assert_allclose(history.validation_loss[:-1], expected_losses[1:], atol=1e-5)
    for weight, expected in zip(ours.get_weights(), theirs.get_weights(), strict=True):
        np.testing.assert_allclose(weight, expected, atol=1e-4)
    np.testing.assert_allclose(nn.predict(ours, x), theirs(x), atol=1e-4)
