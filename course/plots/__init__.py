"""The one look, and the plots that several lessons share."""

from course.plots.backtests import beyond, by_step, each_beyond, past_forecasts
from course.plots.charts import against, bars, forecasts, lines, scoreboard
from course.plots.examples import images, message_wiring, molecules
from course.plots.figure import BLUE, COLOURS, GREEN, GREY, ORANGE, WIDTH, Plot
from course.plots.learning_curves import history
from course.plots.priors import priors
from course.plots.slider import slider
from course.plots.wiring import wiring

__all__ = [
    "BLUE",
    "COLOURS",
    "GREEN",
    "GREY",
    "ORANGE",
    "WIDTH",
    "Plot",
    "against",
    "bars",
    "beyond",
    "by_step",
    "each_beyond",
    "forecasts",
    "history",
    "images",
    "lines",
    "message_wiring",
    "molecules",
    "past_forecasts",
    "priors",
    "scoreboard",
    "slider",
    "wiring",
]
