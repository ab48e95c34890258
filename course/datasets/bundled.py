"""The small data sets that ship with the course. Credits are in files/CREDITS.md."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from course.datasets.record import Record

FILES = Path(__file__).parent / "files"
#: Real air hardly ever keeps its temperature, dew point and pressure for so long.
FROZEN_HOURS = 9


class Examples(NamedTuple):
    """Inputs with the class of each, split once and for all."""

    train_inputs: np.ndarray
    train_labels: np.ndarray
    validation_inputs: np.ndarray
    validation_labels: np.ndarray


def _readings(name: str) -> pd.DataFrame:
    return pd.read_csv(FILES / f"{name}.csv.gz", index_col="time", parse_dates=True).astype(float)


def load_beijing() -> Record:
    """Hourly weather at Beijing airport, 2010 to 2014, with Jena's column names."""
    record = Record.on_grid("Beijing", _readings("beijing"), "T (degC)", step="h", unit="°C")
    air = record.table[["T (degC)", "Tdew (degC)", "p (mbar)"]]
    repeats = (air == air.shift()).all(axis=1)
    frozen = repeats & (repeats.groupby((~repeats).cumsum()).transform("size") >= FROZEN_HOURS)
    repair = f"frozen readings, which repeat for {FROZEN_HOURS} hours or more, read as missing: "
    table = record.table.mask(frozen, axis=0)
    return replace(record, table=table, repairs=(*record.repairs, f"{repair}{frozen.sum():,}"))


def load_traffic() -> Record:
    """Vehicles an hour on a motorway in Minnesota, 2017 to 2018."""
    return Record.on_grid("I-94 traffic", _readings("traffic"), "vehicles", "h", "vehicles")


def load_exchange_rate() -> Record:
    """US cents for one euro, each business day from 1999 on."""
    return Record.on_grid("Euro in US cents", _readings("euro"), "cents", "B", "cents")


def load_co2() -> Record:
    """Carbon dioxide in the air at Mauna Loa, Hawaii: monthly means, 1965 to 2001, with no gaps."""
    return Record.on_grid("Mauna Loa CO₂", _readings("co2"), "ppm", "MS", "ppm")


def load_digits() -> Examples:
    """Handwritten digits: images (count, 28, 28, 1) from 0 to 1, and labels 0 to 9."""
    with np.load(FILES / "digits.npz") as stored:
        images, labels = stored["images"][..., None] / np.float32(255), stored["labels"]
    # The file is sorted by label, so every fifth image is a balanced sample.
    return _split(images, labels, held_out=np.arange(len(labels)) % 5 == 4)


def load_reviews() -> Examples:
    """Sentences of film reviews: word counts (count, words), and 1 for praise or 0 for blame."""
    with np.load(FILES / "reviews.npz") as stored:
        counts, labels = stored["counts"].astype(np.float32), stored["labels"]
    # Neighbouring sentences come from one review, so they are held out together.
    examples = _split(counts, labels, held_out=np.arange(len(labels)) // 50 % 4 == 3)
    known = examples.train_inputs.any(axis=0)
    return examples._replace(
        train_inputs=examples.train_inputs[:, known],
        validation_inputs=examples.validation_inputs[:, known],
    )


def _split(inputs: np.ndarray, labels: np.ndarray, held_out: np.ndarray) -> Examples:
    labels = labels.astype(int)
    return Examples(inputs[~held_out], labels[~held_out], inputs[held_out], labels[held_out])
