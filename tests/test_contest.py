"""The final project: the task, the entries, the places and the pages."""

import csv
import io
import runpy
import shutil
from pathlib import Path

import jupytext
import numpy as np
import pytest
from bs4 import BeautifulSoup

from course.errors import CourseError
from course.scoreboard.rounding import remove_rounding_noise
from course.teaching import contest
from course.teaching.contest import rivals, stored, task
from course.teaching.contest.entries import read_entry
from course.teaching.contest.standings import (
    compare_all_pairs,
    compute_rank_ranges,
    result_marks,
    standings,
)
from course.uncertainty import compute_paired_interval

SEED = "a phrase that only the tests know"
IDS, VALUES = np.array(["x0000012e", "x000001e5", "xdec00001"]), [0.25, -1.234567, 2]
CLEAN = "id,prediction\nx0000012e,0.250000\nx000001e5,-1.234567\nxdec00001,2.000000\n"
#: CLEAN, as LibreOffice Calc 7.4 saved it. The CSV is from a German locale.
SAVED = Path(__file__).with_name("contest_files")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    contest.new(folder := tmp_path_factory.mktemp("contest"), SEED)
    return folder


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path / "contest")


@pytest.fixture(scope="module")
def data(made):
    return contest.load(made / "handout/data.npz")


@pytest.fixture(scope="module")
def answers(made):
    return stored.load_answers(made / "sealed/answers.npz")[0]


def rows_on(page):
    """Each entry's cells, by its name."""
    soup = BeautifulSoup(page.read_text("utf-8"), "html.parser")
    rows = [[cell.text.strip() for cell in row("td")] for row in soup.select("tr.entry")]
    return {row[1]: row for row in rows}


def test_the_handout_says_nothing_of_the_structure_or_the_answers(made, data, answers):
    assert {one.name for one in (made / "handout").iterdir()} == {"data.npz", "project.ipynb"}
    assert SEED not in (made / "handout/project.ipynb").read_text("utf-8")
    with np.load(made / "handout/data.npz") as arrays:
        assert [name for name in arrays if len(arrays[name]) == 2000] == ["test_inputs", "ids"]
    for structure in task.STRUCTURES:
        other, its_answers = contest.draw(SEED, structure)
        assert (other.test_inputs == data.test_inputs).all() and (other.ids == data.ids).all()
        is_same = np.allclose(its_answers.targets, answers.targets)
        assert is_same == (structure == answers.structure)


@pytest.mark.parametrize(
    ("structure", "shuffled", "unlinked"),
    [
        (task.MEMORY, False, True),
        (task.PATTERN, False, True),
        (task.SET, True, True),
        (task.GRAPH, True, False),
    ],
)
def test_each_structure_has_the_symmetries_that_students_are_told(structure, shuffled, unlinked):
    rng = np.random.default_rng(0)
    links, readings = (one[:50] for one in task._inputs(rng))
    order = rng.permutation(task.ITEMS)
    plain, after_shuffle, without_links = (
        task._rule(structure, *inputs, np.random.default_rng(1))
        for inputs in [
            (links, readings),
            (links[:, order][:, :, order], readings[:, order]),
            (0 * links, readings),
        ]
    )
    assert np.allclose(plain, after_shuffle) == shuffled
    assert np.allclose(plain, without_links) == unlinked


@pytest.mark.parametrize("structure", task.STRUCTURES)
def test_the_fitting_prior_wins_by_far_and_dense_does_not(structure):
    data, answers = contest.draw(f"a test of {structure}", structure)
    predictions = rivals.rivals(data, structure)
    errors = {name: np.abs(one - answers.targets).mean() for name, one in predictions.items()}
    assert errors[rivals.FITTING] < 0.6 * errors[rivals.MEDIAN]
    assert errors[rivals.DENSE] > 0.85 * errors[rivals.MEDIAN]


@pytest.mark.parametrize("seed", ["2027", "spring term", "a" * 30, ""])
def test_a_seed_that_could_be_guessed_is_refused(course, tmp_path, seed):
    code, _, error = course("contest", "new", tmp_path / "new", "--seed", seed)
    assert code == 2 and "guess" in error and not (tmp_path / "new").exists()


def test_without_a_seed_each_contest_is_another(tmp_path, monkeypatch):
    monkeypatch.setattr(rivals, "tuned", lambda data, *_: np.zeros(len(data.ids)))
    for name in "ab":
        contest.new(tmp_path / name)
    first, second = (contest.load(tmp_path / name / "handout/data.npz") for name in "ab")
    assert set(first.ids).isdisjoint(second.ids)


