import ast
import contextlib
import functools
import inspect
import itertools
import re
import warnings

import jupytext
import numpy as np
import pandas as pd
import pytest
from IPython.core.compilerop import CachingCompiler

from course import nn
from course.exercises import EXERCISES, Exercise, check, hint, solution
from course.exercises.checker import agrees, outcome, same
from course.exercises.draw import Draw
from course.exercises.lesson07b import yours_or_ours
from course.teaching import originals
from tests.mutants import mutants


def blanks():
    """The source of each exercise as the lessons pose it."""
    found = {}
    for lesson in originals.lessons():
        for cell in jupytext.read(lesson.with_suffix(".py")).cells:
            if cell.cell_type == "code" and (
                match := re.search(r"^check\((\w+)", cell.source, re.M)
            ):
                found[match[1]] = ast.unparse(ast.parse(cell.source).body[0])
    return found


BLANKS = blanks()
WARM_UPS = [name for name, one in EXERCISES.items() if isinstance(one, Exercise)]


def defined(source, name):
    """As in a notebook's cell, whose source can be looked up afterwards."""
    cell = compile(source, CachingCompiler().cache(source), "exec")
    exec(cell, namespace := {"np": np, "pd": pd, "nn": nn})
    return namespace[name]


def test_every_exercise_is_in_a_lesson():
    assert sorted(BLANKS) == sorted(EXERCISES)


@pytest.mark.parametrize("name", WARM_UPS)
def test_the_solution_as_shown_passes_and_fits_the_lessons_example(name, capsys):
    solution(name)
    shown = defined(capsys.readouterr().out, name)
    check(shown)
    assert capsys.readouterr().out.startswith("Right")

    # The example was worked by hand, so it checks the solution in turn.
    example = re.search(rf"({name}\(.*\))\s+-> (.*)", defined(BLANKS[name], name).__doc__, re.S)
    assert same(*(eval(part.strip(), {"np": np, name: shown}) for part in example.groups()))


@pytest.mark.parametrize("name", WARM_UPS)
def test_the_blank_does_not_pass(name, capsys):
    check(defined(BLANKS[name], name))
    assert capsys.readouterr().out.startswith(
        "Not yet" if name == "daily_high" else "Not attempted"
    )


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", WARM_UPS)
def test_each_usual_mistake_is_named(name):
    exercise = EXERCISES[name]
    assert len(exercise.cases) > 1 and exercise.generate and exercise.mistakes and exercise.hints
    for advice, mistake in exercise.mistakes.items():
        status, message = exercise.assess(mistake)
        assert (status, message.splitlines()[0]) == ("wrong", advice)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "ZeroDivisionError"),
        ("values *= 2; return values[-count:]", "changes the array"),
        ("values[-count:]", "return missing"),
        ("return 'seven'", "shape"),
        ("return values[-count:] + 1", "values differ"),
    ],
)
def test_other_wrong_answers_are_explained_and_raise_nothing(body, message, capsys):
    check(defined(f"def last_hours(values, count): {body}", "last_hours"))
    assert message in capsys.readouterr().out


def test_hints_lead_to_the_solution(capsys):
    hint("last_hours")
    hint("last_hours", 9)
    assert re.search(
        r"hint\(last_hours, 2\).*solution\(last_hours\)", capsys.readouterr().out, re.S
    )


def answer(name, body):
    """A learner's function, from the lines of its body."""
    head = EXERCISES[name].source.splitlines()[0]
    return defined("\n    ".join([head, *body.splitlines()]), name)


BLANK = ["...", "pass", "return", "return None", "return ...", "'Help.'", "'Help.'\n# Later.\n..."]
VALUES = ["3", "0", "-1", "300", "0.5", "True", "''", "[]", "()", "{}", "[...]", "np"]
WRITTEN = [f"return {value}" for value in VALUES]
WRITTEN += ["'Help.'\nreturn 'Help.'", "...\nreturn 3", "total = 3", "3"]


