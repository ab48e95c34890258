"""Every forecaster, scored on the same forecast times: on a holdout, or in a backtest.

`compare_models` does the same for scikit-learn estimators, on examples that are not a series.

plans       which rows are fitted and which are scored; origins says where a backtest stands
runs        one forecaster with one seed; referee has the guards that it must pass
board       the runs by name, and their scores
comparison  errors as a table of gains and intervals, for forecasts or for any other examples
scoring     the metrics, as an error for each example
rounding    which differences between two methods are only rounding
ranges      a range for each step of a forecast, from a backtest's misses

cross_validation  compare_models; arguments validates its arguments and chooses the default metric
folds             which rows are in which fold, and one estimator's fit on one fold
duplicates        which rows have identical inputs
"""

from course.scoreboard.board import PERSISTENCE, Backtest, Scoreboard
from course.scoreboard.comparison import Comparison
from course.scoreboard.cross_validation import compare_models
from course.scoreboard.plans import Holdout, RollingOrigins

__all__ = [
    "PERSISTENCE",
    "Backtest",
    "Comparison",
    "Holdout",
    "RollingOrigins",
    "Scoreboard",
    "compare_models",
]
