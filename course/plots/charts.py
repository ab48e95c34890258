"""The plots that several lessons share. Each takes the title that states its point."""

import math
from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.ticker import LogLocator

from course.plots.figure import BLUE, COLOURS, GREY, ORANGE, Plot
from course.scoreboard import PERSISTENCE, Comparison, Scoreboard
from course.task import Task


def lines(
    series: Mapping[str, pd.Series], title: str, source: str, alt: str, x: str, y: str
) -> Plot:
    """One line for each named series, against its index. Persistence is dashed."""
    plot = Plot(title, source, alt, x, y)
    for name, values in series.items():
        style = {"color": GREY, "linestyle": "--"} if name == PERSISTENCE else {}
        plot.ax.plot(values, label=name if len(series) > 1 else None, linewidth=1.4, **style)
    return plot


def bars(values: Mapping[str, float], title: str, source: str, x: str, digits: int = 2) -> Plot:
    """One labelled bar for each named value, from the top down."""
    labels = [f"{value:,.{digits}f}" for value in values.values()]
    listed = ", ".join(f"{name} {label}" for name, label in zip(values, labels, strict=True))
    plot = Plot(title, source, f"Bars of {x}: {listed}.", x, height=1.4 + 0.36 * len(values))
    drawn = plot.ax.barh(list(values), list(values.values()), color=BLUE, height=0.6)
    plot.ax.bar_label(drawn, labels, padding=4, bbox={"color": "white", "pad": 0.5})
    plot.ax.invert_yaxis()
    plot.ax.margins(x=0.12)
    plot.ax.grid(axis="y", visible=False)
    return plot


def scoreboard(
    board: Scoreboard | Comparison, title: str | None = None, split: str | None = None
) -> Plot:
    """Each method's score beside the baseline's, with its seeds and its interval."""
    results = board.comparison(split) if isinstance(board, Scoreboard) else board
    names, baseline = results.ranking(), results.score(results.baseline)
    titles = {name: f"{name} (unverified)" for name in results.unverified}
    labels = [f"{titles.get(name, name)}   {results.show(results.score(name))}" for name in names]
    labels += [f"{name} (failed)" for name in results.failures]
    if results.is_higher_better:
        quantity, best, better, direction = results.metric.replace("_", " "), "highest", "higher", 1
    else:
        quantity, best, better, direction = "error", "lowest", "lower", -1
    plot = Plot(
        title or f"The {best} {quantity} is {names[0]}'s",
        results.heading,
        f"A dot for each method's {quantity}, best first: {'; '.join(labels)}.",
        x=f"{results.label}, {better} is better",
        height=1.7 + 0.34 * len(labels),
    )
    plot.baseline(baseline, results.baseline, vertical=True)
    for place, name in enumerate(names):
        scores, gain = results.scores(name), results.gain(name)
        if name in results.unverified:
            plot.ax.plot(scores.mean(), place, "x", color=GREY, markersize=8, label="unverified")
            continue
        if name != results.baseline and math.isfinite(gain.low):
            ends = baseline + direction * np.array([gain.low, gain.high])
            ends = ends.clip(0, 1 if results.is_higher_better else None)  # the metric's range
            label = f"95% interval of the gap to {results.baseline}"
            plot.ax.plot(ends, [place, place], color="#bbbbbb", linewidth=4, label=label)
        if len(scores) > 1:
            plot.ax.plot(scores, [place] * len(scores), "k|", markersize=13, label="one seed")
        # The colour repeats the side of the line, so nothing depends on seeing it.
        if name == results.baseline:
            colour, side = GREY, None
        elif gain.gain > 0:
            colour, side = BLUE, f"ahead of {results.baseline}"
        else:
            colour, side = ORANGE, "level or behind"
        plot.ax.plot(scores.mean(), place, "o", color=colour, markersize=8, label=side)
    plot.ax.set_yticks(range(len(labels)), labels, parse_math=False)
    plot.ax.set_ylim(len(labels) - 0.5, -0.5)
    plot.ax.locator_params(axis="x", nbins=6)
    return plot


def forecasts(
    board: Scoreboard, names: list[str], title: str, start: int = 0, steps: int = 240
) -> Plot:
    """What happened beside what was forecast, for `steps` validation forecasts from `start` on."""
    task, part = board.task, slice(start, start + steps)
    rows = task.rows("validation")[part]
    times = task.target_times(rows)
    alt = f"What happened from {times[0]} to {times[-1]}, beside forecasts by {', '.join(names)}."
    plot = Plot(title, f"{task.name}, validation", alt, y=task.unit or task.record.target)

    def with_gaps(values: np.ndarray) -> pd.Series:
        return pd.Series(values, times).asfreq(task.timetable.step)

    plot.ax.plot(with_gaps(task.targets(rows)), color="black", linewidth=1.8, label="what happened")
    colours = cycle(COLOURS)
    for name in names:
        colour, dashes = (GREY, "--") if name == PERSISTENCE else (next(colours), "-")
        forecast = board.forecasts(name)[0, part]
        plot.ax.plot(with_gaps(forecast), dashes, color=colour, linewidth=1.2, label=name)
    return plot


def against(board: Scoreboard, costs: Mapping[str, float], title: str, x: str) -> Plot:
    """The MAE of each forecaster in `costs` against its cost, beside the rules on the board."""
    listed = "; ".join(
        f"{name} {board.mae(name):.2f} at {cost:.3g}" for name, cost in costs.items()
    )
    source, alt = f"{board.task.name}, validation", f"Error against {x}: {listed}."
    plot = Plot(title, source, alt, f"{x} (log scale)", error_label(board.task), height=4)
    for (name, cost), marker in zip(costs.items(), cycle("os^DvPX"), strict=False):
        (dot,) = plot.ax.plot(cost, board.mae(name), marker, markersize=8, label=name)
        scores = board.scores(name)
        plot.ax.plot([cost] * 2, [scores.min(), scores.max()], color=dot.get_color())
    rules = [name for name in board.runs if not board.fitted(name).random]
    for name, dashes in zip(rules, cycle(["--", ":", "-."]), strict=False):
        plot.ax.axhline(board.mae(name), color=GREY, linestyle=dashes, label=name)
    plot.ax.set_xscale("log")
    plot.ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    plot.ax.xaxis.set_major_formatter("{x:,g}")
    plot.ax.minorticks_off()
    return plot


def error_label(task: Task) -> str:
    return f"MAE ({task.unit})" if task.unit else "MAE"
