"""A cache entry as versioned JSON. A change of shape takes a new version, and keeps a reader for
the old one."""

import json
from typing import Any

from webstages.policies import normalize_url
from webstages.stages.page import Document, Page, Redirect, anchors_within

VERSION = 1


def encode(value: Page | Redirect) -> bytes:
    fields: dict[str, object]
    if isinstance(value, Redirect):
        fields = {"kind": "redirect", "url": str(value.source), "location": value.location}
    else:
        fields = {
            "kind": "page",
            "url": str(value.url),
            "markdown": value.document.markdown,
            "title": value.document.title,
            "notes": value.document.notes,
            "anchors": anchors_within(value.document.markdown, value.document.anchors),
        }
    return json.dumps({"version": VERSION, **fields}, ensure_ascii=False).encode()


def decode(data: bytes) -> Page | Redirect | None:
    """None for anything that `encode` would not have written."""
    try:
        stored = json.loads(data.decode())
        json.dumps(stored, ensure_ascii=False).encode()  # Refuses lone surrogates.
    except (ValueError, RecursionError):
        return None
    if not isinstance(stored, dict) or stored.get("version") != VERSION:
        return None
    url = normalize_url(stored.get("url", "")).value_or(None)
    match stored:
        case {"kind": "redirect", "location": str(location)} if url:
            return Redirect(source=url, location=location)
        case {
            "kind": "page",
            "markdown": str(markdown),
            "title": str(title),
            "notes": list(notes),
            "anchors": dict(anchors),
        } if url and _are_valid(notes, anchors, len(markdown)):
            return Page(url, Document(markdown, title, tuple(notes), anchors))
    return None


def _are_valid(notes: list[Any], anchors: dict[str, Any], size: int) -> bool:
    return all(isinstance(note, str) for note in notes) and all(
        isinstance(offset, int) and 0 <= offset < size for offset in anchors.values()
    )
