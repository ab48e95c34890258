"""`course fetch`, the river's download and the pack's data, against a loopback mirror."""

import hashlib
import os
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest

from course.datasets import jena_file, load_river, load_weather, remote_file
from course.datasets.bundled import FILES
from course.datasets.remote import REMOTE_FILES
from course.errors import CourseError
from course.teaching import pack
from tests.test_jena_download import CSV as JENA_CSV

FLOW = b"""YR MNTH DY HR SWE PRCP RAIM TAIR PET ET MOD_RUN OBS_RUN
2014 09 29 12   1.1111000   9   9   9   9   9   2.2226000   3.3331000
2014 09 30 12   4.0000000   9   9   9   9   9   5.0000000   6.0000000
2014 10 01 12   7.0000000   9   9   9   9   9   8.0000000   0.0000000
"""
WEATHER = b"""  10.00
 200.00
 3000
Year Mnth Day Hr dayl(s) prcp(mm/day) srad(W/m2) swe(mm) tmax(C) tmin(C) vp(Pa)
1980 09 30 12\t9\t9\t9\t9\t9\t9\t9
2014 09 29 12\t9\t0.50\t100.25\t9\t12.00\t-1.00\t600.00
2014 09 30 12\t9\t0.00\t200.00\t9\t15.00\t2.00\t700.00
2014 10 01 12\t9\t9\t9\t9\t9\t9\t9
"""
CONTENTS = {"jena": JENA_CSV, "river_flow": FLOW, "river_weather": WEATHER}
JENA_NAME, FLOW_NAME, WEATHER_NAME = (REMOTE_FILES[key].name for key in CONTENTS)


class MirrorHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/mirror/")
        self.server.requested_names.append(name)
        if name not in self.server.bodies:
            time.sleep(self.server.failure_delay_seconds)
            return self.send_error(404)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.bodies[name])

    def log_message(self, *_):
        pass


