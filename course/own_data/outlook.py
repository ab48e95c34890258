"""A forecast with its range, which is as wide as what is not known."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from course.baselines.trend import periods_of
from course.own_data.bounds import is_whole, within
from course.own_data.episodes import LEVEL_SHIFT, RAMP, RESET, Move
from course.own_data.medians import lagged
from course.own_data.stages import Stages
from course.scoreboard import Scoreboard
from course.scoreboard.ranges import spread_of
from course.task import Task

#: What the naive rule missed by weighs as much as so many independent misses of the backtest.
PRIOR_WEIGHT = 12
#: Four in five of normally distributed misses are within so many times their mean size.
FOUR_IN_FIVE = 1.6


class Outlook(NamedTuple):
    """The columns are forecast, low and high: (horizon, 3) for `steps`, and (3,) for `total`."""

    steps: np.ndarray
    total: np.ndarray
    #: The reason for each bound that the forecast or its range runs into.
    bounds: list[str]


def outlook(board: Scoreboard, name: str, stages: Stages) -> Outlook:
    task, ahead = board.task, board.beyond(name)
    forecasts, actual = board.forecasts(name).mean(axis=0), _ordinary(board, stages)
    actual[actual == forecasts] = np.nan  # a hit while it sat at zero says nothing of other times
    # Steps count from the last value that was of any use.
    last = len(task.times) - 1
    steps = np.arange(1, task.horizon + 1) + last - stages.plain.latest_row[-1]
    spread, evidence = spread_of(forecasts, actual), np.isfinite(actual).sum() / len(steps) ** 0.5
    trust = evidence / (evidence + PRIOR_WEIGHT)
    reach = trust * spread.at(steps, ahead) + (1 - trust) * _prior_reach(stages, steps)
    reach *= np.maximum(stages.effects.factor[-task.horizon :], 0.3) ** (1 - spread.power)
    reaches = np.array([-reach, reach])
    if (ahead > 0).all() and np.nanmin(task.observed) > 0:
        # Where misses are a share of the level, half is as likely as double.
        reaches += spread.power * (np.hypot(ahead, reach) - ahead)

    # Misses that cancel each other leave the total surer than its steps.
    misses = np.nan_to_num(actual - forecasts)
    lasting = np.abs(misses.sum(axis=1)).sum() / np.abs(misses).sum() if misses.any() else 1
    centres = ahead + _other_outcomes(stages, ahead)
    found = stages.bounds(np.array([last]))
    if stages.repair.otherwise != Move():  # a bound must not rule out what has just been seen
        latest = task.latest[-1:]
        found = [one for one in found if (within([one], latest) == latest).all()]

    def ends(ranges: np.ndarray) -> np.ndarray:
        """Within the bounds, unless a forecaster of yours is not."""
        low, high = within(found, ranges)
        return np.column_stack([ahead, np.minimum(low, ahead), np.maximum(high, ahead)])

    wanted = centres + reaches
    if is_whole(task.observed):
        wanted[0] = np.floor(wanted[0])  # from 0.1 would leave out 0, which may be likely
    biting = [one.reason for one in found if (within([one], wanted) != wanted).any()]
    biting = list(dict.fromkeys(biting))
    # The steps of a total may cancel across a bound, so only the sum is held to it.
    come = _times_that_come(task)
    lowest, highest = ends(np.array([[-np.inf], [np.inf]]) + 0 * ahead)[come].sum(axis=0)[1:]
    total = np.clip((centres + lasting * reaches)[:, come].sum(axis=1), lowest, highest)
    return Outlook(ends(wanted), np.sort([*total, ahead[come].sum()])[[1, 0, 2]], biting)


def _times_that_come(task: Task) -> np.ndarray:
    """The steps of the horizon, from 0. A change of the clocks may skip one, or repeat it."""
    steps = pd.DataFrame({"step": range(task.horizon)}, task.calendar[-task.horizon :])
    return task.record.in_its_zone(steps)["step"].to_numpy()


def _ordinary(board: Scoreboard, stages: Stages) -> np.ndarray:
    """What happened in the backtest, without the outcomes that say nothing of the next ones."""
    origins, actual = board.origins()[:, None], board.actual().copy()
    later = origins + np.arange(1, actual.shape[1] + 1)
    lasting = [one for one in stages.repair.accidents if one.kind in (LEVEL_SHIFT, RESET, RAMP)]
    for accident in stages.repair.accidents:
        if accident in lasting:
            if len(lasting) < 3:  # or else it is a habit, such as a price that changes in steps
                actual[(origins < accident.last) & (later >= accident.row)] = np.nan
        else:
            for rows in (origins + 0 * later, later):
                actual[(accident.row <= rows) & (rows <= accident.last)] = np.nan
    # Until two cycles had passed, the method had no season. The one that is delivered has.
    actual[origins[:, 0] + 1 < 2 * min(periods_of(board.task), default=0)] = np.nan
    return actual


def _prior_reach(stages: Stages, steps: np.ndarray) -> np.ndarray:
    """From the recent misses of the better naive rule. Even if it has had none, there is some."""
    values = stages.plain.observed
    measured = values[np.isfinite(values)]
    # By the rule's lag. One rule is the median of all rows, whose misses never grow.
    misses = {int(steps[-1]) + len(values): np.abs(measured - np.median(measured))}
    for lag in (1, *periods_of(stages.task)):
        changes = values - lagged(values, lag)
        if len(changes := changes[np.isfinite(changes)]):
            misses[lag] = np.abs(changes - np.median(changes))
    lag = min(misses, key=lambda lag: misses[lag].mean())
    recent = misses[lag][-max(30, 2 * lag) :].mean()
    # After n values without a surprise, the chance of one is still about 1 / n.
    is_flat = np.allclose(measured, measured[0], rtol=1e-9, atol=0)
    variety = np.nanstd(stages.task.observed if is_flat else measured) or abs(measured[0])
    unseen = variety / len(measured)
    return FOUR_IN_FIVE * max(recent, unseen) * np.sqrt(np.ceil(steps / lag))


def _other_outcomes(stages: Stages, ahead: np.ndarray) -> np.ndarray:
    """(2, horizon): how far down and up it goes if the last values are not what they seem."""
    repair, steps = stages.repair, np.arange(1, stages.task.horizon + 1)
    scale, (factor, shift) = stages.effects.factor[-len(steps) :], repair.otherwise
    other = ahead * (factor - 1) + shift * scale
    # A ramp may not slow down, or may slow down by as much more.
    unsure = np.abs(repair.slope[-1] * steps - repair.ramp(np.array([-1]), steps)[0])
    return np.array([np.minimum(other, 0) - unsure * scale, np.maximum(other, 0) + unsure * scale])
