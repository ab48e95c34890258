"""The learner's copy, and the conversion of one that release 0.1.0 made."""

import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jupytext
import nbformat
import pytest
from jupyter_core import paths
from jupyterlab_server.config import get_federated_extensions
from nbformat.v4 import new_code_cell, new_output

from course.cli import main
from course.cli.learner import _folder_and_options
from course.teaching import originals, workbook

NAME = "00_start_here.ipynb"
#: Lesson 00's script, exactly as release 0.1.0 wrote it.
OLD_SCRIPT = (Path(__file__).parent / "release_0_1_0" / "00_start_here.txt").read_text("utf-8")


def last_cell(path):
    return nbformat.read(path, 4).cells[-1].source


def test_each_lesson_is_one_plain_notebook_without_outputs(course, tmp_path):
    code, printed, _ = course("lab", tmp_path, "--no-launch")
    assert code == 0 and "newer" not in printed
    assert sorted(p.name for p in tmp_path.iterdir()) == [p.name for p in originals.lessons()]
    for path in tmp_path.iterdir():
        notebook = nbformat.read(path, 4)
        assert "jupytext" not in notebook.metadata
        assert not any(cell.get("outputs") for cell in notebook.cells)


def test_lab_keeps_what_is_there_and_brings_back_what_is_not(course, tmp_path):
    course("lab", tmp_path, "--no-launch")
    first, second = (tmp_path / lesson.name for lesson in originals.lessons()[:2])
    first.write_text("mine")
    second.unlink()
    assert "1 lessons added" in course("lab", "--no-launch", tmp_path)[1]
    assert first.read_text() == "mine" and nbformat.read(second, 4).cells


@pytest.mark.parametrize(
    ("words", "folder"),
    [
        ("--port 8890", None),
        ("--port 8890 mine", "mine"),
        ("--no-browser mine --ip=::1", "mine"),
        ("-y mine", "mine"),
    ],
)
def test_an_options_value_is_not_the_folder(words, folder):
    others = [word for word in words.split() if word != folder]
    assert _folder_and_options(words.split()) == (folder and Path(folder), others)


def test_restore_keeps_every_edited_copy_from_inside_the_folder_too(course, tmp_path, monkeypatch):
    course("lab", tmp_path, "--no-launch")
    monkeypatch.chdir(tmp_path)
    (lesson,) = tmp_path.glob("04b_*")
    original = lesson.read_bytes()
    for edit in ("first try", "second try"):
        lesson.write_text(edit)
        assert course("restore", "4b")[0] == 0
    kept = sorted(tmp_path.glob("*_mine_*.ipynb"))
    assert [path.read_text() for path in kept] == ["first try", "second try"]
    assert lesson.read_bytes() == original and course("restore", "99")[0] == 2


def test_restore_keeps_no_copy_of_an_original_but_always_changes_the_file(course, tmp_path):
    course("lab", tmp_path, "--no-launch")
    original, seen = nbformat.read(tmp_path / NAME, 4), {(tmp_path / NAME).read_bytes()}
    for _ in range(2):
        course("restore", "00", tmp_path)
        seen.add((tmp_path / NAME).read_bytes())
    assert len(seen) == 3 and nbformat.read(tmp_path / NAME, 4) == original
    assert not list(tmp_path.glob("*_mine_*"))


@pytest.mark.parametrize("place", ["environment", "user"])
def test_a_server_that_we_do_not_start_finds_the_extension(course, tmp_path, monkeypatch, place):
    monkeypatch.setattr(paths, "ENV_JUPYTER_PATH", [str(tmp_path / "environment")])
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "user"))
    if place == "user":
        (tmp_path / "environment").write_text("in the way, since root can write to any folder")
    assert course("lab", tmp_path / "lessons", "--no-launch")[0] == 0
    found = get_federated_extensions(paths.jupyter_path("labextensions"))["beat-the-baseline"]
    script = Path(found["ext_path"], found["jupyterlab"]["_build"]["load"])
    assert script.is_relative_to(tmp_path / place) and "_JUPYTERLAB" in script.read_text()


