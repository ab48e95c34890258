import json
import os
import socket
import subprocess
import sys
import time

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output
from playwright.sync_api import expect

from course import plots
from course.cli import main
from tests.browser.jupyterlab import (
    FIRST,
    cell_with,
    command,
    ready,
    reopen,
    restart_and_run_all,
    type_and_run,
)

SWING = 'swing = guess("?", a="the day", b="the year", c="they are about equal")'


def test_a_learners_first_sitting(lab, tmp_path, capsys):
    page, folder = lab, tmp_path / "lessons"
    expect(page.get_by_role("heading", name="00 · Start here")).to_be_visible()
    ready(page)
    (connection,) = (tmp_path / "runtime").glob("kernel-*.json")
    assert json.loads(connection.read_text())["curve_publickey"]
    command(page, "notebook:run-all-cells")
    expect(
        cell_with(page, "# The plot.").get_by_role("img", name="Temperature follows")
    ).to_be_visible()

    attempt = "def last_hours(values, count): return values[{}]\ncheck(last_hours)"
    expect(type_and_run(page, "def last_hours", attempt.format(":count"))).to_contain_text(
        "first values"
    )
    expect(type_and_run(page, "hint(daily_high)", "hint(last_hours)")).to_contain_text(
        "negative index"
    )
    expect(type_and_run(page, "def last_hours", attempt.format("-count:"))).to_contain_text("Right")

    command(page, "docmanager:save")
    assert "values[-count:]" in (folder / FIRST).read_text("utf-8")
    main(["progress", str(folder)])
    assert " 1 of 2" in capsys.readouterr().out
    reopen(page, FIRST)
    expect(cell_with(page, "def last_hours")).to_contain_text("values[-count:]")

    # The first run revealed the answer, and neither a restart nor cleared outputs forget that.
    type_and_run(page, "swing = guess", SWING.replace("?", "b"))
    command(page, "notebook:clear-all-cell-outputs")
    command(page, "docmanager:save")
    restart_and_run_all(page)
    expect(cell_with(page, "swing.reveal")).to_contain_text("does not count")
    command(page, "docmanager:save")
    main(["progress", str(folder)])
    assert "Guesses: none yet" in capsys.readouterr().out

    a_saved_slider_is_a_still_picture_until_it_is_trusted(page, folder)


def a_saved_slider_is_a_still_picture_until_it_is_trusted(page, folder):
    """With no kernel. It shares the sitting's server, which is slow to start."""
    slider = plots.slider(lambda n: plots.Plot(f"At {n}", "none", ""), "rate", [1, 2, 4], start=2)
    cell = new_code_cell("", outputs=[new_output("display_data", slider._repr_mimebundle_())])
    nbformat.write(new_notebook(cells=[cell]), folder / "saved.ipynb")
    no_kernel = {"shouldStart": False, "canStart": False}
    command(page, "docmanager:open", path="saved.ipynb", kernelPreference=no_kernel)
    output = page.locator(".slider")
    expect(output.get_by_role("img", name="At 2")).to_be_visible()
    expect(output.get_by_role("slider")).to_be_disabled()

    page.evaluate("void jupyterapp.commands.execute('notebook:trust')")  # it waits for the dialog
    page.get_by_role("dialog").get_by_role("button", name="Trust").click()
    expect(output.get_by_role("slider")).to_be_enabled()
    output.get_by_role("slider", name="rate").press("ArrowRight")
    expect(output.get_by_role("img", name="At 4")).to_be_visible()
    expect(output).to_have_text("rate: 4")


#: Jupyter finds a free port, and only later takes it. This makes the gap long enough to meet.
SLOW_TO_TAKE_THE_PORT = """
import sys, time
from jupyter_server.serverapp import ServerApp
from course.cli import main
take = ServerApp._bind_http_server
ServerApp._bind_http_server = lambda self: (time.sleep(1.5), take(self))
sys.exit(main())
"""


def test_two_labs_at_once_each_get_a_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = [f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root"]
    command = [sys.executable, "-c", SLOW_TO_TAKE_THE_PORT, "lab", tmp_path / "lessons", *options]
    settings = {"JUPYTER_RUNTIME_DIR": str(tmp_path), "JUPYTER_CONFIG_DIR": str(tmp_path)}
    labs = [subprocess.Popen(command, env=os.environ | settings) for _ in range(2)]
    try:
        deadline = time.monotonic() + 120
        while len(list(tmp_path.glob("jpserver-*.html"))) < 2:
            assert all(lab.poll() is None for lab in labs) and time.monotonic() < deadline
            time.sleep(0.1)
        servers = [json.loads(path.read_text()) for path in tmp_path.glob("jpserver-*.json")]
        assert len({server["port"] for server in servers}) == 2
    finally:
        for lab in labs:
            lab.kill()
            lab.wait()
