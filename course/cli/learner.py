"""For a learner: lab, progress, update, restore and fetch."""

import argparse
import os
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Any

from course.errors import CourseError


def lab(options: argparse.Namespace) -> None:
    from jupyter_core.application import NoStart

    from course.teaching import extension, places, workbook

    named, for_jupyter = _folder_and_options(options.others)
    folder = places.which_folder(named)
    # Until the port is ours, or two at once could choose the same one.
    with workbook.one_at_a_time():
        extension.install()
        print(*workbook.set_up(folder), sep="\n", flush=True)
        if options.no_launch:
            return
        server = _listening_server(folder, for_jupyter)
    with suppress(NoStart):
        server.start()


def _listening_server(folder: Path, for_jupyter: list[str]) -> Any:
    from jupyterlab.labapp import LabApp

    from course.teaching import places

    # So that `course` works in JupyterLab's terminal, though the environment was never activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    os.environ[places.FOLDER_VARIABLE] = str(folder.resolve())
    os.chdir(folder)
    settings = [
        f"--LabApp.default_url=/lab/tree/{places.lessons()[0].name}",
        # Without this, other users of the computer could listen to a kernel, and each warns of it.
        "--MappingKernelManager.transport_encryption=auto",
    ]
    if os.name != "nt":  # a login shell would reset the PATH
        shell = {"shell_command": [os.environ.get("SHELL", "sh")]}
        settings.append(f"--ServerApp.terminado_settings={shell}")
    server = LabApp.initialize_server([*settings, *for_jupyter])
    if not server.generate_config:  # that option only writes a file
        server.io_loop.run_sync(lambda: None)  # it takes the port on the loop's first turn
    return server


def _folder_and_options(words: list[str]) -> tuple[Path | None, list[str]]:
    """A bare word is the folder, unless it follows an option of JupyterLab's that takes a value."""
    folders: list[str] = []
    for_jupyter: list[str] = []
    wants_a_value = False
    for word in words:
        (for_jupyter if wants_a_value or word.startswith("-") else folders).append(word)
        wants_a_value = (
            word.startswith("-") and "=" not in word and word.lstrip("-") not in _flags()
        )
    if len(folders) > 1:
        raise CourseError(f"Name one folder, not {' and '.join(folders)}.")
    return Path(folders[0]) if folders else None, for_jupyter


def _flags() -> set[str]:
    from jupyter_server.serverapp import flags as server_flags
    from jupyterlab.labapp import LabApp

    flags = [*LabApp.flags, *server_flags]
    return {name for flag in flags for name in ([flag] if isinstance(flag, str) else flag)}


def progress(options: argparse.Namespace) -> None:
    from course.teaching import places, work
    from course.teaching.standing import standing
    from course.teaching.syllabus import syllabus

    lessons = syllabus()
    print(*standing(lessons, work.read(places.which_folder(options.folder), lessons)), sep="\n\n")


def update(options: argparse.Namespace) -> None:
    from course.teaching import places, workbook
    from course.teaching.update import update

    with workbook.one_at_a_time():
        print(*update(places.which_folder(options.folder)), sep="\n")


def restore(options: argparse.Namespace) -> None:
    from course.teaching import places, workbook

    with workbook.one_at_a_time():
        print(*workbook.restore(options.lesson, places.which_folder(options.folder)), sep="\n")


def fetch(options: argparse.Namespace) -> None:
    from course.datasets.fetch import download_datasets, group_by_dataset, import_sources

    errors = import_sources(options.sources) if options.sources else download_datasets()
    for dataset, remote_files in group_by_dataset().items():
        if missing_urls := [entry.url for entry in remote_files if not entry.read_cache()]:
            message = "\n  ".join([f"{dataset}: not cached. It needs:", *missing_urls])
            print(message, file=sys.stderr)
        else:
            print(f"{dataset}: cached in {remote_files[0].cache_path.parent}", flush=True)
    if errors:
        raise CourseError("\n".join(errors))
