"""What each assignment asks the student's kernel, and how the answer is judged.

Inputs are built backwards from a planted answer, so that no solution is written out here.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from course import models
from course.baselines import SeasonalNaive
from course.datasets import load_traffic, load_weather
from course.exercises.checker import same
from course.linear import Linear
from course.metrics import mae, skill
from course.scoreboard import Scoreboard
from course.task import Task
from course.teaching.homework import HORIZONS

MARKS_FOR_A_PART, CASES = 2, 30
#: How far off a number may be. Edition 1 was released with the wider margin.
TOLERANCE = {1: 0.002, 2: 0.0001}
#: Homework 2's answers as release 0.1.0 gave them, which a student may have typed in.
FIRST_GAINS = json.loads(Path(__file__).with_name("gains-0.1.0.json").read_text())
type Case = tuple[tuple[Any, ...], Any]
type Rng = np.random.Generator


class Undecided(Exception):
    """The answer needs a person to look at it. The message says why."""


class Part(NamedTuple):
    """`questions` are expressions to evaluate after the student's notebook has run.

    `fault` takes their values, and tells the student what is wrong, or nothing if they are right.
    `key` tells the instructor the answer, where a student could simply type it in.
    """

    name: str
    questions: list[str]
    fault: Callable[..., str]
    is_a_function: bool = False
    key: Callable[[], str] = lambda: ""


def calls(name: str, planted: Iterable[Case]) -> Part:
    """A function must give each case's answer for its arguments."""
    cases = sorted(planted, key=lambda case: len(str(case)))  # so that a small failure is shown

    def written(one: Any) -> str:
        return f"np.array({one.tolist()})" if isinstance(one, np.ndarray) else repr(one)

    def fault(*given: Any) -> str:
        for question, (_, answer), theirs in zip(questions, cases, given, strict=True):
            if not same(theirs, answer):
                should = np.round(answer, 5).tolist()
                return f"{question} should give {should}, not {theirs!r:.200}."
        return ""

    questions = [f"{name}({', '.join(map(written, arguments))})" for arguments, _ in cases]
    return Part(name, questions, fault, is_a_function=True)


def own_number(
    name: str, horizon: int, answers_at: Callable[[int], list[float]], edition: int
) -> Part:
    """A number must be one of the `answers_at` the student's horizon, and not a classmate's."""

    def distance(given: float, horizon: int) -> float:
        return min(abs(given - answer) for answer in answers_at(horizon))

    def fault(given: Any) -> str:
        if not isinstance(given, float | int):
            return f"{name} should be one number."
        if not (off := distance(given, horizon)) <= TOLERANCE[edition]:
            return f"{name} is {given:.5f}, which is not the answer at your horizon of {horizon}."
        # Only a copy agrees with another horizon's answer to so many digits.
        if off > 1e-6 and any(distance(given, other) < 1e-7 for other in HORIZONS):
            return f"{name} is the answer for another horizon than yours, which is {horizon}."
        return ""

    return Part(name, [name], fault, key=lambda: f"{name} should be {answers_at(horizon)[0]:.5f}.")


def planted_cycles(rng: Rng) -> Iterator[Case]:
    for period, cycles, older in rng.integers(1, [7, 5, 9], (CASES, 3)).tolist():
        usual, offsets = rng.integers(-40, 40, period) / 4, rng.integers(-9, 10, (cycles, period))
        offsets[0] -= offsets.sum(axis=0)  # so that the latest cycles average to the usual
        history = np.concatenate([rng.integers(50, 99, older - 1), (usual + offsets).ravel()])
        ahead = int(rng.integers(1, period + 1))
        yield (history.astype(float), period, cycles, ahead), usual[ahead - 1]


def planted_warnings(rng: Rng) -> Iterator[Case]:
    for counts in rng.integers(0, 6, (CASES, 4)):
        counts[rng.integers(2)] += 1  # there is always a warning
        # The four kinds: a hit, a false alarm, a miss, and a quiet day.
        kinds = rng.permutation(np.repeat(range(4), counts))
        yield (kinds < 2, kinds % 2 == 0), counts[0] / counts[:2].sum()


def planted_slopes(rng: Rng) -> Iterator[Case]:
    for under, over in rng.integers(1, 4, (CASES, 2)):
        (weight, bias), count = rng.integers(-4, 5, 2).astype(float).tolist(), under + over
        x = rng.integers(-6, 7, count).astype(float)
        y = (
            weight * x
            + bias
            + rng.uniform(0.01, 3, count).round(2) * np.repeat([1, -1], [under, over])
        )
        slopes = np.array([x[under:].sum() - x[:under].sum(), over - under]) / count
        yield (weight, bias, x, y), slopes