@pytest.mark.parametrize("body", BLANK + WRITTEN)
def test_only_a_placeholder_counts_as_not_attempted(body):
    expected = "not attempted" if body in BLANK else "wrong"
    for name in ("last_hours", "small_network"):  # a warm-up and a lab
        attempt = answer(name, body)
        assert EXERCISES[name].assess(attempt).status == expected


@pytest.mark.parametrize(("body", "status"), [("return values[-count:]", "right"), ("3", "wrong")])
def test_an_answer_without_source_is_still_judged(body, status):
    exec(f"def last_hours(values, count): {body}", names := {})
    assert EXERCISES["last_hours"].assess(names["last_hours"]).status == status


BY_LOOPS = """d_kernel = np.zeros(kernel.shape)
for n, i, j in np.ndindex(len(x), *kernel.shape): d_kernel[i, j] += x[n, i] * d_y[n, j]
return d_y @ kernel.T, d_kernel, d_y.sum(0)"""
#: Lesson 07b's answers, each with what the learner is told.
BACKWARD_STEPS = [
    *[
        (name, body, told)
        for name in ("relu_backward", "dense_backward")
        for body, told in [
            ("...", "our .* still blank"),
            ("d_y * 2", "our .* return missing"),
            ("return 1 / 0", "our .* ZeroDivisionError"),
            ("return 'slope'", "our .* does not pass"),
            ("return x, None", "our .* does not pass"),
            ("d_y *= 2; return d_y", "our .* changes the array"),
        ]
    ],
    ("relu_backward", "return (d_y * (x > 0)).sum()", "our .* shape"),
    ("relu_backward", "return d_y * np.maximum(x, 0) / x", "our .* values differ"),  # NaN at 0
    ("relu_backward", "return d_y", "our .* lets every gradient through"),
    ("relu_backward", "return (d_y * (x > 0))[:4]", "our .* not on large"),
    ("relu_backward", "print(x); return np.where(x > 0, d_y, 0).tolist()", "your"),
    ("dense_backward", "return d_y @ kernel.T, x.T @ d_y", "our .* 3 things"),
    ("dense_backward", "return d_y @ kernel.T, x.T @ d_y, None", "our .* shape"),
    ("dense_backward", "return d_y @ kernel.T, d_y.T @ x, d_y.sum(0)", "our .* on its side"),
    ("dense_backward", "return d_y @ kernel, x.T @ d_y, d_y.sum(0)", "our .* axes swapped"),
    ("dense_backward", "return x * np.nan, kernel * np.inf, d_y.sum(0)", "our .* values differ"),
    ("dense_backward", "return d_y @ kernel.T, -x.T @ d_y, d_y.sum(0)", "our .* values differ"),
    ("dense_backward", BY_LOOPS, "our .* too slow"),
    ("dense_backward", "return [d_y @ kernel.T, x.T @ d_y, list(d_y.sum(0))]", "your"),
]


@functools.cache
def after_the_backward_steps():
    """Lesson 07b's code from where it takes up the answers, up to the board."""
    script = originals.find("07b").with_suffix(".py").read_text("utf-8")
    before, after = script.split("# ## Onto the board")[0].split("\ncheck(dense_backward)\n")
    exec(before, names := {})
    return after, names


@pytest.mark.parametrize(("name", "body", "told"), BACKWARD_STEPS)
def test_backpropagation_runs_on_whatever_the_answer_and_says_on_whose(name, body, told, capsys):
    attempt = answer(name, body)
    check(attempt)
    code, names = after_the_backward_steps()
    capsys.readouterr()
    stands_in = yours_or_ours(attempt) is EXERCISES[name].solution
    assert re.match(f"The cells below use {told}", capsys.readouterr().out, re.S)
    assert stands_in == told.startswith("our")

    exec(code, names := names | {name: attempt})
    dense, relu = names["MyDense"], names["MyReLU"]
    data = np.ones((8, 3)), np.ones(8)
    nn.fit(nn.Sequential([dense(4), relu(), dense(1)]), data, data, nn.Recipe(epochs=2))
    printed = capsys.readouterr().out
    assert printed.count("holds: ") == 2 and len(printed.splitlines()) < 12


def answers_of(function, cases):
    with warnings.catch_warnings(action="ignore"):
        return [outcome(function, case) for case in cases]


