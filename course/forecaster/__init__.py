"""The one interface that rules, networks and your own models all meet.

interface     what a forecaster has to do; adapters turns a function or a regressor into one
leaks         changes the future in the task, and checks that no forecast moves
outside_data  finds data that does not come through the task. It searches the object_graph, which
              reads a function's references, and classifies values by value_kinds
"""

from course.forecaster.adapters import Estimator, Rule, as_forecaster
from course.forecaster.interface import Forecaster, Stepwise
from course.forecaster.leaks import sees_the_future

__all__ = ["Estimator", "Forecaster", "Rule", "Stepwise", "as_forecaster", "sees_the_future"]
