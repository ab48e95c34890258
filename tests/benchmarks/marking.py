"""Does the time to mark a class, and to score its contest entries, grow with its size alone?"""

import tempfile
import time
from contextlib import chdir
from pathlib import Path

import nbformat
import numpy as np

from course.teaching import contest, homework
from course.teaching.contest import stored
from course.teaching.gradebook import export_gradebook
from course.teaching.marking import mark_submissions
from tests.test_marking import ANSWERS

CLASS_SIZES = [60, 600]
EXPLANATION = " The weekly rule is the baseline to beat." * 25


def measure_seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def write_class(student_count):
    """Write a Canvas download of homework 1, its roster, and contest entries of unequal skill."""
    contest.new("project", "a phrase for the benchmark alone")
    data = contest.load("project/handout/data.npz")
    targets = stored.load_answers(Path("project/sealed/answers.npz"))[0].targets
    rng, roster_lines = np.random.default_rng(0), ["Student,ID,Section"]
    Path("download").mkdir()
    for index in range(1, student_count + 1):
        notebook = homework.assignment_for(f"Student {index}", 1)
        notebook.cells[-1].source += EXPLANATION
        notebook.cells.append(nbformat.v4.new_code_cell(ANSWERS[1]))
        prefix = f"student{index}_{index}_{5550000 + index}"
        nbformat.write(notebook, f"download/{prefix}_homework.ipynb")
        predictions = targets + rng.normal(0, rng.uniform(0.2, 1), len(targets))
        contest.hand_in(data, predictions, f"project/entries/{prefix}_entry.csv")
        roster_lines.append(f"Student {index},{index},A")
    Path("roster.csv").write_text("\n".join(roster_lines))


def main():
    download, sheet, roster = Path("download"), Path("marks.csv"), Path("roster.csv")
    for student_count in CLASS_SIZES:
        with tempfile.TemporaryDirectory() as directory, chdir(directory):
            write_class(student_count)
            seconds = {
                "mark": measure_seconds(mark_submissions, download, sheet),
                "mark again": measure_seconds(mark_submissions, download, sheet),
                "gradebook": measure_seconds(export_gradebook, sheet, roster),
                "contest public": measure_seconds(contest.score, "project"),
                "contest final": measure_seconds(contest.score, "project", True),
            }
        times = ", ".join(f"{step} {value:.2f} s" for step, value in seconds.items())
        print(f"{student_count} students: {times}", flush=True)