@pytest.mark.parametrize(
    ("name", "body", "advice"),
    [
        ("slope", "return abs(function(at + nudge) - function(at - nudge)) / (2 * nudge)", "sign"),
        (
            "best_epoch",
            "for epoch in range(1, len(validation_losses)):\n"
            "    if validation_losses[epoch] > validation_losses[epoch - 1]: return epoch\n"
            "return len(validation_losses)",
            "first rise",
        ),
        (
            "fill_from_past",
            "return [np.nanmax(values[: i + 1]) if np.isnan(v) else v\n"
            "for i, v in enumerate(values)]",
            "highest",
        ),
        (
            "verdict",
            "return 'beats' if low > 0 else 'worse' if high <= 0 else 'no clear difference'",
            "ends at zero",
        ),
        # Both fail just where the times are out of order, but for different reasons.
        ("usual_step", "return np.argmax(np.bincount(minutes[1:] - minutes[:-1]))", "Sort"),
        ("usual_step", "minutes.sort(); return np.bincount(np.diff(minutes)).argmax()", "copy"),
    ],
)
def test_nearly_right_answers_are_caught_and_named(name, body, advice):
    status, message = EXERCISES[name].assess(answer(name, body))
    assert status == "wrong" and advice in message.splitlines()[0]


#: Written another way. Where a lesson leaves something open, these settle it the other way.
OTHER_RIGHT_ANSWERS = {
    "daily_high": "return [max(day) for day in days]",
    "last_hours": "return values[len(values) - count :]",
    "mean_absolute_error": "return sum(abs(f - a) for f, a in zip(forecast, actual)) / len(actual)",
    "now_and_later": "return np.array([values, np.roll(values, -horizon)])[:, :-horizon]",
    "persistence": "return [window[-1][column] for window in windows]",
    "standardise": "return (new - training.mean(0)) / (np.sqrt(training.var(0)) + 1e-12)",
    "fill_from_past": "return pd.Series(values).ffill()",
    "majority_accuracy": (
        "labels = list(training_labels)\n"
        "return np.mean(validation_labels == max(sorted(labels)[::-1], key=labels.count))"
    ),
    "mean_recall": "return np.mean([row[i] / sum(row) for i, row in enumerate(counts.tolist())])",
    "repeat_cycle": "return [history[step % period - period] for step in range(steps)]",
    "damped_forecast": "return share * (now - usual_now + usual_later) + (1 - share) * usual_later",
    "scaled_error": "return error / float(pd.Series(training).diff().abs().mean())",
    "seasonal_factors": "return [values[i::period].mean() / values.mean() for i in range(period)]",
    "recent_drift": "return history[-1] + np.cumsum([np.diff(history)[-span:].mean()] * steps)",
    "surprises": (
        "levels = pd.Series(history).ewm(alpha=alpha or 1e-15, adjust=False).mean()\n"
        "return history[1:] - levels[:-1]"
    ),
    "middle_forecast": "return pd.DataFrame(forecasts).quantile(0.5)",
    "repeat_last": "return [[row[:n][-1]] * steps for row, n in zip(padded, lengths)]",
    "masked_mean": (
        "return (errors * (np.arange(errors.shape[1]) < lengths[:, None])).sum() / lengths.sum()"
    ),
    "slope": "x = [at - nudge, at + nudge]\nreturn np.polyfit(x, [*map(function, x)], 1)[0]",
    "minimise": (
        "for _ in range(steps): start = end = start - learning_rate * slope_at(start)\nreturn end"
    ),
    "flat_position": "return np.ravel_multi_index((hour, column), (hour + 1, columns))",
    "best_epoch": "return len(validation_losses) - np.argmin(validation_losses[::-1])",
    "join_blocks": "return [gains[(s + i) % len(gains)] for s in starts for i in range(block)]",
    "verdict": "return ['no clear difference', 'beats', 'worse'][(low > 0) - (high < 0)]",
    "spaced_origins": "return [i for i in range(least - 1, count) if i + steps < count][::stride]",
    "step_coverage": (
        "reach = np.sort(abs(earlier), axis=0)[int(np.ceil(share * len(earlier))) - 1]\n"
        "return ((-reach <= later) & (later <= reach)).mean(axis=0)"
    ),
    "two_relus": "return np.array([x * (x > 0), -x * (x < 0)])",
    "max_pool": "return [max(values[i - size : i]) for i in range(size, len(values) + 1, size)]",
    "patches_holding": "return min(hour + 1, length - hour, width, length - width + 1)",
    "memory_weights": "return np.diff([keep**age for age in range(steps, -1, -1)])",
    "matching_kernel": "return np.linalg.inv(np.eye(len(order))[:, order]) @ kernel",
    "oldest_last": "return sorted(order, key=lambda hour: hour == 0)",
    "dropout": "return np.where(draws < rate, 0, values / (1 - rate))",
    "smallest_good_enough": "return min(sizes[errors - min(errors) < margin])",
    "right_direction": "return np.mean((forecast - now) * (actual - now) > 0)",
    "random_walk": "return [start + sum(steps[: i + 1]) for i in range(len(steps))]",
    "recent_change": "return pd.Series(values).diff(steps).fillna(0)",
    "ensemble_error": "return abs((forecasts - actual).mean(axis=0)).mean()",
    "bucket_flow": "return pd.Series([0, *rain]).ewm(alpha=share, adjust=False).mean()[1:]",
    "stacked_lstm": (
        "layers = [nn.LSTM(units=units, return_sequences=i < depth - 1) for i in range(depth)]\n"
        "return nn.Sequential(layers + [nn.Dense(1, activation=None)])"
    ),
    "renumbered_bonds": "return bonds[np.ix_(order, order)]",
    "usual_step": "return pd.Series(sorted(set(minutes))).diff().mode().max()",
    "training_examples": "return len(range(lookback + horizon, rows // 2 + 1))",
}


