import numpy as np
import pytest

from course import nn
from course.errors import CourseError
from course.network import Network
from course.scoreboard import Scoreboard

X = np.random.default_rng(0).normal(size=(300, 3)).astype(np.float32)
Y = X @ [2, -1, 0.5] + 3


def test_descent_finds_a_known_line():
    line = nn.Dense(1)
    nn.fit(line, (X, Y), (X, Y), nn.Recipe(60, 0.1, batch_size=50, one_cycle=True))
    np.testing.assert_allclose(line.weights["kernel"].ravel(), [2, -1, 0.5], atol=1e-3)
    np.testing.assert_allclose(line.weights["bias"], 3, atol=1e-3)


def test_adams_first_step_is_the_learning_rate_whatever_the_gradient():
    weight = np.array([1.0, 1.0])
    nn.Adam([weight]).step([np.array([100.0, -0.1])], learning_rate=0.01)
    np.testing.assert_allclose(weight, [0.99, 1.01], atol=1e-6)


def test_the_best_validation_epoch_is_restored():
    # Validation wants half of what training wants, so the best epoch is on the way there.
    line = nn.Dense(1, kernel_initializer="zeros")
    history = nn.fit(line, (X, Y), (X, Y / 2), nn.Recipe(30, 0.03, batch_size=50))
    assert 1 < history.best_epoch < 30
    assert np.mean((line(X)[:, 0] - Y / 2) ** 2) == pytest.approx(min(history.validation_loss))


def test_the_seed_decides_the_run():
    def run(seed):
        model = nn.Sequential([nn.Dense(4, "relu"), nn.Dropout(0.2), nn.Dense(1)])
        return nn.fit(model, (X, Y), (X, Y), nn.Recipe(2), seed).validation

    assert run(1) == run(1) != run(2)


def test_a_run_that_blows_up_explains_itself_and_gets_no_score(task):
    board = Scoreboard(task)
    wild = Network([nn.Flatten(), nn.Dense(4), nn.Dense(1)], nn.Recipe(learning_rate=1e20))
    with pytest.raises(nn.Diverged, match="learning rate"):
        board.add("wild", wild)
    assert list(board.runs) == ["persistence"]


def test_a_wrong_shape_names_the_layer_and_both_shapes():
    layer = nn.Dense(2)
    layer(X)
    with pytest.raises(CourseError, match=r"Dense expects .*\(batch, 3\).*\(batch, 5\)"):
        layer(np.zeros((4, 5)))
    with pytest.raises(CourseError, match=r"LSTM .*\(batch, time, features\).*\(batch, 6\)"):
        nn.Sequential([nn.Flatten(), nn.LSTM(2)])(np.zeros((1, 2, 3)))


def test_a_forgotten_flatten_is_named(task):
    with pytest.raises(CourseError, match="Flatten"):
        Network([nn.Dense(1)]).fit(task)


@pytest.mark.parametrize(
    ("layers", "loss", "message"),
    [
        ([nn.Dense(2, "softmax"), nn.Dropout(0.1)], "cross_entropy", "no layer may follow"),
        ([nn.Dense(2, "sigmoid")], "sparse_categorical_crossentropy", "must be 'softmax'"),
        ([nn.Dense(1, "softmax")], "binary_crossentropy", "must be 'sigmoid'"),
    ],
)
def test_fit_refuses_probabilities_that_the_loss_would_read_as_logits(layers, loss, message):
    with pytest.raises(CourseError, match=message):
        nn.fit(nn.Sequential(layers), (X, Y > 3), None, nn.Recipe(1, loss=loss))


def test_cross_entropy_refuses_an_output_for_each_time_step():
    with pytest.raises(CourseError, match=r"\(4, 4, 3\)"):
        nn.losses.cross_entropy(np.zeros((4, 4, 3)), np.zeros((4, 4), int))


def test_a_keras_layer_that_is_missing_gets_a_list_of_the_layers():
    with pytest.raises(AttributeError, match="'BatchNormalization'.* Conv2D, Dense, "):
        nn.BatchNormalization()
