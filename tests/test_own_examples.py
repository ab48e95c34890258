"""Run each program in docs/own-examples.md, on files like the ones that the page describes."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from course.datasets import load_digits

DOCS = Path(__file__).parents[1] / "docs"
if not DOCS.exists():
    pytest.skip("a wheel has no manual", allow_module_level=True)
PAGE = (DOCS / "own-examples.md").read_text("utf-8")
TABLE, IMAGES, SENTENCES, COMPARISON, SEARCH, PREDICTIONS = re.findall(
    r"```python\n(.*?)```", PAGE, re.S
)


def write_houses(rng):
    district, area = rng.choice(["north", "south", "centre"], 300), rng.uniform(30, 200, 300)
    price = area * np.where(district == "centre", 5000, 3000) + rng.normal(0, 20_000, 300)
    table = pd.DataFrame({"district": district, "area": area, "garden": area > 120, "price": price})
    table.mask(rng.random(table.shape) < 0.05).to_csv("houses.csv", index=False)


def write_images(rng):
    images, labels, *_ = load_digits()
    for label, name, suffix in [(0, "zero", ".png"), (1, "one", ".JPG"), (7, "seven", ".jpeg")]:
        directory = Path("images", name)
        directory.mkdir(parents=True)
        for other_file in ("Thumbs.db", ".DS_Store", f"._0{suffix}"):
            (directory / other_file).write_text("not an image")
        for index, pixels in enumerate(images[labels == label][:25, ..., 0]):
            image = Image.fromarray((255 * pixels).astype(np.uint8))
            image.resize(rng.integers(28, 60, 2).tolist()).save(directory / f"{index}{suffix}")


def write_messages(rng):
    keywords = {"billing": ["invoice", "refund", "charge"], "login": ["password", "locked", "code"]}
    labels = rng.choice(list(keywords), 150)
    filler = ["please", "help", "my", "the", "today", "again", "with", "about", "still", "thanks"]
    texts = [" ".join([*rng.choice(filler, 6), rng.choice(keywords[label])]) for label in labels]
    pd.DataFrame({"text": ["", *texts[1:]], "label": labels}).to_csv("messages.csv", index=False)


@pytest.mark.parametrize(
    ("program", "write_files"),
    [(TABLE, write_houses), (IMAGES, write_images), (SENTENCES, write_messages)],
    ids=["table", "images", "sentences"],
)
def test_short_program_prints_a_baseline_and_two_models_with_intervals(
    program, write_files, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    write_files(np.random.default_rng(0))
    exec(program, {})
    output = capsys.readouterr().out
    assert len(program.splitlines()) <= 15
    assert re.search(r"^baseline", output, re.M)
    for name in ("linear", "(network|convnet)"):
        assert re.search(rf"^{name} .* \+\S+ to \+\S+ +beats$", output, re.M)


def test_comparison_prints_the_table_on_the_page(capsys):
    exec(COMPARISON, {})
    (expected,) = re.findall(r"```text\n(.*?)```", PAGE, re.S)

    def summarise_lines(text):
        """Another CPU rounds differently, which changes a network's digits."""
        lines = [line.split() for line in text.splitlines()]
        return sorted(words[-1:] if words[0] == "network" else words for words in lines)

    assert summarise_lines(capsys.readouterr().out) == summarise_lines(expected)


def test_grid_search_selects_a_network_and_saves_its_history(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(SEARCH, variables := {})
    assert variables["search"].best_score_ > 0.9
    assert Image.open("history.png").width > 500


def test_comparison_of_given_predictions_prints_their_accuracy(capsys):
    exec(PREDICTIONS, {})
    assert re.search(r"mine +0\.670 .* beats", capsys.readouterr().out)  # 67 labels are 0 or 1
