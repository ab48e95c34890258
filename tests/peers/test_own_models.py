"""Models from other libraries on the board, and every example in the manual's page on them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from course.forecaster import sees_the_future
from course.own_data import study
from course.scoreboard import Scoreboard
from tests.peers import ALL_HAVE_BUILDS

PAGE = (Path(__file__).parents[2] / "docs" / "own-models.md").read_text("utf-8")
SET_UP, *EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.S)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda text: re.findall(r'add\("(.*?)"', text)[0])
def test_an_example_gives_a_sane_and_honest_forecast(example):
    if "import keras" in example and not ALL_HAVE_BUILDS:
        pytest.skip("Keras has no build for this Python")
    exec(SET_UP + example, names := {})
    board = names["board"]
    (name,) = set(board.runs) - {"persistence"}
    assert 0.8 < board.mae(name) / board.mae("persistence") < 1.25
    assert not sees_the_future(board.fitted(name), board.task)


def test_a_pipeline_follows_the_seeds(task):
    def scores():
        pipeline = make_pipeline(StandardScaler(), ExtraTreesRegressor(3))
        return list(Scoreboard(task).add("trees", pipeline, seeds=2).scores("trees"))

    first = scores()
    assert first == scores() and len(set(first)) == 2


def test_a_regressor_is_fitted_for_each_step():
    wave = np.sin(np.arange(403) / 3)
    series = pd.Series(wave[:400], pd.date_range("2020", periods=400), name="y")
    result = study(series, "y", 3, models=[LinearRegression()])
    assert result.choice == "LinearRegression"
    np.testing.assert_allclose(result.forecast().forecast, wave[400:], atol=1e-3)
