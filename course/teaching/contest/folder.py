"""A contest's folder: `handout` is for the students, `entries` from them, and `sealed` is not."""

import secrets
from dataclasses import dataclass, field
from importlib.resources import files as package_files
from pathlib import Path

import pandas as pd

from course._plumbing import files
from course._plumbing.pages import render
from course._plumbing.spreadsheets import with_row
from course.errors import CourseError
from course.teaching.contest import stored
from course.teaching.contest.entries import Entries, read_entries
from course.teaching.contest.rivals import rivals
from course.teaching.contest.standings import fate_of_the_leader, result_marks, standings
from course.teaching.contest.task import draw
from course.teaching.originals import as_text, from_markdown

SEED, ANSWERS = Path("sealed/seed.txt"), Path("sealed/answers.npz")
DATA, STARTER = Path("handout/data.npz"), Path("handout/project.ipynb")
#: The source is open, so whoever guesses the seed has the answers.
SHORTEST_SEED, FEWEST_LETTERS = 20, 8
#: Marks the public page as one that the next scoring may replace.
GENERATOR = b'<meta name="generator" content="course contest">'


def new(folder: str | Path, seed: str | None = None) -> None:
    """Make a contest, from a random seed unless one is given. One that is there is kept."""
    folder = Path(folder)
    seed = _settled_seed(folder, seed)
    for part in ("handout", "entries"):
        (folder / part).mkdir(exist_ok=True)
    data, answers = draw(seed)
    contents = {
        DATA: lambda: stored.packed_handout(data),
        STARTER: _starter,
        ANSWERS: lambda: stored.packed_answers(answers, rivals(data, answers.structure)),
    }
    for path, content in contents.items():
        if not (folder / path).exists():
            files.write(folder / path, content())


def _settled_seed(folder: Path, seed: str | None) -> str:
    if (folder / SEED).exists():
        kept = (folder / SEED).read_text("utf-8-sig").strip()
        if seed is not None and str(seed).strip() != kept:
            raise CourseError(f"{folder} holds a contest from another seed. Name a new folder.")
        return kept
    if any((folder / path).exists() for path in (DATA, ANSWERS)):
        raise CourseError(f"{folder} holds a contest, but not its {SEED}. Name a new folder.")
    seed = secrets.token_hex(16) if seed is None else str(seed).strip()
    if len(seed) < SHORTEST_SEED or len(set(seed)) < FEWEST_LETTERS:
        raise CourseError(
            "A student could guess that seed, and so work out the answers. Give a secret phrase of "
            f"{SHORTEST_SEED} characters or more, or give none, for a random one."
        )
    (folder / SEED).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    files.write(folder / SEED, f"{seed}\n")
    return seed


def _starter() -> bytes:
    text = package_files("course").joinpath("templates/project.md").read_text("utf-8")
    return as_text(from_markdown(text)).encode()


@dataclass(repr=False)
class Result:
    """`table` is from `standings`, and `refused` gives the reason for each file with no score.

    `notes` says which of a student's attempts counts.
    """

    heading: str
    table: pd.DataFrame
    refused: dict[str, str]
    story: list[str]
    notes: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        lines = [self.heading, "  place    MAE  95% interval    against the median"]
        for row in self.table.itertuples():
            name = row.name if row.is_entry else f"({row.name})"
            interval = f"{row.low:.3f} to {row.high:.3f}"
            lines.append(f"{row.place:>7}  {row.mae:.3f}  {interval}  {row.verdict:<19}  {name}")
        lines += [f"Not scored: {name}: {reason}" for name, reason in self.refused.items()]
        return _printable("\n".join([*lines, *self.notes, *self.story]))


def score(folder: str | Path, final: bool = False, allow_unscored: bool = False) -> Result:
    """Score the entries on the public part of the test or, once, on the private part.

    Unless `allow_unscored` is set, the private part stays sealed while a student has no score.
    """
    folder = Path(folder)
    answers, rivals = stored.load_answers(folder / ANSWERS)
    entries = read_entries(folder / "entries", answers.ids)
    if final and not entries.predictions:
        raise CourseError(f"No entry in {folder / 'entries'} has a score. The test stays sealed.")
    if final and not allow_unscored and not (folder / "final.html").exists():
        _require_all_scored(entries)
    public = standings(answers.targets, answers.is_public, rivals, entries.predictions)
    if not final:
        heading = f"The public part: {answers.is_public.sum():,} examples"
        result = Result(heading, public, entries.refused, [], entries.notes)
        files.write(folder / "public.html", _page(result), is_ours=lambda old: GENERATOR in old)
        return result

    private = standings(answers.targets, ~answers.is_public, rivals, entries.predictions)
    private[["public_mae", "public_position"]] = public[["mae", "position"]]
    private["marks"] = result_marks(private)
    story = [f"The task was {answers.structure}.", fate_of_the_leader(public, private)]
    heading = f"The private part: {(~answers.is_public).sum():,} examples"
    result = Result(heading, private, entries.refused, list(filter(None, story)), entries.notes)
    sheet = _format_sheet(result, entries.student_ids)
    _write_once({folder / "final.html": _page(result), folder / "final.csv": sheet})
    return result


def _require_all_scored(entries: Entries) -> None:
    if entries.unscored_students:
        lines = [
            f"The test stays sealed. These have no score: {'; '.join(entries.unscored_students)}.",
            *(f"  {name}: {reason}" for name, reason in entries.refused.items()),
            "Correct their files, or add --allow-unscored to open the test without them.",
        ]
        raise CourseError(_printable("\n".join(lines)))


def _write_once(contents: dict[Path, str]) -> None:
    try:
        for path, text in contents.items():
            files.require_free(path, text.encode().__eq__)
    except CourseError:
        raise CourseError(
            f"The private part has been scored, and {path} has the result. Scoring it again would "
            "make it a second public part. To put a mistake right, move final.html and final.csv."
        ) from None
    files.write_all(contents)


def _page(result: Result) -> str:
    # The axis ends a little beyond our own worst, so that a wild entry cannot squash the rest.
    end = round(0.15 + result.table["high"][~result.table["is_entry"]].max(), 1)
    rows = result.table.to_dict("records")
    return _printable(render("contest.html", result=result, rows=rows, end=end))


def _format_sheet(result: Result, student_ids: dict[str, str]) -> str:
    """Return final.csv. It has the column of platform ids only if there are any."""
    header = ["name", "kind", "private MAE", "public MAE", "marks for the result"]
    rows: list[list[str | float]] = []
    for row in result.table.itertuples():
        kind, marks = ("entry", row.marks) if row.is_entry else ("rival", "")
        rows.append([row.name, kind, round(row.mae, 4), round(row.public_mae, 4), marks])
    rows += [[name, f"Not scored. {why}", "", "", ""] for name, why in result.refused.items()]
    if student_ids:
        header.insert(1, "platform id")
        rows = [[name, student_ids.get(str(name), ""), *cells] for name, *cells in rows]
    sheet = f"{','.join(header)}\r\n".encode("utf-8-sig")
    for row in rows:
        sheet = with_row(sheet, row, ",")
    return sheet.decode()


def _printable(text: str) -> str:
    """A file's name from an old archive may hold bytes that are no letters."""
    return text.encode(errors="replace").decode()
