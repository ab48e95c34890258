import numpy as np
import pytest

from course.baselines import Baseline
from course.streaming import MAE

HISTORY, FORECAST = np.array([[1, 2, 3], [7, 0, 0]]), [[3, 3, 3], [7, 7, 7]]
Y = np.array([[4, 2, 0], [7, 8, 9]])
model = Baseline()


def batch(target=HISTORY, known=(3, 1), ahead=(2, 3)):
    return {"encoder_target": target, "encoder_lengths": known, "decoder_lengths": ahead}


@pytest.mark.parametrize("dtype", [np.int16, np.float32, np.float64])
def test_the_worked_example_keeps_its_dtype(dtype):
    out = model(batch(HISTORY.astype(dtype)))
    assert out.prediction is out["prediction"] is model.to_prediction(out, use_metric=False)
    assert out.prediction.tolist() == FORECAST and out.prediction.dtype == dtype
    assert model.to_quantiles(out, use_metric=False).shape == (2, 3, 1)


def test_nested_lists_are_one_target_and_nan_propagates():
    out = model(batch([[1, 2, np.nan], [7, np.nan, np.nan]]))
    np.testing.assert_array_equal(out.prediction, [[np.nan] * 3, [7] * 3])


@pytest.mark.parametrize("container", [list, tuple])
def test_several_targets(container):
    x = batch(container([HISTORY, 10 * HISTORY]))
    out = model(x)
    assert isinstance(out.prediction, list) and out.prediction[1][1, 0] == 70
    assert [one.shape for one in model.to_quantiles(dict(out))] == [(2, 3, 1)] * 2
    assert [one.shape for one in model.predict([(x, None)] * 2)] == [(4, 3)] * 2
    for y in (container([Y, 10 * Y]), ([Y, 10 * Y], None)):
        metric = MAE()
        metric.update(out, y)
        assert metric.compute() == [1, 10]


def test_predict_joins_batches_of_different_widths():
    batches = iter([(batch(), None), (batch([[5]], [1], [1]), None)])
    expected = [[3, 3, np.nan], [7, 7, 7], [5, np.nan, np.nan]]
    np.testing.assert_array_equal(model.predict(batches), expected)
    with pytest.raises(ValueError, match="no batches"):
        model.predict(batches)


@pytest.mark.parametrize("seed", range(10))
def test_any_batching_scores_as_a_plain_loop_does(seed):
    rng = np.random.default_rng(seed)
    history, future = rng.normal(size=(2, 40, 9))
    known, ahead = rng.integers(1, 10, (2, 40))
    errors = [abs(history[i, known[i] - 1] - y) for i in range(40) for y in future[i, : ahead[i]]]
    metric = MAE()
    for part in np.array_split(np.arange(40), rng.integers(1, 40)):
        metric.update(model(batch(history[part], known[part], ahead[part])), (future[part], None))
    assert metric.compute() == pytest.approx(np.mean(errors))


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (batch(known=[3, 0]), "encoder_lengths is 0 for sample 1"),
        (batch(known=[4, 1]), "encoder_lengths is 4 for sample 0"),
        (batch(known=[1.5, 1]), "1.5 for sample 0"),
        (batch(ahead=[2, 0]), "decoder_lengths is 0 for sample 1"),
        (batch(ahead=[2, 2, 2]), r"shape \(3,\)"),
        (batch(target=HISTORY[0]), r"not \(3,\)"),
        (batch(target=HISTORY[..., None]), r"not \(2, 3, 1\)"),
        ({"encoder_target": HISTORY}, "encoder_lengths"),
    ],
)
def test_a_bad_batch_is_named(x, message):
    with pytest.raises(ValueError, match=message):
        model(x)


def test_a_bad_update_is_named_and_changes_nothing():
    metric = MAE()
    with pytest.raises(ValueError, match="Nothing"):
        metric.compute()
    metric.update(model(batch()), Y)
    with pytest.raises(ValueError, match="sample 1"):
        metric.update(model(batch()), Y[:, :2])
    assert metric.compute() == 1
