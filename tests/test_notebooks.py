"""What nbval does not check by itself."""

import re
import subprocess
import sys
from pathlib import Path

import jupytext
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from course.teaching import originals

ROOT = Path(__file__).parent.parent
every_lesson = pytest.mark.parametrize("path", originals.lessons(), ids=lambda path: path.stem)


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def test_every_script_has_its_notebook():
    scripts = sorted(originals.FOLDER.glob("[0-9]*.py"))
    assert [path.stem for path in scripts] == [path.stem for path in originals.lessons()] != []


@every_lesson
def test_the_pair_is_in_step(path):
    script = path.with_suffix(".py").read_text("utf-8")
    assert jupytext.writes(nbformat.read(path, 4), "py:percent") == script
    assert "kernelspec:" not in script


@every_lesson
def test_outputs_are_from_one_clean_run_on_jena(path):
    cells = code_cells(path)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    text = str([o.get("text") or o.get("data", {}).get("text/plain") for o in outputs])
    assert "Beijing" not in text and "Simulated river" not in text
    assert "Jena" in text or not any("load_weather(" in cell.source for cell in cells)


@every_lesson
def test_every_claim_is_marked_and_stored_as_holding(path):
    total = 0
    for cell in code_cells(path):
        claims = len(re.findall(r"\b(?:jena_|river_)?claim\(", cell.source))
        assert ("nbval-check-output" in cell.metadata.get("tags", [])) == bool(claims), cell.source
        if claims:
            (output,) = cell.outputs
            assert [line[:7] for line in output.text.splitlines()] == ["holds: "] * claims
        total += claims
    assert total


def test_nbval_fails_a_claim_that_is_false_or_becomes_so(tmp_path):
    cell = new_code_cell(
        "from course.claims import claim\nclaim(row < 2, 'so it is')",
        metadata={"tags": ["nbval-check-output"]},
        execution_count=2,
        outputs=[new_output("stream", text="holds: so it is\n")],
    )
    notebooks = [("true", 1, "other = 3"), ("false", 3, ""), ("later", 1, "row = 3")]
    for name, before, after in notebooks:
        cells = [new_code_cell(f"row = {before}"), cell, new_code_cell(after)]
        nbformat.write(new_notebook(cells=cells), tmp_path / f"{name}.ipynb")
    command = [sys.executable, "-m", "pytest", "-c", ROOT / "pyproject.toml", "--rootdir=.", "."]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 1 and "does not hold" in result.stdout
    failed = re.findall(r"^FAILED (\w+)\.ipynb::Cell (1(?: again)?)", result.stdout, re.M)
    assert sorted(failed) == [("false", "1"), ("false", "1 again"), ("later", "1 again")]
    assert "3 failed, 9 passed" in result.stdout


@pytest.mark.parametrize(
    ("lesson", "module", "extra"), [("17", "keras", b"[peers]"), ("18", "chronos", b"[pretrained]")]
)
def test_without_its_extra_a_lesson_says_what_to_install(lesson, module, extra):
    code = f"import runpy, sys; sys.modules[{module!r}] = None; runpy.run_path(sys.argv[1])"
    script = originals.find(lesson).with_suffix(".py")
    assert extra in subprocess.check_output([sys.executable, "-X", "utf8", "-c", code, script])
