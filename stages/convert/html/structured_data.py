"""What a page states of itself for machines: JSON-LD and `meta` elements."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from webstages.policies.patterns import regex
from webstages.stages.convert.decoding import unescaped
from webstages.stages.convert.html.engines.element import Element, parent_tag

Thing = dict[str, Any]

_MAX_ELEMENTS = 1000
_MAX_JSON_CHARS = 500_000
_MAX_THINGS = 200
_MAX_VALUE_CHARS = 2000
_TYPED_CHARS = 20_000
_TYPE = regex(r'"@type"\s{0,9}:\s{0,9}\[?\s{0,9}"(\w{1,40})')
_WORKS = (
    *("Article", "Posting", "Question", "Recipe", "HowTo", "Report", "Review", "Dataset"),
    *("CreativeWork", "Episode", "Thesis", "Chapter"),
)


class StructuredData:
    """A page's JSON-LD and `meta` elements, read once for all who ask.

    `things` are its top objects, `works` the articles and threads among them, and `pages` the page.
    `types` has its `og:type`, and the schema.org types at any depth, even of broken JSON.
    """

    def __init__(self, root: Element) -> None:
        self._metas: dict[str, list[Element]] = {}
        self.things: list[Thing] = []
        self.types: set[str] = set()
        room = _MAX_JSON_CHARS
        for element in islice(root.iter_elements(("meta", "script")), _MAX_ELEMENTS):
            attr = element.attr
            if element.tag == "meta":
                if name := attr("property") or attr("name") or attr("http-equiv") or _own(element):
                    self._metas.setdefault(name.strip().lower(), []).append(element)
                if name == "og:type" and attr("property"):
                    self.types.add((attr("content") or "").strip().lower())
            elif "ld+json" in (attr("type") or "").lower() and room > 0:
                room -= len(text := element.text)
                self.types.update(_TYPE.findall(text, 0, _TYPED_CHARS))
                self.things += islice(_things(_parsed(text)), _MAX_THINGS) if room > 0 else ()
        del self.things[_MAX_THINGS:]
        kinds = [(thing, _texts(thing.get("@type"))) for thing in self.things]
        self.works = [t for t, types in kinds if any(kind.endswith(_WORKS) for kind in types)]
        self.pages = [t for t, types in kinds if any(kind.endswith("Page") for kind in types)]

    def meta(self, *names: str) -> list[str]:
        """The contents of the `meta` elements of the first name, then of the second, and so on."""
        elements = (element for name in names for element in self._metas.get(name, ()))
        contents = ((element.attr("content") or "")[:_MAX_VALUE_CHARS] for element in elements)
        return list(filter(None, map(str.strip, contents)))

    def values(self, things: list[Thing], *keys: str) -> list[str]:
        """The texts under some keys."""
        return [text for key in keys for thing in things for text in _texts(thing.get(key))]

    def authors(self, thing: Thing) -> list[str]:
        """The names of a thing's authors. One may be given by the id of another thing."""
        names = []
        for author in listed(thing.get("author") or thing.get("creator"))[:20]:
            if isinstance(author, dict):
                key = author.get("@id")
                same = (other for other in self.things if key and other.get("@id") == key)
                author = author.get("name") or next(filter(None, (t.get("name") for t in same)), "")
            names += _texts(author)
        return names

    def lists_things(self) -> bool:
        """Whether the page says that it offers a product, or lists other pages."""
        kinds = {*self.values(self.things, "@type"), *self.meta("og:type")}
        return not kinds.isdisjoint(("Product", "product", "CollectionPage", "SearchResultsPage"))

    def organisations(self) -> list[str]:
        """The names of the organisations that the page mentions, such as its publisher."""
        roles = (work.get(role) for work in self.works[:3] for role in ("author", "publisher"))
        things = [*self.things, *(thing for role in roles for thing in _things(role))]
        return self.values([t for t in things if "Organization" in _texts(t.get("@type"))], "name")


def _own(meta: Element) -> str | None:
    """The `itemprop` of a `meta` in the head. One in the body may be about a comment."""
    return meta.attr("itemprop") if parent_tag(meta) == "head" else None


def _parsed(text: str) -> Any:
    """The JSON in a script, or None. Sites wrap it in comments, and break its strings."""
    start = text.find("[" if text.lstrip().startswith("[") else "{")
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, max(start, 0))[0]
    except (ValueError, RecursionError):
        return None


def _things(value: Any, depth: int = 0) -> Iterator[Thing]:
    """The objects at the top and their main subjects: no list items, and no reviews."""
    for thing in listed(value)[:_MAX_THINGS]:
        if isinstance(thing, dict) and depth < 3:
            yield thing
            yield from _things(thing.get("@graph") or thing.get("mainEntity"), depth + 1)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _texts(value: Any) -> list[str]:
    items = (item.get("@value") if isinstance(item, dict) else item for item in listed(value)[:20])
    return [unescaped(item[:_MAX_VALUE_CHARS]) for item in items if isinstance(item, str) and item]
