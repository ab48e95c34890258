"""Sphinx's settings. `build_site.py` runs it."""

from pathlib import Path
from typing import Any

project = html_title = "Beat the Baseline"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.viewcode"]
html_theme = "furo"
html_static_path, html_css_files = ["static"], ["site.css"]
html_search_scorer = str(Path(__file__).with_name("search_scorer.js"))
html_show_copyright = html_copy_source = False
smartquotes = False  # or a search for "Holt's method" misses its heading

nb_execution_mode = "off"  # show the stored outputs
nb_merge_streams = True
myst_heading_anchors = 3
myst_enable_extensions = ["dollarmath"]

autodoc_default_options = {"members": True, "undoc-members": True, "ignore-module-all": True}
# scikit-learn generates these methods, and their docstrings link to its own site's labels.
autodoc_default_options["exclude-members"] = "set_fit_request, set_score_request"
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
default_role = "code"
viewcode_follow_imported_members = False


def keep_lines(*event: Any) -> None:
    """Our docstrings are plain text, in which a line break matters."""
    lines = event[-1]
    lines[:] = [f"| {line}" if line else "" for line in lines]


def setup(app: Any) -> None:
    app.connect("autodoc-process-docstring", keep_lines)
