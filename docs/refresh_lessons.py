"""Run lesson scripts on Jena and the real river, and store the outputs in their notebooks.

python docs/refresh_lessons.py          every lesson
python docs/refresh_lessons.py 07 11    only these
"""

import os
import sys
import time
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parent.parent / "notebooks"
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def refresh(script: Path) -> None:
    notebook = jupytext.read(script)
    notebook.metadata.kernelspec = KERNEL
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"  # random ids would change on every run
    NotebookClient(notebook, timeout=300, record_timing=False, coalesce_streams=True).execute(
        cwd=NOTEBOOKS
    )
    nbformat.write(notebook, script.with_suffix(".ipynb"))


if __name__ == "__main__":
    os.environ["COURSE_STATION"] = "jena"
    os.environ["COURSE_RIVER"] = "piscataquis"
    for script in sorted(NOTEBOOKS.glob("[0-9][0-9]*.py")):
        if script.name.split("_")[0] in sys.argv[1:] or not sys.argv[1:]:
            start = time.perf_counter()
            refresh(script)
            print(f"{script.stem}: {time.perf_counter() - start:.0f} s", flush=True)