def test_making_it_again_keeps_what_is_there_and_adds_what_is_not(course, folder, data):
    (folder / "handout/project.ipynb").write_text("edited")
    (folder / "handout/data.npz").unlink()
    assert course("contest", "new", folder)[0] == 0
    assert (folder / "handout/project.ipynb").read_text() == "edited"
    assert (contest.load(folder / "handout/data.npz").train.targets == data.train.targets).all()
    assert course("contest", "new", folder, "--seed", SEED + "!")[0] == 2


def test_the_starter_notebook_runs_and_its_file_is_scored(folder, monkeypatch, answers):
    monkeypatch.chdir(folder / "handout")
    jupytext.write(jupytext.read("project.ipynb"), "project.py")
    with pytest.raises(CourseError, match="needs your name"):
        runpy.run_path("project.py")
    Path("named.py").write_text(Path("project.py").read_text().replace('name = ""', 'name = "Bo"'))
    runpy.run_path("named.py")
    shutil.copy("Bo.csv", folder / "entries")
    table = contest.score(folder).table.set_index("name")
    assert table.at["Bo", "mae"] == pytest.approx(np.abs(answers.targets[answers.is_public]).mean())


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace(".", ",") + ";\n;\n").encode(),
        'Prediction ,é,ID\n2,,XDEC00001\n"0,25",é,x0000012e\n\n-1.234567E+00,,x000001e5'.encode(
            "cp1252"
        ),
        ",id,prediction\n0,x0000012e,.25\n1,x000001e5,−1.234567\n2,xdec00001,2,\n".encode(),
    ],
)
def test_a_file_as_people_save_it_is_read(content, tmp_path):
    (tmp_path / "entry.csv").write_bytes(content)
    assert read_entry(tmp_path / "entry.csv", IDS).tolist() == VALUES


@pytest.mark.parametrize("name", ["libreoffice.xlsx", "libreoffice_german.csv"])
def test_a_file_that_libreoffice_saved_is_read(name):
    assert read_entry(SAVED / name, IDS).tolist() == VALUES


def test_a_damaged_workbook_is_read_rightly_or_refused(tmp_path):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(150):
        content = np.fromfile(SAVED / "libreoffice.xlsx", np.uint8)
        content[rng.integers(len(content), size=3)] = rng.integers(256, size=3)
        content.tofile(tmp_path / "entry.xlsx")
        try:
            assert read_entry(tmp_path / "entry.xlsx", IDS).tolist() == VALUES
        except CourseError:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("xdec00001,2.000000\n", "", "Missing ids: 1, such as 'xdec00001'"),
        ("2.000000\n", "2\nxdec00001,2\n", "Repeated ids: 1, such as 'xdec00001'"),
        ("2.000000\n", "2\nmean,0.3\n", "Foreign ids: 1, such as 'mean'"),
        ("\nx", "\ny", "another handout"),
        ("0.250000", "0,25", "more cells than the header"),
        ("0.250000", "", "x0000012e is no number: ''"),
        ("0.250000", "nan", "x0000012e is 'nan'"),
        ("0.250000", "1e300", "not from -100"),
        ("-1.234567", "-1.234.567", "no number: '-1.234.567'"),
        ("id,prediction\n", "", "no table"),
        ("prediction", "prediction,prediction", "once each"),
        (CLEAN, "", "may be empty"),
    ],
)
def test_a_faulty_file_gets_its_reason(old, new, reason, tmp_path):
    (tmp_path / "entry.csv").write_text(CLEAN.replace(old, new))
    with pytest.raises(CourseError, match=reason):
        read_entry(tmp_path / "entry.csv", IDS)


