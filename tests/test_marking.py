"""A wrong mark is a wrong result."""

import ast
import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import numpy as np
import pytest

from course.teaching import homework
from course.teaching import marking_scheme as schemes
from course.teaching.homework import HORIZONS
from course.teaching.homework_notebook import HomeworkNotebook
from tests.mutants import mutants

ANSWERS = {
    1: """
def mean_of_cycles(history, period, cycles, ahead):
    return history[len(history) - 1 + ahead - period * np.arange(1, cycles + 1)].mean()
def precision(warned, happened):
    return happened[warned].mean()
rows = task.rows("validation")
def error(period):
    back = period * -(-horizon // period)
    return np.abs(task.latest[rows + horizon - back] - task.targets(rows)).mean()
my_skill = 1 - error(168) / np.abs(task.latest[rows] - task.targets(rows)).mean()
""",
    2: """
def mae_gradient(weight, bias, x, y):
    signs = np.sign(weight * x + bias - y)
    return (signs * x).mean(), signs.mean()
def averaging_kernel(hours, quantities, column, latest):
    kernel = np.zeros((hours, quantities))
    kernel[-latest:, column] = 1 / latest
    return kernel.ravel()
board = Scoreboard(task).add("linear", Linear(window=24))
my_gain = board.mae("persistence") - board.mae("linear")
""",
    3: """
def hours_seen(widths):
    return widths[0] if len(widths) == 1 else widths[0] - 1 + 2 * hours_seen(widths[1:])
def half_life(keep):
    return np.log(0.5) / np.log(keep)
layers = [nn.LSTM(8), nn.Dense(1)]
mine = Network(layers, models.QUICK, True, window=24, baseline=models.DampedPersistence())
my_forecasts = Scoreboard(task).add("mine", mine, seeds=[seed]).forecasts("mine")[0]
""",
}


FUNCTIONS = {
    node.name: (number, ast.unparse(node))
    for number, answer in ANSWERS.items()
    for node in ast.parse(answer).body
    if isinstance(node, ast.FunctionDef) and node.name != "error"
}


def fault_of(name, source, seed=0):
    """What the scheme says to a function, which is asked as the kernel would be."""
    parts = schemes.SCHEMES[FUNCTIONS[name][0]](3, np.random.default_rng(seed), 2)
    part = next(part for part in parts if part.name == name)
    exec(source, names := {"np": np})
    try:
        values = [eval(question, names) for question in part.questions]
        return part.fault(*json.loads(json.dumps(values, default=np.ndarray.tolist)))
    except Exception as error:
        return repr(error)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_right_function_earns_its_marks_and_no_mutant_does(name):
    source = FUNCTIONS[name][1]
    assert not any(fault_of(name, source, seed) for seed in range(20))
    passed = [one.change for one in mutants(source) if not fault_of(name, one.source)]
    assert [change for change in passed if not re.search(EQUIVALENT[name], change)] == []


