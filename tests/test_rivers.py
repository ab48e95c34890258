"""The values of the real river, and the properties of the simulated one."""

import hashlib
import os

import numpy as np
import pandas as pd
import pytest

from course.claims import river_claim
from course.datasets import load_river
from course.datasets.river_simulator import Basin, simulate_basin
from course.errors import CourseError

COLUMNS = [
    *["precipitation_mm", "sun_w_m2", "tmax_c", "tmin_c", "vapour_pa"],
    *["flow_mm", "model_flow_mm", "model_snow_mm"],
]
#: Of the values in the file that release 0.3.0 bundled, as little-endian doubles in row order.
RELEASED_VALUES_SHA256 = "9d33d76a2effbb782cca53b23e7be4e3c78c446efae617df855a5a2233f13204"


@pytest.mark.skipif(os.environ["COURSE_RIVER"] != "piscataquis", reason="needs the real river")
def test_real_river_has_the_released_values():
    river = load_river()
    assert river.attrs["name"] == "Piscataquis River"
    assert hashlib.sha256(river.to_numpy("<f8").tobytes()).hexdigest() == RELEASED_VALUES_SHA256


def test_river_has_the_released_columns_and_dates():
    river = load_river()
    expected_dates = pd.date_range("1980-10-01", "2014-09-30", name="date", unit="us")
    pd.testing.assert_index_equal(river.index, expected_dates)
    assert list(river) == COLUMNS and (river.dtypes == "float64").all()


def test_simulated_river_is_deterministic_and_physically_possible():
    river = load_river("simulated")
    pd.testing.assert_frame_equal(river, load_river("simulated"), check_exact=True)
    assert (river.drop(columns=["tmax_c", "tmin_c"]) >= 0).all(axis=None)
    assert (river["tmax_c"] > river["tmin_c"]).all()
    assert river["flow_mm"].sum() < river["precipitation_mm"].sum()
    monthly = river.groupby(river.index.month).mean()
    assert monthly["flow_mm"].idxmax() == 4 and monthly.loc[8, "model_snow_mm"] == 0


def test_basin_stores_snow_until_the_thaw_and_conserves_water():
    precipitation = pd.Series([10.0, 20.0] + [0.0] * 200)
    temperature = pd.Series([-5.0, -5.0] + [4.0] * 200)
    basin = Basin(3, 1e-9, 0, 0.8, 1, 5)  # no soil store and no evaporation
    flow, snow = simulate_basin(precipitation, temperature, basin)
    assert list(snow[:6]) == [10, 30, 18, 6, 0, 0] and list(flow[:2]) == [0, 0]
    # The soil starts half full, so it absorbs three quarters of the first day's 12 mm of melt.
    np.testing.assert_allclose(flow.sum(), 30 - 9)


def test_unknown_river_name_is_rejected(monkeypatch):
    monkeypatch.setenv("COURSE_RIVER", "nile")
    with pytest.raises(CourseError, match="'nile'. Choose piscataquis or simulated"):
        load_river()


def test_river_claim_is_checked_on_the_real_river_only(capsys):
    river = load_river("simulated")
    river_claim(river, False, "it floods")
    river.attrs["name"] = "Piscataquis River"
    river_claim(river, False, "it floods")
    river_claim(river.loc["1990"], True, "it floods")
    assert capsys.readouterr().out.splitlines() == [
        "not checked (Piscataquis River only): it floods",
        "does not hold: it floods",
        "holds: it floods",
    ]
