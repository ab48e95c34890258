"""Installs `templates/tabs.js`, with which a JupyterLab tab keeps a version that no file has.

Installed, and not passed as an option, since Binder and JupyterHub start their own servers. Pip
cannot do it: an editable install leaves out such files.
"""

import hashlib
import json
from importlib import resources
from pathlib import Path

from jupyter_core import paths
from jupyterlab_server.config import get_static_page_config

from course._plumbing import files
from course.errors import CourseError

NAME = "beat-the-baseline"


def install() -> None:
    """Install for this environment, or for this user if it is read-only, as on a hub.

    Do nothing after `jupyter labextension disable`, so that a removed extension stays removed.
    """
    if get_static_page_config(level="all").get("disabledExtensions", {}).get(NAME):
        return
    try:
        _install_in(Path(paths.ENV_JUPYTER_PATH[0]))
    except OSError, CourseError:
        _install_in(Path(paths.jupyter_data_dir()))


def _install_in(jupyter_data: Path) -> None:
    script = resources.files("course").joinpath("templates", "tabs.js").read_bytes()
    name = f"tabs-{hashlib.sha256(script).hexdigest()[:8]}.js"  # browsers cache a name for good
    build = {"load": name, "extension": "./extension"}
    manifest = {"name": NAME, "version": "1.0.0", "jupyterlab": {"_build": build}}
    folder = jupyter_data / "labextensions" / NAME
    folder.mkdir(parents=True, exist_ok=True)
    files.write(folder / name, script)
    files.write(folder / "package.json", json.dumps(manifest), is_ours=lambda _: True)