#: Mutants that change nothing: abs of what is never negative, and a list's only item by any name.
EQUIVALENT = {
    "mean_of_cycles": r"abs\((cycles|period|ahead|len\(history\))",
    "precision": r"abs\(",
    "mae_gradient": r"^$",
    "averaging_kernel": r"abs\(",
    "hours_seen": r"abs\(|<= 1$|^widths\[0\] -> widths\[-1\]$",
    "half_life": r"abs\(",
}


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("precision", "(w, h): return (w & h).sum() / max((~w).sum(), 1)"),
        ("hours_seen", "(w): return w[-1] - 1 + 2 * hours_seen(w[1:]) if w[1:] else w[0]"),
        ("precision", "(w, h): return w[h].mean()"),
        ("mean_of_cycles", "(h, p, c, a): return h[len(h) - 1 + a - p :: -p][:3].mean()"),
        ("mean_of_cycles", "(h, p, c, a): return h[len(h) - 1 + a - p :: -p].mean()"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_usual_mistakes_earn_nothing(name, body):
    assert all("should give" in fault_of(name, f"def {name}{body}", seed) for seed in range(20))


@pytest.mark.parametrize(
    ("number", "edition", "answer"),
    [
        (1, 2, lambda horizon: schemes.weekly_skill(horizon, "persistence")),
        (1, 1, lambda horizon: schemes.weekly_skill(horizon, "daily")),
        (2, 2, schemes.linear_gain),
        (2, 1, lambda horizon: schemes.FIRST_GAINS[str(horizon)]),
    ],
)
def test_a_number_is_right_only_at_its_own_horizon(number, edition, answer):
    for own in HORIZONS:
        fault = schemes.SCHEMES[number](own, np.random.default_rng(0), edition)[2].fault
        accepted = [other for other in HORIZONS if not fault(answer(other))]
        # In edition 1 of homework 1, a few horizons have the very same answer.
        twins = [other for other in HORIZONS if abs(answer(other) - answer(own)) <= 1e-6]
        assert accepted == (twins if (number, edition) == (1, 1) else [own])
        assert not fault(round(answer(own), 4))


def submit(folder, student, number, *cells, explanation=None, name=None):
    notebook = homework.assignment_for(student, number)
    notebook.cells[-1].source = explanation or notebook.cells[-1].source + " It depends."
    notebook.cells += map(nbformat.v4.new_code_cell, cells)
    nbformat.write(notebook, folder / (name or f"{len(list(folder.iterdir()))}.ipynb"))


def submit_bare(folder, student, *cells, name=None):
    """Homework 1 without its slow imports. `SKILL` stands for the student's right number."""
    notebook = homework.assignment_for(student, 1)
    skill = schemes.weekly_skill(homework.variant(student)[0], "persistence")
    notebook.cells[2].source = f"import numpy as np\nSKILL = {skill}"
    notebook.cells += map(nbformat.v4.new_code_cell, cells)
    nbformat.write(notebook, folder / (name or f"{student}.ipynb"))


def note_for(folder, student, number=1):
    name = f"homework_{number}_{homework.label_of(student)}.txt"
    return (folder / "marks-feedback" / name).read_text("utf-8")


def rows_of(out):
    with out.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def marks(course, folder, *options, source=None):
    assert course("mark", source or folder, "--out", folder / "marks.csv", *options)[0] == 0
    return rows_of(folder / "marks.csv")


@pytest.mark.parametrize("number", ANSWERS)
def test_right_answers_earn_all_marks_and_blanks_none(course, tmp_path, number):
    submit(tmp_path, "Zoë", number, ANSWERS[number])
    submit(tmp_path, "Zoë", number, explanation="Typed over\nthe heading.")
    right, blank = marks(course, tmp_path)
    assert (right["student"], right["automatic total"], right["notes"]) == ("Zoë", "6", "")
    assert (right["explanation"], blank["explanation"]) == (
        "It depends.",
        "Typed over\nthe heading.",
    )
    assert blank["automatic total"] == "0" and "same student" in blank["notes"]
    (first,) = (path.read_text("utf-8") for path in tmp_path.glob("*-feedback/earlier/*"))
    assert first.count("Right.") == 3
    assert note_for(tmp_path, "Zoë", number).count("is still blank") == 3


CYCLES, PRECISION = FUNCTIONS["mean_of_cycles"][1], FUNCTIONS["precision"][1]
RIGHT = f"{CYCLES}\n{PRECISION}\nmy_skill = SKILL\n"
#: For each student: their cells, their marks, and what their note says of each part.
CLASS = {
    "Reuses": (
        [
            RIGHT + "precision = precision(np.array([True]), np.array([True]))",
            "my_skill = f'{my_skill:.0%}'\nnp, len = 3, 4",
            "exit()",
        ],
        ["2", "2", "2"],
        ["Right.", "Right.", "Right."],
    ),
    "Helps": (
        [
            CYCLES,
            "def precision(w, h): return hits(w, h) / w.sum()",
            "def hits(w, h): return (w & h).sum()",
            "hits = hits(np.array([True]), np.array([True]))",
        ],
        ["2", "2", "0"],
        ["Right.$", "Right. But later code overwrites", "my_skill"],
    ),
    "Deletes": (
        [RIGHT, "del mean_of_cycles, my_skill", "from math import hypot as precision"],
        ["2", "2", "2"],
        ["Right.", "Right.", "Right."],
    ),
    "Redefines": (
        [
            RIGHT + "def mean_of_cycles(*_): ...",
            "def precision(w, h): return w[h].mean()\nmy_skill *= 100",
        ],
        ["2", "", ""],
        ["Right.", "an earlier precision looks right", "an earlier my_skill looks right"],
    ),
    "Slips": (
        [
            "def mean_of_cycles(h, p, c, a)\n    return 1",
            "def precision(w, h):\n    print(h[w].mean())",
            "my_skill = 1 / 0",
        ],
        ["0", "0", "0"],
        [
            r"code cell 6 raised SyntaxError: expected ':' \(line 1\)",
            r"precision\(np.array\(\[\w.*\) prints, but returns nothing",
            "code cell 8 raised ZeroDivisionError",
        ],
    ),
    "Errs": (
        [
            "import absent_library",
            "def mean_of_cycles(h, p, c, a):\n    return h[99]",
            "def precision(w, h): return 7\nprecision = precision(1, 1)\nmy_skill = 0.123",
        ],
        ["0", "0", "0"],
        [
            r"mean_of_cycles\(np.array\(\[.*\) raised IndexError: index 99 .*`return h\[99\]`",
            r"precision\(np.array.* should give .*, not 7",
            r"0.12300, which is not the answer at your horizon of \d+\.$",
        ],
    ),
    "Stumbles": (
        [
            "def mean_of_cycles(*_):\n    import absent_library",
            PRECISION + "\nprint 'done'",
            "import absent_library",
            "my_skill = absent_library.mean()",
        ],
        ["", "2", ""],
        ["ModuleNotFoundError", "Right.$", "ModuleNotFoundError"],
    ),
}


def test_an_answer_is_found_where_it_was_given_and_a_note_names_what_went_wrong(course, tmp_path):
    for student, (cells, _, _) in CLASS.items():
        submit_bare(tmp_path, student, *cells)
    rows = {row["student"]: row for row in marks(course, tmp_path)}
    for student, (_, earned, reasons) in CLASS.items():
        assert [rows[student][f"part {n}"] for n in (1, 2, 3)] == earned, student
        for number, reason in enumerate(reasons, 1):
            assert re.search(f"^Part {number}: .*{reason}", note_for(tmp_path, student), re.M)
    assert rows["Reuses"]["notes"].count("before later code overwrote") == 3
    assert "Code cell 6 raised SyntaxError" in rows["Slips"]["notes"]
    skill = f"{schemes.weekly_skill(homework.variant('Errs')[0], 'persistence'):.5f}"
    assert skill in rows["Errs"]["notes"] and skill not in note_for(tmp_path, "Errs")


def test_the_cases_change_with_the_code_so_that_a_note_gives_none_away(tmp_path):
    def cases(cell):
        submit_bare(tmp_path, "Ada", cell)
        return HomeworkNotebook.read(tmp_path / "Ada.ipynb").parts[0].questions

    assert cases("x = 1") == cases("x = 1") and not set(cases("x = 1")) & set(cases("x = 2"))


def test_the_plain_note_is_the_latest_and_what_was_typed_into_another_is_kept(course, tmp_path):
    submit_bare(tmp_path, "Ada", name="work.ipynb")
    submit_bare(tmp_path, "Ada", RIGHT, name="work (1).ipynb")
    os.utime(tmp_path / "work.ipynb", (1e9, 1e9))
    marks(course, tmp_path)
    assert note_for(tmp_path, "Ada").count("Right.") == 3
    (plain,) = tmp_path.glob("*-feedback/*.txt")
    plain.write_bytes(edited := plain.read_bytes() + b"Well done.")
    plain.with_stem(f"{plain.stem}_again_1").write_text("From an older release.")
    submit_bare(tmp_path, "Ada", CYCLES, name="work.ipynb")
    assert [row["automatic total"] for row in marks(course, tmp_path)] == ["6", "0", "2"]
    assert note_for(tmp_path, "Ada").count("Right.") == 1
    assert list(tmp_path.glob("*-feedback/*.txt")) == [plain]
    earlier = {path.read_bytes() for path in tmp_path.glob("*-feedback/earlier/*")}
    assert len(earlier) == 3 and {edited, b"From an older release."} < earlier


WORDS = "The weekly rule is the one to beat, and it isn't beaten"


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        (f"# {WORDS}.\n# So no.\nx = 1", f"{WORDS}.\nSo no."),
        (f"x = 1  # {WORDS}\n%time y = 2", WORDS),
        (f'"""{WORDS}.\n\nNo."""\nx = 1', f'"""{WORDS}.\n\nNo."""'),
        (f'print(f"{WORDS}: {{x}}")', f'print(f"{WORDS}: {{x}}")'),
        (f"**Your explanation:**\n{WORDS} (MAE 3).\nNo.", f"{WORDS} (MAE 3).\nNo."),
        (f"%%markdown\n{WORDS}", WORDS),
        (f"def f(history, ahead)\n    # {WORDS}\n    return history[-1]", WORDS),
        ("!pip install a long list of packages\nx = board.mae('weekly')  # the MAE", ""),
    ],
)
def test_an_explanation_is_found_in_a_code_cell(tmp_path, cell, found):
    submit_bare(tmp_path, "Ada", cell)
    text, note = HomeworkNotebook.read(tmp_path / "Ada.ipynb").explanation()
    assert text == (found and f"In code cell 6:\n{found}")
    assert ("in code cells" if found else "no written explanation") in note


