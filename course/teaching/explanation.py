"""Finds a student's own words: all that the notebook holds and the assignment did not."""

import ast
import re

from course.teaching.statements import parse_source

ANSWER_HEADING = "**Your explanation:**"
#: In characters, since not every script has spaces. Less is a label, or a remark on the code.
SHORTEST_SENTENCE, SHORTEST_PARAGRAPH = 25, 100
#: In code, at least this share of the characters are brackets, underscores and equals signs.
SIGNS_IN_CODE = 0.05
MAX_LENGTH = 30_000  # a spreadsheet's cell holds little more
PICTURE_PLACEHOLDER = "[picture]"
#: A data URI or a bare run of base64, either of which may be wrapped over several lines.
ENCODED_DATA = re.compile(
    r"(?:data:[\w/+.;=-]{1,80};base64,|(?<![A-Za-z0-9+/])(?=[A-Za-z0-9+/]{200}))"
    r"(?:[A-Za-z0-9+/]{60,}+\n)*+[A-Za-z0-9+/]*+=*"
)
PICTURE_MARKUP = re.compile(
    r"!\[[^\]\n]{0,200}\]\((?:attachment:|\[picture\])[^)\n]*\)|<img\b[^<>]*>"
)


def extract_explanation(prose: list[str], code: list[str], handed_out: set[str]) -> tuple[str, str]:
    """Return the student's words in the `prose` and `code` cells, and a note on what is amiss."""
    text = in_text_cells([_remove_pictures(cell) for cell in prose], handed_out)
    has_words = bool(text.replace(PICTURE_PLACEHOLDER, "").strip())
    min_length = SHORTEST_PARAGRAPH if has_words else SHORTEST_SENTENCE
    in_code = in_code_cells([_remove_pictures(cell) for cell in code], handed_out, min_length)
    explanation, notes = f"{text}\n\n{in_code}".strip(), []
    if not has_words and in_code:
        notes.append("The explanation was found in code cells.")
    elif not has_words:
        notes.append("There is no written explanation.")
    if PICTURE_PLACEHOLDER in explanation:
        notes.append("The explanation has a picture, which is only in the notebook.")
    if len(explanation) > MAX_LENGTH:
        notes.append(
            f"The sheet has the first {MAX_LENGTH:,} of the explanation's {len(explanation):,} "
            "characters. The rest is in the notebook."
        )
    return explanation[:MAX_LENGTH], " ".join(notes)


def _remove_pictures(text: str) -> str:
    return PICTURE_MARKUP.sub(PICTURE_PLACEHOLDER, ENCODED_DATA.sub(PICTURE_PLACEHOLDER, text))


def in_text_cells(cells: list[str], handed_out: set[str]) -> str:
    lines = "\n\n".join(cells).replace(ANSWER_HEADING, "\n").splitlines()
    return _joined([line for line in lines if line.strip() not in handed_out])


def in_code_cells(cells: list[str], handed_out: set[str], shortest: int) -> str:
    """The prose of each cell that has at least `shortest` characters of it, under its number."""
    found = [_prose_in(source, handed_out | {ANSWER_HEADING}) for source in cells]
    return "\n\n".join(
        f"In code cell {number}:\n{prose}"
        for number, prose in enumerate(found, 1)
        if len(prose) >= shortest
    )


def _prose_in(source: str, handed_out: set[str]) -> str:
    """Comments and long strings. Or the whole cell, if it is sentences and no Python."""
    source = re.sub(r"(?m)^ *[%!].*", "", source)  # IPython's own commands, such as %%markdown
    lines = enumerate(source.split("\n"), 1)
    own = {at: line for at, line in lines if line.strip() not in handed_out}
    if tree := parse_source(source):
        whole = _lines_of_long_strings(tree)
    else:
        text = "".join(line.partition("#")[0] for line in own.values())
        is_prose = sum(sign in "()[]_=" for sign in text) < SIGNS_IN_CODE * len(text)
        whole = set(own) if is_prose else set()
    comments = {at: re.search(r"(?:^|\s)#+(.*)", line) for at, line in own.items()}
    kept = {at: comment[1].strip() for at, comment in comments.items() if comment}
    kept |= {at: line for at, line in own.items() if at in whole}
    return _joined([kept[at] for at in sorted(kept)])


def _lines_of_long_strings(tree: ast.Module) -> set[int]:
    lines: set[int] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant | ast.JoinedStr):
            pieces = [one.value for one in ast.walk(node) if isinstance(one, ast.Constant)]
            if sum(len(piece) for piece in pieces if isinstance(piece, str)) >= SHORTEST_SENTENCE:
                lines.update(range(node.lineno, (node.end_lineno or node.lineno) + 1))
    return lines


def _joined(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
