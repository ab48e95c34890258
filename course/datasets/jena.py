"""The Jena record.

Max Planck Institute for Biogeochemistry, Beutenberg station, CC BY 4.0.
"""

from pathlib import Path

from course.datasets.jena_file import parse_cache
from course.datasets.record import Record
from course.datasets.remote import REMOTE_FILES


def cache_path() -> Path:
    return REMOTE_FILES["jena"].cache_path


def load(backoff: bool = False) -> Record:
    """The hourly record, downloaded first if the cache lacks it. See `RemoteFile.read`."""
    readings = parse_cache(REMOTE_FILES["jena"].read(backoff))
    return Record.on_grid("Jena", readings, "T (degC)", step="h", unit="°C", missing=[-9999])
