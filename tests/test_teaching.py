import ast
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest

from course import nn
from course._plumbing.blanks import is_blank_definition
from course.exercises import check
from course.teaching import homework, originals, pack, saved
from course.teaching.editions import solved
from course.teaching.syllabus import syllabus
from tests.test_exercises import WARM_UPS


def test_each_student_gets_a_variant_and_keeps_their_work(course, tmp_path):
    names = ["Ada O'Neil", "../up", "हिन्दी ที่"]
    assert course("homework", tmp_path, *names)[0] == 0
    written = sorted(tmp_path.glob("*/*.ipynb"))
    assert len(written) == 9 and len({homework.variant(name) for name in names}) == 3
    assert any(path.parent.name.startswith("हिन्दी_ที่_") for path in written)
    written[0].write_text("mine")
    course("homework", tmp_path, *names)
    assert written[0].read_text() == "mine"
    assert course("homework", tmp_path, "Ada", "ada ")[0] == 2


def test_the_editions(course, tmp_path, capsys):
    assert course("editions", tmp_path)[0] == 0
    for lesson in originals.lessons():
        page = (tmp_path / "slides" / f"{lesson.stem}.html").read_text("utf-8")
        assert "Key points" in page and not re.search(r'(src|href)="(?!data:)', page)
        assert not re.search(r"Not attempted|\d% \||Loading Keras|holds: ", page)
        posed = filter(None, map(originals.exercise_in, nbformat.read(lesson, 4).cells))
        assert all(f">{name}</span>" in page for name in posed)
        assert "$$" not in page  # formulas are drawn
        assert page.count("<img alt") == lesson.read_text("utf-8").count("<img")
        for cell in nbformat.read(tmp_path / "solutions" / lesson.name, 4).cells:
            if originals.exercise_in(cell) in WARM_UPS:
                exec(cell.source, {"np": np, "nn": nn, "check": check})
    assert capsys.readouterr().out.count("Right:") == len(WARM_UPS)

    # A run that was cut short is finished, but an edited file is never replaced.
    first, *_, last = sorted((tmp_path / "slides").iterdir())
    last.unlink()
    assert course("editions", tmp_path)[0] == 0 and last.exists()
    first.write_text("mine")
    assert course("editions", tmp_path)[0] == 2 and first.read_text() == "mine"


@pytest.mark.parametrize("lesson", syllabus(), ids=lambda lesson: lesson.number)
def test_every_posed_task_is_counted_and_solved(lesson):
    """A task is found by the prose that poses it, so one that lacks a `check` fails."""
    notebook = nbformat.read(originals.find(lesson.number), 4)
    text = "\n".join(cell.source for cell in notebook.cells)
    _, *tasks = re.split(r"(?m)^(?=\*\*Exercise|## Lab)", text)
    for task in tasks:
        counted = lesson.labs if task.startswith("## Lab") else lesson.warm_ups
        section = task.split("\n## ")[0]
        assert any(re.search(rf"\b{name}\b", section) for name in counted), task[:80]

    cells = [cell for cell in solved(notebook).cells if cell.cell_type == "code"]
    assert list(filter(None, map(originals.exercise_in, cells))) == lesson.exercises
    functions = [
        node
        for cell in cells
        for node in ast.walk(saved.parsed(cell.source))
        if isinstance(node, ast.FunctionDef)
    ]
    assert not [function.name for function in functions if is_blank_definition(function)]


@pytest.mark.parametrize("python", ["3.14", "3.15"])
def test_a_pack_holds_what_the_other_system_needs(python):
    lock = (Path(__file__).parents[1] / "requirements.txt").read_text()
    pins = {system: pack.pins_for(lock, system, python) for system in pack.SYSTEMS}
    names = {system: [pin.split("==")[0] for pin in pins[system]] for system in pins}
    assert "pywinpty" in names["windows"] and "pywinpty" not in names["linux"]
    assert "pexpect" in names["linux"] and "pexpect" not in names["windows"]
    # It has no wheel for Intel Macs, which alone get the nbconvert that does without it.
    assert [system for system in names if "turbohtml" not in names[system]] == ["macos-intel"]
    for own in names.values():
        assert len(set(own)) == len(own) and {"pandas", "nbconvert"} <= set(own)


@pytest.mark.parametrize("pythons", ["3.13", "3.14,3.9", "314", "latest"])
def test_no_pack_is_begun_for_an_unfit_python(course, tmp_path, monkeypatch, pythons):
    monkeypatch.setattr(pack, "PROJECT", Path(__file__).parents[1])
    code, _, message = course("pack", tmp_path / "stick", "--for", "linux", "--python", pythons)
    assert code == 2 and f"No pack for Python {pythons.split(',')[-1]}." in message
    assert not (tmp_path / "stick").exists()
