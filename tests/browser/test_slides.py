"""Every deck as the back row sees it: all of it on the screen, and nothing too small to read."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import sync_playwright

from course.teaching import places
from course.teaching.slides import slides

SMALLEST = 18  # px, with no exception for the page number or the notes
WIDE, NARROW = {"width": 1280, "height": 720}, {"width": 1024, "height": 768}
MEASURE = Path(__file__).with_name("measure_slides.js").read_text("utf-8")


@pytest.fixture(scope="module")
def chromium():
    """One for all these tests, since most of them take less time than it needs to start."""
    with sync_playwright() as play:
        yield play.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(chromium):
    return chromium.new_page(viewport=WIDE)


def faults(page, screen):
    """Each as (slide, what is wrong)."""
    page.set_viewport_size(screen)
    found = []
    for number, slide in enumerate(page.evaluate(MEASURE), 1):
        if slide["overflows"]:
            found.append((number, "overflow"))
        # A plot as wide as a narrow screen can grow no further, so its labels are let off there.
        for kind in ["type", "formula", "plot"] if screen == WIDE else ["type", "formula"]:
            if slide[kind] < SMALLEST:
                found.append((number, f"small {kind}"))
    return found


def show(page, *cells):
    page.set_content(slides(new_notebook(cells=[new_markdown_cell("# Title"), *cells])))


def test_every_deck_fits_and_can_be_read(page):
    found, screens = [], [NARROW, WIDE]
    for lesson in places.lessons():
        page.set_content(slides(nbformat.read(lesson, 4)))
        screens.reverse()  # the deck was loaded at the last size, so begin with that
        for screen in screens:
            found += [(lesson.stem, screen["width"], *fault) for fault in faults(page, screen)]
    assert not found, "\n".join(map(str, found))


def test_each_kind_of_fault_is_noticed(page):
    (plot, *_) = (
        output
        for cell in nbformat.read(places.lessons()[1], 4).cells
        for output in cell.get("outputs", [])
        if "image/png" in output.get("data", {})
    )
    sources = [
        "A slide with no fault, and a formula: $x^2$",
        "word " * 1500,
        "w" * 200,
        "<details><summary>Why?</summary>\n\n" + "word " * 1500 + "\n\n</details>",
        '<span style="font-size: 17px">small</span>',
        '<p style="scale: 0.4">scaled</p>',
        '<p style="zoom: 0.4">zoomed</p>',
        "$$" + "x + " * 80 + "x$$",
        "A plot that the words crowd out.\n\n" * 8,
    ]
    show(page, *map(new_markdown_cell, sources), new_code_cell(outputs=[plot]))
    assert faults(page, WIDE) == [
        *[(number, "overflow") for number in (3, 4, 5)],
        *[(number, "small type") for number in (6, 7, 8)],
        (9, "small formula"),
        (10, "small plot"),
    ]


def test_a_long_printed_line_is_broken_and_not_shrunk(page):
    verdict = new_output("stream", text="No rule clearly beats the default. " * 10)
    show(page, new_code_cell(outputs=[verdict], metadata={"tags": ["slide"]}))
    assert page.locator("pre").evaluate("pre => parseFloat(getComputedStyle(pre).fontSize)") > 30


@pytest.mark.parametrize("how", ["key", "click"])
def test_what_is_held_back_comes_one_step_at_a_time(page, how):
    show(
        page,
        new_markdown_cell("<details><summary>Why?</summary>\n\nBecause.\n\n</details>"),
        new_markdown_cell("Later.", metadata={"tags": ["fragment"]}),
        new_markdown_cell("Aside.", metadata={"tags": ["notes"]}),
        new_markdown_cell("The end."),
    )
    page.keyboard.press("ArrowRight")
    held_back = [page.get_by_text(text) for text in ("Because.", "Later.", "Aside.")]
    for shown in range(3):
        assert [one.is_visible() for one in held_back] == [at < shown for at in range(3)]
        assert page.evaluate("scrollY / innerHeight") == 1
        page.keyboard.press("ArrowRight") if how == "key" else page.mouse.click(5, 400)
    assert page.evaluate("scrollY / innerHeight") == (2 if how == "key" else 1)
