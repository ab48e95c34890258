"""Build the lessons, the manual and the helper reference into a static site, with Sphinx.

python docs/build_site.py [OUT]    default: _site. Needs the site extra, and no network.
A broken internal link fails the build.
"""

import pkgutil
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import nbformat
from sphinx.cmd.build import build_main

import course
from course.teaching import originals

ROOT = Path(__file__).parent.parent
PAGES = [
    "glossary", "troubleshooting", "commands", "own-data", "forecasting", "own-models",
    "own-examples", "verdicts", "classroom", "homework", "contest", "submissions",
    "binder", "results", "speed", "contributing", "reference",
]  # fmt: skip


def contents(caption: str, *entries: str) -> str:
    return "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}", *entries, "```\n"])


def reference() -> str:
    left_out = (
        "course.exercises.",
        "course.teaching",
        "course._",
        "course.cli",
    )
    names = [module.name for module in pkgutil.walk_packages(course.__path__, "course.")]
    sections = [
        f"{name}\n{'-' * len(name)}\n\n.. automodule:: {name}\n"
        for name in names
        if not name.startswith(left_out)
    ]
    return "\n".join(["Helper reference\n================\n", *sections])


def glossary() -> str:
    """The table as one section for each name of a term, so that a search can land on it."""
    text = (ROOT / "docs" / "glossary.md").read_text("utf-8")
    rows = re.findall(r"^\| (.*?)(?: \((.*?)\))? \| (.*) \| (\[.*) \|$", text, re.M)
    senses = defaultdict(list)
    for term, sense, meaning, lessons in rows:
        names = term.split(", ")
        for name in names:
            others = " or ".join(other for other in names if other != name)
            senses[name[0].upper() + name[1:]].append(
                (f"({sense}) " if sense else "")
                + f"{meaning}. "
                + (f"Also: {others}. " if others else "")
                + f"Lesson {lessons}.\n"
            )
    entries = ["\n".join([f"## {name}\n", *senses[name]]) for name in sorted(senses, key=str.lower)]
    links = re.findall(r"^\[\w+\]: .*", text, re.M)
    return "\n".join(["# Glossary\n", *entries, *links, ""])


def for_readers(lesson: Path) -> str:
    """The notebook without what only matters while it runs."""
    notebook = nbformat.read(lesson, as_version=4)
    for cell in notebook.cells:
        for output in list(cell.get("outputs", [])):
            if output.output_type == "stream":
                output.text = originals.without_noise(output.text)
                if not output.text:
                    cell.outputs.remove(output)
            elif "<th>verdict</th>" in (table := output.data.get("text/html", "")):
                output.data["text/html"] = table.replace('class="', 'class="scoreboard ', 1)
    return originals.as_text(notebook)


def build(out: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        # Laid out as the repository is, so that the same links work in both.
        source = Path(folder, "source")
        shutil.copytree(ROOT / "docs", source / "docs")
        (source / "docs" / "glossary.md").write_text(glossary(), "utf-8")
        (source / "notebooks").mkdir()
        for lesson in originals.lessons():
            (source / "notebooks" / lesson.name).write_text(for_readers(lesson), "utf-8")
        for name in ("CHANGELOG.md", "LICENSE", "course/datasets/files/CREDITS.md"):
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
        front = (ROOT / "README.md").read_text("utf-8") + contents(
            "Lessons", *(f"notebooks/{one.stem}" for one in originals.lessons())
        )
        front += contents("Manual", *(f"docs/{page}" for page in PAGES))
        front += contents("About", "CHANGELOG", "course/datasets/files/CREDITS")
        (source / "index.md").write_text(front, "utf-8")
        (source / "docs" / "reference.rst").write_text(reference(), "utf-8")
        built = Path(folder, "html")  # the build leaves working files beside its output
        status = build_main(
            ["-qW", "-c", str(ROOT / "docs"), "-d", folder, str(source), str(built)]
        )
        if not status:
            shutil.copytree(built, out, dirs_exist_ok=True)
        return status


if __name__ == "__main__":
    sys.exit(build(sys.argv[1] if sys.argv[1:] else "_site"))