def pin_content(monkeypatch, key, content):
    entry = replace(REMOTE_FILES[key], sha256=hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(REMOTE_FILES, key, entry)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    for key in set(REMOTE_FILES) - set(CONTENTS):
        monkeypatch.delitem(REMOTE_FILES, key)
    for key, content in CONTENTS.items():
        pin_content(monkeypatch, key, content)
    with ThreadingHTTPServer(("127.0.0.1", 0), MirrorHandler) as server:
        server.bodies = {REMOTE_FILES[key].name: content for key, content in CONTENTS.items()}
        server.requested_names, server.failure_delay_seconds = [], 0
        monkeypatch.setenv("COURSE_MIRROR", f"http://127.0.0.1:{server.server_port}/mirror/")
        monkeypatch.setenv("COURSE_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("COURSE_RIVER")
        monkeypatch.delenv("COURSE_STATION")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def list_cached_names():
    return {path.name for path in remote_file.get_cache_directory().glob("*")}


def write_files(directory, contents):
    directory.mkdir()
    for name, content in contents.items():
        (directory / name).write_bytes(content)
    return directory


def test_every_entry_has_a_unique_name_and_a_credit():
    names = [entry.name for entry in REMOTE_FILES.values()]
    credits = (FILES / "CREDITS.md").read_text("utf-8")
    assert len(set(names)) == len(names) and all(f"`{name}`" in credits for name in names)


def test_river_is_downloaded_once_and_joined_by_date(mirror):
    load_river()
    river = load_river()
    assert mirror.requested_names == [FLOW_NAME, WEATHER_NAME]
    assert river.attrs["name"] == "Piscataquis River"
    assert list(river.index) == list(pd.date_range("2014-09-29", "2014-09-30"))
    assert list(river.iloc[0]) == [0.5, 100.25, 12, -1, 600, 3.333, 2.223, 1.111]


def test_simulated_river_is_the_fallback_unless_a_river_is_named(mirror, monkeypatch, capsys):
    mirror.bodies[WEATHER_NAME] = b"<html>Sign in</html>"
    assert load_river().attrs["name"] == "Simulated river"
    assert "Going on with a simulated river" in capsys.readouterr().err
    assert list_cached_names() == {FLOW_NAME}
    monkeypatch.setenv("COURSE_RIVER", "piscataquis")
    with pytest.raises(CourseError, match="login page"):
        load_river()


def test_backoff_applies_only_to_the_file_that_failed_slowly(mirror, monkeypatch, course):
    monkeypatch.setattr(remote_file, "SLOW_FAILURE_SECONDS", 0.05)
    mirror.failure_delay_seconds = 0.1
    del mirror.bodies[FLOW_NAME]
    load_river()
    mirror.bodies[FLOW_NAME] = FLOW
    assert load_river().attrs["name"] == "Simulated river"
    assert load_weather().name == "Jena"
    assert mirror.requested_names == [FLOW_NAME, JENA_NAME]
    assert course("fetch")[0] == 0
    assert load_river().attrs["name"] == "Piscataquis River"


def test_damaged_cache_file_is_downloaded_again(mirror):
    expected = load_river()
    REMOTE_FILES["river_flow"].cache_path.write_bytes(FLOW.replace(b"6.0", b"7.0"))
    pd.testing.assert_frame_equal(load_river(), expected)


def test_unusable_cache_directory_falls_back_without_a_request(mirror):
    remote_file.get_cache_directory().write_text("a file, not a directory")
    assert load_river().attrs["name"] == "Simulated river"
    assert mirror.requested_names == []


def test_jena_url_overrides_the_mirror_for_jena_only(mirror, monkeypatch, course):
    mirror.bodies["other.csv"] = JENA_CSV
    monkeypatch.setenv("COURSE_JENA_URL", os.environ["COURSE_MIRROR"] + "other.csv")
    assert course("fetch")[0] == 0
    assert mirror.requested_names == ["other.csv", FLOW_NAME, WEATHER_NAME]


def test_fetch_continues_after_a_failure(mirror, course):
    del mirror.bodies[JENA_NAME]
    code, output, errors = course("fetch")
    assert code == 2 and "404" in errors and "Jena: not cached" in errors
    assert output.startswith("Piscataquis River: cached")
    mirror.bodies = {JENA_NAME: JENA_CSV}
    code, output, errors = course("fetch")
    assert (code, errors, output.count(": cached")) == (0, "", 2)


@pytest.mark.parametrize("original_newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("newline", "ending", "encoding"),
    [
        ("\r\n", "\r\n", "ascii"),
        ("\n", "", "utf-8-sig"),
        ("\n", "\n\n", "ascii"),
        ("\r\n", "\r\n", "utf-16"),
    ],
)
def test_import_restores_line_endings_and_encoding(
    mirror, monkeypatch, tmp_path, course, original_newline, newline, ending, encoding
):
    original = FLOW.replace(b"\n", original_newline.encode())
    pin_content(monkeypatch, "river_flow", original)
    source = tmp_path / "renamed"
    source.write_bytes((newline.join(FLOW.decode().splitlines()) + ending).encode(encoding))
    assert course("fetch", "--from", source)[0] == 0
    assert REMOTE_FILES["river_flow"].cache_path.read_bytes() == original


def test_import_names_the_missing_file_and_downloads_nothing(mirror, tmp_path, course):
    directory = write_files(tmp_path / "downloads", {"a.txt": FLOW})
    code, output, errors = course("fetch", "--from", directory)
    assert (code, output, mirror.requested_names) == (0, "", [])
    assert REMOTE_FILES["river_weather"].url in errors and FLOW_NAME not in errors


def test_import_ignores_unrelated_files_in_a_directory(mirror, tmp_path, course):
    unrelated = {"empty": b"", "notes.txt": b"hello", "a.zip": b"PK\x03\x04\xff", "b": b"\x93NUMPY"}
    directory = write_files(tmp_path / "downloads", unrelated)
    (directory / "subdirectory").mkdir()
    code, _, errors = course("fetch", "--from", directory)
    assert code == 2 and "holds none" in errors
    for key, content in CONTENTS.items():
        (directory / key).write_bytes(content)
    assert course("fetch", "--from", directory)[0] == 0
    assert list_cached_names() == {JENA_NAME, FLOW_NAME, WEATHER_NAME}


def test_import_reports_altered_files_and_continues(mirror, tmp_path, course):
    altered = FLOW.replace(b"6.0", b"7.0")
    directory = write_files(tmp_path / "downloads", {FLOW_NAME: altered, "weather": WEATHER})
    other = write_files(tmp_path / "other", {"altered": altered, "jena": JENA_CSV})
    code, _, errors = course("fetch", "--from", directory, other / "altered", other / "jena")
    assert code == 2 and errors.count("checksum of none") == 2
    assert list_cached_names() == {JENA_NAME, WEATHER_NAME}


def test_pack_fills_an_empty_cache_without_a_download(mirror, tmp_path, monkeypatch, course):
    monkeypatch.setattr(pack, "PROJECT", tmp_path / "project")
    write_files(pack.PROJECT, dict.fromkeys(["requirements.txt", "README.md", "LICENSE"], b""))
    (pack.PROJECT / "pyproject.toml").write_text("project.requires-python = '>=3.14'")
    for name in ("course", "notebooks"):
        (pack.PROJECT / name).mkdir()
    monkeypatch.setattr(pack, "_pip", lambda _, __, output, *___: Path(output).mkdir(exist_ok=True))
    # The README.txt of an earlier release is replaced, and so is this release's.
    released = pack.INSTRUCTIONS.replace("--from .", f"--from {JENA_NAME}").replace(
        "The sources and licences of the data are in CREDITS.md.",
        "The Jena record is from the Max Planck Institute for Biogeochemistry, under CC BY 4.0.",
    )
    directory = write_files(tmp_path / "pack", {"README.txt": released.encode()})
    assert [course("pack", directory, "--for", "linux")[0] for _ in range(2)] == [0, 0]
    assert "CAMELS" in (directory / "CREDITS.md").read_text("utf-8")
    assert "course fetch --from .\n" in (directory / "README.txt").read_text()

    readings = jena_file.parse_cache(REMOTE_FILES["jena"].read())
    monkeypatch.setattr(jena_file, "ROWS_SHA256", jena_file.checksum(readings))
    monkeypatch.setenv("COURSE_DATA", str(tmp_path / "learner"))
    mirror.bodies.clear()
    monkeypatch.chdir(directory)
    assert course("fetch", "--from", ".")[0] == 0
    assert (load_weather().name, load_river().attrs["name"]) == ("Jena", "Piscataquis River")
