"""Every source of data."""

from course.datasets.bundled import (
    load_co2,
    load_digits,
    load_exchange_rate,
    load_reviews,
    load_traffic,
)
from course.datasets.molecules import load_molecules
from course.datasets.record import Record
from course.datasets.rivers import load_river
from course.datasets.stations import load_weather
from course.datasets.userfile import read_file, read_rows

__all__ = [
    "Record",
    "load_co2",
    "load_digits",
    "load_exchange_rate",
    "load_molecules",
    "load_reviews",
    "load_river",
    "load_traffic",
    "load_weather",
    "read_file",
    "read_rows",
]
