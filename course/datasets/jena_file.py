"""Jena's remote file: a CSV of 43 MB, usually zipped, which is cached as its on-the-hour rows."""

import hashlib
import io
import os
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

from course.datasets.remote_file import RemoteFile, restore_original

CSV_NAME = "jena_climate_2009_2016.csv"
ROWS_SHA256 = "7de6bfb3e77b863657d9b01dd33e3e930fed07be2737664e49addd177e000f48"
#: RuntimeError is for an encrypted member, or an unsupported compression method.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


class JenaFile(RemoteFile):
    """`sha256` is the CSV's and not the zip's, since mirrors pack the same CSV differently."""

    def get_url(self) -> str:
        return os.environ.get("COURSE_JENA_URL") or super().get_url()

    def convert_to_cache(self, content: bytes) -> bytes | None:
        """Accept the zip, the CSV, or a copy of another cache's file."""
        if (readings := parse_cache(content)) is not None:
            return _serialise(readings) if checksum(readings) == ROWS_SHA256 else None
        csv = restore_original(_extract_csv(content), self.sha256)
        return _serialise(_parse_hourly_rows(csv)) if csv else None

    def is_valid_cache(self, content: bytes) -> bool:
        return parse_cache(content) is not None


def checksum(readings: pd.DataFrame) -> str:
    """Of the hourly rows themselves, however the file that holds them was packed."""
    hundredths = np.rint(readings.fillna(0).to_numpy(float) * 100).astype("<i8")
    times, names = readings.index.as_unit("s").asi8.astype("<i8"), "|".join(readings.columns)
    return hashlib.sha256(names.encode() + times.tobytes() + hundredths.tobytes()).hexdigest()


def parse_cache(content: bytes) -> pd.DataFrame | None:
    """Return the hourly rows, or None if `content` is not in the cache's format."""
    try:
        with np.load(io.BytesIO(content)) as stored:
            times = pd.DatetimeIndex(stored["times"])
            return pd.DataFrame(stored["values"], index=times, columns=stored["columns"])
    except (KeyError, TypeError, *ZIP_ERRORS):
        return None


def _serialise(readings: pd.DataFrame) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(
        buffer,
        times=readings.index.to_numpy("datetime64[s]"),
        columns=readings.columns.to_numpy(str),
        values=readings.to_numpy(),
    )
    return buffer.getvalue()


def _extract_csv(content: bytes) -> bytes:
    """Return the member CSV_NAME if `content` is an intact zip that has it, or else `content`."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = [name for name in archive.namelist() if Path(name).name == CSV_NAME]
            return archive.read(names[0]) if names else content
    except ZIP_ERRORS:
        return content


def _parse_hourly_rows(csv: bytes) -> pd.DataFrame:
    # In chunks, because parsing the whole file at once would take most of Binder's memory.
    chunks = pd.read_csv(io.BytesIO(csv), index_col="Date Time", chunksize=20_000)
    rows = pd.concat(chunk[chunk.index.str.endswith(":00:00")] for chunk in chunks)
    rows.index = pd.to_datetime(rows.index, format="%d.%m.%Y %H:%M:%S").as_unit("s")
    return rows.astype(float)
