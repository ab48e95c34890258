"""The pictures of the wiring show what the layers really do."""

from collections import Counter

import numpy as np
import pytest

from course import nn, plots
from course.errors import CourseError
from course.plots.wiring import links


def pairs(found):
    return {(one.start[1], one.end[1]) for one in found}


def kinds(layer):
    return Counter(one.kind for one in links(layer))


@pytest.mark.parametrize("activation", [None, "relu"])
def test_dense_joins_everything_and_shares_nothing(activation):
    assert kinds(nn.Dense(5, activation, "zeros")) == {"own": 30}
    assert kinds(nn.Sequential([nn.Flatten(), nn.Dense(5, activation)])) == {"own": 30}


@pytest.mark.parametrize("width", [1, 2, 3, 7])
def test_a_convolution_ties_the_lines_that_have_the_same_offset(width):
    found = links(nn.Conv1D(2, width, "relu"), steps=9)
    assert pairs(found) == {(t + k, t) for t in range(10 - width) for k in range(width)}
    assert len({one.weights for one in found}) == width
    assert len({(one.weights, one.start[1] - one.end[1]) for one in found}) == width


@pytest.mark.parametrize(("padding", "offsets"), [("same", (-1, 0, 1)), ("causal", (-2, -1, 0))])
@pytest.mark.parametrize("stride", [1, 2])
def test_convolution_links_follow_padding_and_strides(padding, offsets, stride):
    found = links(nn.Conv1D(2, (3,), "softmax", strides=stride, padding=padding), steps=9)
    expected = {(t + offset, t // stride) for t in range(0, 9, stride) for offset in offsets}
    assert pairs(found) == {(start, end) for start, end in expected if 0 <= start < 9}
    assert len({link.weights for link in found}) == 3


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
def test_a_recurrent_layer_hands_its_state_onwards(kind):
    found = links(kind(3))
    assert pairs(found) == {(t, t) for t in range(6)} | {(t, t + 1) for t in range(5)}
    assert len({one.weights for one in found}) == 2
    assert (5, 4) in pairs(links(nn.Bidirectional(kind(3))))


def test_only_the_last_state_feeds_a_dense_layer():
    found = links(nn.Sequential([nn.LSTM(3), nn.Dense(2)]))
    assert {one.start for one in found if one.kind == "own"} == {(1, 5)}


def test_attention_has_shares_that_add_up_to_one():
    block = nn.Sequential([nn.Dense(8), nn.Residual([nn.MultiHeadAttention(2, 4)])])
    found = links(block)
    assert kinds(block) == {"computed": 36}
    assert sum(one.share for one in found if one.end == (1, 2)) == pytest.approx(1)


def test_pooling_has_no_weights_and_drops_the_remainder():
    found = links(nn.MaxPooling1D(2), steps=5)
    assert pairs(found) == {(0, 0), (1, 0), (2, 1), (3, 1)}
    assert {one.kind for one in found} == {"fixed"}


def test_the_layer_is_left_as_it_was():
    layer = nn.Conv1D(2, 3, "relu")
    x = np.random.default_rng(0).normal(size=(4, 20, 3))
    before = layer(x)
    plots.wiring({"convolution": layer}, "A title")
    assert np.array_equal(layer(x), before)


@pytest.mark.parametrize("count", [1, 4, 5])
def test_it_draws_and_describes_each_panel(count):
    layers = [nn.Conv1D(1, 3), nn.Dense(6), nn.GRU(2), nn.MultiHeadAttention(1, 4), nn.Dropout(0.1)]
    plot = plots.wiring({layer.name: layer for layer in layers[:count]}, "A title")
    assert plot.png()
    assert "Conv1D: 12 lines that share 3 sets of weights." in plot.alt
    assert sum(ax.axison for ax in plot.axes) == count


@pytest.mark.parametrize("given", [{}, {"a": [nn.Dense(1)]}, {"a": nn.Conv1D(1, 7)}])
def test_what_cannot_be_drawn_is_refused(given):
    with pytest.raises(CourseError):
        plots.wiring(given, "A title")