@pytest.mark.parametrize("bad", [np.zeros(200), np.zeros((3, 2000)), np.full(2000, np.nan), None])
def test_a_student_cannot_save_predictions_that_would_be_refused(bad, data, tmp_path):
    with pytest.raises(CourseError):
        contest.hand_in(data, bad, tmp_path / "me.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("count", [5, 60])
def test_equal_entries_are_seldom_told_apart_and_a_better_one_is(count):
    rng, splits = np.random.default_rng(count), 0
    for _ in range(100):
        errors = np.abs(rng.normal(size=200) + rng.normal(size=(count, 200)))
        best, worst = compute_rank_ranges(compare_all_pairs(errors))
        splits += (best > 1).any()
    assert splits <= 10  # five are expected
    errors[0] /= 3
    best, worst = compute_rank_ranges(compare_all_pairs(errors))
    assert worst[0] == 1 and (best[1:] >= 2).all()


@pytest.mark.parametrize("example_count", [12, 40, 200])
def test_compare_all_pairs_agrees_with_the_full_test_of_every_pair(example_count):
    rng = np.random.default_rng(example_count)
    scales = np.geomspace(0.1, 3, 25)[:, None]
    errors = np.abs(scales * rng.standard_t(3, (25, example_count))) + scales
    expected = [
        [
            compute_paired_interval(remove_rounding_noise(other - row, row), 0.05 / 300).verdict
            for other in errors
        ]
        for row in errors
    ]
    assert (compare_all_pairs(errors) == (np.array(expected) == "beats")).all()


def test_a_class_is_scored_in_public_and_then_once_in_private(course, folder, data, answers):
    noise, public = np.random.default_rng(0).normal(0, 0.3, (3, 2000)), answers.is_public
    handed_in = {
        "007": answers.targets + noise[0],
        "=1+1": answers.targets + noise[1],
        "the median": answers.targets + noise[2],
        "Zoë & {{ co }}": np.where(public, answers.targets + 0.95 * noise[0], 3),
    }
    for name, predictions in handed_in.items():
        contest.hand_in(data, predictions, folder / "entries" / f"{name}.csv")
    (folder / "entries/007.ipynb").write_text("raise SystemExit")
    (folder / "entries/broken.xlsx").write_bytes(b"PK\3\4 and no more")
    (folder / "entries/marked up.csv").write_text("id,prediction\n<b>,<i>\n" + data.ids[0] + ",1")

    code, said, _ = course("contest", "public", folder)
    assert code == 0 and answers.structure not in said + (folder / "public.html").read_text("utf-8")
    shown = rows_on(folder / "public.html")
    assert shown.keys() == handed_in.keys() and "–" in shown["=1+1"][0]
    assert "Not scored: broken.xlsx" in said and "007.ipynb" not in said
    assert "&lt;b&gt;" in (folder / "public.html").read_text("utf-8")

    code, said, error = course("contest", "final", folder)
    assert (code, said) == (2, "") and "broken; marked up." in error
    assert not list(folder.glob("final.*")) and answers.structure not in error

    code, said, _ = course("contest", "final", folder, "--allow-unscored")
    assert code == 0 and f"The task was {answers.structure}." in said
    final = rows_on(folder / "final.html")
    for name, predictions in handed_in.items():
        misses = np.abs(predictions - answers.targets)
        assert shown[name][2] == final[name][5] == f"{misses[public].mean():.3f}"
        mean, reach = misses[~public].mean(), 1.96 * misses[~public].std(ddof=1) / 1800**0.5
        assert final[name][2:4] == [f"{mean:.3f}", f"{mean - reach:.3f} to {mean + reach:.3f}"]
    assert final["Zoë & {{ co }}"][0] == "8" and final["Zoë & {{ co }}"][6].endswith("→ 4 ▼")
    sheet = list(csv.reader(io.StringIO((folder / "final.csv").read_text("utf-8-sig"))))
    assert {"'007", "'=1+1", "Zoë & {{ co }}", "broken.xlsx"} < {row[0] for row in sheet}

    page = (folder / "final.html").read_bytes()
    assert course("contest", "final", folder)[0] == 0  # nothing has changed
    contest.hand_in(data, answers.targets, folder / "entries/007.csv")
    code, said, error = course("contest", "final", folder)
    assert (code, said) == (2, "") and "has been scored" in error
    assert (folder / "final.html").read_bytes() == page


def test_each_student_counts_once_and_none_vanishes(folder, data, answers):
    off_by = {
        "Ann.csv": 0.1,
        "Ann (1).csv": 0.2,
        "Bo.csv": 0.1,
        "Bo(2).csv": 0.1,
        "Cy Lee_1234_assignsubmission_file_/predictions.csv": 0.3,
        "Di/project.ipynb": 0.1,
    }
    write_entries(folder, data, answers, off_by)
    result = contest.score(folder)
    assert get_entry_errors(result) == {"Bo": 0.1, "Cy Lee": 0.3}
    assert "Ann (1).csv, Ann.csv" in result.refused["Ann"] and "write-up" in result.refused["Di"]


def write_entries(folder, data, answers, contents):
    """Write each file under entries: text as it is, and a number as an entry with that MAE."""
    for relative_path, content in contents.items():
        path = folder / "entries" / relative_path
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, str):
            path.write_text(content, "utf-8")
        else:
            contest.hand_in(data, answers.targets + content, folder / "entry.csv")
            (folder / "entry.csv").rename(path)


