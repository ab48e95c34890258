"""What is tried on a series."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from course import models as recipes
from course.datasets.userfile import Reading, Table
from course.errors import CourseError
from course.forecaster import Forecaster, as_forecaster
from course.own_data.adapted import Pipeline, adapted
from course.own_data.choice import choose
from course.own_data.combination import AVERAGE, FOR_MANY_CYCLES, LEARNERS, default_members
from course.own_data.events import holiday_columns
from course.own_data.prepare import prepare
from course.own_data.result import Study
from course.own_data.stages import HOLIDAYS
from course.scoreboard import RollingOrigins, Scoreboard
from course.task import Task
from course.task.cycles import cycle_lengths

type Models = str | Sequence[Any] | Mapping[str, Any]


class Request(NamedTuple):
    """What was asked for. `models` are tried as well as the default ones."""

    horizon: int | str
    models: dict[str, str | Forecaster]
    seeds: int
    holidays: str | None


class StudyPlan(RollingOrigins):
    """The forecast starts where the record ends, so the latest rows have a say in the choice."""

    #: More would only tell apart methods that are as good as each other.
    most = 48

    def __init__(self, task: Task) -> None:
        super().__init__(task, default="all")
        self.fits = 2 if self.can_tell("all") else 1


def read(table: Table) -> Reading:
    return table.read(local_clock=True)  # people's habits follow the clock on the wall


def study_one(reading: Reading, request: Request) -> Study:
    task, planned, notes = prepare(reading.record, request.horizon)
    known = {f"the column {name!r}": {name: column} for name, column in planned.items()}
    if request.holidays:
        known[HOLIDAYS] = holiday_columns(request.holidays, task.calendar, task.timetable)
    pipeline = Pipeline(known, default_members(task))
    board = Scoreboard(task, plan=StudyPlan)
    board.chooser = choose

    names = [AVERAGE, *pipeline.default, *_rivals(board, pipeline)]
    wanted = {name: name for name in names} | request.models
    models = {name: adapted(model, pipeline) for name, model in wanted.items()}
    earliest, _ = pipeline.run(task.trained_until(board.origins()[0]))
    examples = len(earliest.plain.scorable("train"))
    needs = {name: one.fewest_examples for name, one in models.items()}
    trainable = {name: models[name] for name in models if needs[name] <= examples}
    board.add_all(trainable, request.seeds, quiet=True)  # the study's notes have the messages
    if skipped := [name for name in request.models if needs[name] > examples]:
        notes.append(
            f"Not trained: {', '.join(skipped)}. {examples:,} training examples are too little "
            f"data. At least {min(needs[name] for name in skipped):,} are needed."
        )
    pipeline.forget()  # the backtest's stages, which a thousand series have no room for
    return Study(board, pipeline, repr(reading), notes)


def _rivals(board: Scoreboard, pipeline: Pipeline) -> list[str]:
    """Each of these can do something that the default cannot, if the series has need of it."""
    task, can_tell = board.task, board.can_tell()
    has_many = pipeline.default == FOR_MANY_CYCLES
    is_worth_trying = {
        "seasonal": bool(cycle_lengths(task, len(task.times))),
        "smoothing": True,
        "growth": not has_many and not (task.observed[: task.splits["test"].start] <= 0).any(),
        "fading": can_tell,
        "damped": can_tell and "year" in cycle_lengths(task),
        "linear": can_tell and len(task.columns) > 1,
    }
    return [name for name, is_worth in is_worth_trying.items() if is_worth]


def by_name(models: Models | None) -> dict[str, str | Forecaster]:
    """Each of `models` under its name on the board: a forecaster, or the name of one of ours."""
    if models is None:
        return {}
    if not isinstance(models, Mapping):
        models = _with_names(models if isinstance(models, list | tuple) else [models])
    ours = [*recipes.MODELS, *LEARNERS]
    for name, model in models.items():
        if name in ours and model != name:
            raise CourseError(f"{name!r} is the name of one of our models. Give yours another.")
        if isinstance(model, str) and model not in ours:
            raise CourseError(f"No model {model!r}. Choose from: {', '.join(ours)}.")
    return {
        name: one if isinstance(one, str) else as_forecaster(one) for name, one in models.items()
    }


def _with_names(models: Sequence[Any]) -> dict[str, Any]:
    """Yours are called after their function or class, and numbered if that name is taken."""
    named: dict[str, Any] = {}
    for number, model in enumerate(models, 1):
        if isinstance(model, str):
            named[model] = model
        else:
            name = getattr(model, "__name__", type(model).__name__).strip("<>")
            named[f"{name} {number}" if name in named else name] = model
    return named
