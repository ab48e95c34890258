"""A question is put in the terms of whoever asked: Python's, or the command line's."""

import shlex
import subprocess
import sys

import joblib
import pandas as pd
import pytest

from course.cli.options import parser
from course.datasets import read_file
from course.errors import CourseError, on_the_command_line, option

NAMES = ["Store", "a --by b", "--time", "-x", 'the "best"', "it's", "US$ price", "a\\b", "東京"]


@pytest.mark.parametrize("name", NAMES)
def test_an_option_can_be_typed_as_it_is_shown(name):
    assert eval(f"dict({option('by', name)})") == {"by": name}
    with on_the_command_line.set(True):
        typed = shlex.split(option("by", name))
    assert parser().parse_args(["inspect", "a.csv", "--target", "y", *typed]).by == [name]


@pytest.mark.parametrize("code", [-200, 4294967295])
def test_a_name_with_dashes_stays_in_both_forms(course, tmp_path, code):
    name, path = "kW --missing=none", tmp_path / "a.csv"
    values = [code, code, *range(20)]
    pd.Series(values, pd.date_range("2024", periods=22), name=name).to_csv(path)
    typed = course("inspect", path, "--target", name)[2]
    assert repr(name) in typed and f"add --missing={code}. " in typed
    with pytest.raises(CourseError) as question:  # after a command, Python's terms are back
        read_file(path, name)
    assert repr(name) in str(question.value) and f"add missing={code}. " in str(question.value)


def test_a_worker_process_knows_which_terms_to_use(course, tmp_path, monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    days = pd.date_range("2024", periods=22, name="day")
    shops = {"a": range(22), "b": [-200, -200, *range(20)]}
    pd.DataFrame(shops, days).rename_axis(columns="Shop").stack().rename("y").to_csv(tmp_path / "a")
    options = "--target y --by Shop --horizon 1 --models persistence"
    assert "--missing=-200" in course("compare", tmp_path / "a", *options.split())[1]


def test_a_notebook_shows_the_message_and_no_traceback(tmp_path):
    cell = "from course.errors import whole_number; whole_number('The horizon', 0)"
    command = [sys.executable, "-m", "IPython", f"--ipython-dir={tmp_path}", "-c", cell]
    shown = subprocess.run(command, capture_output=True, text=True)
    assert "CourseError: The horizon must be a whole number from 1, not 0." in shown.stdout
    assert shown.returncode and "Traceback" not in shown.stdout + shown.stderr