def get_entry_errors(result):
    entries = result.table[result.table["is_entry"]]
    return dict(zip(entries["name"], entries["mae"].round(4), strict=True))


#: For each download: its files, and the MAE that each student must get.
DOWNLOADS = {
    "moodle anonymous": (
        {
            "Participant_123_assignsubmission_file/me.csv": 0.1,
            "Participant_124_assignsubmission_file/me.csv": 0.2,
            "Participant_124_assignsubmission_onlinetext/onlinetext.html": "<p>Hello",
        },
        {"Participant 123": 0.1, "Participant 124": 0.2},
    ),
    "moodle namesakes": (
        {
            "Wei Wang_7_assignsubmission_file/Wei Wang.csv": 0.1,
            "Wei Wang_8_assignsubmission_file/Wei Wang.csv": 0.2,
        },
        {"Wei Wang (7)": 0.1, "Wei Wang (8)": 0.2},
    ),
    "moodle flat": (
        {
            "Ada Lovelace_12_assignsubmission_file_Ada Lovelace.csv": 0.1,
            "Ada Lovelace_12_assignsubmission_file_project.ipynb": "{}",
        },
        {"Ada Lovelace": 0.1},
    ),
    "canvas": (
        {
            "lovelaceada_70101_5550001_first.csv": 0.1,
            "lovelaceada_LATE_70101_15550342_Ada-1.csv": 0.3,
            "lovelaceada_LATE_70101_15550343_project.ipynb": "{}",
            "lovelaceada_LATE_70101_15550344_notes.txt": "My write-up.",
            "wangwei_70102_5550002_Wei.txt": 0.2,
            "libo_70103_5550003_work.zip": "PK",
            "libo_70103_5550003_work/.csv": 0.4,
        },
        {"lovelaceada": 0.3, "wangwei": 0.2, "libo": 0.4},
    ),
    "blackboard": (
        {
            "Final_project_ada_l_attempt_2027-01-09-09-00-00.txt": "Name: Ada Lovelace (ada_l)\n",
            "Final_project_ada_l_attempt_2027-01-09-09-00-00_a.csv": 0.1,
            "Final_project_ada_l_attempt_2027-01-10-08-00-00_a.csv": 0.3,
            "Final_project_bo_l_attempt_2027-01-11-09-00-00.txt": "Name: Bo Li (bo_l)\n",
            "Final_project_bo_l_attempt_2027-01-11-09-00-00_b.csv": 0.2,
            "Final_project_bo_l_attempt_2027-01-11-09-00-00_report.pdf": "%PDF",
        },
        {"Ada Lovelace": 0.3, "Bo Li": 0.2},
    ),
    "brightspace": (
        {
            "index.html": "<html>",
            "271-442 - Ada Lovelace - Nov 30, 2026 1149 PM/a.csv": 0.1,
            "271-442 - Ada Lovelace - Dec 1, 2026 1205 AM/a.csv": 0.2,
            "271-442 - Ada Lovelace - Dec 1, 2026 905 AM/a.csv": 0.3,
            "271-442 - Ada Lovelace - Dec 1, 2026 105 PM/project.ipynb": "{}",
        },
        {"Ada Lovelace": 0.3},
    ),
}


@pytest.mark.parametrize("platform", DOWNLOADS)
def test_a_platforms_download_gives_one_score_for_each_student(folder, data, answers, platform):
    contents, expected = DOWNLOADS[platform]
    write_entries(folder, data, answers, contents)
    result = contest.score(folder, final=True)
    assert get_entry_errors(result) == expected and not result.refused
    assert ("attempts counts" in repr(result)) == (not platform.startswith("moodle"))
    rows = csv.DictReader(io.StringIO((folder / "final.csv").read_text("utf-8-sig")))
    ids = {row["platform id"] for row in rows if row["kind"] == "entry"}
    assert len(ids) == len(expected) and all(any(i in path for path in contents) for i in ids)


