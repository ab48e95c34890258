import shutil
import time
from functools import partial

import jupytext
import nbformat
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from course.teaching import originals, update, workbook
from tests.browser.jupyterlab import (
    FIRST,
    add_to_the_first_cell,
    cell_with,
    close_all,
    command,
    files,
    focus_window,
    get_sources,
    open_second_window,
    ready,
    reopen,
    set_hidden,
    upload,
)
from tests.test_workbook import OLD_SCRIPT


def cells(path):
    return [(cell.source, cell.get("outputs")) for cell in nbformat.read(path, 4).cells]


def save(page, edit=""):
    add_to_the_first_cell(page, edit)
    command(page, "docmanager:save")


def test_a_broken_docstring_breaks_one_cell(lab, tmp_path):
    ready(lab)
    command(lab, "notebook:run-all-cells")
    cell_with(lab, "def last_hours").locator(".cm-content").fill('def f():\n    """Open ""')
    save(lab)
    before = cells(tmp_path / "lessons" / FIRST)
    reopen(lab, FIRST)
    save(lab)
    assert cells(tmp_path / "lessons" / FIRST) == before and any(out for _, out in before)


def test_uploads_copies_and_renames_do_what_they_say(lab, tmp_path):
    lesson = tmp_path / "lessons" / FIRST
    ready(lab)
    save(lab, " early")
    download = shutil.copy(lesson, tmp_path / FIRST)
    cell_with(lab, "claim(")
    command(lab, "notebook:hide-cell-code")
    save(lab, " later")
    close_all(lab)
    upload(lab, download)
    reopen(lab, FIRST)
    save(lab)
    assert cells(lesson)[0][0].endswith(" early")

    copy = lesson.with_stem(f"{lesson.stem}-Copy1")
    files(lab, "copy", FIRST, "")
    reopen(lab, copy.name)
    save(lab, " in the copy")
    files(lab, "copy", FIRST, "")
    assert cells(copy)[0][0].endswith(" in the copy")

    close_all(lab)
    files(lab, "delete", FIRST)
    files(lab, "rename", copy.name, FIRST)
    assert cells(lesson)[0][0].endswith(" in the copy")

    files(lab, "delete", FIRST)
    workbook.set_up(lesson.parent)
    reopen(lab, FIRST)
    expect(lab.get_by_role("heading", name="00 · Start here")).to_be_visible()
    assert {path.suffix for path in lesson.parent.glob("[0-9]*")} == {".ipynb"}


def shows(page, ending):
    """Waits until the lesson's tab has a first cell that ends so."""
    page.wait_for_function(
        """([name, ending]) => [...jupyterapp.shell.widgets("main")].some(
            ({ context, node }) => context?.path == name && !node.inert
                && context.model.cells.get(0)?.sharedModel.source.endsWith(ending)
        )""",
        arg=[FIRST, ending],
    )


def test_a_lesson_comes_back_and_no_edit_is_lost_whatever_is_open(lab, tmp_path):
    """One server for all the cases, since it is slow to start."""
    folder = tmp_path / "lessons"
    original = cells(folder / FIRST)[0][0]

    def is_back_with(**kept):
        """The edits in the files that this case left beside the lesson, by their labels."""
        focus_window(lab)
        shows(lab, original)
        assert cells(folder / FIRST)[0][0] == original and not lab.locator(".jp-Dialog").count()
        found = []
        for path in folder.glob("00_start_here_*"):
            found.append((path.stem.split("_")[3], cells(path)[0][0].rpartition(" +")[2]))
            path.unlink()
        assert sorted(found) == sorted(kept.items())

    # The lesson's own steps: its tab is open, its kernel runs, and nothing was ever saved.
    ready(lab)
    add_to_the_first_cell(lab, " +typed")
    command(lab, "terminal:create-new")
    lab.locator(".jp-Terminal").click()
    time.sleep(1)  # the terminal is drawn on a canvas, so there is no prompt to wait for
    lab.keyboard.type("cd /; course restore 00\n")
    shows(lab, original)
    is_back_with(unsaved="typed")
    expect(lab.get_by_text("What you had not saved is kept as 00_")).to_be_visible()

    # All is saved, and there are two views.
    command(lab, "docmanager:open", path=FIRST)
    command(lab, "docmanager:clone")
    save(lab, " +saved")
    workbook.restore("00", folder)
    is_back_with(mine="saved")

    # The tab is closed, which does not stop its kernel.
    save(lab, " +closed")
    close_all(lab)
    workbook.restore("00", folder)
    reopen(lab, FIRST)
    is_back_with(mine="closed")

    # No kernel, and a save comes before the tab has looked at its file: a hidden one never looks.
    lab.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    save(lab, " +saved")
    add_to_the_first_cell(lab, " +no kernel")
    set_hidden(lab, True)
    workbook.restore("00", folder)
    lab.evaluate("void jupyterapp.shell.currentWidget.context.save()")  # as autosave does
    is_back_with(mine="saved", unsaved="no kernel")
    command(lab, "docmanager:save")
    set_hidden(lab, False)

    # An update cannot see an unsaved edit either.
    old = originals.unpaired(jupytext.reads(OLD_SCRIPT, "py:percent"), None)
    nbformat.write(old, folder / FIRST)
    focus_window(lab)
    shows(lab, old.cells[0].source)
    add_to_the_first_cell(lab, " +before the update")
    assert update.update(folder)[0].startswith("Updated: 00")
    is_back_with(unsaved="before the update")


