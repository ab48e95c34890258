"""Learning curves: a network's training and validation error in each epoch."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from course.errors import CourseError
from course.nn import History
from course.plots.charts import error_label
from course.plots.figure import BLUE, GREY, ORANGE, Plot
from course.scoreboard import PERSISTENCE, Scoreboard

DEFAULT_TITLE = "Training and validation error by epoch"


def history(board: Any, names: list[str] | str | None = None, title: str | None = None) -> Plot:
    """Draw the training and validation error in each epoch, beside the baseline's.

    `history(board, names, title)` draws the first run of each named network on a Scoreboard.
    `history(model, title)` draws a fitted network estimator, a pipeline that ends with one, or
    a `history_`. A list or a dict of those, or the result of `train_networks`, gets a panel each.
    """
    if not isinstance(board, Scoreboard):
        models = getattr(board, "histories", board)
        if isinstance(models, list):
            models = {f"run {number}": model for number, model in enumerate(models, 1)}
        elif not isinstance(models, Mapping):
            models = {"": models}
        histories = {name: curves for name in models if (curves := _get_history(models[name]))}
        if not histories:
            raise CourseError(
                "plots.history needs a Scoreboard, or a fitted NetworkClassifier or "
                f"NetworkRegressor. The {type(board).__name__} that it got has no history_."
            )
        title = title or (names if isinstance(names, str) else DEFAULT_TITLE)
        metric = next(iter(histories.values())).metric
        baseline = "median" if metric == "MAE" else "majority class"
        plot = _draw_histories(histories, title, "the estimator's training data", metric, baseline)
        for ax, curves in zip(plot.axes, histories.values(), strict=True):
            ax.axvline(curves.best_epoch, color=GREY, linestyle=":", label="selected epoch")
        return plot

    if not names:
        raise CourseError(f"names must list networks on the board, which has {list(board.runs)}.")
    errors = {"training": board.mae(PERSISTENCE, "train")}
    errors["validation"] = board.mae(PERSISTENCE, "validation")
    histories = {}
    for name in [names] if isinstance(names, str) else names:
        if not hasattr(board.fitted(name), "history"):
            raise CourseError(
                f"{name} has no training history to plot. Only a single Network records its epochs."
            )
        histories[name] = replace(board.fitted(name).history, baseline_errors=errors)
    task = board.task
    return _draw_histories(
        histories, title or DEFAULT_TITLE, task.name, error_label(task), PERSISTENCE
    )


def _get_history(model: Any) -> History | None:
    """Return the History of a network, which may be inside a pipeline or another wrapper."""
    if hasattr(model, "steps"):
        return _get_history(model.steps[-1][1])
    for attribute in ("best_estimator_", "regressor_"):
        if hasattr(model, attribute):
            return _get_history(getattr(model, attribute))
    curves = getattr(model, "history_", model)
    return curves if isinstance(curves, History) else None


def _draw_histories(
    histories: Mapping[str, History], title: str, source: str, y_label: str, baseline: str
) -> Plot:
    subject = ", ".join(histories) or "the network"
    alt = f"Training and validation error by epoch for {subject}, beside {baseline}'s."
    plot = Plot(title, source, alt, "epoch", y_label, (1, len(histories)), sharey=True)
    for ax, (name, curves) in zip(plot.axes, histories.items(), strict=True):
        for split, errors, colour, marker, dash_offset in (
            ("training", curves.train, ORANGE, "s", 0),
            ("validation", curves.validation, BLUE, "o", 3),
        ):
            if errors:
                epochs = np.arange(1, len(errors) + 1)
                ax.plot(epochs, errors, marker=marker, markersize=3.5, color=colour, label=split)
            if split in curves.baseline_errors:
                level = curves.baseline_errors[split]
                dashes = (dash_offset, (3, 3))  # interleaved, so that equal levels both show
                ax.axhline(level, color=colour, linestyle=dashes, label=f"{baseline} on {split}")
        ax.set_title(name)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=6))

    # The first epochs can be so far off that they would squash the part that matters.
    values = np.concatenate([line.get_ydata() for ax in plot.axes for line in ax.lines])
    levels = [level for curves in histories.values() for level in curves.baseline_errors.values()]
    top = min(1.04 * values.max(), 1.6 * max(levels, default=np.inf))
    if top > values.min():
        plot.ax.set_ylim(0.96 * values.min() or -0.02 * top, top)
    return plot
