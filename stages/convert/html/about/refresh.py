"""Where a `Refresh` header or `meta` element sends a visitor."""

import re

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.markdown.targets import Links

_REFRESH = re.compile(
    r"""(?i)\s*+[\d.]++(?=[;,\s])\s*+[;,]?+\s*+(?:url\s*+=\s*+)?+["']?+([^"']*+)"""
)


def refresh_target(content: str) -> str | None:
    found = _REFRESH.match(content)
    return (found[1].strip() or None) if found else None


def meta_refresh(root: Element, links: Links, url: str) -> str | None:
    for meta in root.iter_elements(("meta",)):
        if (meta.attr("http-equiv") or "").strip().lower() == "refresh":
            location = links.absolute(refresh_target(meta.attr("content") or ""))
            return None if location == url else location
    return None
