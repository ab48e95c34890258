"""Identifies the student and the attempt of each submitted file, for marking and for the contest.

A learning platform puts both into the names in its download. The Moodle patterns follow
``mod/assign/classes/downloader.php``, and the Canvas patterns ``lib/content_zipper.rb``.
Blackboard and Brightspace are closed source, so theirs follow public examples of downloads.
"""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pandas as pd

from course._plumbing.spreadsheets import decode_text

MOODLE, BRIGHTSPACE, BLACKBOARD, CANVAS = "Moodle", "Brightspace", "Blackboard", "Canvas"
#: An anonymous id is not the user id by which a Canvas gradebook knows the student.
CANVAS_ANONYMOUS = "Canvas, anonymous"
_CANVAS_PATTERN = (
    r"(?!homework_\d_)"  # our own homework_1_12345_678.ipynb
    r"(?:(?=(?:LATE_)?\d+_\d{6})|(?P<name>[^\sA-Z.]*?)_)"  # the name may be absent or empty
    r"(?P<late>LATE_)?(?!20\d{6}_\d{4}(?:\d\d)?_)"  # a timestamp, as in ada_20270110_1530_a.csv
    r"(?P<id>[1-9]\d*)_(?:(?P<attempt>[1-9]\d{3,})_(?P<file>.+)|(?:text|link)\.html)"
)
#: Each matches one whole component of a path. The most distinctive come first.
NAME_PATTERNS = {
    MOODLE: r"(?:Participant|(?P<name>.+?))_(?P<id>\d+)_assignsubmission_.+",
    BRIGHTSPACE: r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<attempt>.*?\d{4}.*?)(?: - .+)?",
    # The word before the time is "attempt" in the platform's language.
    BLACKBOARD: r"[^_]+_(?P<id>.+?)_[^\W\d_]+_(?P<attempt>\d{4}(?:-\d\d){5})(?:_.+|\.txt)",
    CANVAS_ANONYMOUS: (
        r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z\d]{5})_(?:(?P<attempt>\d+)_(?P<file>.+)|\w+\.html)"
    ),
    CANVAS: _CANVAS_PATTERN,
}
#: Canvas numbers files, not attempts. Files with numbers this close may be of one submission.
MAX_CANVAS_UPLOAD_GAP = 100
BLACKBOARD_RECEIPT = re.compile(r".+_\d{4}(-\d\d){5}\.txt")
#: Hidden files, Office's lock files, and what macOS and Windows add to a directory.
SYSTEM_FILE = re.compile(r"\.(?!csv$|ipynb$).*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini")
MAX_FILE_BYTES = 50_000_000
ARCHIVE_SUFFIXES = {".zip", ".7z", ".rar", ".gz", ".tgz", ".tar"}
ARCHIVE_MESSAGE = "is an archive. Unpack it into a directory of the same name."


class Origin(NamedTuple):
    """What a download says about a file. Every field is empty for a file from no platform.

    `student_name` is also empty under anonymous marking. A later attempt has a higher `attempt`,
    which is None if the download does not order attempts. `is_late` and `upload_name`, the
    file's own name without the "-1" of a second upload, come from Canvas alone.
    """

    platform: str = ""
    student_id: str = ""
    student_name: str = ""
    attempt: int | None = None
    is_late: bool = False
    upload_name: str = ""

    @property
    def display_name(self) -> str:
        return self.student_name or (self.student_id and f"Participant {self.student_id}")

    def has_name(self, name: str) -> bool:
        """Return whether `name`, which may end with an id in parentheses, is `student_name`.

        Canvas writes Ada Lovelace as lovelaceada, so only the letters are compared, in any order.
        """
        return bool(self.student_name) and _sort_letters(self.student_name) == _sort_letters(name)

    def replaces(self, other: Origin) -> bool:
        """Return whether this is certainly a later attempt than `other`, of the same student."""
        if self.attempt is None or other.attempt is None or self.attempt <= other.attempt:
            return False
        return (
            self.attempt - other.attempt > MAX_CANVAS_UPLOAD_GAP
            or self.is_late != other.is_late
            or self.upload_name == other.upload_name
        )


class SubmittedFile(NamedTuple):
    path: Path
    origin: Origin

    @property
    def download_directory(self) -> Path | None:
        """The directory into which the platform's download was unpacked, if it is from one."""
        for path in [self.path, *self.path.parents] if self.origin.platform else []:
            if parse_origin(path.name).platform == self.origin.platform:
                return path.parent
        return None


@cache
def parse_origin(path: str, platforms: tuple[str, ...] = tuple(NAME_PATTERNS)) -> Origin:
    """Return what the components of the POSIX `path` say about its student and attempt.

    >>> parse_origin("lovelaceada_LATE_70101_5550342_final-1.csv")[:]
    ('Canvas', '70101', 'lovelaceada', 5550342, True, 'final.csv')
    """
    # Unpacking an archive may decompose accented letters, or leave bytes that are no letters.
    path = unicodedata.normalize("NFC", path).encode(errors="replace").decode()
    for platform in platforms:
        for component in reversed(PurePosixPath(path).parts):
            if match := re.fullmatch(NAME_PATTERNS[platform], component):
                fields = match.groupdict(default="")
                name = fields["id"] if platform == BLACKBOARD else fields.get("name", "")
                attempt, is_late = _parse_attempt(platform, fields), bool(fields.get("late"))
                upload_name = re.sub(r"(-\d+| ?\(\d+\))+(?=\.\w+$|$)", "", fields.get("file", ""))
                return Origin(platform, fields["id"], name, attempt, is_late, upload_name)
    return Origin()


