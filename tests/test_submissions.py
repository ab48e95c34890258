"""Each file of a download belongs to one student, and each student's latest attempt is marked."""

import shutil
from pathlib import Path

import nbformat
import pytest

from course.teaching import homework, marking
from course.teaching.kernel import Execution
from course.teaching.mark_sheet import COLUMNS
from course.teaching.submissions import (
    MAX_FILE_BYTES,
    Origin,
    compute_version,
    find_submitted_files,
    parse_origin,
)
from tests.test_marking import CYCLES, RIGHT, rows_of, submit_bare


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("Ada Lovelace_123_assignsubmission_file/a/b.csv", ("Moodle", "123", "Ada Lovelace")),
        (
            "week 1/Zoe\u0308 Li_5_assignsubmission_file_/x_12_34567_y.csv",
            ("Moodle", "5", "Zoë Li"),
        ),
        ("Participant_123_assignsubmission_file/a.csv", ("Moodle", "123", "")),
        ("Ada_12_assignsubmission_file_Ada Lovelace.csv", ("Moodle", "12", "Ada")),
        ("lovelaceada_70101_5550342_hw_1_2_a.ipynb", ("Canvas", "70101", "lovelaceada", 5550342)),
        ("王伟_LATE_70101_5550342_hw/a.ipynb", ("Canvas", "70101", "王伟", 5550342)),
        ("li_bo_20270110_123456789_a.csv", ("Canvas", "20270110", "li_bo", 123456789)),
        ("_70104_6000700_李明.csv", ("Canvas", "70104", "", 6000700)),
        ("LATE_70104_6000700_2027_a.csv", ("Canvas", "70104", "", 6000700)),
        ("Zo\udceb_5_assignsubmission_file/a.csv", ("Moodle", "5", "Zo?")),
        ("2027_1210_ada.csv", ()),
        ("lovelaceada_70101_text.html", ("Canvas", "70101", "lovelaceada")),
        ("LATE_anon_aB3dE_5550342_a.csv", ("Canvas, anonymous", "aB3dE", "", 5550342)),
        ("anon_12345_5550342_a.csv", ("Canvas, anonymous", "12345", "", 5550342)),
        (
            "Homework 1_ada_attempt_2027-01-09-13-05-59_a.ipynb",
            ("Blackboard", "ada", "ada", 20270109130559),
        ),
        (
            "hw_20001234_poging_2027-01-09-13-05-59.txt",
            ("Blackboard", "20001234", "20001234", 20270109130559),
        ),
        (
            "271-442 - Ada Byron-King - Dec 5, 2026 1205 AM - a - b.csv",
            ("Brightspace", "271", "Ada Byron-King", 202612050005),
        ),
        (
            "271-442 - Ada King- 14 October, 2026 320 PM/a.csv",
            ("Brightspace", "271", "Ada King", 202610141520),
        ),
        ("271-442 - Ada - 5 Dec 2026 0905/a.csv", ("Brightspace", "271", "Ada", 202612050905)),
        ("271-442 - Ada - 01-02-2026 0905/a.csv", ("Brightspace", "271", "Ada")),
        ("271-442 - Ada - 5 janvier 2026 0905/a.csv", ("Brightspace", "271", "Ada")),
        ("12345_67890/homework_1_12345_67890.ipynb", ()),
        ("ada_2027_01_10.csv", ()),
        ("ada_20270110_1530_final.csv", ()),
        ("lstm_32_64_final.csv", ()),
        ("ada_final_run_2027-01-09-13-05-59.csv", ()),
    ],
)
def test_parse_origin_reads_each_platforms_names_and_no_other(path, expected):
    assert parse_origin(path)[:4] == Origin(*expected)[:4]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("bo_1_5001_other.csv", False),
        ("bo_1_4000_work.csv", False),
        ("bo_1_5001_work-1.csv", True),
        ("bo_1_5001_work (2)-1.csv", True),
        ("bo_LATE_1_5001_other.csv", True),
        ("bo_1_6000_other.csv", True),
    ],
)
def test_canvas_files_that_may_be_one_submission_do_not_replace_each_other(later, expected):
    assert parse_origin(later).replaces(parse_origin("bo_1_5000_work.csv")) == expected


