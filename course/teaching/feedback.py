"""The notes that marking writes for the students."""

from pathlib import Path

from course._plumbing import files
from course.teaching.homework import label_of
from course.teaching.mark_sheet import PLATFORM_ID, Row


class Feedback:
    """A note for each student and assignment, on their latest file. Other notes go to `earlier`."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._modified_times: dict[Path, float] = {}

    def write(self, row: Row, submitted_path: Path, paragraphs: list[str]) -> None:
        """Write the note on the file `submitted_path`, which has `row` in the mark sheet."""
        self.directory.mkdir(exist_ok=True)
        student, number = row["student"], row["assignment"]
        label = "_".join(filter(None, [label_of(student), row[PLATFORM_ID]]))
        path = self.directory / f"homework_{number}_{label}.txt"
        title = f"Homework {number}: {student}\nFile: {submitted_path.name} ({row['version']})"
        content = ("\n\n".join([title, *paragraphs]) + "\n").encode(errors="replace")
        modified_time = submitted_path.stat().st_mtime
        # Files come in the order of their names, which puts "work (1).ipynb" before "work.ipynb".
        if modified_time < self._modified_times.get(path, modified_time):
            files.write(self._get_earlier_path(path), content)
            return
        self._modified_times[path] = modified_time
        if path.exists() and content in path.read_bytes():
            return
        # Moved, since the instructor may have added to them. Older releases wrote the _again ones.
        for stale_path in [path, *self.directory.glob(f"{path.stem}_again_*.txt")]:
            if stale_path.exists():
                stale_path.rename(self._get_earlier_path(path))
        files.write(path, content)

    def _get_earlier_path(self, path: Path) -> Path:
        (self.directory / "earlier").mkdir(exist_ok=True)
        return files.spare_name(self.directory / "earlier" / path.name, "earlier")
