"""Third-party data lives beside the checkout, and is never copied into it."""

import gzip
import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def shared(relative):
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is absent")
    return path


def docs_pages():
    folder = shared("corpus/docs")
    return [
        (entry["id"], gzip.decompress((folder / f"{entry['id']}.html.gz").read_bytes()))
        for entry in json.loads((folder / "index.json").read_bytes())
    ]