def test_a_course_directory_is_not_taken_for_a_student_and_system_files_are_omitted(tmp_path):
    source = tmp_path / "cs_101_202710_spring"
    for name in ["a.ipynb", "__MACOSX/a.ipynb", "~$a.docx", "b/Thumbs.db", "index.html"]:
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).touch()
    assert find_submitted_files(source) == [
        (source / "a.ipynb", Origin()),
        (source / "index.html", Origin()),
    ]


@pytest.fixture
def mark(course, tmp_path):
    """Return a function that marks a path under `tmp_path`, and returns the rows and the output."""

    def run(source="download"):
        code, output, _ = course("mark", tmp_path / source, "--out", tmp_path / "marks.csv")
        assert code == 0
        return rows_of(tmp_path / "marks.csv"), output

    return run


@pytest.fixture
def skip_kernels(monkeypatch):
    """For tests of who gets a row, in which the marks do not matter."""
    monkeypatch.setattr(marking.HomeworkNotebook, "execute", lambda *_: Execution())
    cells = {"part 1": 2, "notes": ""}
    monkeypatch.setattr(marking.HomeworkNotebook, "mark", lambda *_: (dict(cells), []))


@pytest.fixture
def submit(tmp_path):
    """Return a function that writes a student's notebook, or `text`, under tmp_path/download."""

    def write(relative_path, student="Ada Lovelace", *cells, text=None):
        path = tmp_path / "download" / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            submit_bare(path.parent, student, *cells, name=path.name)
        else:
            path.write_text(text, "utf-8")
        return path

    return write


def test_a_canvas_download_ends_as_one_importable_mark_for_each_student(
    course, mark, submit, tmp_path
):
    submit("lovelaceada_70101_5550001_hw.ipynb", "Ada Lovelace", RIGHT)
    submit("lovelaceada_LATE_70101_5550342_hw-1.ipynb", "Ada Lovelace", CYCLES)
    submit("lovelaceada_LATE_70101_5550343_hw.pdf", text="%PDF-1.7")
    submit("wangwei_70102_5550002_hw.ipynb", "Wei Wang", RIGHT)
    rows, output = mark()
    assert [(row["student"], row["platform id"], row["automatic total"]) for row in rows] == [
        ("Ada Lovelace", "70101", ""),
        ("Ada Lovelace", "70101", "2"),
        ("lovelaceada", "70101", ""),
        ("Wei Wang", "70102", "6"),
    ]
    assert "a later attempt counts, download/lovelaceada_LATE_70101_5550342" in rows[0]["notes"]
    assert "Earlier attempts: 1." in output and len(list(tmp_path.glob("*-feedback/*"))) == 2

    sheet = tmp_path / "marks.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b",2,,", b",2,3.5,").replace(b",6,,", b",6,4,"))
    (roster := tmp_path / "export.csv").write_text(
        'Student,ID,Section\n"Lovelace, Ada",70101,A\n"Wang, Wei",70102,A\n'
    )
    assert course("gradebook", sheet, "--roster", roster)[0] == 0
    imported = {row["ID"]: row["Homework 1"] for row in rows_of(tmp_path / "marks-gradebook.csv")}
    assert imported == {"": "10", "70101": "5.5", "70102": "10"}


