"""`course lab` on loopback, in headless Chromium. Needs the browser extra, and chromium on PATH."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    with sync_playwright() as play:
        browser = play.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_context(viewport={"width": 1280, "height": 900}).new_page()


@pytest.fixture
def lab(tmp_path, page):
    """Starts the workbook, and gives the page that it opens."""
    token, runtime = secrets.token_hex(), tmp_path / "runtime"
    settings = {
        "PATH": os.defpath,  # as when the environment was never activated
        "JUPYTER_TOKEN": token,
        "JUPYTER_RUNTIME_DIR": str(runtime),
        "JUPYTER_CONFIG_DIR": str(tmp_path / "config"),
    }
    with socket.create_server(("127.0.0.1", 0)) as spare:  # two workers would race for 8888
        port = spare.getsockname()[1]
    options = [
        f"--port={port}",
        "--no-browser",
        "--FileContentsManager.delete_to_trash=False",
        "--allow-root",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [sys.executable, "-m", "course", "lab", tmp_path / "lessons", *options]
    with subprocess.Popen(command, env=os.environ | settings) as server:
        try:
            deadline = time.monotonic() + 60
            while not list(runtime.glob("jpserver-*.html")):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            address = json.loads(next(runtime.glob("jpserver-*.json")).read_text())["url"]
            page.goto(f"{address}?token={token}")
            yield page
        finally:
            server.terminate()
