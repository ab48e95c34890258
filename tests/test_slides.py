"""What the tags do, and that each lesson's tags make a deck that a class can follow."""

import re
from functools import cache

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from course.errors import CourseError
from course.teaching import originals, places
from course.teaching.slides import deck, place_of, slides

every_lesson = pytest.mark.parametrize("path", places.lessons(), ids=places.number_of)
RESULTS = {"printed", "table", "plot"}


def prose(text, *tags):
    return new_markdown_cell(text, metadata={"tags": list(tags)})


def code(source, printed, *tags):
    outputs = [new_output("stream", text=printed)]
    return new_code_cell(source, outputs=outputs, metadata={"tags": list(tags)})


def kinds(parts):
    return [part.kind for part in parts]


@cache
def deck_of(path):
    """The parts of each slide, in order. A misspelt tag fails here."""
    return [sum(slide.steps, []) for slide in deck(nbformat.read(path, 4))]


def test_each_tag_does_what_the_manual_says():
    cells = [
        prose("# Title\n\nWhy?"),
        code("1", "joins"),
        prose("Later.", "fragment"),
        prose("Aside.", "notes"),
        code("2", "joins the fragment", "show-code"),
        prose("## Left out", "skip"),
        code("3", "alone", "slide"),
        prose("## Next"),
        code("claim(4)", "holds: so it is\n", "nbval-check-output"),
    ]
    made = deck(new_notebook(cells=cells))
    assert [(one.heading, list(map(kinds, one.steps)), kinds(one.notes)) for one in made] == [
        ("Title", [["prose", "printed"], ["prose", "code", "printed"]], ["prose"]),
        ("Title", [["printed"]], []),
        ("Next", [["claims"]], []),
    ]
    assert made[-1].steps[0][0].content == ["so it is"]


@pytest.mark.parametrize("tags", [["slid"], ["Notes"], ["show_code"], ["slide", "skip"]])
def test_a_misspelt_or_second_place_is_refused(tags):
    with pytest.raises(CourseError, match=tags[0]):
        slides(new_notebook(cells=[prose("# Title"), prose("Text.", *tags)]))


def test_printed_text_stays_text():
    cells = [prose("# A <b>"), code("'<b>'", "<b>", "show-code")]
    page = slides(new_notebook(cells=cells))
    assert "<b>" not in page and page.count("&lt;b&gt;") == 4


@every_lesson
def test_a_heading_goes_first_in_its_cell(path):
    for cell in nbformat.read(path, 4).cells:
        assert cell.cell_type == "code" or not re.search(r"\n#+ ", cell.source), cell.source


@every_lesson
def test_no_question_is_left_out_or_shown_with_its_answer(path):
    for cell in nbformat.read(path, 4).cells:
        if re.search(r"\*\*Predict:|= guess\(|\.reveal\(", cell.source):
            assert place_of(cell) not in ("notes", "skip"), cell.source
    for slide in deck(nbformat.read(path, 4)):
        for step in slide.steps:
            asks = [at for at, part in enumerate(step) if "Predict:" in str(part.content)]
            assert not asks or not RESULTS & set(kinds(step[asks[0] :])), step[asks[0]].content


@every_lesson
def test_a_guess_is_asked_and_then_answered_under_its_result(path):
    choices = None
    for parts in deck_of(path):
        for at, part in enumerate(parts):
            if part.kind == "choices":
                assert not choices and "Predict:" in parts[at - 1].content
                choices = part.content
            elif part.kind == "answer":
                assert part.content in [f"The run says {k}: {v}." for k, v in choices.items()]
                assert RESULTS & set(kinds(parts[:at])) and "choices" not in kinds(parts)
                choices = None
    assert not choices


@every_lesson
def test_a_claim_stands_under_its_evidence(path):
    for parts in deck_of(path):
        for at, part in enumerate(parts):
            if part.kind == "claims":
                assert {*RESULTS, "code"} & set(kinds(parts[:at])), part.content


@every_lesson
def test_no_slide_is_blank_or_shows_a_bare_series(path):
    for number, parts in enumerate(deck_of(path), 1):
        assert parts, f"slide {number}"
    assert not [
        cell.source
        for cell in nbformat.read(path, 4).cells
        if cell.cell_type == "code" and "dtype: " in originals.printed_by(cell)
    ]
