"""A lab has a goal and no recipe. Its judge runs the answer, and looks only at the outcome."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from course import progress
from course.exercises.checker import EXERCISES, Feedback, Function, is_blank, source_of

#: Given the answer and a seed for data that the answer has not seen, says how it did and why.
type Judge = Callable[[Function, int], Feedback]


@dataclass(frozen=True)
class Lab:
    """`solution` is one sound answer among many."""

    solution: Function
    judge: Judge
    hints: Sequence[str]

    @property
    def source(self) -> str:
        return source_of(self.solution)

    def assess(self, attempt: Function, seed: int = 0) -> Feedback:
        if is_blank(attempt):
            return Feedback("not attempted", "")
        try:
            with progress.named("checking"):
                return self.judge(attempt, seed)
        except Exception as error:
            return Feedback("wrong", f"it raised {type(error).__name__}: {error}")


def lab(judge: Judge, hints: Sequence[str]) -> Callable[[Function], Function]:
    """Register the function below as a solution of the lab that bears its name."""

    def register(solution: Function) -> Function:
        EXERCISES[solution.__name__] = Lab(solution, judge, hints)
        return solution

    return register
