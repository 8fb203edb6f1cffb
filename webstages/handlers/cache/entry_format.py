"""A cache entry as versioned JSON. A field may be added, with a default for the entries that lack
it. Any other change of shape takes a new version, and keeps a reader for the old one."""

import json
from base64 import b64decode, b64encode

from webstages.policies import normalize_url
from webstages.stages.page import Page, Redirect, document_from_json, document_to_json

VERSION = 1


def encode(value: Page | Redirect) -> bytes:
    fields: dict[str, object]
    if isinstance(value, Redirect):
        fields = {"kind": "redirect", "url": str(value.source), "location": value.location}
    else:
        fields = {"kind": "page", "url": str(value.url), **document_to_json(value.document)}
        fields |= {"file": b64encode(value.file).decode()} if value.file else {}
    return json.dumps({"version": VERSION, **fields}, ensure_ascii=False).encode(errors="replace")


def decode(data: bytes) -> Page | Redirect | None:
    """None for anything that `encode` would not have written."""
    try:
        stored = json.loads(data.decode())
        json.dumps(stored, ensure_ascii=False).encode()  # Refuses lone surrogates.
        if not isinstance(stored, dict) or stored.get("version") != VERSION:
            return None
        url = normalize_url(stored.get("url", "")).value_or(None)
        if url and stored.get("kind") == "redirect" and isinstance(stored["location"], str):
            return Redirect(source=url, location=stored["location"])
        is_page = stored.get("kind") == "page"
        file = b64decode(stored.get("file", ""), validate=True)
        return Page(url, document_from_json(stored), file=file) if url and is_page else None
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
