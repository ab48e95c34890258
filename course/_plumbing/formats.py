"""Numbers as people read them, from millionths to trillions."""

import math
from datetime import datetime

import numpy as np

LARGE = {"trillion": 1e12, "billion": 1e9, "million": 1e6}


def readable(number: float, error: float, sign: str = "", size: float = 0) -> str:
    """`number` as text, with the decimals that show four digits of a typical `error`.

    `sign="+"` signs a positive number too. The unit suits `error`, or a larger `size`.
    """
    error = max(error, 1e-6 * size) or abs(number) or 1
    word, unit = large_unit(max(error, size))
    decimals = max(0, 3 - math.floor(math.log10(error / unit)))
    if decimals > 12 or error > 1e18:
        return f"{number:{sign}.4g}"
    return f"{number / unit:{sign}z,.{decimals}f}{word}"


def rounded(number: float, doubt: float) -> str:
    """`number` for a sentence: to the place of the second digit of `doubt`.

    >>> rounded(12345.6, doubt=2500), rounded(0.547, doubt=0.3), rounded(2.04e13, doubt=4e12)
    ('12,300', '0.55', '20.4 trillion')
    """
    if not number:
        return "0"
    doubt = max(doubt, 1e-6 * abs(number))
    word, unit = large_unit(abs(number))
    decimals = 1 - math.floor(math.log10(doubt / unit))
    if abs(number) < 1000:
        decimals = max(decimals, 0)
    return f"{round(number / unit, decimals):z,.{max(decimals, 0)}f}{word}"


def large_unit(size: float) -> tuple[str, float]:
    """Such as (" million", 1e6), for amounts of about that size. ("", 1) for ordinary ones."""
    return next(((f" {word}", unit) for word, unit in LARGE.items() if size >= unit), ("", 1))


def spelt_out(number: float) -> str:
    """Six digits at most, such as 20.1054 trillion or 0.000002."""
    word, unit = large_unit(abs(number))
    if number and not 1e-12 < abs(number) < 1e18:
        return f"{number:g}"
    return np.format_float_positional(number / unit + 0, 6, fractional=False, trim="-") + word


def spelt_time(time: datetime) -> str:
    """By the local clock, such as 2024-03-01 or 2024-03-01 09:30."""
    return f"{time:%Y-%m-%d %H:%M:%S}".removesuffix(":00").removesuffix(" 00:00")
