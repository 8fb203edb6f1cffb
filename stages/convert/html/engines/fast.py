"""The default engine: turbohtml's C parser."""

import re
from itertools import islice
from typing import Any

import turbohtml

from webstages.pipeline import checkpoint
from webstages.policies.budget import MAX_ELEMENTS, OverLimit
from webstages.stages.convert.html.engines.element import Element, Engine

# Formatting tags that are left open are opened again in every later block, which can make 18
# elements of one tag. So a page is parsed in growing prefixes, each this many tags longer than
# the last, and no parse can build more than about four million.
_TAGS_PER_STEP = 150_000
_REOPENED = (
    *("a", "b", "big", "code", "em", "font", "i"),
    *("nobr", "s", "small", "strike", "strong", "tt", "u"),
)
_SAMPLE_STEP = 37
_MAX_ATTRIBUTE_CHARS = 200_000_000
_START_TAG = re.compile(rb"<(?!\0?/)")
_TOO_MANY = f"it has more than the limit of {MAX_ELEMENTS:,} elements"


def parse(body: bytes, label: str | None) -> Element:
    if len(body) < len("<p>") * _TAGS_PER_STEP or body.count(b"<") < _TAGS_PER_STEP:
        return _with_modest_copies(_parse(body, label))
    tags = islice(_START_TAG.finditer(body), _TAGS_PER_STEP, MAX_ELEMENTS + 1, _TAGS_PER_STEP)
    steps = [tag.start() for tag in tags]
    if len(steps) * _TAGS_PER_STEP >= MAX_ELEMENTS:
        raise OverLimit(_TOO_MANY)
    for end in steps:
        _within_limit(_parse(body[:end], label))
    return _with_modest_copies(_within_limit(_parse(body, label)))


def _parse(body: bytes, label: str | None) -> turbohtml.Element:
    document = turbohtml.parse(
        body,
        encoding=label,
        detect_encoding=True,
        positions=False,
        allow_declarative_shadow_roots=False,
    )
    checkpoint()
    assert document.root is not None
    return document.root


def _within_limit(root: turbohtml.Element) -> turbohtml.Element:
    if next(islice(root.iter_elements(), MAX_ELEMENTS, None), None) is not None:
        raise OverLimit(_TOO_MANY)
    return root


def _with_modest_copies(root: turbohtml.Element) -> turbohtml.Element:
    """Refuse a page whose reopened tags copy too many attributes, as a sample of them shows."""
    chars = 0
    sample = islice(root.iter_elements(_REOPENED), 0, None, _SAMPLE_STEP)
    for sampled, element in enumerate(sample):
        chars += sum(len(name) + len(element.attr(name) or "") for name in element.attrs)
        if sampled * _SAMPLE_STEP > MAX_ELEMENTS:
            raise OverLimit(_TOO_MANY)
        if chars * _SAMPLE_STEP > _MAX_ATTRIBUTE_CHARS:
            raise OverLimit(f"its attributes pass the limit of {_MAX_ATTRIBUTE_CHARS:,} characters")
    return root


def _having(root: Any, attributes: frozenset[str]) -> list[Element]:
    escaped = (name.replace("@", "\\@").replace(":", "\\:") for name in sorted(attributes))
    found: list[Element] = root.select(",".join(f"[{name}]" for name in escaped))
    return found


ENGINE = Engine(parse, turbohtml.Element, turbohtml.Text, "fast", _having)