def _parse_attempt(platform: str, fields: dict[str, str]) -> int | None:
    """Return Canvas' upload number, or a time as a number. None if there is neither."""
    text = fields.get("attempt", "")
    if platform != BRIGHTSPACE:
        return int(text.replace("-", "")) if text else None
    # The time has lost its colon, as in "Dec 5, 2024 1149 AM". 01-02-2024 could be either month.
    match = re.fullmatch(r"(.*[A-Za-z]{3}.*\d{4},?) (\d\d?)[:_]?(\d\d)( [AP]M)?", text, re.I)
    time = pd.to_datetime(match.expand(r"\1 \2:\3\4"), errors="coerce") if match else pd.NaT
    return None if pd.isna(time) else int(time.strftime("%Y%m%d%H%M"))


def find_submitted_files(source: Path) -> list[SubmittedFile]:
    """Return the file `source`, or the students' files under that directory, sorted by path.

    The platform's own files are omitted, except a receipt that is all that a student has.
    """
    root = source.parent if source.is_file() else source
    # A course's directory, such as cs_101_2027_spring, could pass for a name from Canvas.
    root_origin = parse_origin(root.resolve().as_posix(), (MOODLE, BRIGHTSPACE, BLACKBOARD))
    submitted = []
    for path in [source] if source.is_file() else sorted(source.rglob("*")):
        relative_path = path.relative_to(root)
        if path.is_file() and not any(map(SYSTEM_FILE.fullmatch, relative_path.parts)):
            origin = root_origin if root_origin.platform else parse_origin(relative_path.as_posix())
            submitted.append(SubmittedFile(path, origin))
    return _omit_platform_files(_apply_receipts(submitted))


def _apply_receipts(submitted: list[SubmittedFile]) -> list[SubmittedFile]:
    """Take each Blackboard student's name and exact username from a receipt beside their files.

    The name of a file does not show where the assignment's title ends and the username starts.
    """
    students = {}
    for directory in {file.path.parent for file in submitted if file.origin.platform == BLACKBOARD}:
        for receipt in filter(_is_receipt, directory.iterdir()):
            with receipt.open("rb") as stream:
                first_line = decode_text(stream.readline(1000))[0].strip()
            parsed_id = parse_origin(receipt.name).student_id
            match = re.fullmatch(r"[^:]+: (.+) \((.+)\)", first_line)
            if match and parsed_id.endswith(match[2]):
                students[BLACKBOARD, parsed_id] = match[2], match[1]
    identified = []
    for path, origin in submitted:
        if student := students.get((origin.platform, origin.student_id)):
            origin = origin._replace(student_id=student[0], student_name=student[1])
        identified.append(SubmittedFile(path, origin))
    return identified


def _is_receipt(path: Path) -> bool:
    is_from_blackboard = parse_origin(path.name).platform == BLACKBOARD
    return is_from_blackboard and bool(BLACKBOARD_RECEIPT.fullmatch(path.name))


def _omit_platform_files(submitted: list[SubmittedFile]) -> list[SubmittedFile]:
    """Omit Blackboard's receipts, and the index.html beside Brightspace's submissions."""
    students_with_work = {origin.student_id for path, origin in submitted if not _is_receipt(path)}
    index_pages = {
        directory / "index.html"
        for path, origin in submitted
        if origin.platform == BRIGHTSPACE
        for directory in path.parents
    }
    return [
        SubmittedFile(path, origin)
        for path, origin in submitted
        if not (_is_receipt(path) and origin.student_id in students_with_work)
        and (origin.platform or path not in index_pages)
    ]


def compute_version(path: Path) -> str:
    """Return a checksum of the file, or of its size if it is too large or cannot be read."""
    size = path.stat().st_size
    try:
        content = path.read_bytes() if size <= MAX_FILE_BYTES else str(size).encode()
    except OSError:
        content = str(size).encode()
    return "v" + hashlib.sha256(content).hexdigest()[:8]


def select_latest[Item](items: Sequence[Item], get_origin: Callable[[Item], Origin]) -> list[Item]:
    """Return those of one student's `items` that no later attempt is known to replace."""
    origins = list(map(get_origin, items))
    return [
        item for item in items if not any(origin.replaces(get_origin(item)) for origin in origins)
    ]


def make_unique_names(names: Sequence[str], student_ids: Sequence[str]) -> list[str]:
    """Return `names`, with the student's id, if there is one, after each name that is repeated.

    >>> make_unique_names(["Ada", "Bo", "bo"], ["1", "2", "3"])
    ['Ada', 'Bo (2)', 'bo (3)']
    """
    counts = Counter(map(normalize_name, names))
    return [
        f"{name} ({student_id})" if student_id and counts[normalize_name(name)] > 1 else name
        for name, student_id in zip(names, student_ids, strict=True)
    ]


@cache
def _sort_letters(name: str) -> list[str]:
    return sorted(filter(str.isalnum, normalize_name(re.sub(r" \(.*\)$", "", name))))


@cache
def normalize_name(name: str) -> str:
    """Return the form in which two spellings of one name are equal.

    >>> normalize_name("LOVELACE,  Ada") == normalize_name("Ada Lovelace")
    True
    """
    last_name, _, first_names = name.partition(",")
    return unicodedata.normalize("NFC", " ".join(f"{first_names} {last_name}".casefold().split()))
