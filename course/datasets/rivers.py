"""Which river the lessons use: the Piscataquis, or a simulated one if that is unavailable."""

import io
import os

import pandas as pd

from course import progress
from course.datasets.remote import REMOTE_FILES
from course.datasets.river_simulator import simulate_river
from course.errors import CourseError

PISCATAQUIS, SIMULATED = "Piscataquis River", "Simulated river"
#: Whole water years. The files go on for 92 days, for which the flow is missing.
FIRST_DAY, LAST_DAY = "1980-10-01", "2014-09-30"
WEATHER_COLUMNS = {
    "prcp(mm/day)": "precipitation_mm",
    "srad(W/m2)": "sun_w_m2",
    "tmax(C)": "tmax_c",
    "tmin(C)": "tmin_c",
    "vp(Pa)": "vapour_pa",
}
FLOW_COLUMNS = {"OBS_RUN": "flow_mm", "MOD_RUN": "model_flow_mm", "SWE": "model_snow_mm"}


def load_river(name: str | None = None) -> pd.DataFrame:
    """Return a river's daily weather and `flow_mm`, from 1980 to 2014.

    It is the Piscataquis River in Maine or, if that cannot be downloaded, a simulated river.
    `attrs["name"]` says which. `name`, or else COURSE_RIVER, may be "piscataquis" or "simulated",
    and then there is no fallback: a failed download raises CourseError.

    `model_flow_mm` and `model_snow_mm` are a hydrological model's estimates, not measurements.

    >>> river = load_river("simulated")
    >>> river.attrs["name"], river.shape
    ('Simulated river', (12418, 8))
    """
    loaders = {"piscataquis": _load_piscataquis, "simulated": _load_simulated}
    name = (name or os.environ.get("COURSE_RIVER", "")).strip().lower()
    if name:
        if name not in loaders:
            raise CourseError(f"No river {name!r}. Choose piscataquis or simulated.")
        return loaders[name]()
    try:
        return _load_piscataquis(backoff=True)
    except CourseError as error:
        progress.notice(
            f"{error}\nGoing on with a simulated river. Your figures are not measurements, even "
            "where a text or a title names the Piscataquis. To get the real river later, run: "
            "course fetch"
        )
        return _load_simulated()


def _load_piscataquis(backoff: bool = False) -> pd.DataFrame:
    flow = _parse_camels(REMOTE_FILES["river_flow"].read(backoff), FLOW_COLUMNS)
    # The gauge's latitude, elevation and area come before the header.
    weather = _parse_camels(REMOTE_FILES["river_weather"].read(backoff), WEATHER_COLUMNS, 3)
    river = weather.join(flow.round(3)).loc[FIRST_DAY:LAST_DAY]
    river.attrs["name"] = PISCATAQUIS
    return river


def _parse_camels(content: bytes, columns: dict[str, str], header_row: int = 0) -> pd.DataFrame:
    """Return `columns`, renamed and indexed by the date in the file's first three columns."""
    table = pd.read_csv(io.BytesIO(content), sep=r"\s+", skiprows=header_row)
    dates = pd.to_datetime(table.iloc[:, :3].set_axis(["year", "month", "day"], axis=1))
    table.index = pd.DatetimeIndex(dates, name="date").as_unit("us")
    return table[list(columns)].rename(columns=columns)


def _load_simulated() -> pd.DataFrame:
    river = simulate_river(pd.date_range(FIRST_DAY, LAST_DAY, name="date", unit="us"))
    river.attrs["name"] = SIMULATED
    return river