@pytest.mark.usefixtures("skip_kernels")
class TestRows:
    def test_anonymous_participants_and_namesakes_stay_apart(self, mark, submit, tmp_path):
        submit("Participant_1_assignsubmission_file/a.ipynb", "Wei Wang")
        submit("Participant_2_assignsubmission_file/a.ipynb", "Wei Wang")
        submit("Participant_3_assignsubmission_file/a.ipynb", text="{")
        rows, _ = mark()
        assert [(row["student"], row["platform id"], row["assignment"]) for row in rows] == [
            ("Wei Wang", "1", "1"),
            ("Wei Wang", "2", "1"),
            ("Participant 3", "3", "1"),
        ]
        assert "another platform id" in rows[1]["notes"] and "same student" not in rows[1]["notes"]
        assert len(list(tmp_path.glob("*-feedback/*.txt"))) == 2

    def test_a_classmates_notebook_is_in_the_row_of_who_handed_it_in(self, mark, submit):
        original = submit("Ada Lovelace_1_assignsubmission_file/a.ipynb")
        mark()
        shutil.copy(original, submit("Bo Li_2_assignsubmission_file/a.ipynb"))
        (_, copied), _ = mark("download/Bo Li_2_assignsubmission_file/a.ipynb")
        assert (copied["student"], copied["platform id"]) == ("Bo Li", "2")
        assert "handed out to Ada Lovelace" in copied["notes"] and "identical" in copied["notes"]

    @pytest.mark.parametrize("first", ["a.ipynb", "Ada/a.ipynb"])
    @pytest.mark.parametrize(
        ("late", "source"),
        [
            ("download/Bo/a.ipynb", "download"),
            ("download/Bo/a.ipynb", "download/Bo/a.ipynb"),
            ("late/a.ipynb", "late"),
            ("late/Bo/a.ipynb", "late"),
        ],
    )
    def test_an_identical_file_in_another_directory_gets_one_row(
        self, mark, submit, tmp_path, first, late, source
    ):
        original = submit(first)
        mark()
        (tmp_path / late).parent.mkdir(parents=True)
        shutil.copy(original, tmp_path / late)
        for again in [source, source, "download", late, original]:
            assert [row["file"] for row in mark(again)[0]] == [f"download/{first}", late]

    def test_a_sheet_of_an_earlier_release_gains_only_the_late_row(self, mark, submit, tmp_path):
        original = submit("Ada_1_assignsubmission_file/a.ipynb")
        plain = submit("Cy/a.ipynb", "Cy")
        lines = [",".join(COLUMNS)] + [
            f"x,1,{path.parent.name}/a.ipynb,2,2,2,6,3,,,{compute_version(path)}"
            for path in (original, plain)
        ]
        (tmp_path / "marks.csv").write_text(before := "\n".join(lines) + "\n", "utf-8")
        shutil.copy(original, submit("Bo_2_assignsubmission_file/a.ipynb"))
        shutil.copy(plain, submit("Di/a.ipynb"))
        rows, _ = mark()
        assert [Path(row["file"]).parent.name[:2] for row in rows] == ["Ad", "Cy", "Bo", "Di"]
        assert (tmp_path / "marks.csv").read_text("utf-8-sig").startswith(before)

    def test_a_renamed_directory_or_a_second_download_adds_no_row(self, mark, submit, tmp_path):
        submit("Ada/a.ipynb")
        submit("libo_70102_5550002_a.ipynb", "Bo Li")
        mark()
        (tmp_path / "download").rename(tmp_path / "week 1")
        assert "Marked before: 2" in mark("week 1")[1]
        shutil.copytree(tmp_path / "week 1", tmp_path / "download")
        assert len(mark("week 1/libo_70102_5550002_a.ipynb")[0]) == 2

    def test_blackboard_attempts_are_ordered_across_runs_and_receipts_get_no_row(
        self, mark, submit
    ):
        def submit_attempt(day):
            prefix = f"Homework_1_ada_l_attempt_2027-01-{day}-09-00-00"
            submit(f"{prefix}.txt", text="Name: Ada Lovelace (ada_l)\r\nAssignment: Homework_1")
            submit(f"{prefix}_a.ipynb")
            return mark()[0]

        *_, rows = map(submit_attempt, [11, 12, 10])
        assert [(row["platform id"], row["part 1"]) for row in rows] == [
            ("ada_l", "2"),
            ("ada_l", "2"),
            ("ada_l", ""),
        ]
        assert "counts instead of" in rows[1]["notes"] and "01-12-09" in rows[2]["notes"]

    def test_a_notebook_of_another_assignment_than_its_download_gets_a_note(self, mark, submit):
        for path in ["1/ada_1_5001_a.ipynb", "1/bo_2_5002_a.ipynb"]:
            submit(path)
        for path in ["1/cy_3_5003_a.ipynb", "2/cy_3_6003_a.ipynb"]:
            nbformat.write(homework.assignment_for("Cy", 2), submit(path))
        assert ["wrong file" in row["notes"] for row in mark()[0]] == [False, False, True, False]

    def test_a_file_over_the_size_limit_gets_a_row_without_being_read(self, mark, submit):
        submit("a.ipynb")
        with submit("libo_70102_5550002_talk.mp4", text="").open("wb") as video:
            video.truncate(MAX_FILE_BYTES + 1_000_000)
        (notebook, video), _ = mark()
        assert notebook["part 1"] == "2" and video["platform id"] == "70102"
        assert "51.0 MB, and the limit is 50 MB" in video["notes"] and len(mark()[0]) == 2
