"""A part gets 0 only if it is untouched, or if it ran and was wrong by the student's own code."""

import base64
import json
import re
import socket
import threading
import zipfile

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from course.errors import CourseError
from course.teaching import homework, marking_scheme
from course.teaching.explanation import MAX_LENGTH
from course.teaching.homework_notebook import HomeworkNotebook
from course.teaching.statements import split_cells
from tests.test_marking import ANSWERS, CYCLES, PRECISION, RIGHT

WRONG = """
def mean_of_cycles(history, period, cycles, ahead):
    return np.mean(history)
def precision(warned, happened):
    return hapened[warned].mean()
fraction = np.ones(2)[5]
my_skill = 1 - fraction
"""
#: Lines that work on a student's computer, fail on the marker's, and that no answer needs.
UNRELATED_FAILURES = r"""
%matplotlib widget
%load_ext absent_extension
%cd C:\Users\ada
from google.colab import drive
drive.mount("/content/drive")
import os, pickle
os.chdir("C:\\data")
import absent_seaborn as sns
sns.set_theme()
name = input()
cache = pickle.load(open("cache.pkl", "rb"))
huge = np.zeros(10**15)
np.savetxt("C:/absent/ones.txt", [1])
try:
    import absent_torch
except ImportError:
    absent_torch = None
"""


def write_notebook(directory, notebook):
    nbformat.write(notebook, path := directory / "homework.ipynb")
    return path


