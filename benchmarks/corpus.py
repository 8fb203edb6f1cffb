"""A corpus is a folder of `<id>.html.gz` pages, listed with their URLs in `index.json`."""

import gzip
import importlib.util
import json
from pathlib import Path
from types import ModuleType
from typing import NamedTuple


class Sample(NamedTuple):
    name: str
    url: str
    body: bytes
    main_text: str
    kind: str


def read_corpus(folder: Path) -> list[Sample]:
    return [
        Sample(
            entry["id"],
            entry["url"],
            gzip.decompress((folder / f"{entry['id']}.html.gz").read_bytes()),
            entry.get("text", ""),
            entry.get("type", ""),
        )
        for entry in json.loads((folder / "index.json").read_bytes())
    ]


def load_metrics(path: Path) -> ModuleType:
    """The scoring functions, which are kept with the corpus."""
    spec = importlib.util.spec_from_file_location("metrics", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
