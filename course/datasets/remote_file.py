"""A file that is downloaded once, verified against its checksum, and cached."""

import hashlib
import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from course import progress
from course._plumbing import files
from course.datasets.download import download
from course.errors import CourseError

#: A download that takes longer than this to fail starts a back-off of BACKOFF_SECONDS.
SLOW_FAILURE_SECONDS = 5
BACKOFF_SECONDS = 3600
MISMATCH_CAUSES = "It may be a login page, truncated, or saved again by a spreadsheet."


def get_cache_directory() -> Path:
    """Return COURSE_DATA, or else the project's directory in the user's cache."""
    default = user_cache_path("beat-the-baseline", appauthor=False)
    return Path(os.environ.get("COURSE_DATA") or default).expanduser()


def restore_original(content: bytes, sha256: str) -> bytes | None:
    """Return the bytes with checksum `sha256` that `content` is a copy of, or None.

    Git, editors and shells change a text file's line endings, final newline and Unicode encoding.
    Those changes are undone, and no other.
    """
    if hashlib.sha256(content).hexdigest() == sha256:
        return content
    with suppress(UnicodeDecodeError):  # a binary file
        lines = content.decode(json.detect_encoding(content)).encode().rstrip(b"\r\n").splitlines()
        for newline in (b"\n", b"\r\n"):
            for final_newline in (newline, b""):
                candidate = newline.join(lines) + final_newline
                if hashlib.sha256(candidate).hexdigest() == sha256:
                    return candidate
    return None


@dataclass(frozen=True)
class RemoteFile:
    """One file of `dataset`, pinned by `url` and `sha256`. `name` is its name in the cache."""

    dataset: str
    name: str
    url: str
    sha256: str

    @property
    def cache_path(self) -> Path:
        return get_cache_directory() / self.name

    def get_url(self) -> str:
        """Return the file's URL under COURSE_MIRROR if that is set, and otherwise `url`."""
        mirror = os.environ.get("COURSE_MIRROR")
        return f"{mirror.rstrip('/')}/{self.name}" if mirror else self.url

    def convert_to_cache(self, content: bytes) -> bytes | None:
        """Return the bytes to cache if `content` is a copy of this file, and otherwise None."""
        return restore_original(content, self.sha256)

    def is_valid_cache(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def read(self, backoff: bool = False) -> bytes:
        """Return the cached bytes, after a download if the cache lacks them.

        With `backoff`, a download that failed slowly is not repeated for BACKOFF_SECONDS.
        Raises CourseError if the file can be neither read nor downloaded.
        """
        if content := self.read_cache():
            return content
        return self._download_with_backoff() if backoff else self._download()

    def read_cache(self) -> bytes | None:
        """Return the cached bytes, or None if they are missing or damaged."""
        with suppress(OSError):
            if not self.cache_path.exists():
                return None
            if self.is_valid_cache(content := self.cache_path.read_bytes()):
                return content
        progress.notice(f"The cached file {self.cache_path} cannot be read.")
        return None

    def write_cache(self, content: bytes) -> None:
        """Store `content` atomically, and world-readable so that a class can share it."""
        self._make_cache_directory()
        try:
            files.write(self.cache_path, content, is_ours=lambda _: True, mode=0o644)
        except CourseError:
            # Windows cannot replace a file that another kernel has just fetched and is reading.
            if self.read_cache() != content:
                raise

    def _make_cache_directory(self) -> None:
        try:
            self.cache_path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CourseError(f"Could not create the cache directory: {error}") from error

    def _download(self) -> bytes:
        url = self.get_url()
        self._make_cache_directory()
        with files.draft_of(self.cache_path) as draft:
            draft.touch()  # a read-only cache fails here, before any network timeout
            download(url, draft, f"Downloading {self.dataset}")
            content = self.convert_to_cache(draft.read_bytes())
        if content is None:
            raise CourseError(f"The download from {url} has the wrong checksum. {MISMATCH_CAUSES}")
        self.write_cache(content)
        return content

    def _download_with_backoff(self) -> bytes:
        failure_path = self.cache_path.with_name(f"{self.name}.failed")
        with suppress(OSError):  # no failure is recorded
            age_seconds = time.time() - failure_path.stat().st_mtime
            url, _, reason = failure_path.read_text("utf-8").partition("\n")
            if age_seconds < BACKOFF_SECONDS and url == self.get_url():
                raise CourseError(f"{reason} That was within the last hour.")
        start = time.monotonic()
        try:
            return self._download()
        except CourseError as error:
            # By elapsed time, since a slow failure has many forms: a stall, a reset, a DNS error.
            if time.monotonic() - start > SLOW_FAILURE_SECONDS:
                with suppress(CourseError):  # the disk may be full
                    files.write(failure_path, f"{self.get_url()}\n{error}", is_ours=lambda _: True)
            raise
