"""The command line, as whole processes, up to a file of a million rows."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.measure import COURSE, heading, process, row

RULES = "seasonal,climatology,damped"
STYLES = {
    "plain": {},
    "German": {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M"},
}


def write(path, rows, columns, style):
    rng, times = np.random.default_rng(0), pd.date_range("2000", periods=rows, freq="5min")
    values = (
        rng.normal(size=(rows, columns)).cumsum(axis=0) + 30 * np.sin(times.hour.values)[:, None]
    )
    pd.DataFrame(values.round(2), times).add_prefix("x").to_csv(path, index_label="time", **style)


def write_many(path):
    rng, months = np.random.default_rng(0), pd.date_range("2015", periods=96, freq="MS")
    usual = 200 + np.arange(96) + 30 * np.sin(np.arange(96) * np.pi / 6)
    units = pd.DataFrame((usual[:, None] + rng.normal(0, 9, (96, 1000))).astype(int), months)
    long = units.stack().rename("Units").rename_axis(["Month", "Store"])
    long.reset_index().to_csv(path, index=False, date_format="%d/%m/%Y")
    return path


def main():
    def show(label, *arguments, runs=3):
        result = process(*COURSE, *arguments, runs=runs)
        row(label, f"{result.seconds:.2f}", result.megabytes)

    heading("Command", "Seconds", "MB")
    for arguments in ("--help", "compare --models persistence", f"compare --models {RULES}"):
        show(f"`course {arguments}`", *arguments.split())
    show("`course compare --models best`", "compare", "--models", "best", runs=1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "big.csv")
        on_file = "compare", path, "--target", "x0", "--horizon", "1h"
        for name, style in STYLES.items():
            for rows, columns in [(100_000, 3), (1_000_000, 3), (1_000_000, 12)]:
                write(path, rows, columns, style)
                label = f"{rows:,} rows × {columns} columns, {name} CSV"
                show(f"The default and three rules on {label}", *on_file, "--models", RULES, runs=1)
        on_many = "--target", "Units", "--by", "Store", "--horizon", "12", "--dayfirst"
        many = write_many(Path(folder, "many.csv"))
        outputs = "--csv", Path(folder, "out.csv"), "--report", Path(folder, "out.html")
        show(
            "1,000 monthly series, with a CSV and a report",
            "compare",
            many,
            *on_many,
            *outputs,
            runs=1,
        )
        show(
            "All default methods and a report, on the last million rows",
            *on_file,
            "--report",
            path.with_suffix(".html"),
            runs=1,
        )
