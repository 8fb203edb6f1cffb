"""A corpus is a folder of `<id>.html.gz` pages, listed with their URLs in `index.json`."""

import gzip
import importlib.util
import json
import zlib
from pathlib import Path
from types import ModuleType
from typing import NamedTuple
from urllib.parse import urlsplit


class Sample(NamedTuple):
    """A page is labelled with its main text, or with strings that are wanted and unwanted."""

    name: str
    url: str
    body: bytes
    main_text: str
    kind: str
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()
    prices: tuple[str, ...] = ()
    corpus: str = ""

    @property
    def host(self) -> str:
        return (urlsplit(self.url).hostname or self.url).removeprefix("www.")


def read_corpus(folder: Path) -> list[Sample]:
    return [
        Sample(
            entry["id"],
            entry["url"],
            gzip.decompress((folder / f"{entry['id']}.html.gz").read_bytes()),
            entry.get("text", ""),
            entry.get("type", ""),
            tuple(map(squeezed, entry.get("with") or entry.get("ingredients", ()))),
            tuple(map(squeezed, entry.get("without", ()))),
            tuple(entry.get("prices", ())),
            folder.name,
        )
        for entry in json.loads((folder / "index.json").read_bytes())
    ]


def is_held_out(sample: Sample) -> bool:
    """Whether its host is in the half of a corpus that the model never learns from."""
    return zlib.crc32(sample.host.encode()) % 2 == 1


def half_of(folder: Path, *, held_out: bool) -> list[Sample]:
    return [sample for sample in read_corpus(folder) if is_held_out(sample) == held_out]


def snippet_score(samples: list[Sample], texts: list[str]) -> dict[str, float]:
    """Of the labelled strings, over all the pages."""
    wanted = found = unwanted = 0
    for sample, text in zip(samples, map(squeezed, texts), strict=True):
        wanted += len(sample.wanted)
        found += sum(string in text for string in sample.wanted)
        unwanted += sum(string in text for string in sample.unwanted)
    return {
        "F1": 2 * found / (wanted + found + unwanted),
        "precision": found / (found + unwanted),
        "recall": found / wanted,
    }


def squeezed(text: str) -> str:
    return " ".join(text.split())


def load_metrics(path: Path) -> ModuleType:
    """The scoring functions, which are kept with the corpus."""
    spec = importlib.util.spec_from_file_location("metrics", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
