"""A lesson as slides. Its cells' tags say what goes where: docs/contributing.md explains them."""

import ast
import re
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from course._plumbing.pages import render
from course.errors import CourseError
from course.teaching.formulas import markdown
from course.teaching.originals import exercise_in, printed_by
from course.teaching.saved import parsed

#: Where a cell goes. These are the names of Jupyter's own slide types.
PLACES = {"slide", "fragment", "notes", "skip"}
SHOW_CODE = "show-code"
CLAIMS = "nbval-check-output"


@dataclass(frozen=True)
class Part:
    """One thing that a cell shows. templates/slides.html draws each `kind`."""

    kind: str
    content: Any


@dataclass
class Slide:
    """The first of `steps` is there from the start, and each key press adds the next."""

    heading: str
    steps: list[list[Part]]
    notes: list[Part] = field(default_factory=list)


def slides(notebook: NotebookNode) -> str:
    """One page, which needs no other file."""
    colours = HtmlFormatter().get_token_style_defs("pre")
    return render("slides.html", slides=deck(notebook), colours=colours)


def deck(notebook: NotebookNode) -> list[Slide]:
    made: list[Slide] = []
    heading = ""
    for cell in notebook.cells:
        place = place_of(cell)
        if place == "skip":
            continue
        if cell.cell_type == "markdown":
            own_heading, text = _split_heading(cell.source)
            heading = own_heading or heading
            parts = [Part("prose", markdown(text))] if text else []
        else:
            parts = _code(cell) + _outputs(cell)

        if place == "slide" or not made:
            made.append(Slide(heading, [parts]))
        elif place == "fragment":
            made[-1].steps.append(parts)
        elif place == "notes":
            made[-1].notes += parts
        else:
            made[-1].steps[-1] += parts
    return made


def place_of(cell: NotebookNode) -> str | None:
    """Without a tag, Markdown starts a slide, and code has no place of its own: it joins on."""
    tags = cell.metadata.get("tags", [])
    places = [tag for tag in tags if tag not in (SHOW_CODE, CLAIMS)]
    if len(places) > 1 or not PLACES.issuperset(places):
        raise CourseError(f"A cell takes one of the tags {sorted(PLACES)}, not {places}.")
    if places:
        return places[0]
    return "slide" if cell.cell_type == "markdown" else None


def _split_heading(source: str) -> tuple[str, str]:
    """The heading that a Markdown cell opens with, as plain text, and the rest of the cell."""
    if not source.startswith("#"):
        return "", source
    heading, _, rest = source.partition("\n")
    return heading.lstrip("# ").replace("`", ""), rest.strip("\n")


def _code(cell: NotebookNode) -> list[Part]:
    """Of an exercise its function, of a guess its choices, and of other code what is asked for."""
    if name := exercise_in(cell):
        return [Part("exercise", _coloured(cell.source.replace(f"check({name})", "")))]
    for node in ast.walk(parsed(cell.source)):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "guess":
            choices = {one.arg: ast.literal_eval(one.value) for one in node.keywords}
            return [Part("choices", choices)]
    if SHOW_CODE in cell.metadata.get("tags", []):
        return [Part("code", _coloured(cell.source))]
    return []


def _outputs(cell: NotebookNode) -> list[Part]:
    if exercise_in(cell):  # what `check` says is for the learner at the keyboard
        return []
    text = printed_by(cell)
    if CLAIMS in cell.metadata.get("tags", []):
        return [Part("claims", [line.removeprefix("holds: ") for line in text.splitlines()])]
    parts = [Part("answer" if ".reveal(" in cell.source else "printed", text)] if text else []
    for output in cell.outputs:
        data = output.get("data", {})
        if "text/html" in data:
            parts.append(Part("plot" if "image/png" in data else "table", data["text/html"]))
    return parts


def _coloured(source: str) -> str:
    close_set = re.sub(r"\n{3,}", "\n\n", source)
    return highlight(close_set, PythonLexer(), HtmlFormatter(nowrap=True))
