"""A jump is a change far beyond what the series usually makes at that place of its cycle."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from course.own_data.medians import lagged, middle_two

#: Only this share of ordinary series may have a jump by chance.
CHANCE = 0.005
#: With fewer changes than this, we do not know what a usual one is.
FEWEST = 12


class Jumps:
    """The measured `values`, which are at `rows`. What is usual is learnt from the `known` first.

    A position `at` counts the measured values alone.
    """

    def __init__(
        self,
        series: np.ndarray,
        periods: Sequence[int],
        known_rows: int,
        are_periods: bool,
        is_total: bool,
    ) -> None:
        self.are_periods = are_periods
        self.rows = np.flatnonzero(np.isfinite(series))
        self.values, self.known = series[self.rows], int(np.searchsorted(self.rows, known_rows))
        self.usual, self.period, self.slope = usual_changes(series, periods, known_rows)
        #: The series less its usual changes: flat, but for noise and accidents.
        self.level = self.values - self.usual.cumsum()[self.rows]
        self.surprises = np.append(0, np.diff(self.level))
        learnt, so_far = self.surprises[1 : self.known], self.values[: self.known]
        least = 1e-6 * np.abs(so_far).max()  # or rounding would make jumps in a straight line
        before, now = np.append(0, self.surprises[:-1]), self.surprises
        #: Whether each surprise is much like the one before, as on a ramp.
        self.continues = (before * now > 0) & (before**2 < 9 * now**2) & (now**2 < 9 * before**2)
        # A ramp is one jump and not many, so its later steps must not make jumps look common.
        goes_on = self.continues & np.append(False, self.continues[:-1])
        self.threshold = threshold(np.where(goes_on, now - before, now)[1 : self.known], least)
        # At a seasonal peak, the noise is larger too.
        height = np.maximum(np.append(0, self.values[:-1]), self.values - now)
        peak = np.maximum(height / np.median(so_far), 1) if so_far.min() > 0 and not is_total else 1
        self.is_large = np.abs(now) > self.threshold * peak
        turns = np.sign(learnt[1:] * learnt[:-1])
        #: Noise undoes its changes, so its turns average -1/3. A price does not.
        self.wanders = bool(turns.sum() >= -0.15 * np.abs(turns).sum())

    def starts(self) -> list[int]:
        """The positions of the jumps. In noise, three of half the size in a row make one too."""
        is_steep = np.abs(self.surprises) > self.threshold / 2
        goes_on = is_steep & self.continues & np.append(False, is_steep[:-1])
        goes_on_twice = np.append(goes_on[1:-1] & goes_on[2:], [False, False])
        is_start = self.is_large if self.wanders else self.is_large | goes_on_twice
        found = np.flatnonzero(is_start & ~goes_on).tolist()
        return [at for at in found if self._is_sudden(at)]

    def undisturbed(self, at: int, stop: int) -> np.ndarray:
        """What the values from `at` to `stop` would have been, if the last cycle had gone on."""
        last, rows = self.rows[at - 1], self.rows[at:stop]
        changes = self.usual[last + 1 : rows[-1] + 1]
        if last >= self.period:  # later cycles may hold the accident itself
            cycle = self.usual[last + 1 - self.period : last + 1]
            changes = np.resize(cycle - cycle.mean() + self.slope, len(changes))
        before = self.level[max(0, at - (1 if self.wanders else 6)) : at]
        start = self.values[at - 1] + np.median(before) - before[-1]
        return start + changes.cumsum()[rows - last - 1]

    def stands_clear(self, at: int, gap: float, span: int = 9) -> bool:
        """Whether `gap` is well beyond how far the series had drifted in `span` values."""
        drifts = (self.level[span:] - self.level[:-span])[: max(0, at - span)]
        if len(drifts) < FEWEST:
            return True
        return abs(gap) > 2 * np.quantile(np.abs(drifts - np.median(drifts)), 0.97)

    def _is_sudden(self, at: int) -> bool:
        """It has to stand out from its own time, and be more than a missing rush hour."""
        lately = np.sort(np.abs(self.surprises[max(1, at - FEWEST) : at]))
        has_moved = (self.values[at] - self.values[at - 1]) / self.surprises[at] > 1 / 3
        size = abs(self.surprises[at]) * (1 if self.is_large[at] else 2)
        return (has_moved or self.are_periods) and (at < FEWEST or size > 4 * lately[-4])


def usual_changes(
    series: np.ndarray, periods: Sequence[int], known: int
) -> tuple[np.ndarray, int, float]:
    """At each row, the median change at the same place of other cycles, if they are any guide.

    With that come the period that is the best guide, or 1, and the series' usual slope.
    """
    changes = series - lagged(series, 1)
    guides = [(*_like_other_cycles(series, period, known), period) for period in (1, *periods)]
    lower, upper, slope, period = min(
        guides, key=lambda one: np.nansum(np.abs(changes - (one[0] + one[1]) / 2)[:known])
    )
    # Where the other cycles disagree, one of them may hold an accident. The nearer one counts.
    usual = np.where(np.isnan(changes), (lower + upper) / 2, np.clip(changes, lower, upper))
    return usual, period, slope


def _like_other_cycles(
    series: np.ndarray, period: int, known: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """At each row, the two middle ones of the changes at that place. Then the median slope."""
    changes, slopes = series - lagged(series, 1), (series - lagged(series, period)) / period
    measured = slopes[:known][np.isfinite(slopes[:known])]
    slope = float(np.median(measured)) if len(measured) else 0.0
    no_season = np.full(len(series), slope)
    if period == 1:
        return no_season, no_season, slope
    # A season adds nothing over a whole cycle, so a ramp must not pass for one.
    seasonal = changes - np.nan_to_num(slopes - slope)
    so_far = np.where(np.arange(len(series)) < known, seasonal, np.nan)
    others = [lagged(seasonal, cycles * period) for cycles in range(1, 6)]
    others += [lagged(so_far, -cycles * period) for cycles in range(1, 4)]
    lower, upper = middle_two([no_season, *others])
    # A place of the cycle that has been seen only once cannot surprise.
    is_new = np.isnan(np.array(others)).all(axis=0) & np.isfinite(changes)
    return np.where(is_new, changes, lower), np.where(is_new, changes, upper), slope


def threshold(surprises: np.ndarray, least_spread: float) -> float:
    """The spread is judged from a large surprise, since what is common is no accident."""
    sizes, count = np.sort(np.abs(surprises)), len(surprises)
    caution = 1 + 10 / count  # few values show the spread only roughly
    spreads = caution * NormalDist().inv_cdf(1 - CHANCE / count / 2)
    spread = _spread(sizes, max(5, count // 40))
    if len(moves := sizes[sizes > 0]) >= FEWEST:
        # But a handful of wild values must not hide each other.
        lower = 3 * _spread(moves, len(moves) // 4)
        if (sizes > spreads * lower).sum() <= 2 * FEWEST:
            spread = min(spread, lower)
    return spreads * max(spread, least_spread)


def _spread(sizes: np.ndarray, rank: int) -> float:
    """The standard deviation of a normal distribution in which that size has that rank."""
    return float(sizes[-rank] / NormalDist().inv_cdf(1 - rank / (len(sizes) + 1) / 2))
