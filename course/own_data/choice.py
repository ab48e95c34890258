"""Which forecaster to use: the default, unless the backtest clearly speaks for another.

Each function looks at one split of the board, which by default is its whole backtest.
"""

from course.own_data.combination import AVERAGE
from course.scoreboard import Scoreboard
from course.uncertainty import BEATS

#: With too little data for an interval, a rule must cut the default's error to this share.
DECISIVE_ERROR_RATIO = 0.2


def choose(board: Scoreboard, split: str | None = None) -> str:
    """The strongest rule, unless a model clearly beats it."""
    rule, model = strongest_rule(board, split), best_model(board, split)
    return model if model and board.verdict(model, rule, split) == BEATS else rule


def strongest_rule(board: Scoreboard, split: str | None = None) -> str:
    """The default, unless the rule with the lowest error clearly beats it."""
    leader = next(name for name in board.ranking(split) if board.unfitted(name).is_rule)
    if board.can_tell(split):
        return leader if board.verdict(leader, AVERAGE, split) == BEATS else AVERAGE
    mine, theirs = (board.errors(name, split).mean(axis=0) for name in (leader, AVERAGE))
    is_wide = mine.sum() < DECISIVE_ERROR_RATIO * theirs.sum()
    return leader if len(mine) >= 5 and is_wide and (mine <= theirs).all() else AVERAGE


def best_model(board: Scoreboard, split: str | None = None) -> str | None:
    """Of the forecasters that are neither rules nor unverified, the one with the lowest error."""
    verified = [name for name in board.runs if name not in board.unverified]
    models = [name for name in verified if not board.unfitted(name).is_rule]
    return min(models, key=lambda name: board.mae(name, split), default=None)
