"""What an editor would check: the lessons' lengths, terms, guesses and links, and the plans."""

import re
from collections import Counter
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from course._plumbing import notes
from course.teaching import places
from tests import lesson_length

BOOK = {places.number_of(path): nbformat.read(path, 4).cells for path in places.lessons()}
SIDE_TRIPS = [number for number in BOOK if not number.isdigit() or number in ("17", "18")]
DOCS = Path(__file__).parent.parent / "docs"
every_lesson = pytest.mark.parametrize("number", BOOK)
needs_the_docs = pytest.mark.skipif(not DOCS.exists(), reason="a wheel has no manual")


def prose(number):
    return " ".join(" ".join(c.source.split()) for c in BOOK[number] if c.cell_type == "markdown")


def stated_minutes(number):
    """For the lesson, and for its lab or None."""
    found = re.search(r"about (\d+) minutes(?:, and (\d+) for the lab)?\)", prose(number))
    return int(found[1]), found[2] and int(found[2])


def revealed(number):
    outputs = [output for cell in BOOK[number] for output in cell.get("outputs", [])]
    return [one.metadata[notes.GUESS] for one in outputs if notes.GUESS in one.get("metadata", {})]


def table_under(heading):
    section = (DOCS / "classroom.md").read_text("utf-8").split(f"## {heading}\n")[1].split("\n#")[0]
    return [line.strip("| ").split(" | ") for line in section.splitlines() if line[:2] == "| "][1:]


def test_minutes_by_a_worked_example():
    cells = [
        new_markdown_cell("**Predict:** " + "word " * 649),  # 5 and 1
        new_code_cell("import numpy\n\n" + "x = 1\n" * 39 + "check(x)"),  # 5 and 4
        new_code_cell("x = 1\n" * 80, metadata={"jupyter": {"source_hidden": True}}),
        new_markdown_cell("## Lab\n" + "word " * 900),
    ]
    assert lesson_length.minutes(cells) == 15


@every_lesson
def test_a_lesson_is_short_and_says_how_long_it_takes(number):
    assert lesson_length.words(BOOK[number]) <= 1700
    minutes, lab_minutes = stated_minutes(number)
    assert minutes == lesson_length.minutes(BOOK[number]) <= 40
    assert bool(lab_minutes) == ("## Lab" in prose(number))
    assert ("(a side trip, about" in prose(number)) == (number in SIDE_TRIPS)


@every_lesson
def test_each_guess_is_blank_and_was_answered_by_the_run(number):
    code = "\n".join(cell.source for cell in BOOK[number] if cell.cell_type == "code")
    asked = re.findall(r'^(\w+) = guess\(\s*"\?"', code, re.M)
    assert 1 <= len(asked) == code.count("= guess(") <= 3
    assert [note["name"] for note in revealed(number) if note["answer"]] == asked


def test_no_letter_is_a_way_to_beat_chance():
    answers = [note for number in BOOK for note in revealed(number)]
    by_chance = sum(1 / note["choices"] for note in answers)
    assert max(Counter(note["answer"] for note in answers).values()) < 1.2 * by_chance


@pytest.mark.parametrize("number", [number for number in BOOK if number not in SIDE_TRIPS])
def test_a_core_lesson_names_a_side_trip_only_as_one(number):
    cited = re.findall(r"[Ll]essons? (\d\d[a-z]?)", prose(number))
    assert not set(cited) & set(SIDE_TRIPS)


@every_lesson
def test_a_link_to_a_lesson_has_its_title(number):
    for text, target in re.findall(r"\[(\d\d[a-z]? · .*?)\]\((\w+)\.ipynb\)", prose(number)):
        assert BOOK[target.split("_")[0]][0].source.splitlines()[0] == f"# {text}"


@needs_the_docs
def test_each_term_of_the_glossary_occurs_in_a_lesson_that_it_names():
    rows = re.findall(
        r"^\| (.*?) \| .* \| (\[.*) \|$", (DOCS / "glossary.md").read_text("utf-8"), re.M
    )
    assert len(rows) > 100
    missing = []
    for names, lessons in rows:
        text = " ".join(map(prose, re.findall(r"\[(\w+)\]", lessons))).replace("*", "").lower()
        # Without its last letters, so that "overfitting" is found in "overfits".
        bare = names.split(" (")[0].split(", ")
        stems = [name.lower()[: max(4, len(name) - 4)] for name in bare]
        missing += [] if any(stem in text for stem in stems) else [names]
    assert not missing
    assert not [names for names, _ in rows if names.isupper()], "give its full name too"


@needs_the_docs
def test_the_instructors_tables_have_the_lessons_minutes():
    lessons = {row[0].split()[0]: int(row[1]) for row in table_under("The lessons")}
    labs = {row[0]: int(row[1]) for row in table_under("The labs")}
    assert {one: (lessons[one], labs.get(one)) for one in lessons} == {
        number: stated_minutes(number) for number in BOOK
    }


@needs_the_docs
def test_the_plans_add_up():
    plans = table_under("Plans")
    assert len(plans) > 3
    for _, total, programme in plans:
        items = re.findall(r"([\w ]+) \((\d+)\)", programme)
        assert sum(int(minutes) for _, minutes in items) == int(total)
        for name, minutes in items:
            if found := re.fullmatch(r"(lab )?(\d\d[a-z]?)", name.strip()):
                assert int(minutes) == stated_minutes(found[2])[bool(found[1])], name
