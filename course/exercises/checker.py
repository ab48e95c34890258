"""Tries a learner's function on many inputs, and names the likely mistake."""

import ast
import contextlib
import copy
import inspect
import io
import math
import textwrap
import warnings
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from course._plumbing.blanks import is_blank_definition
from course.exercises.draw import Draw
from course.nn import Layer

type Function = Callable[..., Any]
#: The arguments of one call.
type Case = tuple[Any, ...]
#: How many cases a warm-up generates, beside its hand-picked ones.
GENERATED = 200


class Feedback(NamedTuple):
    status: Literal["right", "wrong", "not attempted"]
    message: str


@dataclass(frozen=True)
class Failure:
    """What a call did instead of answering."""

    kind: str
    problem: str


@dataclass(frozen=True)
class Exercise:
    """`cases` holds hand-picked arguments to try, and `generate` makes up one more set.

    `mistakes` maps advice to the error that earns it.
    """

    solution: Function
    cases: Sequence[Case]
    hints: Sequence[str]
    mistakes: Mapping[str, Function]
    generate: Callable[[Draw], Case] | None = None

    @property
    def source(self) -> str:
        return source_of(self.solution)

    @cached_property
    def all_cases(self) -> list[Case]:
        """The hand-picked cases, and then the generated ones."""
        made = [self.generate(Draw(seed)) for seed in range(GENERATED)] if self.generate else []
        return [*self.cases, *made]

    @cached_property
    def expected(self) -> list[Any]:
        return [self.solution(*case) for case in self.all_cases]

    def accepts(self, attempt: Function) -> bool:
        """Whether `assess` would say right. It is quicker, since it stops at the first miss."""
        with warnings.catch_warnings(action="ignore"):
            answers = (outcome(attempt, case) for case in self.all_cases)
            return all(map(same, answers, self.expected, strict=True))

    def assess(self, attempt: Function) -> Feedback:
        with warnings.catch_warnings(action="ignore"):
            answers = [outcome(attempt, case) for case in self.cases]
            # A print in the learner's code should not fill the screen.
            with contextlib.redirect_stdout(io.StringIO()):
                answers += [outcome(attempt, case) for case in self.all_cases[len(answers) :]]
        if all(answer is None or answer is ... for answer in answers):
            if is_blank(attempt):
                return Feedback("not attempted", "")
            return Feedback("wrong", "it gives nothing back. Is the word return missing?")

        trials = zip(self.all_cases, answers, self.expected, strict=True)
        missed = [(case, given, right) for case, given, right in trials if not same(given, right)]
        if not missed:
            return Feedback("right", f"it passes on all {len(answers)} inputs.")
        advice = self.advice_for(answers)
        if advice:  # a wrong value shows the mistake better than an error does
            missed = [miss for miss in missed if not isinstance(miss[1], Failure)] or missed
        case, answer, expected = min(missed, key=lambda miss: _size(miss[0], miss[2]))
        names = inspect.signature(self.solution).parameters
        lines = [advice or _difference(answer, expected), *map(_line, names, case, strict=False)]
        if not isinstance(answer, Failure):
            lines += [_line("expected", expected), _line("you gave", answer)]
        elif advice:
            lines.append(f"  {answer.problem}")
        return Feedback("wrong", "\n".join(lines))

    def advice_for(self, answers: Sequence[Any]) -> str | None:
        """The advice for the mistake that gives these very answers, on every case."""
        for advice, mistake in self.mistakes.items():
            if agrees(mistake, self.all_cases, answers):
                return advice
        return None


def outcome(function: Function, case: Case) -> Any:
    """The function's answer, or a `Failure`. It works on a copy, so the case stays as it is."""
    arguments = [
        part.copy() if isinstance(part, np.ndarray) else copy.deepcopy(part) for part in case
    ]
    try:
        answer = function(*arguments)
    except Exception as error:
        return Failure(type(error).__name__, f"it raised {type(error).__name__}: {error}")
    if any(map(_changed, arguments, case, strict=True)):
        advice = "it changes the array it was given. Work on a copy, made with .copy()."
        return Failure("change", advice)
    return answer


def _changed(after: Any, before: Any) -> bool:
    if isinstance(before, np.ndarray):
        return after.tobytes() != before.tobytes()
    return isinstance(before, list) and not same(after, before)


def agrees(function: Function, cases: Iterable[Case], answers: Iterable[Any]) -> bool:
    """Whether the function gives these answers, and fails in the same way where they do."""
    with warnings.catch_warnings(action="ignore"):
        for case, answer in zip(cases, answers, strict=True):
            own = outcome(function, case)
            if isinstance(own, Failure):
                if not (isinstance(answer, Failure) and answer.kind == own.kind):
                    return False
            elif not same(answer, own):
                return False
    return True


