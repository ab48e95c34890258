"""Which weather station the lessons use."""

import os

from course import progress
from course.datasets import jena
from course.datasets.bundled import load_beijing
from course.datasets.record import Record
from course.errors import CourseError

STATIONS = {"jena": jena.load, "beijing": load_beijing}


def load_weather(station: str | None = None) -> Record:
    """Hourly weather from Jena or, if Jena cannot be had, from Beijing.

    A station named here or in COURSE_STATION is never swapped for the other.
    """
    station = (station or os.environ.get("COURSE_STATION", "")).strip().lower()
    if station:
        if station not in STATIONS:
            raise CourseError(f"No station {station!r}. Choose jena or beijing.")
        return STATIONS[station]()
    try:
        return jena.load(backoff=True)
    except CourseError as error:
        progress.notice(
            f"{error}\nGoing on with the bundled Beijing record, so your figures will differ from "
            "Jena's. To get Jena later, run: course fetch"
        )
        return load_beijing()
