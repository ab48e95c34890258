"""Reads a saved notebook as plain JSON, since nbformat takes seconds to import. Nothing is run."""

import ast
import hashlib
import json
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

#: A learner's notebook notes, under this key of its metadata, which text it began as.
STAMP = "beat_the_baseline"


@dataclass(frozen=True)
class Cell:
    """`printed` is its printed text, and `notes` the metadata of each of its outputs."""

    cell_type: str
    source: str
    printed: str
    notes: list[dict[str, Any]]
    has_run: bool
    has_failed: bool

    def get_notes(self, key: str) -> list[dict[str, Any]]:
        """Return the notes that its outputs' metadata holds under `key`."""
        return [metadata[key] for metadata in self.notes if isinstance(metadata.get(key), dict)]

    @cached_property
    def code(self) -> ast.Module:
        return parsed(self.source if self.cell_type == "code" else "")

    @property
    def functions(self) -> list[ast.FunctionDef]:
        return [one for one in self.code.body if isinstance(one, ast.FunctionDef)]

    @cached_property
    def checked(self) -> list[str]:
        """The names that it gives to `check`, in order. Comments are not read."""
        if "check(" not in self.source:  # spares the parsing of most cells
            return []
        return re.findall(r"\bcheck\((\w+)\)", ast.unparse(self.code))


@dataclass(frozen=True)
class Saved:
    """`cells` leaves out the empty ones, which Jupyter adds by itself."""

    cells: list[Cell]
    metadata: dict[str, Any]

    def get_notes(self, key: str) -> list[dict[str, Any]]:
        """Return the notes under `key` of every cell, in order."""
        return [note for cell in self.cells for note in cell.get_notes(key)]

    @property
    def is_unedited(self) -> bool:
        return self.metadata.get(STAMP) == {"began_as": fingerprint(self)}


def fingerprint(notebook: Any) -> str:
    """Of ours or of nbformat's. Changes when any cell's text does. Empty cells do not count."""
    cells = [(cell.cell_type, cell.source) for cell in notebook.cells if cell.source.strip()]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]


def read(path: Path) -> Saved | None:
    """The notebook at `path`, or None if it is absent or damaged."""
    try:
        notebook = json.loads(path.read_text("utf-8-sig"))
        cells = [_cell(cell) for cell in notebook["cells"]]
        return Saved([cell for cell in cells if cell.source.strip()], dict(notebook["metadata"]))
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return None


def _cell(cell: dict[str, Any]) -> Cell:
    outputs = cell.get("outputs", [])
    return Cell(
        cell_type=cell["cell_type"],
        source="".join(cell["source"]),
        printed="".join("".join(one["text"]) for one in outputs if one.get("name") == "stdout"),
        notes=[dict(one.get("metadata", {})) for one in outputs],
        has_run=cell.get("execution_count") is not None,
        has_failed=any(one["output_type"] == "error" for one in outputs),
    )


def parsed(source: str) -> ast.Module:
    """Without IPython's lines, such as %%time. Code with a syntax error is as good as none."""
    for text in (source, re.sub(r"^( *)(%time |[%!?].*)", r"\1pass;", source, flags=re.M)):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    return ast.parse("")
