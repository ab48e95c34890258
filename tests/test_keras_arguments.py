"""Layers accept Keras' argument spellings. tests/peers runs the same cases against Keras."""

import re

import numpy as np
import pytest

from course import nn
from course.errors import CourseError
from course.exercises.checker import same
from course.nn.training import in_training

SEQUENCE, IMAGE = (7, 3), (7, 6, 2)
#: Constructor calls that are valid in both libraries, with an input shape for each.
SPELLINGS = {
    'Dense(3, "softmax")': SEQUENCE,
    'Dense(3, activation="linear", use_bias=False)': (5,),
    "Normalization(mean=[1.0, -2.0, 0.5], variance=[4.0, 0.25, 1.0])": SEQUENCE,
    'Conv1D(2, (3,), strides=(2,), activation="softmax")': SEQUENCE,
    'Conv1D(2, 4, padding="same", use_bias=False)': SEQUENCE,
    'Conv1D(2, [9], strides=3, padding="same")': SEQUENCE,
    'Conv1D(filters=2, kernel_size=3, strides=2, padding="causal")': SEQUENCE,
    'Conv2D(3, (3, 3), activation="softmax")': IMAGE,
    'Conv2D(3, [2, 3], strides=(3, 2), activation="linear")': IMAGE,
    'Conv2D(3, kernel_size=(4, 1), padding="same", activation="relu")': IMAGE,
    'Conv2D(3, 3, strides=2, padding="same", use_bias=False)': IMAGE,
    'Conv2D(3, 1, strides=2, padding="same")': IMAGE,
    "MaxPooling1D((3,), 2)": SEQUENCE,
    'MaxPooling1D(pool_size=3, padding="same")': SEQUENCE,
    "MaxPooling2D(pool_size=(2, 3))": IMAGE,
    "MaxPooling2D((2, 2), strides=[1, 3])": IMAGE,
    'MaxPooling2D(3, strides=2, padding="same")': IMAGE,
    "ZeroPadding2D((1, 2))": IMAGE,
    "ZeroPadding2D(padding=((0, 1), (2, 0)))": IMAGE,
    "GlobalAveragePooling2D()": IMAGE,
    "LayerNormalization(epsilon=0.5)": SEQUENCE,
}


def create_layer(source, library=nn):
    return eval(source, dict(vars(library)))


@pytest.mark.parametrize("source", SPELLINGS)
def test_gradients_match_finite_differences(source):
    assert nn.check_gradients(create_layer(source), SPELLINGS[source]) < 1e-6


@pytest.mark.parametrize("source", [source for source in SPELLINGS if "Conv" in source])
def test_first_layer_skips_only_the_input_gradient(source):
    layer, rng = create_layer(source), np.random.default_rng(0)
    x = rng.normal(size=(3, *SPELLINGS[source]))
    d_y = rng.normal(size=layer(x, training=True).shape)
    layer.backward(d_y)
    expected = layer.get_gradients()
    with in_training(layer):
        layer(x, training=True)
        assert layer.backward(d_y).shape == x.shape
    for gradient, expected_gradient in zip(layer.get_gradients(), expected, strict=True):
        np.testing.assert_array_equal(gradient, expected_gradient)


@pytest.mark.parametrize("source", [source for source in SPELLINGS if "mean=" not in source])
def test_repr_recreates_the_layer(source):
    layer = create_layer(source)
    x = np.random.default_rng(0).normal(size=(3, *SPELLINGS[source])).astype("f")
    np.testing.assert_array_equal(create_layer(repr(layer))(x), layer(x))
    assert layer(x).dtype == np.float32