def _difference(answer: Any, expected: Any) -> str:
    if isinstance(answer, Failure):
        return answer.problem
    if isinstance(expected, Layer):
        if isinstance(answer, list):
            return "that is a list. Make a network of it, with nn.Sequential(layers)."
        return "the layers differ."
    if isinstance(expected, tuple):
        if not isinstance(answer, tuple | list) or len(answer) != len(expected):
            return f"it should return {len(expected)} things, separated by commas."
        for number, (mine, right) in enumerate(zip(answer, expected, strict=True), 1):
            if _shape(mine) != np.shape(right):
                return f"part {number} should have shape {np.shape(right)}, not {_shape(mine)}."
    elif (shape := _shape(answer)) != np.shape(expected):
        return f"the answer should have shape {np.shape(expected)}, and yours has {shape}."
    return "the values differ."


def _size(case: Case, expected: Any) -> tuple[int, int, float]:
    """Fewest numbers first. Then those that are easiest to tell apart, and then the lowest."""
    parts = [np.asarray(part) for part in case]
    total = sum(np.nansum(np.abs(part)) for part in parts if part.dtype.kind in "if")
    repeats = sum(part.size - len(set(part.flat)) for part in parts)
    count = sum(part.size for part in parts) + math.prod(_shape(expected))
    return count, repeats, float(total)


def source_of(solution: Function) -> str:
    """The solution's own code, headed as the lesson heads it: no decorator, no types."""
    name, source = solution.__name__, inspect.getsource(solution)
    body = source[source.index(f"def {name}(") :].split(":\n", 1)[1]
    parameters = inspect.signature(solution, annotation_format=Format.STRING).parameters
    return f"def {name}({', '.join(parameters)}):\n{body}"


def is_blank(function: Function) -> bool:
    """Whether its body, as written, holds nothing but a docstring and placeholders."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except OSError, TypeError, SyntaxError:  # no source to read, so its answers will have to tell
        return False
    return isinstance(definition, ast.FunctionDef) and is_blank_definition(definition)


def same(answer: Any, expected: Any) -> bool:
    """Equal in shape and, up to rounding, in value. A list counts as an array."""
    if isinstance(expected, tuple | list):
        return (
            isinstance(answer, tuple | list | np.ndarray)
            and _shape(answer) != ()
            and len(answer) == len(expected)
            and all(same(*pair) for pair in zip(answer, expected, strict=True))
        )
    if isinstance(expected, str):
        return str(answer) == expected
    if isinstance(expected, Layer):
        return repr(answer) == repr(expected)
    if callable(expected):
        return answer is expected
    try:
        values, expected = np.asarray(answer, float), np.asarray(expected, float)
    except TypeError, ValueError, OverflowError:
        return False
    return (
        answer is not None
        and values.shape == expected.shape
        and (
            bool((values == expected).all())  # the usual case, and far quicker to see
            or np.allclose(values, expected, rtol=1e-5, atol=1e-7, equal_nan=True)
        )
    )


def _shape(value: Any) -> tuple[int, ...]:
    try:
        return np.shape(value)
    except ValueError:  # parts of different lengths
        return (len(value),)


def _line(name: str, value: Any) -> str:
    if isinstance(value, float):
        value = float(f"{value:.7g}")  # 2.0, not 2.0000000000000004
    with np.printoptions(precision=3, threshold=40, suppress=True, legacy="1.25"):
        text = getattr(value, "__name__", None) or str(value)
    return f"  {name}: " + textwrap.indent(text, " " * (len(name) + 4)).lstrip()


#: The warm-ups and the labs, by name.
EXERCISES: dict[str, Any] = {}


def exercise(
    cases: Sequence[Case],
    hints: Sequence[str],
    mistakes: Mapping[str, Function],
    generate: Callable[[Draw], Case] | None = None,
) -> Callable[[Function], Function]:
    """Register the function below as the solution of the exercise that bears its name.

    `generate` returns the arguments of one small random case. It should reach every kind of input
    that the lesson's wording settles (ties, zeros, negative values, the shortest), and no other.
    """

    def register(solution: Function) -> Function:
        EXERCISES[solution.__name__] = Exercise(solution, cases, hints, mistakes, generate)
        return solution

    return register


def numbers(*shape: int, seed: int = 0) -> np.ndarray:
    """Small whole numbers for a test case, which a learner can check by hand."""
    return np.random.default_rng([seed, *shape]).integers(-9, 10, shape).astype(float)
