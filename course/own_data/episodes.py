"""An episode is a jump and the values that follow it, up to the one that shows what it was."""

from typing import NamedTuple

import numpy as np

from course.own_data.jumps import Jumps

OUTLIER, TEMPORARY_CHANGE, LEVEL_SHIFT = "outlier", "temporary change", "level shift"
RAMP, RESET = "ramp", "reset"
#: The record ends before these two can be told from the others.
INCOMPLETE, UNDECIDED = "incomplete last period", "outlier or level shift"
#: A jump that has lasted for so many values is more likely to stay than to go.
LIKELY_TO_STAY = 3


class Move(NamedTuple):
    """A new level is the old one times `factor`, plus `shift`."""

    factor: float = 1
    shift: float = 0


class Episode:
    """The jump at `at`. Its `kind`, which is empty if it is nothing special, takes `length` values.

    After `patience` values it is a new level, unless the known rows show that it came back.
    """

    def __init__(self, jumps: Jumps, at: int, patience: int) -> None:
        self.jumps, self.at = jumps, at
        is_zero = np.append(jumps.values[at:] == 0, False)
        #: A closure lasts as long as its zeros do, and is never taken for settled.
        self.zeros = int(is_zero.argmin())
        stop = at + max(patience, self.zeros + 1, min(4 * patience, jumps.known - at))
        self.values, self.expected = jumps.values[at:stop], jumps.undisturbed(at, stop)
        self.gaps = self.values - self.expected
        self.kind, self.length = self._outcome(patience)

    def _outcome(self, patience: int) -> tuple[str, int]:
        jumps, at, seen = self.jumps, self.at, len(self.gaps)
        back = self.zeros or self._back_at()
        was_a_spike = back < min(seen, jumps.known - at)
        if seen > 1 and jumps.continues[at + 1] and not (self.zeros or was_a_spike):
            is_steep = np.append(jumps.surprises[at:] / jumps.surprises[at] > 1 / 3, False)
            return RAMP, max(int(is_steep.argmin()), self.ramp_shows_at + 1)
        if back < min(seen, LIKELY_TO_STAY):
            return OUTLIER, back
        if seen >= LIKELY_TO_STAY and not self.zeros:
            gap = np.median(self.gaps[:LIKELY_TO_STAY])
            if not jumps.stands_clear(at, gap):
                return "", LIKELY_TO_STAY
        if back < seen:
            return TEMPORARY_CHANGE, back
        return (UNDECIDED, seen) if seen < patience or self.zeros else (LEVEL_SHIFT, patience)

    @property
    def ramp_shows_at(self) -> int:
        return 1 if self.jumps.is_large[self.at] else 2

    def _back_at(self) -> int:
        """The first value that is ordinary again. If there is none, how many there are."""
        gaps = self.gaps * np.sign(self.gaps[0])
        is_back = gaps < np.clip(self.jumps.threshold / 2, gaps[0] / 20, gaps[0] / 3)
        if self.expected[0] > 0:  # half of a quiet day is a small gap, and is still half
            is_back &= gaps < gaps[0] / self.expected[0] * np.abs(self.expected) / 2
        is_back &= gaps > -gaps[0] / 2
        is_back[0] = False
        return int(np.append(is_back, True).argmax())

    def move(self, count: int, may_multiply: bool = True) -> Move:
        """Where the first `count` values say that the level is now."""
        has_faded = abs(self.gaps[count - 1]) < 0.7 * abs(np.median(self.gaps[:count]))
        latest = slice(max(0, count - LIKELY_TO_STAY) if has_faded else 0, count)
        values, expected, gaps = self.values[latest], self.expected[latest], self.gaps[latest]
        if count <= self.zeros:
            return Move(factor=0)
        if may_multiply and (expected > 0).all():
            factor = float(np.median(values / expected))
            fits_better = np.std(values - factor * expected) < np.std(gaps)
            fits_better |= count == 1 and factor < 1  # one value fits both, and a share is safer
            if factor > 0 and fits_better:
                return Move(factor=factor)
        return Move(shift=float(np.median(gaps)))

    def way_back(self, move: Move) -> Move:
        """Undoes `move`. From zero, that is as far as the highest value that was expected."""
        if not move.factor:
            return Move(shift=float(self.expected.max()))
        return Move(1 / move.factor, -move.shift / move.factor)
