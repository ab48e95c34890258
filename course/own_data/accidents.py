"""Accidents say nothing about a series' season, trend or noise, so they are taken out of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from course.own_data.episodes import (
    INCOMPLETE,
    LEVEL_SHIFT,
    LIKELY_TO_STAY,
    OUTLIER,
    RAMP,
    RESET,
    TEMPORARY_CHANGE,
    UNDECIDED,
    Episode,
    Move,
)
from course.own_data.jumps import FEWEST, Jumps


class Accident(NamedTuple):
    """From `row`, where `expected` would have been usual, up to `last`."""

    kind: str
    row: int
    last: int
    expected: float


class Repair:
    """The `accidents` in `values`, and the `plain` series: a value is `plain * factor + shift`.

    What is usual is learnt from the first `known` rows. From there on, no row of the repair
    depends on a later one, so a backtest may stand at any of them. A jump that lasts for
    `patience` values is a new level. With `are_periods`, the last one may be incomplete.

    >>> values = np.array([5.0, 6, 5, 7, 6, 5, 6, 7, 5, 60, 6, 5, 7, 6, 5, 6, 7, 36, 35, 37, 36])
    >>> [one[:2] for one in Repair(values, [], len(values)).accidents]
    [('outlier', 9), ('level shift', 17)]
    """

    def __init__(
        self,
        values: np.ndarray,
        periods: Sequence[int],
        known: int,
        patience: int = LIKELY_TO_STAY,
        are_periods: bool = False,
    ) -> None:
        self.accidents: list[Accident] = []
        #: If the record ends within an episode, the move to the level that is not believed.
        self.otherwise = Move()
        self.plain, self.is_one_off = values.copy(), np.zeros(len(values), bool)
        self.factor, self.shift = np.ones(len(values)), np.zeros(len(values))
        #: On a ramp, how much more it changes at each step than is usual, and for how long it has.
        self.slope, self.age = np.zeros(len(values)), np.ones(len(values))
        self.is_total = is_running_total(values[:known])
        # A meter does not find its way back.
        self.patience, self.are_periods = LIKELY_TO_STAY if self.is_total else patience, are_periods
        if self.is_total:
            self._drop_dead_readings(values)
        if np.isfinite(np.diff(self.plain[:known])).sum() < FEWEST:
            return
        #: While an episode is open, the level to go on from.
        self._meanwhile: list[tuple[Move, slice]] = []
        jumps, settled = Jumps(self.plain, periods, known, are_periods, self.is_total), 0
        for at in jumps.starts():
            if at > settled:
                settled = self._repair(Episode(jumps, at, self.patience))
        self.accidents.sort(key=lambda accident: accident.row)
        self.plain = (self.plain - self.shift) / self.factor
        # The past is brought to the present level, and not the other way round.
        factor, shift = self.factor[known - 1], self.shift[known - 1]
        self.plain, self.factor = self.plain * factor + shift, self.factor / factor
        self.shift -= self.factor * shift
        for move, rows in self._meanwhile:
            self._apply(move, rows)

    def ramp(self, rows: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """(rows, steps): what a ramp still adds. It is likely to last as long again as it has."""
        damping = 1 - 1 / self.age[rows, None]
        return self.slope[rows, None] * np.cumsum(damping**steps, axis=1)

    def _drop_dead_readings(self, values: np.ndarray) -> None:
        """A meter that reads zero is not reporting. If it was reset, the next reading shows it."""
        dead = (values == 0) & (np.fmax.accumulate(values) > 0)
        edges = np.flatnonzero(np.diff(dead, prepend=False, append=False))
        for first, stop in edges.reshape(-1, 2).tolist():
            before = np.nanmax(values[:first])
            self.accidents.append(Accident(OUTLIER, first, stop - 1, before))
        self.plain[dead], self.is_one_off[dead] = np.nan, True

    def _repair(self, episode: Episode) -> int:
        """Returns the position of the value that settled it."""
        jumps, at, kind, length = episode.jumps, episode.at, episode.kind, episode.length
        comes_back = kind in (OUTLIER, TEMPORARY_CHANGE)
        settled = at + length - (not comes_back)
        unsettled = 0 if settled < jumps.known else length - 1  # the known rows show how it ended
        if kind == RAMP:
            unsettled = int(jumps.is_large[at])
            self._take_out_ramp(episode)
        elif comes_back or kind == UNDECIDED:
            unsettled = length
        self._leave_out(episode, unsettled, is_over=comes_back and settled < jumps.known)

        if kind == LEVEL_SHIFT:
            move = episode.move(min(len(episode.gaps), max(length, 9)), not self.is_total)
            self._apply(move, slice(jumps.rows[at + unsettled], None))
            jumps.level[at:] -= np.median(episode.gaps[:length])
        elif kind == UNDECIDED:
            self.otherwise = episode.move(length, not self.is_total)
            if not self.is_one_off[-1]:
                self.otherwise = episode.way_back(self.otherwise)
        if kind:
            self.accidents.append(self._named(episode))
        return settled

    def _leave_out(self, episode: Episode, count: int, is_over: bool) -> None:
        """Until it is settled, a value is left out. It may still set the level to go on from."""
        rows = np.append(episode.jumps.rows[episode.at :], len(self.plain))[: count + 1].tolist()
        self.plain[rows[0] : rows[-1]], self.is_one_off[rows[0] : rows[-1]] = np.nan, True
        if is_over:
            return
        believed_from = LIKELY_TO_STAY
        if episode.zeros:
            believed_from = self.patience
        elif episode.jumps.wanders:
            value, expected = episode.values[0], episode.expected[0]
            is_wild = expected > 0 and not 1 / 2 < value / expected < 2
            believed_from = 2 if is_wild or self._is_partial(episode) else 1
        for age in range(believed_from, count + 1):
            until_the_next = slice(rows[age - 1], rows[age])
            self._meanwhile.append((episode.move(age, not self.is_total), until_the_next))
            self.is_one_off[until_the_next] = False

    def _take_out_ramp(self, episode: Episode) -> None:
        jumps, at = episode.jumps, episode.at
        since = slice(at + episode.ramp_shows_at, at + episode.length)
        rows, gaps = jumps.rows[since], jumps.level[since] - jumps.level[at - 1]
        self.age[rows] = rows - jumps.rows[at - 1]
        self.slope[rows] = gaps / self.age[rows]
        self.shift[rows] += gaps
        self.shift[rows[-1] + 1 :] += gaps[-1]

    def _apply(self, move: Move, rows: slice) -> None:
        self.factor[rows] *= move.factor
        self.shift[rows] = self.shift[rows] * move.factor + move.shift

    def _is_partial(self, episode: Episode) -> bool:
        is_low = 0 <= episode.values[0] < 0.8 * episode.expected[0]
        return self.are_periods and not self.is_total and is_low

    def _named(self, episode: Episode) -> Accident:
        rows, at, kind, length = episode.jumps.rows, episode.at, episode.kind, episode.length
        value, expected = episode.values[0], episode.expected[0]
        if kind == LEVEL_SHIFT and self.is_total and value < expected / 2:
            kind = RESET
        elif kind == LEVEL_SHIFT and at < LIKELY_TO_STAY:  # then the odd ones are those before it
            return Accident(OUTLIER, int(rows[0]), int(rows[at - 1]), value)
        elif kind == UNDECIDED and length == 1 and self._is_partial(episode):
            kind = INCOMPLETE
        return Accident(kind, int(rows[at]), int(rows[at + length - 1]), expected)


def is_running_total(values: np.ndarray) -> bool:
    """Whether it mostly rises and hardly ever falls, like a meter."""
    changes = np.diff(values[np.isfinite(values)])
    rises, falls = (changes > 0).sum(), (changes < 0).sum()
    return bool(rises >= 20 and falls <= 1 + rises // 50)