def test_lab_does_not_bring_back_a_disabled_extension(course, tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "ENV_JUPYTER_PATH", [str(tmp_path / "environment")])
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "config"))
    config_path = tmp_path / "config" / "labconfig" / "page_config.json"
    config_path.parent.mkdir(parents=True)
    for is_disabled in (True, False):  # as `jupyter labextension disable` and `enable` write it
        config = {"disabledExtensions": {"beat-the-baseline": is_disabled}}
        config_path.write_text(json.dumps(config))
        assert course("lab", tmp_path / "lessons", "--no-launch")[0] == 0
        assert (tmp_path / "environment").exists() != is_disabled


@pytest.mark.parametrize("content", ['{"cells": [', None])
def test_restore_names_the_copy_that_a_tab_keeps(course, tmp_path, content):
    if content:
        (tmp_path / NAME).write_text(content)
    printed = course("restore", "00", tmp_path)[1]
    assert "00_start_here_unsaved_*.ipynb" in printed
    assert ("which is damaged" in printed) == bool(content)


def test_the_originals_are_never_taken_for_a_copy(tmp_path):
    for path in [*originals.FOLDER.glob("00_*"), originals.FOLDER / "__init__.py"]:
        shutil.copy(path, tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    workbook.set_up(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.fixture(params=["with its notes", "without them"])
def old(tmp_path, request):
    """The notebook of a pair in a folder of format 1. A ZIP file may have lost the hidden notes."""
    notebook = jupytext.reads(OLD_SCRIPT, "py:percent")
    notebook.cells[2].outputs = [new_output("stream", text="an output")]
    nbformat.write(notebook, tmp_path / NAME)
    (tmp_path / NAME).with_suffix(".py").write_text(OLD_SCRIPT, "utf-8")
    if request.param == "with its notes":
        (tmp_path / ".pairs").mkdir()
        digest = hashlib.sha256(OLD_SCRIPT.encode()).hexdigest()
        (tmp_path / ".pairs" / "00_start_here.sha256").write_text(digest)
    return tmp_path / NAME


def edit_the_notebook(path):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(new_code_cell("in_the_notebook"))
    nbformat.write(notebook, path)


def edit_the_script(path):
    path.with_suffix(".py").write_text(OLD_SCRIPT + "\n# %%\nin_the_script\n", "utf-8")


def converted(course, path):
    """What was said. Nothing paired is left, and a second run changes nothing."""
    folder = path.parent
    code, printed, _ = course("lab", folder, "--no-launch")
    after = {one: one.read_bytes() for one in folder.rglob("*") if one.is_file()}
    assert code == 0 and {one.suffix for one in after} == {".ipynb"}
    assert not any(b"jupytext" in content for content in after.values())
    assert "converted" in printed and "converted" not in course("lab", folder, "--no-launch")[1]
    assert {one: one.read_bytes() for one in after} == after
    return printed


def test_an_untouched_pair_keeps_its_outputs_and_learns_of_the_new_release(course, old):
    printed = converted(course, old)
    assert "newer version of: 00." in printed and "course update" in printed
    assert "an output" in old.read_text("utf-8") and not list(old.parent.glob("*_script_*"))
    course("restore", "00", old.parent)
    assert "newer" not in course("lab", old.parent, "--no-launch")[1]


@pytest.mark.parametrize("edit", [edit_the_notebook, edit_the_script])
def test_an_edit_in_either_half_is_in_the_notebook(course, old, edit):
    edit(old)
    converted(course, old)
    assert last_cell(old) == edit.__name__.replace("edit", "in")
    assert "an output" in old.read_text("utf-8") and not list(old.parent.glob("*_script_*"))


def test_edits_in_both_halves_both_survive(course, old):
    edit_the_notebook(old)
    edit_the_script(old)
    assert "00_start_here_script_1.ipynb" in converted(course, old)
    assert last_cell(old) == "in_the_notebook"
    assert last_cell(old.with_stem("00_start_here_script_1")) == "in_the_script"


def test_a_script_alone_and_a_pair_in_a_subfolder_become_notebooks(course, old):
    (old.parent / "done").mkdir()
    for half in (old, old.with_suffix(".py")):
        shutil.copy(half, old.parent / "done")
    edit_the_script(old)
    old.unlink()
    converted(course, old)
    assert last_cell(old) == "in_the_script"


def test_a_damaged_notebook_is_kept_beside_its_scripts_cells(course, old):
    old.write_text("{ half a file")
    converted(course, old)
    assert old.read_text() == "{ half a file"
    assert nbformat.read(old.with_stem("00_start_here_script_1"), 4).cells


def test_a_pair_that_the_learner_makes_is_left_alone(course, tmp_path):
    course("lab", tmp_path, "--no-launch")
    notebook = nbformat.read(tmp_path / NAME, 4)
    notebook.metadata.jupytext = {"formats": "ipynb,py:percent"}
    nbformat.write(notebook, tmp_path / NAME)
    jupytext.write(notebook, script := (tmp_path / NAME).with_suffix(".py"), fmt="py:percent")
    assert "converted" not in course("lab", tmp_path, "--no-launch")[1] and script.exists()

    text = script.read_bytes()
    course("restore", "00", tmp_path)
    assert script.with_stem("00_start_here_mine_1").read_bytes() == text and not script.exists()


@pytest.mark.parametrize("name", ["helpers", "07_my_idea", "00_start_here-Copy1"])
def test_a_learners_script_is_theirs_though_it_began_as_a_lessons(course, old, name):
    mine = Path(shutil.copy(old.with_suffix(".py"), old.with_name(f"{name}.py")))
    before = mine.read_bytes()
    assert "1 were converted" in course("lab", old.parent, "--no-launch")[1]
    assert mine.read_bytes() == before and not mine.with_suffix(".ipynb").exists()


def test_a_renamed_pair_keeps_its_script_which_may_be_imported(course, old):
    edit_the_notebook(old)
    notebook, script = (
        half.rename(half.with_stem("helpers")) for half in (old, old.with_suffix(".py"))
    )
    assert "helpers.py is as you left it" in course("lab", old.parent, "--no-launch")[1]
    assert script.read_text("utf-8") == OLD_SCRIPT and last_cell(notebook) == "in_the_notebook"
    assert "jupytext" not in nbformat.read(notebook, 4).metadata
    assert "converted" not in course("lab", old.parent, "--no-launch")[1]


def test_a_copy_that_the_first_release_kept_is_converted(course, old):
    shutil.copy(old.with_suffix(".py"), old.with_name("00_start_here_mine_1_script_2.py"))
    assert "2 were converted" in converted(course, old)


def test_other_files_among_the_notes_stay(course, old):
    (old.parent / ".pairs").mkdir(exist_ok=True)
    (mine := old.parent / ".pairs" / "partners.txt").write_text("mine")
    course("lab", old.parent, "--no-launch")
    assert list(mine.parent.iterdir()) == [mine]


def test_a_script_with_a_broken_header_is_kept_as_text(course, old):
    broken = OLD_SCRIPT.replace("formats: ", "formats: [", 1)
    old.with_suffix(".py").write_text(broken, "utf-8")
    assert course("lab", old.parent, "--no-launch")[0] == 0
    assert old.with_name("00_start_here_script_1.txt").read_text("utf-8") == broken
    assert "jupytext" not in nbformat.read(old, 4).metadata


def test_commands_at_once_convert_and_copy_once(old, capsys):
    edit_the_notebook(old)
    edit_the_script(old)
    commands = [["lab", str(old.parent), "--no-launch"]] * 2 + [["update", str(old.parent)]]
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(main, commands)) == [0, 0, 0]
    assert capsys.readouterr().out.count("were converted") == 1
    assert len(list(old.parent.iterdir())) == len(originals.lessons()) + 1
