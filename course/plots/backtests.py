"""Plots of a backtest, and of the forecast that follows it."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from course._plumbing.formats import spelt_time
from course.plots.charts import error_label
from course.plots.figure import BLUE, COLOURS, GREY, WIDTH, Plot
from course.scoreboard import PERSISTENCE, Scoreboard
from course.task import Task


def beyond(task: Task, ahead: pd.DataFrame, name: str = "", width: float = WIDTH) -> Plot:
    """The end of the record, and then `ahead`: its columns forecast, low and high."""
    alt = f"The latest values, then a forecast up to {spelt_time(ahead.index[-1])} with its range."
    title = f"What comes next, by {name}" if name else "What comes next"
    plot = Plot(title, task.name, alt, y=_quantity(task), width=width)
    _draw_beyond(plot.ax, task, ahead)
    plot.baseline(task.latest[-1], PERSISTENCE if name else "last value")
    return plot


def each_beyond(
    panels: Mapping[str, tuple[Task, pd.DataFrame]], title: str, source: str, width: float = WIDTH
) -> Plot:
    """`beyond` for several series, one below the other."""
    alt = f"The latest values, a forecast and its range, for {'; '.join(panels)}."
    plot = Plot(
        title, source, alt, grid=(len(panels), 1), height=1 + 1.7 * len(panels), width=width
    )
    for ax, (name, (task, ahead)) in zip(plot.axes, panels.items(), strict=True):
        _draw_beyond(ax, task, ahead)
        ax.set(title=name, ylabel=_quantity(task))
    return plot


def _draw_beyond(ax: Axes, task: Task, ahead: pd.DataFrame) -> None:
    past, ahead = task.record.series.iloc[-max(4 * task.horizon, 40) :], ahead.tz_localize(None)
    ahead = ahead[~ahead.index.duplicated()]  # the hour that the clocks repeat
    ax.plot(_broken(task, past), ".-", color="black", markersize=2, label="measured")
    if len(ahead) > 1:
        low, high = _broken(task, ahead.low), _broken(task, ahead.high)
        ax.fill_between(low.index, low, high, alpha=0.25, label="80% range")
    else:
        ax.vlines(ahead.index, ahead.low, ahead.high, alpha=0.25, lw=6, label="80% range")
    ax.plot(_broken(task, ahead.forecast), ".-", color=BLUE, markersize=4, label="forecast")


def by_step(
    board: Scoreboard, names: list[str], title: str | None = None, width: float = WIDTH
) -> Plot:
    """The backtest's error at each step ahead."""
    errors = pd.concat(map(board.by_step, names), axis=1).dropna()
    first, last = (board.show(error) for error in errors.iloc[[0, -1], 0])
    point = f"{names[0]} misses by {first} at the first step"
    if len(errors) > 1:
        point += f", and by {last} at step {errors.index[-1]}"
    alt = f"The error at each step for {', '.join(names)}."
    x, y = "steps ahead", error_label(board.task)
    plot = Plot(title or point, board.heading(), alt, x, y, width=width)
    colours, marker = cycle(COLOURS), "o" if len(errors) < 40 else ""
    for name in names:
        colour, dashes = (GREY, "--") if name == PERSISTENCE else (next(colours), "-")
        plot.ax.plot(errors[name], dashes, marker=marker, markersize=3, color=colour, label=name)
    plot.ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    plot.ax.set_ylim(bottom=0)
    return plot


def past_forecasts(
    board: Scoreboard, name: str, title: str | None = None, width: float = WIDTH
) -> Plot:
    """Three of the backtest's forecasts, from early, midway and late, beside what happened."""
    task, rows = board.task, board.origins()
    whole = max(1, int((rows + task.horizon < len(task.times)).sum()))
    places = np.unique(np.linspace(0, whole - 1, 3).astype(int))
    alt = f"{len(places)} forecasts by {name}, each beside what then happened."
    title = title or f"What {name} would have said, and what happened"
    grid, height = (len(places), 1), 1.4 + 1.5 * len(places)
    plot = Plot(title, board.heading(), alt, grid=grid, height=height, width=width)
    for ax, place in zip(plot.axes, places, strict=True):
        row, steps = rows[place] + 1, task.horizon
        happened = task.record.series.iloc[max(0, row - max(steps, 6)) : row + steps]
        ax.plot(_broken(task, happened), ".-", color="black", markersize=2, label="what happened")
        for one, style, colour in [(PERSISTENCE, ".--", GREY), (name, ".-", BLUE)]:
            said = pd.Series(
                board.forecasts(one)[:, place].mean(axis=0), task.calendar[row:][:steps]
            )
            ax.plot(_broken(task, said), style, color=colour, markersize=3, label=one)
    plot.axes[len(places) // 2].set_ylabel(_quantity(task))
    return plot


def _quantity(task: Task) -> str:
    return task.unit or task.record.target[:40]


def _broken(task: Task, values: pd.Series) -> pd.Series:
    """By the local clock, and with a gap wherever the series is closed for the night."""
    values, timetable = values.tz_localize(None), task.timetable
    return (
        values.asfreq(timetable.step)
        if timetable.opening and timetable.cycles["week"] > 7
        else values
    )
