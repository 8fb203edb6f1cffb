"""XML as feeds really write it: with stray ampersands, unclosed tags and undeclared prefixes.

One pass, in time with the input. No entity that the text declares is ever unfolded.
"""

from collections import Counter
from collections.abc import Collection, Iterator

from attrs import define, field

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.convert.decoding import unescaped

_CDATA = r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)"
_COMMENT = r"<!--.*?(?:-->|\Z)"
_MARKUP = regex(
    rf"""(?s){_CDATA}|{_COMMENT}|<(?P<slash>/?)(?P<name>[^\W\d][\w:.-]*+)"""
    r"""(?P<rest>(?:[^<>"']++|"[^<"]*+"|'[^<']*+'|["'])*+)>"""
)
_PIECE = regex(rf"(?s){_CDATA}|{_COMMENT}|([^<]++|<)")
_ATTRIBUTE = regex(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_OWN_PREFIX = regex(r"(?i)<(\w{1,20}+:)?(?:feed|channel)[\s>]")
_DECLARATION = regex(r"""xmlns:([\w.-]{1,40}+)\s*+=\s*+["']\s*+https?://([^\s"'<>]++)""")
_PREFIXES = {
    "www.w3.org/2005/atom": "atom:",
    "www.w3.org/1999/xhtml": "xhtml:",
    "purl.org/dc/elements/1.1": "dc:",
    "purl.org/dc/terms": "dcterms:",
    "purl.org/rss/1.0/modules/content": "content:",
    "search.yahoo.com/mrss": "media:",
    "www.itunes.com/dtds/podcast-1.0.dtd": "itunes:",
}


@define(eq=False)
class XmlElement:
    """An element. Names are in lower case, and `source` is all of the text that it lies in."""

    name: str
    attributes: dict[str, str]
    source: str = field(repr=False)
    start: int
    end: int
    children: list["XmlElement"] = field(factory=list)
    has_text: bool = False
    """Whether any stands outside its children."""

    def named(self, *names: str) -> Iterator["XmlElement"]:
        """The children with the first name, then those with the second, and so on."""
        return (child for name in names for child in self.children if child.name == name)

    def content(self, limit: int) -> str:
        """What it holds, up to one character past the limit. Markup inside it stays markup."""
        pieces, size = [], 0
        for piece in _PIECE.finditer(self.source, self.start, self.end):
            text = (piece[2] or "")[: 8 * limit]
            if piece[1] is not None:
                text = piece[1]
            elif not self.children:
                text = unescaped(text)
            pieces.append(text)
            size += len(text)
            if size > limit:
                break
        return "".join(pieces)[: limit + 1]


def read_tags(xml: str, records: Collection[str]) -> XmlElement:
    """A nameless tag around all the others. One of the `records` ends any that is still open."""
    renamed, done = _usual_prefixes(xml), 0
    stack = [XmlElement("", {}, xml, 0, len(xml))]
    open_names: Counter[str] = Counter()

    def close(name: str, at: int) -> None:
        while open_names[name]:
            tag = stack.pop()
            tag.end = at
            open_names[tag.name] -= 1
            if tag.name == name:
                break

    for mark in _MARKUP.finditer(xml):
        checkpoint()
        stack[-1].has_text |= bool(mark[1] or xml[done : mark.start()].strip())
        done = mark.end()
        prefix, colon, name = (mark["name"] or "").lower().rpartition(":")
        name = renamed.get(prefix + colon, prefix + colon) + name
        if mark["slash"] or name in records:
            close(name, mark.start())
        if name and not mark["slash"]:
            tag = XmlElement(name, _attributes(mark["rest"]), xml, mark.end(), mark.end())
            stack[-1].children.append(tag)
            # Writers who think of HTML leave these open.
            is_void = name == "enclosure" or (name == "link" and "href" in tag.attributes)
            if not (is_void or mark["rest"].endswith("/")):
                tag.end = len(xml)
                stack.append(tag)
                open_names[name] += 1
    return stack[0]


def _usual_prefixes(xml: str) -> dict[str, str]:
    """The usual prefix for each that the feed binds to a known namespace. Its own gets none."""
    bound = ((prefix.lower(), uri.lower().strip("/#")) for prefix, uri in _DECLARATION.findall(xml))
    usual = {f"{prefix}:": _PREFIXES[uri] for prefix, uri in bound if uri in _PREFIXES}
    return usual | {(own[1] or "").lower(): ""} if (own := _OWN_PREFIX.search(xml)) else usual


def is_well_formed(xml: str) -> bool:
    from xml.parsers.expat import ExpatError, ParserCreate

    try:
        ParserCreate().Parse(xml, True)
    except ExpatError:
        return False
    return True


def _attributes(text: str) -> dict[str, str]:
    found = _ATTRIBUTE.findall(text) if "=" in text else ()
    return {name.lower(): unescaped("".join(value)) for name, *value in found}
