"""Places on a part of the test, with ties, and what became of the public leader."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from course.scoreboard.rounding import compute_tolerance, remove_rounding_noise
from course.significance import SIGNIFICANCE_LEVEL, compute_t_quantile
from course.teaching.contest.rivals import FITTING, GOAL_RATIO, MEDIAN
from course.uncertainty import BEATS, UNCLEAR, WORSE, compute_paired_interval, compute_t_interval

#: To earn any mark, an entry must lower the median's MAE by at least this fraction.
MIN_RELATIVE_GAIN = 0.05
SMALL_GAIN = f"gain under {MIN_RELATIVE_GAIN:.0%}"


def compare_all_pairs(errors: np.ndarray) -> np.ndarray:
    """Return a boolean matrix that is True at [i, j] if row i of `errors` clearly beats row j.

    `errors` has shape (rows, examples). Among many equal rows some pair differs by chance, so the
    significance level is divided by the number of pairs (Bonferroni's correction).
    """
    row_count, example_count = errors.shape
    alpha = SIGNIFICANCE_LEVEL / math.comb(row_count, 2)
    critical_ratio = compute_t_quantile(example_count - 1, alpha) / math.sqrt(example_count)
    # A class of 600 has 180,000 pairs. One matrix product bounds the statistics of them all, so
    # that only the pairs near the threshold need the full test.
    products = errors @ errors.T / example_count
    mean_squares = np.maximum(np.diag(products) + np.diag(products)[:, None] - 2 * products, 0)
    means = errors.mean(axis=1) - errors.mean(axis=1)[:, None]
    # Removing the rounding noise moves no gain by more than this.
    tolerances = np.array([[compute_tolerance(row)] for row in errors])
    variances = np.maximum(mean_squares - tolerances**2 - (np.abs(means) + tolerances) ** 2, 0)
    is_possible = means + tolerances > critical_ratio * np.sqrt(variances)
    # By Hoeffding's inequality, the sign-flip test is certain to reject beyond this ratio.
    certain_ratio = max(critical_ratio, math.sqrt(2 * math.log(2 / alpha) / example_count))
    wins = means - tolerances > certain_ratio * np.sqrt(mean_squares)
    for i, row in enumerate(errors):
        undecided = np.flatnonzero(is_possible[i] & ~wins[i])
        gains = remove_rounding_noise(errors[undecided] - row, row)
        for k in np.flatnonzero(gains.mean(axis=1) > critical_ratio * gains.std(axis=1)):
            wins[i, undecided[k]] = compute_paired_interval(gains[k], alpha).verdict == BEATS
    return wins


def compute_rank_ranges(wins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the best and the worst rank that each row could have. A range is a tie.

    >>> noise = np.tile([0.0, 1.0], 50)
    >>> compute_rank_ranges(compare_all_pairs(np.array([noise + 0.01, 1 - noise, noise + 2])))
    (array([1, 1, 3]), array([2, 2, 3]))
    """
    return 1 + wins.sum(axis=0), len(wins) - wins.sum(axis=1)


def _get_verdicts(wins: np.ndarray, maes: np.ndarray, median_index: int) -> np.ndarray:
    """Return each row's verdict against the median, for the page, the terminal and the marks."""
    is_better, is_worse = wins[:, median_index], wins[median_index]
    is_worthwhile = maes <= (1 - MIN_RELATIVE_GAIN) * maes[median_index]
    is_median = np.arange(len(wins)) == median_index
    return np.select(
        [is_median, is_better & is_worthwhile, is_better, is_worse],
        ["", BEATS, SMALL_GAIN, WORSE],
        UNCLEAR,
    )


def standings(
    targets: np.ndarray,
    part: np.ndarray,
    rivals: Mapping[str, np.ndarray],
    entries: Mapping[str, np.ndarray],
) -> pd.DataFrame:
    """A row for each rival and entry, best first, on the examples where `part` is True."""
    # Rows go by number, since a student may call an entry "the median".
    errors = np.abs(np.array([*rivals.values(), *entries.values()]) - targets)[:, part]
    wins = compare_all_pairs(errors)
    best, worst = compute_rank_ranges(wins)
    intervals = [compute_t_interval(row) for row in errors]
    table = pd.DataFrame(
        {
            "name": pd.Series([*rivals, *entries], dtype=object),
            "is_entry": [False] * len(rivals) + [True] * len(entries),
            "best": best,
            "worst": worst,
            "place": [f"{a}" if a == b else f"{a}–{b}" for a, b in zip(best, worst, strict=True)],
            "mae": [one.gain for one in intervals],
            "low": [one.low for one in intervals],
            "high": [one.high for one in intervals],
            "verdict": _get_verdicts(wins, errors.mean(axis=1), list(rivals).index(MEDIAN)),
        }
    ).sort_values("mae", kind="stable")
    table["position"] = table["mae"][table["is_entry"]].rank(method="min")
    # A new group starts where no tie reaches down from the rows above.
    reached = table["worst"].cummax().shift(fill_value=0)
    table["group"] = (reached <= np.arange(len(table))).cumsum()
    return table


def result_marks(table: pd.DataFrame) -> np.ndarray:
    """The rubric's marks for each row of `standings`, out of 3. Each needs the verdict "beats"."""
    errors, rivals = table["mae"], table[~table["is_entry"]].set_index("name")["mae"]
    goals = [errors <= GOAL_RATIO * rivals[FITTING], errors <= 0.75 * rivals[MEDIAN]]
    return np.where(table["verdict"] == BEATS, np.select(goals, [3, 2], 1), 0)


def fate_of_the_leader(public: pd.DataFrame, private: pd.DataFrame) -> str:
    """In a few sentences. Its lead is over its equals, since one part may be easier for all."""
    entries = public[public["is_entry"]]
    leader, others = entries.iloc[0], entries.iloc[1:]
    if others.empty:
        return ""
    text = (
        f"{leader['name']} led the public part, and is number "
        f"{private.at[leader.name, 'position']:.0f} of the {len(entries)} entries in private."
    )
    equals = others.index[others["best"] == leader["best"]]
    if equals.empty:
        return text
    before, after = (
        one.loc[equals, "mae"].mean() - one.at[leader.name, "mae"] for one in (public, private)
    )
    text += (
        f" Its lead over the average of those tied with it went from {before:.3f} to {after:z.3f}."
    )
    if after < before / 2:
        text += " That is the winner's curse: whoever is on top has usually had some luck."
    return text
