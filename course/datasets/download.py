"""One download, with the patience and the retries of requests and urllib3."""

from contextlib import suppress
from pathlib import Path

from course import progress
from course.errors import CourseError

#: Short, since it applies to each of a host's addresses in turn.
SECONDS_TO_CONNECT = 2
#: Long, since a crowded classroom's network stalls, and what has come so far is worth keeping.
SECONDS_OF_SILENCE = 20
BUSY = (408, 429, 500, 502, 503, 504)


def download(url: str, path: Path, label: str) -> None:
    import requests  # slow to import, and needed once in a lifetime
    from urllib3 import Retry

    again = Retry(
        total=3,
        connect=0,
        read=False,
        allowed_methods=["GET"],
        status_forcelist=BUSY,
        backoff_factor=0.5,
        raise_on_status=False,
        respect_retry_after_header=False,
    )
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=again))
            # The limit on connecting also covers the TLS handshake, which a crowded network slows.
            # So the short one only finds out whether anyone is there: a slow answer counts as yes.
            with suppress(requests.ReadTimeout):
                session.head(url, timeout=SECONDS_TO_CONNECT)
            reply = session.get(url, stream=True, timeout=SECONDS_OF_SILENCE)
            reply.raise_for_status()
            size = reply.headers.get("Content-Length", "")
            total = int(size) if size.isdigit() else 0
            with path.open("wb") as file, progress.bar(label, total, leave=False) as bar:
                for chunk in reply.iter_content(65_536):
                    bar.update(file.write(chunk))
    except requests.RequestException as error:
        raise CourseError(f"Could not download {url}: {_first_cause(error)}.") from error


def _first_cause(error: BaseException) -> str:
    """Such as "timed out", from beneath the layers of errors that wrap it."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(error).split(" for url")[0].rstrip(".")
