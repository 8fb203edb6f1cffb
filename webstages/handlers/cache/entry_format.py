"""A cache entry as versioned JSON. A field may be added, with a default for the entries that lack
it. Any other change of shape takes a new version, and keeps a reader for the old one."""

import json
from typing import Any

from attrs import asdict, fields_dict

from webstages.policies import normalize_url
from webstages.stages.page import Document, Link, Metadata, Page, Redirect, anchors_within

VERSION = 1
_FLAGS = ("is_shell", "is_bot_wall", "is_plain_text", "is_rendered")


def encode(value: Page | Redirect) -> bytes:
    fields: dict[str, object]
    if isinstance(value, Redirect):
        fields = {"kind": "redirect", "url": str(value.source), "location": value.location}
    else:
        document = value.document
        fields = {
            "kind": "page",
            "url": str(value.url),
            "markdown": document.markdown,
            "title": document.title,
            "notes": document.notes,
            "anchors": anchors_within(document.markdown, document.anchors),
        }
        optional = {
            "metadata": asdict(document.metadata, filter=lambda _, fact: fact is not None),
            "links": [(link.url, link.text) for link in document.links],
            "resources": [(link.url, link.text) for link in document.resources],
            "next_url": document.next_url,
            **{flag: getattr(document, flag) for flag in _FLAGS},
        }
        fields |= {name: held for name, held in optional.items() if held}
    return json.dumps({"version": VERSION, **fields}, ensure_ascii=False).encode(errors="replace")


def decode(data: bytes) -> Page | Redirect | None:
    """None for anything that `encode` would not have written."""
    try:
        stored = json.loads(data.decode())
        json.dumps(stored, ensure_ascii=False).encode()  # Refuses lone surrogates.
        if not isinstance(stored, dict) or stored.get("version") != VERSION:
            return None
        url = normalize_url(stored.get("url", "")).value_or(None)
        if url and stored.get("kind") == "redirect":
            return Redirect(source=url, location=_typed(stored["location"], str))
        return Page(url, _document(stored)) if url and stored.get("kind") == "page" else None
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


def _document(stored: dict[str, Any]) -> Document:
    markdown, anchors = _typed(stored["markdown"], str), _typed(stored["anchors"], dict)
    if not all(0 <= _typed(offset, int) < len(markdown) for offset in anchors.values()):
        raise ValueError
    facts = _typed(stored.get("metadata", {}), dict)
    return Document(
        markdown,
        _typed(stored["title"], str),
        tuple(_typed(note, str) for note in _typed(stored["notes"], list)),
        anchors,
        metadata=Metadata(*(_typed(facts.get(name), str | None) for name in fields_dict(Metadata))),
        links=_links(stored.get("links", [])),
        resources=_links(stored.get("resources", [])),
        next_url=_typed(stored.get("next_url"), str | None),
        **{flag: _typed(stored.get(flag, False), bool) for flag in _FLAGS},
    )


def _links(stored: object) -> tuple[Link, ...]:
    pairs = (_typed(pair, list) for pair in _typed(stored, list))
    return tuple(Link(_typed(url, str), _typed(text, str)) for url, text in pairs)


def _typed(value: object, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError
    return value
