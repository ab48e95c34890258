"""The built site, as a reader meets it. Needs the site extra."""

import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.check_call(
        [sys.executable, Path(__file__).parents[2] / "docs/build_site.py", folder]
    )
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("term", "lesson"), [("persistence", "01"), ("Dropout", "13"), ("inductive bias", "11")]
)
def test_a_search_leads_to_the_glossary_and_on_to_the_lesson(site, page, term, lesson):
    page.goto(f"{site}/search.html?q={term}")
    page.locator("ul.search li a").first.click()
    entry = page.locator("section:target")
    expect(entry.get_by_role("heading")).to_contain_text(term, ignore_case=True)
    entry.get_by_role("link", name=lesson).click()
    expect(page.locator("h1")).to_contain_text(f"{lesson} · ")


def test_every_name_in_the_glossary_finds_its_own_entry_first(site, page):
    table = (Path(__file__).parents[2] / "docs/glossary.md").read_text("utf-8")
    rows = re.findall(r"^\| ([^|(]*?)(?: \(.*?\))? \| (.*) \| \[", table, re.M)
    asked = [(name.lower(), meaning) for term, meaning in rows for name in term.split(", ")]
    page.goto(f"{site}/search.html")
    page.wait_for_function("Search.hasIndex()")
    # In one page, since loading one for each name would take a minute.
    first = page.evaluate(
        """(asked) => asked.map(([name]) => {
            history.replaceState(null, "", `?q=${encodeURIComponent(name)}`);
            const [where, , anchor] = Search._performSearch(...Search._parseQuery(name)).pop();
            return where + anchor;
        })""",
        asked,
    )
    page.goto(f"{site}/docs/glossary.html")
    entries = page.evaluate(
        """Object.fromEntries([...document.querySelectorAll("section section")].map(
            (entry) => [`docs/glossary#${entry.id}`, entry.textContent.toLowerCase()]
        ))"""
    )
    assert len(asked) > 150
    for (name, meaning), found in zip(asked, first, strict=True):
        heading, text = entries.get(found, "¶").split("¶")
        assert re.findall(r"\w+", heading) == re.findall(r"\w+", name)
        assert re.sub(r"\W", "", meaning.lower()) in re.sub(r"\W", "", text)


def test_the_front_pages_tables_fit_a_phone(site, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(site)
    spill = "(all) => all.map((table) => table.offsetWidth - table.parentNode.clientWidth)"
    for section in ("syllabus", "headline-figures"):
        assert max(page.locator(f"#{section} table").evaluate_all(spill)) <= 0


def test_a_lesson_on_a_phone_shows_its_verdicts_and_no_clutter(site, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{site}/notebooks/11_a_better_prior.html")
    verdict = page.get_by_role("cell", name="beats", exact=True).first.bounding_box()
    assert verdict["x"] + verdict["width"] <= 375
    text = page.locator("article").inner_text()
    assert "Not attempted" not in text and "100% |" not in text