@pytest.mark.parametrize(
    ("source", "canonical"),
    [
        ('Conv2D(8, (3, 3), "relu")', "Conv2D(filters=8, kernel_size=3, activation='relu')"),
        ('Conv2D(8, [3, 3], strides=(1, 1), padding="valid")', "Conv2D(filters=8, kernel_size=3)"),
        ('Conv1D(8, (3,), "linear")', "Conv1D(filters=8, kernel_size=3)"),
        ("MaxPooling2D((2, 2), strides=2)", "MaxPooling2D()"),
        ("MaxPooling2D([2, 3], (2, 3))", "MaxPooling2D(pool_size=(2, 3))"),
        ("ZeroPadding2D(((2, 2), [2, 2]))", "ZeroPadding2D(padding=2)"),
        ("ZeroPadding2D(((1, 1), (2, 2)))", "ZeroPadding2D(padding=(1, 2))"),
        ("ZeroPadding2D(((1, 2), (1, 2)))", "ZeroPadding2D(padding=((1, 2), (1, 2)))"),
        ("LSTM(4, dropout=0, recurrent_dropout=0)", "LSTM(units=4)"),
    ],
)
def test_equivalent_spellings_are_equal_in_exercise_checks(source, canonical):
    assert repr(create_layer(source)) == canonical
    assert same(create_layer(source), create_layer(canonical))


@pytest.mark.parametrize("argument", [{"strides": 2}, {"padding": "same"}, {"use_bias": False}])
def test_different_arguments_differ_in_exercise_checks(argument):
    assert not same(nn.Conv2D(8, 3, **argument), nn.Conv2D(8, 3))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('Conv1D(1, 3, padding="same")', [3, 6, 9, 12, 9]),
        ('Conv1D(1, 2, padding="same")', [3, 5, 7, 9, 5]),
        ('Conv1D(1, 3, padding="causal")', [1, 3, 6, 9, 12]),
        ("Conv1D(1, 2, strides=2)", [3, 7]),
        ("MaxPooling1D(3, strides=1)", [3, 4, 5]),
        ('MaxPooling1D(2, padding="same")', [2, 4, 5]),
    ],
)
def test_output_matches_hand_calculation(source, expected):
    layer = create_layer(source)
    layer.build((5, 1))
    layer.weights.get("kernel", np.empty(0)).fill(1)
    assert layer(np.arange(1, 6).reshape(1, 5, 1)).ravel().tolist() == expected


def test_max_pooling_ignores_its_padding():
    assert (nn.MaxPooling2D(3, padding="same")(-np.ones((1, 4, 4, 1))) == -1).all()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("Conv1D(8, (3, 3))", "kernel_size must be an integer >= 1, or a tuple of 1"),
        ("Conv2D(8, (3,))", "kernel_size must be an integer >= 1, or a tuple of 2"),
        ("Conv2D(8, (3, 0))", "kernel_size must be an integer >= 1"),
        ("Conv2D(8, 2.5)", "kernel_size must be an integer >= 1"),
        ('Conv2D(8, "relu")', "kernel_size must be an integer >= 1"),
        ("Conv2D(8, 3, strides=0)", "strides must be an integer >= 1"),
        ("Conv2D(8, 3, (2, 2))", "activation must be one of"),
        ('Conv2D(8, 3, padding="causal")', "padding must be one of ['valid', 'same'], got"),
        ("Conv1D(8, 3, padding=1)", "padding must be one of ['valid', 'same', 'causal'], got 1"),
        ('MaxPooling1D(padding="causal")', "padding must be one of ['valid', 'same'], got"),
        ("MaxPooling2D((2, 2, 2))", "pool_size must be an integer >= 1"),
        ("MaxPooling2D(2, -1)", "strides must be an integer >= 1"),
        ("ZeroPadding2D((1, -1))", "padding must be an integer >= 0"),
        ("ZeroPadding2D((1, 1, 1, 1))", "((top, bottom), (left, right))"),
        ('LSTM(8, "relu")', "return_sequences must be True or False, got 'relu'"),
        ("GRU(8, dropout=1)", "dropout must be a dropout rate >= 0 and < 1, got 1"),
        ("MultiHeadAttention(2, 4, dropout=None)", "dropout must be a dropout rate"),
        ("LayerNormalization(epsilon=0)", "epsilon must be a number > 0, got 0"),
        ("Conv2D(8, (2, 5)).build((9, 4, 1))", "kernel of (2, 5) does not fit in (batch, 9, 4, 1)"),
        ("MaxPooling2D((5, 2)).build((4, 9, 1))", "pool of (5, 2) does not fit"),
    ],
)
def test_unsupported_value_raises_course_error(source, message):
    with pytest.raises(CourseError, match=re.escape(message)):
        create_layer(source)