def pop_copies(directory):
    """Delete the copies of the first lesson, and return each one's label and its last edit."""
    copies = []
    for path in directory.glob("00_start_here_*"):
        notebook = originals.read_if_sound(path)
        edit = notebook.cells[0].source.rpartition(" +")[2] if notebook else "damaged"
        copies.append((path.stem.split("_")[3], edit))
        path.unlink()
    return sorted(copies)


def test_the_last_good_version_survives_and_is_copied_only_once(lab, tmp_path):
    """One server for all the cases, since it is slow to start."""
    directory = tmp_path / "lessons"
    lesson, windows = directory / FIRST, [lab]
    original = cells(lesson)[0][0]

    def wait_for_text(ending):
        for window in windows:
            focus_window(window)
        for window in windows:
            shows(window, ending)
            assert not window.locator(".jp-Dialog").count()

    # An ordinary restore, after a run. Neither kind of undo brings the wrecked version back.
    ready(lab)
    command(lab, "notebook:run-all-cells")
    cell_with(lab, "def last_hours").locator(".cm-content").fill("wrecked")
    save(lab, " +wrecked")
    workbook.restore("00", directory)
    wait_for_text(original)
    restored = get_sources(lab)
    cell_with(lab, "def last_hours").locator(".cm-content").click()
    lab.keyboard.press("Control+z")
    command(lab, "notebook:undo-cell-action")
    assert get_sources(lab) == restored and pop_copies(directory) == [("mine", "wrecked")]

    # The file is damaged, and the copy is made before any command runs: the tab may be closed.
    save(lab, " +before the damage")
    lesson.write_text('{"cells": [')
    focus_window(lab)
    expect(lab.get_by_text("The file is damaged or deleted")).to_be_visible()
    workbook.restore("00", directory)
    wait_for_text(original)
    assert pop_copies(directory) == [("mine", "damaged"), ("unsaved", "before the damage")]

    # The file is deleted and put back, and the tab sees only the result.
    for put_back in (workbook.set_up, update.update, partial(workbook.restore, "00")):
        save(lab, " +before the deletion")
        set_hidden(lab, True)
        lesson.unlink()
        put_back(directory)
        set_hidden(lab, False)
        wait_for_text(original)
        assert pop_copies(directory) == [("unsaved", "before the deletion")]

    # A second window follows the first one's saves without a copy, even if it missed some.
    windows.append(second := open_second_window(lab))
    save(lab, " +first")
    shows(second, " +first")
    set_hidden(second, True)
    save(lab, " +second")
    save(lab, " +third")
    workbook.restore("00", directory)
    set_hidden(second, False)
    wait_for_text(original)
    assert pop_copies(directory) == [("mine", "third")]

    # Another program overwrites the file, and a save comes before the first window has looked.
    save(lab, " +in both windows")
    shows(second, " +in both windows")
    notebook = nbformat.read(lesson, 4)
    notebook.cells = [new_markdown_cell("overwritten")]
    nbformat.write(notebook, lesson)
    focus_window(second)
    save(lab)
    wait_for_text("overwritten")
    assert cells(lesson) == [("overwritten", None)]
    assert pop_copies(directory) == [("unsaved", "in both windows")]

    # A deleted file is requested once, and an unchanged one is not hashed again.
    second.close()
    command(lab, "docmanager:open", path=originals.lessons()[1].name)
    ready(lab)
    with lab.expect_response(lambda response: "_unsaved_" in response.url):
        lesson.unlink()
        focus_window(lab)
    with lab.expect_response(lambda response: "/api/contents?" in response.url):
        focus_window(lab)  # the second tab's first check may come only now
    lab.wait_for_timeout(500)
    urls = []
    lab.on("request", lambda request: urls.append(request.url))
    for _ in range(2):
        with lab.expect_response(lambda response: "/api/contents?" in response.url):
            focus_window(lab)
    lab.wait_for_timeout(500)
    assert not [url for url in urls if ".ipynb" in url]

    # Saving brings the file back, and needs no further copy.
    lab.get_by_role("tab", name=FIRST).click()
    save(lab, " +after the deletion")
    assert cells(lesson)[0][0].endswith(" +after the deletion")
    assert pop_copies(directory) == [("unsaved", "overwritten")]
