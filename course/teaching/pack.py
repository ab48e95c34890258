"""One folder that installs the workbook, with its data, on computers that have no internet."""

import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from course import progress
from course._plumbing import files
from course.datasets.bundled import FILES
from course.datasets.remote import REMOTE_FILES
from course.errors import CourseError

PROJECT = Path(__file__).parents[2]
LINUX = ["manylinux_2_28", "manylinux_2_27", "manylinux_2_26", "manylinux_2_24", "manylinux2014"]
#: For each system: its sys_platform, its machine, and the wheel platforms that it accepts.
SYSTEMS = {
    "windows": ("win32", "AMD64", ["win_amd64"]),
    "macos": ("darwin", "arm64", ["macosx_13_0_arm64"]),
    "macos-intel": ("darwin", "x86_64", ["macosx_13_0_x86_64"]),
    "linux": ("linux", "x86_64", [f"{name}_x86_64" for name in LINUX]),
}
INSTRUCTIONS = """Beat the Baseline, without internet. For: {systems}; Python {pythons}.

Copy this folder to your computer, open a terminal in it, and run these lines.

macOS and Linux:
    python3 -m venv .venv
    .venv/bin/pip install --no-index --find-links wheels beat-the-baseline
    .venv/bin/course fetch --from .
    .venv/bin/course lab

Windows:
    py -m venv .venv
    .venv\\Scripts\\pip install --no-index --find-links wheels beat-the-baseline
    .venv\\Scripts\\course fetch --from .
    .venv\\Scripts\\course lab

Next time, only the last line is needed.
The sources and licences of the data are in CREDITS.md.
"""
#: Of the README.txt in a pack of release 0.3.0, after its first line. A new pack may replace it.
RELEASED_README_SHA256 = "122def21b5c0dc886feadddcf5cd88b68dd2fb8eb4c0466c3315cfe51a5dbdf6"


def pins_for(lock: str, system: str, python: str) -> list[str]:
    """The lock's lines for another computer. pip would judge their conditions by this one."""
    platform, machine, _ = SYSTEMS[system]
    there = {
        "sys_platform": platform,
        "platform_machine": machine,
        "platform_system": {"win32": "Windows", "darwin": "Darwin", "linux": "Linux"}[platform],
        "os_name": "nt" if platform == "win32" else "posix",
        "python_version": python,
        "python_full_version": f"{python}.0",
    }
    pins = [Requirement(line) for line in lock.splitlines() if line[:1].isalnum()]
    return [f"{p.name}{p.specifier}" for p in pins if not p.marker or p.marker.evaluate(there)]


def write_pack(folder: Path, systems: Sequence[str], pythons: Sequence[str]) -> None:
    lock, wheels = PROJECT / "requirements.txt", folder / "wheels"
    if not lock.is_file():
        raise CourseError(
            "A pack is made from a clone of the project, installed as its README says."
        )
    if unknown := set(systems) - set(SYSTEMS):
        raise CourseError(f"No system {unknown.pop()!r}. Choose from {', '.join(SYSTEMS)}.")
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = project["requires-python"]
    for python in pythons:
        if not re.fullmatch(r"\d\.\d+(\.\d+)?", python) or python not in SpecifierSet(needed):
            raise CourseError(f"No pack for Python {python}. Name a version that is {needed}.")
    readme = folder / "README.txt"
    wheels.mkdir(parents=True, exist_ok=True)
    files.require_free(readme, _is_our_readme)
    _write_data_files(folder)
    with tempfile.TemporaryDirectory() as scratch:
        fetched, source = Path(scratch, "wheels"), Path(scratch, "source")
        for system, python in product(systems, pythons):
            progress.notice(f"Fetching the wheels for {system}, Python {python}")
            target = [f"--platform={platform}" for platform in SYSTEMS[system][2]]
            target += [f"--python-version={python}", "--only-binary=:all:"]
            _pip("download", "-d", fetched, *target, *pins_for(lock.read_text(), system, python))
        for name in ("course", "notebooks"):  # a copy, since an old build would ship stale files
            shutil.copytree(PROJECT / name, source / name)
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(PROJECT / name, source)
        _pip("wheel", "-w", fetched, source)
        for wheel in fetched.iterdir():  # its name says exactly what it is, so it is ours
            files.write(wheels / wheel.name, wheel.read_bytes(), is_ours=lambda _: True)
    names = {"systems": ", ".join(systems), "pythons": ", ".join(pythons)}
    files.write(readme, INSTRUCTIONS.format(**names), _is_our_readme)


def _write_data_files(output_directory: Path) -> None:
    """Copy the credits and every remote file, after a download of those that the cache lacks."""
    credits = (FILES / "CREDITS.md").read_bytes()
    heading = credits.splitlines()[0]
    files.write(output_directory / "CREDITS.md", credits, lambda old: old.startswith(heading))
    for remote_file in REMOTE_FILES.values():
        files.write(output_directory / remote_file.name, remote_file.read(), lambda _: True)


def _is_our_readme(content: bytes) -> bool:
    """The first line lists the systems. The rest is always the same, unless someone edited it."""
    body = content.splitlines()[1:]
    is_released = hashlib.sha256(b"\n".join(body)).hexdigest() == RELEASED_README_SHA256
    return is_released or body == INSTRUCTIONS.encode().splitlines()[1:]


def _pip(command: str, *arguments: str | Path) -> None:
    if subprocess.call([sys.executable, "-m", "pip", command, "-q", "--no-deps", *arguments]):
        raise CourseError(f"pip {command} failed, as it says above. The pack is not complete.")