def test_text_cells_come_first_and_a_short_remark_on_the_code_is_then_left_out(tmp_path):
    submit_bare(tmp_path, "Ada", f"# {WORDS}", f"# {WORDS}\n# {WORDS}")
    notebook = nbformat.read(path := tmp_path / "Ada.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_raw_cell("See above."))
    nbformat.write(notebook, path)
    expected = f"See above.\n\nIn code cell 7:\n{WORDS}\n{WORDS}"
    assert HomeworkNotebook.read(path).explanation() == (expected, "")


@pytest.mark.parametrize("number", ANSWERS)
@pytest.mark.parametrize("release", ["release_0_1_0", "marking_files"])
def test_no_line_of_a_released_copy_is_taken_for_the_students(release, number):
    """If this fails after a rewording, add the old line to `homework.RETIRED_LINES`."""
    submission = HomeworkNotebook.read(Path(__file__).parent / release / f"homework_{number}.json")
    assert submission.explanation() == ("", "There is no written explanation.")
    assert submission.edition == (1 if release == "release_0_1_0" else 2)


def test_a_copy_knows_its_own_lines_after_the_assignment_is_reworded(tmp_path, monkeypatch):
    submit(tmp_path, "Ada", 1)
    (reworded := tmp_path / "1.md").write_text("Other words.\n\n```python\nx = 1\n```\n")
    monkeypatch.setattr(homework, "ASSIGNMENTS", [reworded])
    assert HomeworkNotebook.read(tmp_path / "0.ipynb").explanation() == ("It depends.", "")


def test_homework_of_release_0_1_0_is_marked_as_it_was_set(course, tmp_path):
    typed = f"my_gain = {schemes.FIRST_GAINS[str(homework.variant('Ada')[0])]:.3f}"
    for number, last in [(1, "my_skill = 1 - error(168) / error(24)"), (2, typed), (3, "")]:
        notebook = nbformat.read(Path(__file__).parent / f"release_0_1_0/homework_{number}.json", 4)
        notebook.cells += map(nbformat.v4.new_code_cell, [ANSWERS[number], last])
        nbformat.write(notebook, tmp_path / f"{number}.ipynb")
    for row in marks(course, tmp_path):
        assert (row["automatic total"], row["explanation"]) == ("6", "")
        assert row["notes"] == "There is no written explanation."


def test_an_experiment_that_reuses_the_names_leaves_the_answers_right(course, tmp_path):
    notebook = nbformat.read(Path(__file__).parent / "marking_files/homework_3.json", 4)
    experiment = """
hours_seen = hours_seen([2, 2])
task = Task(load_weather("beijing"), horizon=1)
%reset -f"""
    notebook.cells += map(nbformat.v4.new_code_cell, [ANSWERS[3], experiment])
    nbformat.write(notebook, tmp_path / "3.ipynb")
    (row,) = marks(course, tmp_path)
    assert row["automatic total"] == "6" and row["notes"].count("before later code") == 3


def test_only_a_network_earns_the_marks_for_a_network(course, tmp_path):
    forecasts = "my_forecasts = Scoreboard(task).add('a', {}).forecasts('a')[0]".format
    damped, idle = "models.DampedPersistence()", "[nn.Flatten(), nn.Dense(1, None, 'zeros')]"
    untrained = f"Network({idle}, nn.Recipe(1, 0), window=1, baseline={damped})"
    for cell in (forecasts(damped), forecasts(untrained), forecasts("models.Linear(window=48)")):
        submit(tmp_path, "Zoë", 3, cell)
    submit(tmp_path, "Zoë", 3, "my_forecasts = task.targets(task.rows('validation')) + 0.9")
    assert [row["part 3"] for row in marks(course, tmp_path)] == ["0"] * 4


def test_a_slow_cell_costs_only_what_needs_it(course, tmp_path):
    slow = "import time; time.sleep(999)"
    submit_bare(tmp_path, "007", RIGHT, "def precision(*_):\n    while True: pass")
    submit_bare(tmp_path, "Slow", RIGHT, slow, slow, slow)
    hung, late = marks(course, tmp_path, "--timeout", "2")
    keys = ("student", "part 1", "part 2", "automatic total")
    assert [hung[key] for key in keys] == ["'007", "2", "", ""]
    assert "Not marked: precision ran over" in hung["notes"] and late["automatic total"] == "6"


def test_a_bad_submission_costs_only_its_own_marks(course, tmp_path):
    submit(tmp_path, "=1+1", 1, "import os; os._exit(1)", ANSWERS[1])
    submit(
        tmp_path,
        "Other horizon",
        1,
        "horizon = 2",
        "task = Task(load_traffic(), 120, 2)",
        ANSWERS[1],
    )
    submit(tmp_path, "Bob", 1, ANSWERS[1], name="bob.ipynb.txt")
    (tmp_path / "cut.ipynb").write_text("{")
    (tmp_path / "dave.zip").write_text("PK")
    crashed, copied, bob, cut, dave = marks(course, tmp_path)
    assert (crashed["student"], crashed["automatic total"]) == ("'=1+1", "6")
    assert "crashed" in crashed["notes"] and bob["automatic total"] == "6"
    assert (copied["part 3"], copied["automatic total"]) == ("0", "4")
    assert (
        cut["automatic total"] == "" and "Not marked" in cut["notes"] and "Unpack" in dave["notes"]
    )


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_keeps_the_marks_so_far_and_a_rerun_keeps_the_instructors(course, tmp_path):
    folder, go = tmp_path / "work", tmp_path / "go"
    folder.mkdir()
    submit_bare(folder, "Ada", RIGHT)
    submit_bare(
        folder, "Bob", f"import os, time\nwhile not os.path.exists({str(go)!r}): time.sleep(0.1)"
    )
    out = folder / "marks.csv"
    restore = "import signal, sys; signal.signal(2, signal.default_int_handler); "
    program = restore + "from course.cli import main; sys.exit(main())"
    command = [sys.executable, "-W", "always::ResourceWarning", "-c", program]
    with subprocess.Popen([*command, "mark", folder, "--out", out], stderr=subprocess.PIPE) as run:
        while not out.exists() and run.poll() is None:
            time.sleep(0.1)
        run.send_signal(signal.SIGINT)
        said = run.communicate(timeout=30)[1]
    assert run.returncode == 130 and b"carry on" in said and b"Traceback" not in said
    assert b"unclosed event loop" not in said
    assert [row["student"] for row in rows_of(out)] == ["Ada"]

    out.write_bytes(out.read_bytes().replace(b",6,,", b",6,3,"))
    go.touch()
    marks(course, folder)
    submit_bare(tmp_path, "Late", RIGHT, name="late.ipynb")
    rows = marks(course, folder, source=tmp_path / "late.ipynb")
    assert [(row["student"], row["written mark"]) for row in rows] == [
        ("Ada", "3"),
        ("Bob", ""),
        ("Late", ""),
    ]
    out.write_text("My own list")
    assert course("mark", folder, "--out", out)[0] == 2 and out.read_text() == "My own list"
