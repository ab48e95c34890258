"""Fill the cache with the remote files, by download or from local copies."""

import os
from collections.abc import Iterable
from pathlib import Path

from course.datasets.remote import REMOTE_FILES
from course.datasets.remote_file import MISMATCH_CAUSES, RemoteFile
from course.errors import CourseError

#: Above the size of every remote file. A larger file is not read, since it may not fit in memory.
MAX_SOURCE_BYTES = 100_000_000


def group_by_dataset() -> dict[str, list[RemoteFile]]:
    """Return the remote files of each data set, in the table's order."""
    groups: dict[str, list[RemoteFile]] = {}
    for remote_file in REMOTE_FILES.values():
        groups.setdefault(remote_file.dataset, []).append(remote_file)
    return groups


def download_datasets() -> list[str]:
    """Download what the cache lacks. Return an error message for each data set that failed."""
    errors = []
    for dataset, remote_files in group_by_dataset().items():
        try:
            for remote_file in remote_files:
                remote_file.read()
        except CourseError as error:
            errors.append(f"{dataset}: {error}")
    return errors


def import_sources(sources: Iterable[Path]) -> list[str]:
    """Cache the remote files among `sources`, which are files or directories, with no download.

    Return an error message for each source that failed.
    """
    errors = []
    for source in sources:
        try:
            _import_source(source.expanduser())
        except (CourseError, OSError) as error:
            errors.append(str(error))
    return errors


def _import_source(source: Path) -> None:
    if not source.exists():
        raise CourseError(f"There is no file or directory {source}.")
    paths = [source]
    if source.is_dir():
        paths = [path for path in sorted(source.iterdir()) if os.access(path, os.R_OK)]
    unrecognised = [path for path in paths if not _import_file(path)]
    # A directory may hold unrelated files, but one with a remote file's name is a damaged copy.
    known_names = {
        name for entry in REMOTE_FILES.values() for name in (entry.name, Path(entry.url).name)
    }
    if rejected := [path for path in unrecognised if path == source or path.name in known_names]:
        raise CourseError(
            "\n".join(
                f"{path} has the checksum of none of the course's downloads. {MISMATCH_CAUSES}"
                for path in rejected
            )
        )
    if unrecognised == paths:
        raise CourseError(f"The directory {source} holds none of the course's downloads.")


def _import_file(path: Path) -> bool:
    """Cache `path` if it is a copy of a remote file, and return whether it is one."""
    if not path.is_file() or path.stat().st_size > MAX_SOURCE_BYTES:
        return False
    content = path.read_bytes()
    for remote_file in REMOTE_FILES.values():
        if converted := remote_file.convert_to_cache(content):
            remote_file.write_cache(converted)
            return True
    return False