def planted_kernels(rng: Rng) -> Iterator[Case]:
    for hours, quantities in rng.integers(1, 6, (CASES, 2)).tolist():
        column, latest = int(rng.integers(quantities)), int(rng.integers(1, hours + 1))
        places = np.arange(column, hours * quantities, quantities)[::-1][:latest]
        kernel = np.isin(np.arange(hours * quantities), places) / latest
        yield (hours, quantities, column, latest), kernel


def planted_fields(rng: Rng) -> Iterator[Case]:
    """Follows one output back through the layers, and counts the hours that it reaches."""
    for depth in rng.integers(1, 5, CASES):
        widths, reached = rng.integers(1, 9, depth).tolist(), {0}
        for layer, width in enumerate(reversed(widths)):
            if layer:
                reached = {2 * place + step for place in reached for step in (0, 1)}
            reached = {place + step for place in reached for step in range(width)}
        yield (widths,), len(reached)


@cache
def weekly_skill(horizon: int, over: str) -> float:
    board = Scoreboard(Task(_records()["traffic"], horizon=horizon))
    board.add_all({"daily": SeasonalNaive(24), "weekly": SeasonalNaive(168)})
    return skill(board.mae("weekly"), board.mae(over))


@cache
def linear_gain(horizon: int) -> float:
    board = Scoreboard(Task(_records()["beijing"], horizon=horizon))
    return board.add("linear", Linear(window=24)).gain("linear").gain


@cache
def rivals(horizon: int) -> Scoreboard:
    board = Scoreboard(Task(_records()["beijing"], horizon=horizon))
    return board.add_all(models.named("seasonal", "climatology", "damped", "dense"), seeds=3)


@cache
def _records() -> dict[str, Any]:
    return {"traffic": load_traffic(), "beijing": load_weather("beijing")}


def own_network(horizon: int) -> Part:
    def fault(given: Any) -> str:
        board, forecasts = rivals(horizon), np.array(given["forecasts"], float)
        actual = board.task.targets(board.task.rows("validation"))
        if forecasts.shape != actual.shape:
            return f"my_forecasts should have shape {actual.shape}, not {forecasts.shape}."
        error, goal = mae(forecasts, actual), 0.97 * board.mae("dense")
        if not error < goal:
            return f"Your MAE is {error:.3f}, and had to be below {goal:.3f}."
        if error < 0.6 * board.mae("damped"):
            return f"An MAE of {error:.3f} is too good to be true: the forecasts see the future."
        rules = [name for name in board.runs if board.unfitted(name).is_rule]
        is_a_rules = any(mae(forecasts, board.forecasts(name)[0]) < 0.03 for name in rules)
        if is_a_rules or given["source"] == "no network":
            return "These forecasts are good enough, but no trained network made them."
        if given["source"] != "network":
            raise Undecided(f"The MAE of {error:.3f} will do. Check that a network made them.")
        return ""

    describe = "__import__('sys').modules['course.teaching.provenance'].describe"
    return Part("my_forecasts", [f"{describe}(my_forecasts, task)"], fault)


def baselines(horizon: int, rng: Rng, edition: int) -> list[Part]:
    over = "daily" if edition == 1 else "persistence"
    return [
        calls("mean_of_cycles", planted_cycles(rng)),
        calls("precision", planted_warnings(rng)),
        own_number("my_skill", horizon, lambda at: [weekly_skill(at, over)], edition),
    ]


def dense_model(horizon: int, rng: Rng, edition: int) -> list[Part]:
    def gains(at: int) -> list[float]:
        if edition == 1:
            return [linear_gain(at), FIRST_GAINS[str(at)]]
        return [linear_gain(at)]

    return [
        calls("mae_gradient", planted_slopes(rng)),
        calls("averaging_kernel", planted_kernels(rng)),
        own_number("my_gain", horizon, gains, edition),
    ]


def priors(horizon: int, rng: Rng, edition: int) -> list[Part]:
    lives = [((float(0.5 ** (1 / steps)),), steps) for steps in np.exp(rng.uniform(-1, 4, CASES))]
    return [
        calls("hours_seen", planted_fields(rng)),
        calls("half_life", lives),
        own_network(horizon),
    ]


SCHEMES = {1: baselines, 2: dense_model, 3: priors}
#: What the kernel runs before the student's first cell.
PRELUDES = {1: "", 2: "", 3: "from course.teaching import provenance as _source; _source.listen()"}
