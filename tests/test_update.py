"""`course update`, on a copy of lesson 00 as release 0.1.0 had it."""

import jupytext
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output

from course.teaching import originals, places, update, workbook
from tests.test_workbook import NAME, OLD_SCRIPT


@pytest.fixture
def old(tmp_path, monkeypatch):
    """Stamped, as `course lab` leaves it. It was run to its end, where Jupyter adds a cell."""
    monkeypatch.setattr(update, "lessons", lambda: places.lessons()[:2])
    notebook = originals.unpaired(jupytext.reads(OLD_SCRIPT, "py:percent"), "466268aa3adcfe4d")
    notebook.cells[2].outputs = [new_output("stream", text="an output")]
    notebook.cells.append(new_code_cell(""))
    nbformat.write(notebook, tmp_path / NAME)
    return notebook


def is_newest(path):
    return path.read_text("utf-8") == originals.as_text(
        originals.for_a_learner(originals.find("0"))
    )


def test_a_copy_that_was_only_run_is_replaced(course, old, tmp_path):
    assert course("update", tmp_path)[1] == "Updated: 00.\nAdded: 01.\n"
    assert is_newest(tmp_path / NAME)
    notebook = nbformat.read(tmp_path / NAME, 4)
    notebook.cells.append(new_code_cell("mine"))
    nbformat.write(notebook, tmp_path / NAME)
    assert "All 2 lessons" in course("update", tmp_path)[1] and not is_newest(tmp_path / NAME)


@pytest.mark.parametrize("case", ["edited", "paired", "damaged"])
def test_work_is_never_touched(course, old, tmp_path, case):
    path = tmp_path / NAME
    if case == "edited":
        old.cells[0].source += "!"
    if case == "paired":
        old.metadata.jupytext = {"formats": "ipynb,py:percent"}
    path.write_text("[]" if case == "damaged" else originals.as_text(old), "utf-8")
    before = path.read_bytes()
    code, printed, _ = course("update", tmp_path)
    assert code == 0 and path.read_bytes() == before
    assert f"{case.replace('paired', 'edited')}: 00." in printed
    assert f'course restore 00 "{tmp_path}"' in printed


def test_a_save_at_the_last_moment_is_not_lost(course, old, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "is_paired", lambda path: not path.write_text("mine"))
    assert course("update", tmp_path)[0] == 2 and (tmp_path / NAME).read_text() == "mine"


@pytest.mark.parametrize("edit", ["", "\n# %%\nin_the_script\n"])
def test_a_pair_is_replaced_only_if_neither_half_was_edited(course, old, tmp_path, edit):
    nbformat.write(jupytext.reads(OLD_SCRIPT, "py:percent"), tmp_path / NAME)
    (tmp_path / NAME).with_suffix(".py").write_text(OLD_SCRIPT + edit, "utf-8")
    assert course("update", tmp_path)[0] == 0
    assert is_newest(tmp_path / NAME) == (not edit)
    assert ("in_the_script" in (tmp_path / NAME).read_text("utf-8")) == bool(edit)