@pytest.mark.parametrize("name", OTHER_RIGHT_ANSWERS)
def test_a_right_answer_written_another_way_passes(name):
    status, message = EXERCISES[name].assess(answer(name, OTHER_RIGHT_ANSWERS[name]))
    assert status == "right", message


def test_the_smallest_failing_case_is_shown():
    # Wrong only where a value is negative, so one value is enough to show it.
    attempt = answer("last_hours", "return abs(values[-count:])")
    message = EXERCISES["last_hours"].assess(attempt).message
    assert re.search(r"values: \[-[\d.]+\]\n  count: 1\n", message)


def test_a_print_in_the_answer_does_not_fill_the_screen(capsys):
    check(answer("last_hours", "print('here'); return values[-count:]"))
    assert capsys.readouterr().out.count("here") == len(EXERCISES["last_hours"].cases)


#: Arguments with fractions that cannot be negative, by their meaning: errors, shares, amounts.
NEVER_NEGATIVE = {
    "damped_forecast": "share",
    "scaled_error": "error",
    "seasonal_factors": "values",
    "surprises": "alpha",
    "slope": "nudge",
    "minimise": "learning_rate",
    "step_coverage": "share",
    "diagnose": "training validation baseline_training baseline_validation",
    "memory_weights": "keep",
    "leaders_final_place": "public private",
    "bucket_flow": "rain share",
    "dropout": "draws rate",
    "penalised_loss": "penalty",
    "decayed_step": "learning_rate decay",
    "smallest_good_enough": "errors margin",
}
#: Mutants that differ from the solution only on inputs that the lesson rules out or leaves open.
EXCUSED = {
    ("fill_from_past", "range(1, len(filled)) -> range(1 - 1, len(filled))"): "first is never NaN",
    ("fill_from_past", "1 -> 0"): "first is never NaN",
    ("spaced_origins", "count - steps -> abs(count - steps)"): "no origin would fit",
    ("patches_holding", "length - width -> abs(length - width)"): "no patch would fit",
    ("memory_weights", "1 - keep -> abs(1 - keep)"): "keep is at most 1",
    (
        "memory_weights",
        "return (1 - keep) * keep ** ages -> return abs((1 - keep) * keep ** ages)",
    ): "keep is at most 1",
    ("bucket_flow", "return np.array(flows) -> return abs(np.array(flows))"): "share is at most 1",
    ("dropout", "1 - rate -> abs(1 - rate)"): "rate is below 1",
    (
        "smallest_good_enough",
        "errors <= errors.min() + margin -> errors < errors.min() + margin",
    ): "the lesson does not say whether the edge is within the margin",
    **{
        ("training_examples", f"{start}{count} -> {start}abs({count})"): "no example would fit"
        for start, count in [
            ("", "rows // 2 - (lookback - 1)"),
            ("", "rows // 2 - (lookback - 1) - horizon"),
            ("return ", "rows // 2 - (lookback - 1) - horizon"),
        ]
    },
}