def test_no_student_is_scored_on_a_file_that_may_not_be_the_latest(folder, data, answers):
    contents = {
        "Bo.csv": 0.1,
        "Ada_12_assignsubmission_file_first.csv": 0.1,
        "Ada_12_assignsubmission_file_second.csv": 0.2,
        "wangwei_70102_5550002_first.csv": 0.1,
        "wangwei_70102_5560003_second.csv": "id,prediction\n",
        "download/lidi_70103_5550004_final.csv": 0.1,
        "download/lidi_70103_5550005_baseline.csv": 0.5,
        "download/ngeve_70104_5550006_first.csv": 0.1,
        "download/Eve Ng.csv": 0.2,
        "download/lifay_70105_5550007_work.zip": "PK",
        "Fay Li.csv": 0.3,
        "Project_cy_attempt_2027-01-09-09-00-00.txt": "Name: Cy Young (cy)\n",
    }
    write_entries(folder, data, answers, contents)
    assert get_entry_errors(contest.score(folder)) == {"Bo": 0.1, "lifay": 0.3}
    with pytest.raises(CourseError, match=r"no score: Ada; Cy Young; ngeve; lidi; wangwei\."):
        contest.score(folder, final=True)
    assert not list(folder.glob("final.*"))


def test_the_marks_for_the_result_follow_the_rubric(folder, data, answers):
    _, ours = stored.load_answers(folder / "sealed/answers.npz")
    median, fits = (
        np.abs(ours[name] - answers.targets)[~answers.is_public].mean()
        for name in (rivals.MEDIAN, rivals.FITTING)
    )
    errors = [1.49 * fits, 1.51 * fits, 0.74 * median, 0.76 * median, 0.995 * median, 2]
    for name, error in zip("abcdef", errors, strict=True):
        contest.hand_in(data, answers.targets + error, folder / f"entries/{name}.csv")
    contest.score(folder, final=True)
    sheet = csv.reader(io.StringIO((folder / "final.csv").read_text("utf-8-sig")))
    marks = {row[0]: row[-1] for row in sheet}
    assert "".join(marks[name] for name in "abcdef") == "322100"


@pytest.mark.parametrize("seed", range(12))
def test_rounded_median_and_starter_earn_no_mark(seed):
    rng = np.random.default_rng(seed)
    targets = rng.exponential(size=1800) - 0.7
    median = np.full(1800, np.median(rng.exponential(size=400) - 0.7))
    # The reference network has failed, so its threshold for 3 marks is above the median's MAE.
    references = {rivals.MEDIAN: median, rivals.FITTING: median + 0.1}
    entries = {"rounded": median.round(6), "starter": 0 * median}
    table = standings(targets, np.ones(1800, bool), references, entries)
    assert not result_marks(table)[table["is_entry"]].any()
    rows = table.set_index("name")
    assert rows.at["rounded", "verdict"] == "no clear difference"
    assert rows.at["rounded", "place"] == rows.at[rivals.MEDIAN, "place"]


def test_page_terminal_and_sheet_use_one_verdict(folder, data, answers):
    median = stored.load_answers(folder / "sealed/answers.npz")[1][rivals.MEDIAN]
    expected = {
        0: ("no clear difference", "0"),
        0.04: ("gain under 5%", "0"),
        0.06: ("beats", "1"),
        -0.06: ("worse", "0"),
    }
    for gain in expected:
        predictions = median + gain * (answers.targets - median)
        contest.hand_in(data, predictions, folder / f"entries/gain {gain}.csv")
    terminal_output = repr(contest.score(folder, final=True))
    page_rows = rows_on(folder / "final.html")
    sheet = csv.reader(io.StringIO((folder / "final.csv").read_text("utf-8-sig")))
    marks = {row[0]: row[-1] for row in sheet}
    for gain, (verdict, mark) in expected.items():
        assert (page_rows[f"gain {gain}"][-1], marks[f"gain {gain}"]) == (verdict, mark)
        assert f"{verdict:<19}  gain {gain}\n" in terminal_output


def test_the_curse_is_named_when_a_lucky_leader_falls_back(folder, data, answers):
    noise = np.random.default_rng(0).normal(0, 0.3, (40, 2000))
    for number, one in enumerate(noise):
        contest.hand_in(data, answers.targets + one, folder / f"entries/{number}.csv")
    public, private = (np.abs(noise[:, p]).mean(1) for p in (answers.is_public, ~answers.is_public))
    leader = public.argmin()
    story = contest.score(folder, final=True).story[1]
    assert story.startswith(f"{leader} led the public part") and "winner's curse" in story
    assert f"number {1 + (private < private[leader]).sum()} of the 40" in story


def test_the_test_stays_sealed_with_nothing_to_score(course, folder, tmp_path):
    assert course("contest", "final", folder)[0] == 2 and not (folder / "final.html").exists()
    assert course("contest", "public", tmp_path / "nowhere")[0] == 2
    (folder / "sealed/answers.npz").write_bytes(b"cut short")
    assert "damaged" in course("contest", "public", folder)[2]
