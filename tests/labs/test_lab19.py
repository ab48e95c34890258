"""Lesson 19's lab: memories of several kinds pass, and the advice leads there."""

import os

import numpy as np
import pytest

from course.exercises import EXERCISES
from tests.labs.seeds import swept, trials

lab = EXERCISES["river_memory"]


def fading(rain=(), warmth=()):
    def answer(weather):
        spans = {"precipitation_mm": rain, "tmax_c": warmth}
        columns = [weather[name].ewm(halflife=one).mean() for name in spans for one in spans[name]]
        return np.column_stack(columns)

    return answer


def rolling(*days, **options):
    def answer(weather):
        both = weather[["precipitation_mm", "tmax_c"]]
        return np.hstack([both.rolling(one, **options).mean() for one in days])

    return answer


#: The half-lives that the advice names, and some that bracket them.
HALF_LIVES = [(2, 21), (2, 28), (3, 21), (3, 28), (2, 14), (1, 7, 30), (1, 3, 10, 30)]


@pytest.mark.parametrize(
    ("answer", "seed"),
    trials(
        [fading([2, 20], [3, 30]), rolling(3, 10, 30, 90)],
        [fading(days, days) for days in HALF_LIVES],
    ),
)
def test_sound_memories_pass(answer, seed):
    status, message = lab.assess(answer, seed)
    assert status == "right", message


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        # Each of these does what the one before it was told, and the next step is a sound memory.
        (lambda weather: weather, "precipitation of over two weeks ago"),
        (fading([20]), "how cold it was"),
        (fading([20], [20]), "short memory as well"),
        (fading([7, 60], [7, 60]), "two or three days"),
        *swept((rolling(*days), "fade smoothly") for days in [(3, 30), (7, 90), (7, 30, 90)]),
        (rolling(3, 30, center=True, min_periods=1), "later weather"),
        (lambda weather: weather - weather.mean(), "later weather"),
        (rolling(1, 2, 3, 4, 5), "at most 8"),
        (rolling(400), "missing"),
    ],
)
def test_what_is_lacking_is_named(answer, advice):
    status, message = lab.assess(answer)
    assert status == "wrong" and advice in message


def test_feedback_names_the_river_only_if_it_is_simulated():
    _, message = lab.assess(lambda weather: weather)
    assert ("on the simulated river" in message) == (os.environ["COURSE_RIVER"] == "simulated")
