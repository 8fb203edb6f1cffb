import runpy
from pathlib import Path

from tests.support.shared import shared
from webstages.testing import FakeWeb

EXAMPLE = Path(__file__).parents[3] / "examples/notebook_format.py"
URL = "https://example.org/analysis.ipynb"


def fetch(body):
    web = runpy.run_path(str(EXAMPLE))["notebook_web"]
    fake = FakeWeb().page(URL, body, "text/plain")
    return web(resolve=fake.resolve, get=fake.get).fetch(URL, "the total", mode="page")


def test_a_notebook_is_its_cells_and_their_output():
    text = fetch(shared("corpus/documents/cases/analysis.ipynb").read_bytes()).unwrap().text
    assert text.startswith("# Scope of works\n\nThe sluice was repainted in March.")
    assert "    total += row\nprint(total)\n````\n\n````\n4821\n````" in text
    assert not any(noise in text for noise in ("iVBOR", "[0;31m", "cell_type"))


def test_a_cut_notebook_is_refused():
    assert fetch('{"cells": [').failure().code == "unreadable_content"


def test_the_example_is_short():
    assert len(EXAMPLE.read_text().splitlines()) < 40