def make_notebook(*cells):
    """Return homework 1 without its slow imports. `SKILL` is the right value of `my_skill`."""
    notebook = homework.assignment_for("Zoë", 1)
    skill = marking_scheme.weekly_skill(homework.variant("Zoë")[0], "persistence")
    notebook.cells[2].source = f"import numpy as np\nSKILL = {skill}"
    notebook.cells += [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    return notebook


def mark_notebook(directory, notebook, timeout=60):
    """Return the three marks, the sheet's notes, and the paragraphs of the student's feedback."""
    submission = HomeworkNotebook.read(write_notebook(directory, notebook))
    row, feedback = submission.mark(submission.execute(timeout, threading.Event()))
    return [row[f"part {number}"] for number in (1, 2, 3)], row["notes"], feedback


def test_failing_magic_above_the_imports_costs_no_marks(tmp_path):
    notebook = homework.assignment_for("Zoë", 1)
    notebook.cells[2].source = f"%matplotlib widget\n%load_ext absent\n{notebook.cells[2].source}"
    notebook.cells[-1].source += " It depends."
    notebook.cells.append(new_code_cell(ANSWERS[1]))
    marks, notes, feedback = mark_notebook(tmp_path, notebook)
    assert marks == [2, 2, 2]
    assert notes.startswith("Code cell 2 could not run on the marking computer")
    assert feedback[3:] == [notes] and "NameError" not in notes


@pytest.mark.parametrize(
    ("answers", "expected"),
    [(RIGHT, [2, 2, 2]), (WRONG, [0, 0, 0]), ("# no idea\nmy_skill = ...", [0, 0, 0])],
    ids=["right", "wrong", "untouched"],
)
def test_unrelated_failures_do_not_change_the_marks(tmp_path, answers, expected):
    notebook = make_notebook(f"%%time{UNRELATED_FAILURES}{answers}", UNRELATED_FAILURES)
    assert mark_notebook(tmp_path, notebook)[0] == expected


#: For each case: the cells, and for each part its mark or the cause for which it has none.
CASES = {
    "run_provides_answers": (
        [CYCLES.replace(".mean()", ".max()"), "%run my_tools.py"],
        [0, "my_tools.py", "my_tools.py"],
    ),
    "run_provides_helpers": (
        ["%run my_tools.py", "def precision(w, h): return hits(w, h)", "my_skill = ..."],
        ["my_tools.py", "my_tools.py", 0],
    ),
    "text_cells": (
        [
            new_markdown_cell(CYCLES),
            new_raw_cell(PRECISION),
            new_markdown_cell("The stub was:\n```python\nmy_skill = ...\n```"),
        ],
        ["text cell", "text cell", 0],
    ),
    "comments": (
        [
            "def mean_of_cycles(*_):\n    # TODO\n    ...",
            "def precision(w, h):\n    # return h[w].mean()\n    ...",
            "# my_skill = SKILL",
        ],
        [0, "comment", "comment"],
    ),
    "resources": (
        [
            "def mean_of_cycles(*_): return np.zeros(10**15)",
            "def precision(*_): return float(input())",
            "from urllib.request import urlopen\ntext = urlopen('http://127.0.0.1:PORT').read()",
            "my_skill = float(text)",
        ],
        ["MemoryError", "input", "code cell 8 .*URLError"],
    ),
    "fallbacks": (
        [
            "def mean_of_cycles(*_):\n    try: import absent\n    except Exception: return 0",
            "try:\n    from tools import hits\nexcept ImportError:\n    hits = None",
            "def precision(w, h): return hits(w, h)",
            "%%capture\ntry:\n    from absent import tqdm\nexcept ImportError:\n    tqdm = list",
            "%time my_skill = tqdm([SKILL])[0]",
        ],
        ["'absent'", "'tools'", 2],
    ),
    "cell_order": (
        [
            "def precision(w, h): return math.fsum(h[w]) / w.sum()",
            "my_skill = compute_skill()",
            "import math\ndef compute_skill(): return SKILL",
        ],
        [0, 2, "code cell 8 that sets compute_skill ran too late"],
    ),
    "succeeded_for_the_student": (
        [
            new_code_cell("import glob\npath = glob.glob('*.npy')[0]", execution_count=4),
            "def precision(w, h): return np.load(path)",
            "scores = [0.0]\ndef add_score(): scores.append(np.load('score.npy'))\nadd_score()",
            "my_skill = scores[-1]",
        ],
        [0, "IndexError", "score.npy"],
    ),
    "skipped_line_leaves_a_right_value": (
        ["import absent\nskill = SKILL\nskill = absent.percent(skill)\nmy_skill = skill"],
        [0, 0, "looks right, but code cell 6"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_part_is_left_to_the_instructor_with_its_cause(tmp_path, case):
    cells, expected = CASES[case]
    with socket.socket() as closed_socket:  # bound, and never listening
        closed_socket.bind(("127.0.0.1", 0))
        notebook = make_notebook(*cells)
        for cell in notebook.cells:
            cell.source = cell.source.replace("PORT", str(closed_socket.getsockname()[1]))
        marks, notes, feedback = mark_notebook(tmp_path, notebook)
    assert marks == [None if isinstance(outcome, str) else outcome for outcome in expected]
    for paragraph, outcome in zip(feedback, expected, strict=False):
        if isinstance(outcome, str):
            assert re.search(f"Not marked: .*{outcome}", paragraph) and paragraph in notes


def test_timeout_affects_only_the_parts_that_depend_on_it(tmp_path):
    notebook = make_notebook(f"import time\ntime.sleep(999)\n{PRECISION}")
    marks, notes, _ = mark_notebook(tmp_path, notebook, timeout=2)
    assert marks == [0, None, 0] and "code cell 6 ran over 2 s" in notes


def test_number_is_left_to_the_instructor_if_the_name_was_edited(tmp_path):
    notebook = make_notebook(RIGHT)
    notebook.cells[1].source = notebook.cells[1].source.replace("Zoë", "Zoe")
    marks, notes, _ = mark_notebook(tmp_path, notebook)
    assert marks == [2, 2, None] and "first code cell was edited" in notes


def test_pip_install_changes_nothing_on_the_marking_computer(tmp_path):
    pytest.importorskip("pip")
    with zipfile.ZipFile(wheel_path := tmp_path / "extra-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr(
            "extra-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: extra\nVersion: 1"
        )
        wheel.writestr("extra-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("extra-1.dist-info/RECORD", "")
    notebook = make_notebook(f'%pip install --target "{tmp_path / "site"}" "{wheel_path}"', RIGHT)
    assert mark_notebook(tmp_path, notebook)[0] == [2, 2, 2]
    assert not (tmp_path / "site").exists()


def test_split_cells_isolates_a_syntax_error():
    expected = [
        "print 'a'",
        "text = '''\nx = 1\n'''",
        "@cache\ndef f():\n# comment\n    return 1",
        "if text:\n    y = 1\nelse:\n    y = 2",
    ]
    assert [statement.source for statement in split_cells(["\n".join(expected)])] == expected


def read_explanation(directory, text, *cells):
    notebook = make_notebook(new_markdown_cell(text), *cells)
    return HomeworkNotebook.read(write_notebook(directory, notebook)).explanation()


PICTURE_BYTES = np.random.default_rng(0).bytes(60_000)
PICTURE = base64.b64encode(PICTURE_BYTES).decode()


@pytest.mark.parametrize(
    "markup",
    [
        f"![plot.png](data:image/png;base64,{PICTURE})",
        f'<img src="data:image/png;base64,{base64.encodebytes(PICTURE_BYTES).decode()}" width=9>',
        "![image.png](attachment:image.png)",
        PICTURE,
    ],
    ids=["markdown", "html", "attachment", "bare"],
)
def test_picture_is_removed_and_the_words_are_kept(tmp_path, markup):
    text, note = read_explanation(tmp_path, f"Before.\n{markup} After.", f"png = '{PICTURE}'")
    assert text == "Before.\n[picture] After." and "has a picture" in note


def test_truncated_explanation_is_noted(tmp_path):
    text, note = read_explanation(tmp_path, "word " * 8_000)
    assert len(text) == MAX_LENGTH and "first 30,000 of the explanation's 39,999" in note


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_read_accepts_an_editors_encoding(tmp_path, encoding):
    text = nbformat.writes(homework.assignment_for("Zoë", 2)).replace("\n", "\r\n")
    byte_order_mark = "\ufeff" if encoding == "utf-16-be" else ""  # this codec writes none
    content = (byte_order_mark + text).encode(encoding, "replace")
    (path := tmp_path / "homework.ipynb").write_bytes(content)
    submission = HomeworkNotebook.read(path)
    assert (submission.student, submission.number) == ("Zoë", 2)


def test_old_format_with_another_kernel_name_is_marked(tmp_path):
    notebook = make_notebook(RIGHT)
    notebook.metadata.kernelspec.name = "conda-env-ml-py"
    assert mark_notebook(tmp_path, nbformat.convert(notebook, 3))[0] == [2, 2, 2]


TEXT = nbformat.writes(homework.assignment_for("Ada", 1))
CONFLICT = "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> main\n"
UNREADABLE_FILES = {
    "git_conflict": (TEXT.replace(' "cells"', f'{CONFLICT} "cells"'), "merge conflict"),
    "nbdime_conflict": (TEXT.replace('"my_skill = ..."', json.dumps(CONFLICT)), "merge conflict"),
    "empty": ("", "empty"),
    "truncated": (TEXT[:999], "truncated"),
    "html": ("<!DOCTYPE html><html></html>", "not a notebook"),
    "pdf": ("%PDF-1.7\n\xe2\x81\xff", "not a notebook"),
    "script": ("student, assignment = 'Ada', 1", "not a notebook"),
    "other_json": ("[1, 2]", "not a notebook"),
    "deleted_name": (TEXT.replace("student, assignment = 'Ada', 1", ""), "name is deleted"),
    "damaged_name": (TEXT.replace("'Ada', 1", "'Ada, 1"), "name is damaged"),
    "template": (TEXT.replace("'Ada', 1", "None, None"), "name is damaged"),
    "assignment_0": (TEXT.replace("'Ada', 1", "'Ada', 0"), "assignment 0, which does not exist"),
    "outputs": (TEXT.replace('"outputs": []', '"outputs": 1'), "damaged"),
}


@pytest.mark.parametrize("case", UNREADABLE_FILES)
def test_read_names_the_cause_of_an_unreadable_file(tmp_path, case):
    text, expected = UNREADABLE_FILES[case]
    (path := tmp_path / "homework.ipynb").write_bytes(text.encode("latin-1", "replace"))
    with pytest.raises(CourseError, match=expected):
        HomeworkNotebook.read(path)