@functools.cache
def unrelated_trials(name, count=2000):
    """Cases and their answers. They owe nothing to `generate`, and so share no blind spot with it.

    From the hand-picked cases they take only the types, and which lengths go together.
    """
    exercise, rng = EXERCISES[name], np.random.default_rng(0)
    arguments = inspect.signature(exercise.solution).parameters
    signless = NEVER_NEGATIVE.get(name, "").split()

    def like(part, argument, lengths):
        values = np.asarray(part)
        shape = [lengths.setdefault(length, rng.integers(1, 8)) for length in values.shape]
        if values.dtype.kind == "f":
            new = rng.integers(-8, 9, shape) / (1, 8, 7.3)[rng.integers(3)]
            new = abs(new) if argument in signless else new
            if np.isnan(values).any():
                new[rng.random(shape) < 0.4] = np.nan
        elif values.dtype.kind in "ib":
            new = rng.integers(min(values.min(), 1), (3, 6, 30)[rng.integers(3)], shape)
            new = new % 2 == 0 if values.dtype.kind == "b" else new
        else:
            return part
        return new if isinstance(part, np.ndarray) else new.tolist()

    trials = []
    with warnings.catch_warnings(action="ignore"):
        for model in itertools.islice(itertools.cycle(exercise.cases), 20 * count):
            lengths = {}
            case = [like(*pair, lengths) for pair in zip(model, arguments, strict=False)]
            with contextlib.suppress(Exception):  # not an input that the solution takes
                trials.append((case, exercise.solution(*case)))
            if len(trials) == count:
                return trials
    raise AssertionError(f"Too few random inputs suit {name}.")


@functools.cache
def mutated(name):
    exercise = EXERCISES[name]
    names = exercise.solution.__globals__
    return [(mutant.change, mutant.function(names)) for mutant in mutants(exercise.source)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", WARM_UPS)
def test_every_mutant_is_rejected_unless_it_is_equivalent(name):
    passing = [pair for pair in mutated(name) if EXERCISES[name].accepts(pair[1])]
    assert len(passing) < len(mutated(name)) / 2
    different = {
        change
        for change, mutant in passing
        if not all(same(outcome(mutant, case), right) for case, right in unrelated_trials(name))
    }
    assert different == {change for owner, change in EXCUSED if owner == name}


@pytest.mark.parametrize("name", WARM_UPS)
def test_no_two_mistakes_give_the_same_answers(name):
    exercise = EXERCISES[name]
    for first, second in itertools.combinations(exercise.mistakes, 2):
        answers = answers_of(exercise.mistakes[first], exercise.all_cases)
        assert not agrees(exercise.mistakes[second], exercise.all_cases, answers), (first, second)


def test_advice_is_given_only_to_mutants_that_make_that_mistake():
    lookalikes = 0
    for name in WARM_UPS:
        exercise = EXERCISES[name]
        unseen = [exercise.generate(Draw(seed)) for seed in range(1000, 1200)]
        for change, mutant in mutated(name):
            picked = answers_of(mutant, exercise.cases)
            for advice, mistake in exercise.mistakes.items():
                if agrees(mistake, exercise.cases, picked):
                    makes_it = agrees(mistake, unseen, answers_of(mutant, unseen))
                    is_told = exercise.assess(mutant).message.startswith(advice)
                    assert is_told == makes_it, (name, change, advice)
                    lookalikes += not makes_it
    assert lookalikes, "No mutant merely coincides with a mistake, so this test shows nothing."
