import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from course import models, own_data
from course.cli.options import MODEL_NAMES
from course.datasets import load_weather
from course.errors import CourseError


def test_compare_json_agrees_with_a_plain_sum(course, monkeypatch):
    monkeypatch.setenv("COURSE_STATION", "beijing")
    series = load_weather().series.to_numpy()
    quarter = series[len(series) // 2 : len(series) * 3 // 4]
    result = json.loads(course("compare", "--models", "persistence", "--json")[1])
    expected = np.nanmean(abs(quarter[24:] - pd.Series(quarter).ffill()[:-24]))
    assert result["data"] == "beijing"
    assert result["models"]["persistence"]["validation"] == pytest.approx(expected)
    assert "test" not in result["models"]["persistence"]
    result = json.loads(course("compare", "--models", "damped", "--json", "--test")[1])
    assert list(result["models"]) == ["persistence", "damped"]
    assert result["models"]["damped"]["test"] < result["models"]["persistence"]["test"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compare --models lsmt", "lstm"),
        ("compare --seeds 0", "seed"),
        ("compare --holidays DE", "for a file"),
        ("compare --step 1d --aggregate mean", "for a file"),
        ("inspect a.csv --target y --step 1d", "--aggregate last"),
        ("inspect a.csv --target y --aggregate sum", "--step 1d"),
        ("fetch --from nowhere.zip", "no file"),
    ],
)
def test_a_mistake_exits_with_2(course, arguments, message):
    code, printed, error = course(*arguments.split())
    assert (code, printed) == (2, "") and message in error


@pytest.mark.parametrize("given", [{}, {"holidays": "DE-BY"}])
def test_holidays_are_passed_on_only_if_given(course, monkeypatch, given):
    def study(*arguments, **options):
        raise CourseError(str(options))

    monkeypatch.setattr(own_data, "study", study)
    options = [f"--{name}={value}" for name, value in given.items()]
    assert str(given) in course("compare", "a.csv", "--target", "y", "--horizon", "1", *options)[2]


def test_help_lists_the_real_models():
    assert MODEL_NAMES.split() == list(models.MODELS)


def test_a_column_that_the_console_cannot_spell(tmp_path):
    path = tmp_path / "air.csv"
    path.write_text("day,CO₂\n2020-01-01,1\n2020-01-02,3\n2020-01-03,2\n", "utf-8-sig")
    command = [sys.executable, "-m", "course", "inspect", path, "--target", "CO2"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"target: CO\u2082" in printed
