"""The board's guards. Each is tried on a holdout, on rolling origins and in a study."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from course import nn
from course.baselines import DampedPersistence, Persistence
from course.ensemble import Ensemble
from course.errors import CourseError
from course.forecaster import Forecaster, Stepwise, sees_the_future
from course.linear import Linear
from course.network import Network
from course.own_data import study
from course.scoreboard import Backtest, Scoreboard
from course.task import Task
from tests.conftest import made_up_weather, record_of

HORIZON = 2


def small_task(seed=0, level=0.0, scale=1.0):
    record = made_up_weather(seed, rows=400)
    return Task(replace(record, table=record.table * scale + level), lookback=30, horizon=HORIZON)


def in_a_study(task, model):
    return study(task.record.table, "0", task.horizon, models={"mine": model}, seeds=1).board


BOARDS = {
    "holdout": lambda task, model: Scoreboard(task).add("mine", model),
    "backtest": lambda task, model: Backtest(task).add("mine", model),
    "study": in_a_study,
}
on_every_board = pytest.mark.parametrize("board_with", BOARDS.values(), ids=BOARDS)


def predicting(predict):
    """A forecaster with this `predict(task, rows)`."""
    return type("Mine", (Forecaster,), {"predict": staticmethod(predict)})()


def look_up(values, rows):
    return pd.Series(values).ffill().bfill().to_numpy().take(rows, mode="clip")


class KeepsTheAnswers(Forecaster):
    def fit(self, task, seed=0):
        self.answers = task.observed

    def predict(self, task, rows):
        return np.nan_to_num(self.answers[rows + task.horizon])


class LearnsFromValidation(Forecaster):
    def fit(self, task, seed=0):
        rows = np.concatenate([task.rows("train"), task.rows("validation")])
        self.rise = np.mean(task.targets(rows) - task.latest[rows])

    def predict(self, task, rows):
        return task.latest[rows] + self.rise


def centred(task):
    return task.record.table.rolling(5, center=True, min_periods=1).mean().ffill().bfill()


def noise(rows, size=0.1):
    return np.random.default_rng().normal(0, size, len(rows))


LEAKY = {
    "the batch's mean": lambda w: 0.7 * w[:, -1, 0] + 0.3 * w[:, -1, 0].mean(),
    "a little of the batch's mean": lambda w: 0.99 * w[:, -1, 0] + 0.01 * w[:, -1, 0].mean(),
    "the batch's maximum": lambda w: (w[:, -1, 0] + w[:, -1, 0].max()) / 2,
    "the next window": lambda w: np.roll(w[:, -1, 0], -1),
    "the batch's other column": lambda w: w[:, -1, 0] + w[:, -1, 1] - w[:, -1, 1].mean(),
    "the answer": predicting(lambda task, rows: look_up(task.observed, rows + task.horizon)),
    "the next row": predicting(lambda task, rows: look_up(task.observed, rows + 1)),
    "the answer, with noise": predicting(
        lambda task, rows: look_up(task.observed, rows + task.horizon) + noise(rows)
    ),
    "a centred mean": predicting(lambda task, rows: centred(task).to_numpy()[rows, 0]),
    "the record's mean": predicting(lambda task, rows: task.latest[rows] - task.latest.mean() / 9),
    "centred features": Linear(window=2, features=centred),
    "a baseline that looks": Linear(
        window=2, baseline=predicting(lambda task, rows: look_up(task.observed, rows + 1))
    ),
    "answers kept by fit": KeepsTheAnswers(),
}


@on_every_board
@pytest.mark.parametrize("model", LEAKY.values(), ids=LEAKY)
def test_no_score_for_seeing_the_future(board_with, model):
    with pytest.raises(CourseError, match="mine sees the future"):
        board_with(small_task(), model)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("level", "scale"), [(1e6, 1), (0, 1e-6), (-50, 1e4)])
def test_a_leak_is_found_in_any_units(seed, level, scale):
    for name in ("the batch's mean", "the next row", "answers kept by fit"):
        with pytest.raises(CourseError, match="sees the future"):
            Scoreboard(small_task(seed, level, scale)).add("mine", LEAKY[name])


@pytest.mark.parametrize(
    "model",
    [
        LearnsFromValidation(),
        predicting(lambda task, rows: look_up(task.record.series.interpolate(), rows)),
    ],
    ids=["a fit on the scored rows", "a gap filled from both sides"],
)
def test_nor_for_a_slight_glimpse(model):
    with pytest.raises(CourseError, match="sees the future"):
        Scoreboard(small_task()).add("mine", model)


def test_the_message_says_which_forecast_moved_and_the_usual_cause():
    task = Task(record_of(np.arange(800)), lookback=2, horizon=4)
    board = Scoreboard(task)
    with pytest.raises(CourseError, match="axis=1") as refusal:
        board.add("mine", lambda windows: np.roll(windows[:, -1, 0], -1))
    first = board.origins()[0]
    assert f"forecast from {task.times[first]} was {first + 1}." in str(refusal.value)
    assert board.ranking() == ["persistence"]


def test_sees_the_future_looks_into_the_fit():
    task, model = small_task(), KeepsTheAnswers()
    model.fit(task)
    assert sees_the_future(model, task)


@on_every_board
def test_a_fit_that_copes_with_few_rows_learns_from_the_training_rows_alone(board_with):
    class Mean(Forecaster):
        def fit(self, task, seed=0):
            self.mean = np.nanmean(task.observed)

        def predict(self, task, rows):
            return np.full(len(rows), self.mean)

    board = board_with(Task(record_of(np.arange(400.0)), lookback=2, horizon=HORIZON), Mean())
    # The mean of 0, 1, ... n is n / 2, so twice the forecast is the last row that was seen.
    last_seen = 2 * np.atleast_3d(board.forecasts("mine"))[0, :, 0]
    assert (last_seen <= board.origins()).all() and last_seen.min() > 100


class StopsEarly(Forecaster):
    """Chooses one of a few fits on the validation rows."""

    def fit(self, task, seed=0):
        self.mean, rows = task.targets(task.rows("train")).mean(), task.rows("validation")
        errors = {}
        for self.share in (0.5, 0.7, 0.9):  # noqa: B020
            errors[self.share] = np.abs(self.predict(task, rows) - task.targets(rows)).mean()
        self.share = min(errors, key=errors.get)

    def predict(self, task, rows):
        return self.mean + self.share * (task.latest[rows] - self.mean)


class PreparesEveryRow(Forecaster):
    def fit(self, task, seed=0):
        self.smooth = pd.Series(task.latest).ewm(alpha=0.5).mean().to_numpy()

    def predict(self, task, rows):
        return self.smooth[rows]


class IgnoresItsSeed(Forecaster):
    def fit(self, task, seed=0):
        self.rise = np.random.default_rng().normal(0, 0.1) + 0 * len(task.rows("validation"))

    def predict(self, task, rows):
        return task.latest[rows] + self.rise


class KeepsDrawing(Forecaster):
    def fit(self, task, seed=0):
        self.rng = np.random.default_rng(seed)

    def predict(self, task, rows):
        return task.latest[rows] + self.rng.normal(size=len(rows))


class WrapsANetwork(Forecaster):
    def fit(self, task, seed=0):
        self.network = small_network().fit(task, seed)

    def predict(self, task, rows):
        return self.network.predict(task, rows)


def small_network(**options):
    return Network([nn.Flatten(), nn.Dense(4, "relu"), nn.Dense(1)], nn.Recipe(2), 3, **options)


def in_float32(windows):
    flat = windows.astype(np.float32).reshape(len(windows), -1)
    return flat @ np.full(flat.shape[1], 1 / flat.shape[1], np.float32)


HONEST = {
    "a mean of each window": lambda w: w[:, :, 0].mean(axis=1),
    "float32": in_float32,
    "unseeded noise": lambda w: w[:, -1, 0] + noise(w, 3),
    "a coin": lambda w: w[:, -1, 0] + np.random.default_rng().integers(2, size=len(w)),
    "a running mean of the batch": lambda w: w[:, -1, 0].cumsum() / np.arange(1, len(w) + 1),
    "trailing features": Linear(2, features=lambda t: pd.DataFrame(t.filled).ewm(4).mean()),
    "a network with features": small_network(features=lambda task: task.filled**2),
    "early stopping": StopsEarly(),
    "inputs prepared in fit": PreparesEveryRow(),
    "an unseeded fit": IgnoresItsSeed(),
    "a generator that goes on": KeepsDrawing(),
    "a wrapped network": WrapsANetwork(),
}


@on_every_board
@pytest.mark.parametrize("model", HONEST.values(), ids=HONEST)
def test_no_honest_forecaster_is_refused(board_with, model):
    board = board_with(small_task(), model)
    assert np.isfinite([board.mae("mine"), board.mae("mine", "test")]).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("level", "scale"), [(1e6, 1), (0, 1e-6), (-50, 1e4)])
def test_nor_in_other_units(seed, level, scale):
    board = Scoreboard(small_task(seed, level, scale))
    for name, model in HONEST.items():
        assert np.isfinite(board.add(name, model).mae(name, "test"))


def test_an_ensemble_of_yours_is_judged_like_one_of_them(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting workers would take longer than this
    board = Scoreboard(small_task()).add("honest", Ensemble(KeepsDrawing(), 2))
    with pytest.raises(CourseError, match="sees the future"):
        board.add("leaky", Ensemble(KeepsTheAnswers(), 2))


@on_every_board
def test_exactly_what_is_returned_is_scored(board_with):
    task = Task(record_of(np.resize([10.0, 11, 12, 11], 400)), lookback=2, horizon=HORIZON)
    board = board_with(task, lambda windows: np.full(len(windows), -50))
    assert (board.forecasts("mine") == -50).all()
    assert board.mae("mine") == pytest.approx(50 + np.nanmean(board.actual()))


@on_every_board
@pytest.mark.parametrize("read_by", ["fit", "predict"])
def test_a_class_whose_global_has_changed_gives_no_forecast(board_with, read_by):
    notebook = {"rise": 1}

    class Mine(Forecaster):
        def fit(self, task, seed=0):
            self.rise = notebook["rise"]

        def predict(self, task, rows):
            return task.latest[rows] + (self.rise if read_by == "fit" else notebook["rise"])

    board = board_with(small_task(), Mine())
    notebook["rise"] = 1000
    with pytest.raises(CourseError, match="has changed"):
        board.beyond("mine")


@on_every_board
def test_a_function_keeps_the_forecasts_that_it_was_added_with(board_with):
    task, rise = small_task(), np.array([1.0])
    board = board_with(task, lambda windows: windows[:, -1, 0] + rise)
    rise[0] = 1000
    np.testing.assert_allclose(board.beyond("mine"), task.latest[-1] + 1)
    np.testing.assert_allclose(
        board.forecasts("mine", "test"), board.forecasts("persistence", "test") + 1
    )


@on_every_board
def test_a_subclass_of_a_rule_is_scored_by_its_own_method(board_with):
    class Higher(Persistence):
        def predict(self, task, rows):
            return super().predict(task, rows) + 1

    class HigherAtEveryStep(DampedPersistence):
        def predict_steps(self, task, rows):
            return np.repeat(task.latest[rows, None] + 1, task.horizon, axis=1)

    for model in (Higher(), HigherAtEveryStep()):
        board = board_with(small_task(), model)
        np.testing.assert_allclose(board.forecasts("mine"), board.forecasts("persistence") + 1)


def test_a_stepwise_forecaster_is_checked_at_every_step():
    class FirstStepLooks(Stepwise):
        def predict_steps(self, task, rows):
            return np.column_stack([look_up(task.observed, rows + 1), task.latest[rows]])

    with pytest.raises(CourseError, match="sees the future"):
        Backtest(small_task()).add("mine", FirstStepLooks())


def test_what_a_forecaster_is_does_not_follow_from_its_name():
    rng = np.random.default_rng(0)
    series = record_of(100 + np.arange(300) + rng.normal(size=300), step="D").table
    renamed, plain = (study(series, "0", 5, {name: "theta"}) for name in ("mine", "theta"))
    assert renamed.board.unfitted("mine").is_rule and renamed.best_model == plain.best_model
    np.testing.assert_array_equal(renamed.board.forecasts("mine"), plain.board.forecasts("theta"))


@on_every_board
def test_the_training_rows_that_predict_is_shown_end_before_its_origins(board_with):
    def last_training_row(task, rows):
        return np.full(len(rows), task.splits["train"].stop - 1)

    board = board_with(small_task(), predicting(last_training_row))
    for split in (None, "test"):
        assert (
            np.atleast_3d(board.forecasts("mine", split))[0, :, -1] <= board.origins(split)
        ).all()


@pytest.mark.parametrize("level", [0, 1e2, 1e3, 1e4])
def test_float32_does_not_hide_a_fit_on_the_validation_rows(level):
    class Rounded(LearnsFromValidation):
        def predict(self, task, rows):
            return np.asarray(super().predict(task, rows), np.float32)

    with pytest.raises(CourseError, match="sees the future"):
        Scoreboard(small_task(level=level)).add("mine", Rounded())


@on_every_board
def test_noise_from_numpys_global_generator_neither_hides_a_leak_nor_makes_one(board_with):
    def noisy(ahead):
        draw = np.random.normal  # noqa: NPY002
        return predicting(
            lambda t, rows: look_up(t.observed, rows + ahead) + draw(0, 99, len(rows))
        )

    assert board_with(small_task(), noisy(0)).mae("mine") > 50
    with pytest.raises(CourseError, match="sees the future"):
        board_with(small_task(), noisy(1))


class HasNoSeed(Forecaster):
    def fit(self, task): ...


def holding_a_generator():
    model = Persistence()
    model.lines = (line for line in "ab")
    return model


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (HasNoSeed(), r"HasNoSeed.fit has to take \(self, task, seed\)"),
        (lambda task, rows: rows, "given one thing"),
        (holding_a_generator(), "cannot be copied"),
        (predicting(lambda task, rows: np.where(rows == 250, np.nan, 0)), "from 1 of"),
    ],
)
def test_a_slip_in_the_form_of_a_forecaster_is_named(model, message):
    with pytest.raises(CourseError, match=message):
        Scoreboard(small_task()).add("mine", model)
