"""The download, against a server on loopback that serves a small file in Jena's format."""

import hashlib
import io
import os
import socket
import ssl
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from course.datasets import download, jena, jena_file, load_weather, remote_file
from course.datasets.remote import REMOTE_FILES
from course.errors import CourseError


def small_csv():
    times = pd.date_range("2009-01-01 00:10", periods=6000, freq="10min")
    table = pd.DataFrame({"T (degC)": np.arange(1, 6001) / 6, "wv (m/s)": 1.0}, times)
    table.loc["2009-01-01 05:00", "wv (m/s)"] = -9999
    table = pd.concat([table.drop(pd.Timestamp("2009-01-01 03:00")), table.iloc[:12]])
    return table.to_csv(index_label="Date Time", date_format="%d.%m.%Y %H:%M:%S").encode()


def zipped(content, name=jena_file.CSV_NAME):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


CERTIFICATE = str(Path(__file__).with_name("loopback.pem"))
CSV = small_csv()
ZIP, DIGEST = zipped(CSV), hashlib.sha256(CSV).hexdigest()
BODIES = {
    "/good": ZIP,
    "/cut": ZIP[: len(ZIP) // 2],
    "/stalls": ZIP[:100],
    "/login": b"<html>Sign in to the campus network</html>",
    "/altered": zipped(CSV.replace(b"1.0", b"2.0")),
    "/other-zip": zipped(b"hello", "notes.txt"),
    "/corrupt": ZIP[:200] + bytes(200) + ZIP[400:],
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.path == "/hangs":
            return self.server.over.wait()
        if self.path == "/gives-up":
            return time.sleep(0.3)
        if self.path == "/busy":
            if self.server.requests < 3:
                return self.send_error(503)
            self.path = "/good"
        if self.path == "/pauses":
            self.send_response(200)
            self.end_headers()
            self.wfile.write(ZIP[:100])
            time.sleep(6)
            return self.wfile.write(ZIP[100:])
        if self.path not in BODIES:
            return self.send_error(404)
        body = BODIES[self.path]
        self.send_response(200)
        self.send_header("Content-Length", len(ZIP if self.path in ("/cut", "/stalls") else body))
        self.end_headers()
        self.wfile.write(body)
        if self.path == "/stalls":
            self.server.over.wait()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Speaks HTTPS, and waits for `handshake_delay` seconds before each handshake."""

    handshake_delay = 0
    request_queue_size = 32

    def finish_request(self, request, client):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(CERTIFICATE)
        self.over.wait(self.handshake_delay)
        # The client may have given up by now.
        with suppress(OSError), context.wrap_socket(request, server_side=True) as secure:
            super().finish_request(secure, client)


@pytest.fixture
def server(tmp_path, monkeypatch):
    with Server(("127.0.0.1", 0), Handler) as server:
        server.requests, server.over = 0, threading.Event()
        address = f"https://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", CERTIFICATE)
        server.aim = lambda path: monkeypatch.setenv("COURSE_JENA_URL", address + path)
        server.aim("/good")
        monkeypatch.setenv("COURSE_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("COURSE_STATION")
        monkeypatch.setitem(REMOTE_FILES, "jena", replace(REMOTE_FILES["jena"], sha256=DIGEST))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


def cached_files():
    return [path.name for path in jena.cache_path().parent.iterdir()]


def test_downloads_once_and_repairs_by_time(server):
    first, again = load_weather(), load_weather()
    assert server.requests == 1
    pd.testing.assert_frame_equal(first.table, again.table)
    np.testing.assert_allclose(again.series.iloc[:5], [1, 2, np.nan, 4, 5])
    assert np.isnan(again.table["wv (m/s)"].iloc[4])
    assert [repair.split(": ")[1] for repair in again.repairs] == ["1", "2", "1"]
    assert os.name == "nt" or jena.cache_path().stat().st_mode & 0o044 == 0o044


@pytest.mark.parametrize("path", [*sorted(set(BODIES) - {"/good"}), "/hangs", "/absent"])
def test_a_bad_download_leaves_nothing_and_the_next_one_works(server, monkeypatch, path):
    server.aim(path)
    with monkeypatch.context() as patch, pytest.raises(CourseError):
        patch.setattr(download, "SECONDS_OF_SILENCE", 0.3)
        jena.load()
    assert cached_files() == []
    server.aim("/good")
    assert len(jena.load().table) == 1000


def test_beijing_stands_in_only_when_no_station_was_chosen(server, monkeypatch, capsys):
    server.aim("/login")
    assert load_weather().name == "Beijing"
    assert "Going on with the bundled Beijing record" in "".join(capsys.readouterr())
    monkeypatch.setenv("COURSE_STATION", "jena")
    with pytest.raises(CourseError, match="login page"):
        load_weather()


@pytest.mark.parametrize("path", ["/busy", "/pauses"])
def test_a_busy_server_or_a_pause_does_not_end_the_download(server, path):
    server.aim(path)
    assert load_weather().name == "Jena"


def test_a_handshake_may_take_longer_than_the_limit_on_connecting(server):
    server.handshake_delay = download.SECONDS_TO_CONNECT + 0.5
    assert load_weather().name == "Jena"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(download, "SECONDS_TO_CONNECT", 0.5)
    monkeypatch.setattr(download, "SECONDS_OF_SILENCE", 1)
    monkeypatch.setattr(remote_file, "SLOW_FAILURE_SECONDS", 0.2)


@pytest.mark.parametrize(
    ("path", "cause"), [("/hangs", "timed out"), ("/stalls", "timed out"), ("/gives-up", "closed")]
)
def test_a_long_wait_is_named_and_happens_only_once(server, impatient, capsys, course, path, cause):
    server.aim(path)
    assert [load_weather().name, load_weather().name, server.requests] == ["Beijing", "Beijing", 1]
    assert capsys.readouterr().err.count(cause) == 2
    assert course("fetch")[0] == 2 and server.requests == 2
    server.aim("/good")
    assert load_weather().name == "Jena"


def test_a_handshake_that_never_ends_is_waited_for_once_an_hour(server, impatient):
    server.handshake_delay = None
    assert load_weather().name == "Beijing"
    server.handshake_delay = 0
    assert load_weather().name == "Beijing"
    (note,) = jena.cache_path().parent.iterdir()
    os.utime(note, (0, time.time() - 3601))
    assert load_weather().name == "Jena"


def test_a_quick_failure_is_not_remembered(server, capsys):
    server.aim("/absent")
    assert [load_weather().name, load_weather().name, server.requests] == ["Beijing", "Beijing", 2]
    assert "404" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="Linux drops what a full queue cannot take")
def test_an_address_that_drops_packets_gets_only_the_short_limit(server, monkeypatch):
    with socket.create_server(("127.0.0.1", 0), backlog=0) as full:
        monkeypatch.setenv("COURSE_JENA_URL", f"https://127.0.0.1:{full.getsockname()[1]}")
        with socket.create_connection(full.getsockname()), pytest.raises(CourseError) as failure:
            jena.load()
    assert f"connect timeout={download.SECONDS_TO_CONNECT})" in str(failure.value.__cause__)


def test_eight_kernels_at_once(server):
    code = "from copy import replace; from course.datasets import jena; files = jena.REMOTE_FILES; "
    code += f"files['jena'] = replace(files['jena'], sha256={DIGEST!r}); "
    code += "print(round(jena.load().series.sum()))"
    command = [sys.executable, "-c", code]
    kernels = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(8)]
    assert [int(kernel.communicate()[0]) for kernel in kernels] == [500_500 - 3] * 8
    assert cached_files() == [jena.cache_path().name]


def test_a_damaged_cache_is_fetched_again(server):
    jena.load()
    jena.cache_path().write_bytes(jena.cache_path().read_bytes()[:500])
    assert len(jena.load().table) == 1000


def test_a_cache_of_format_1_opens(server):
    jena.cache_path().parent.mkdir()
    times = np.array(["2009-01-01T01", "2009-01-01T02"], "datetime64[s]")
    path = jena.cache_path().with_name("jena-hourly-v1.npz")
    np.savez(path, times=times, columns=["T (degC)"], values=[[3.0], [4.0]])
    assert list(jena.load().series) == [3, 4]


@pytest.mark.parametrize("content", [ZIP, CSV], ids=["zip", "csv"])
def test_fetch_from_a_file_and_a_wrong_file_spoils_nothing(server, tmp_path, course, content):
    source = tmp_path / "download"
    source.write_bytes(content)
    assert course("fetch", "--from", source)[0] == 0
    source.write_bytes(content[:-300])
    code, _, message = course("fetch", "--from", source)
    assert code == 2 and "checksum of none" in message
    assert len(jena.load().table) == 1000 and server.requests == 0


def test_fetch_from_another_cache(server, tmp_path, course, monkeypatch):
    readings = jena_file.parse_cache(REMOTE_FILES["jena"].read())
    monkeypatch.setattr(jena_file, "ROWS_SHA256", jena_file.checksum(readings))
    packed = jena.cache_path().rename(tmp_path / "packed.npz")
    assert course("fetch", "--from", packed)[0] == 0
    with np.load(packed) as stored:
        np.savez(tmp_path / "altered.npz", **dict(stored) | {"values": stored["values"] + 0.01})
    assert course("fetch", "--from", tmp_path / "altered.npz")[0] == 2
    packed.write_bytes(packed.read_bytes()[:-50])
    assert course("fetch", "--from", packed)[0] == 2
    assert len(jena.load().table) == 1000 and server.requests == 1
