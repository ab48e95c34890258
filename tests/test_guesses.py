import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from course._plumbing import notes
from course.errors import CourseError
from course.exercises import guess, guesses
from course.teaching import guess_records, places, saved, work, workbook
from course.teaching.slides import slides


@pytest.fixture
def said(monkeypatch, tmp_path):
    """Each text with its note, from a kernel that has just started."""
    said = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(guesses, "_first_results", {})
    monkeypatch.setattr(notes, "say", lambda text, _, note: said.append((text, note)))
    return said


@pytest.mark.parametrize(
    ("typed", "picked", "ending"),
    [
        ("b", "b", "You guessed right."),
        (" B?", "b", "You guessed right."),
        ("a", "a", "You guessed a: up."),
        ("?", "?", "The run says b: down."),
        ("down", "?", "The run says b: down."),
    ],
)
def test_the_run_answers_a_guess(said, capsys, typed, picked, ending):
    way = guess(typed, a="up", b="down")
    assert capsys.readouterr().out.startswith("No guess yet") == (picked == "?")
    way.reveal(a=False, b=np.True_)
    ((text, note),) = said
    assert text.endswith(ending)
    assert note == {"name": "way", "picked": picked, "answer": "b", "choices": 2}


@pytest.mark.parametrize("first", ["?", "a"])
def test_a_guess_with_hindsight_does_not_count(said, first):
    for letter in (first, "b"):
        way = guess(letter, a="up", b="down")
        way.reveal(a=False, b=True)
    assert "does not count" in said[1][0] and said[1][1]["picked"] == first


def test_two_questions_may_offer_the_same_choices(said):
    one, other = guess("a", a="yes", b="no"), guess("b", a="yes", b="no")
    one.reveal(a=True, b=False)
    other.reveal(a=False, b=True)
    assert all(text.endswith("You guessed right.") for text, _ in said)


def test_the_first_clear_result_is_the_one_that_counts(said):
    way = guess("a", a="up", b="down")
    for a, b in [(True, True), (False, True), (True, False), (False, False)]:
        way.reveal(a=a, b=b)
    assert [note["answer"] for _, note in said] == [None, "b", "b", "b"]
    assert "does not count" in said[0][0] and "which said b" in said[2][0]


def write_lesson(path, note=None):
    """Save a notebook that asks `way`, with `note` in an output as release 0.3.0 stored it."""
    output = new_output("display_data", {"text/plain": ""}, metadata={notes.GUESS: note})
    cells = [
        new_markdown_cell("# 01 · Title"),
        new_code_cell('way = guess(\n    "?", a="up", b="down"\n)'),
        new_code_cell("way.reveal(a=False, b=True)", outputs=[output] if note else []),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)


def reveal_in_new_kernel(letter, answer="b"):
    guesses._first_results.clear()
    way = guess(letter, a="up", b="down")
    way.reveal(a=answer == "a", b=answer == "b")


@pytest.mark.parametrize(
    ("first", "later", "expected"),
    [("?", "b", []), ("a", "b", [False]), ("b", "b", [True]), ("b", "?", [True])],
)
@pytest.mark.parametrize("origin", ["a run", "a saved output", "an output that is then cleared"])
def test_the_first_guess_outlasts_the_kernel(
    said, tmp_path, monkeypatch, origin, first, later, expected
):
    monkeypatch.setattr(workbook, "lessons", list)  # copying them would only take time
    path = tmp_path / "renamed.ipynb"
    note = {"name": "way", "picked": first, "answer": "b", "choices": 2}
    write_lesson(path, None if origin == "a run" else note)
    if origin == "a run":
        reveal_in_new_kernel(first)
    elif origin == "an output that is then cleared":
        workbook.set_up(tmp_path)
        write_lesson(path)

    for answer in "ba":  # the second run is an experiment with another result
        reveal_in_new_kernel(later, answer)
        assert said[-1][1] == note
        assert ("does not count" in said[-1][0]) == (later not in (first, "?"))
    for saved_note in (note, None):
        write_lesson(path, saved_note)
        assert [is_right for is_right, _ in work.read(tmp_path, []).guesses.values()] == expected
    assert len((tmp_path / guess_records.LOG_NAME).read_text().splitlines()) == 1


def test_an_uploaded_guess_counts_though_the_lesson_ran_blank_here(said, tmp_path):
    write_lesson(path := tmp_path / "01.ipynb")
    reveal_in_new_kernel("?")
    write_lesson(path, {"name": "way", "picked": "b", "answer": "b", "choices": 2})
    reveal_in_new_kernel("b")
    assert said[-1][0].endswith("You guessed right.")


@pytest.mark.parametrize("is_writable", [True, False])
def test_a_damaged_log_stops_no_lesson(said, tmp_path, is_writable):
    write_lesson(tmp_path / "01.ipynb")
    log_path = tmp_path / guess_records.LOG_NAME
    log_path.write_bytes(b'[1]\n\xff\n{"question": \n') if is_writable else log_path.mkdir()
    reveal_in_new_kernel("a")
    way = guess("b", a="up", b="down")
    way.reveal(a=False, b=True)
    assert said[-1][0].endswith("Your first guess, a, does.")


def test_the_originals_get_no_log(said, tmp_path):
    write_lesson(tmp_path / "00_start_here.ipynb")
    for name in ("__init__.py", "00_start_here.py"):
        (tmp_path / name).touch()
    reveal_in_new_kernel("a")
    assert not (tmp_path / guess_records.LOG_NAME).exists()


def test_every_question_of_the_lessons_is_found_and_is_unique():
    questions = []
    for notebook in map(saved.read, places.lessons()):
        found = guess_records.find_questions(notebook)
        assert list(found) == [note["name"] for note in notebook.get_notes(notes.GUESS)]
        questions += found.values()
    assert len(set(questions)) == len(questions) and all(map(all, questions))


def test_a_mistake_gets_a_message():
    with pytest.raises(CourseError, match="Keep all the choices"):
        guess("a")
    with pytest.raises(CourseError, match="each of a, b"):
        guess("a", a="up", b="down").reveal(a=True)


def test_slides_show_the_choices_and_the_answer_but_not_their_code():
    blank = new_output("stream", text="No guess yet. Put a or b in place of the ?, and run this.\n")
    answer = new_output("display_data", {"text/plain": "The run says b: down."})
    own_slide = {"tags": ["slide"]}
    cells = [
        new_markdown_cell("# 01 · Title\n\n**Predict:** which way?"),
        new_code_cell('way = guess("?", a="up < 1", b="down")', outputs=[blank]),
        new_code_cell("def folded(): pass", metadata={"jupyter": {"source_hidden": True}}),
        new_code_cell("way.reveal(a=secret, b=not secret)", outputs=[answer], metadata=own_slide),
    ]
    predict, result = slides(nbformat.v4.new_notebook(cells=cells)).split("<section")[1:]
    assert "<li>a: up &lt; 1</li>\n<li>b: down" in predict and "No guess" not in predict
    assert "The run says b: down." in result and "secret" not in result
