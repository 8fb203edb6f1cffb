"""An EPUB file as its reader sees it."""

import re
from html.entities import html5
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from webstages.stages.convert.decoding import decode_xml
from webstages.stages.convert.office.marks import LOWERED, RAISED
from webstages.stages.convert.office.package import Package, Refusal, has_text, prune, resolve

_LOCKS = "meta-inf/encryption.xml"
_TAG_LOOKS = {"sup": "super", "sub": "sub"}
_MARKS = {"super": RAISED, "sub": LOWERED}
_LOOK = re.compile(r"(?i)display:\s*+(none)|visibility:\s*+(hidden)|vertical-align:\s*+(super|sub)")
_CLASS_RULE = re.compile(r"\s*+(\w*+\.[\w-]++)\s*+")


def book_manifest(package: Package) -> str:
    """The name of the part that lists the chapters."""
    container = package.read("meta-inf/container.xml")
    return resolve("", container.findall(".//{*}rootfile")[0].attrib["full-path"])


def prepare_book(package: Package, main: str) -> None:
    """Check that every chapter is there and not encrypted, and rewrite each."""
    manifest = package.read(main)
    items = {one.get("id"): one.attrib["href"] for one in manifest.findall("{*}manifest/{*}item")}
    spine = manifest.findall("{*}spine/{*}itemref")
    chapters = dict.fromkeys(resolve(main, items[item.get("idref")]) for item in spine)
    # Fonts are often listed here too, which is no lock.
    locks = package.read(_LOCKS).findall(".//{*}CipherReference") if _LOCKS in package.parts else ()
    if any(resolve("", lock.get("URI", "")) in chapters for lock in locks):
        raise Refusal("locked")
    sheets = {
        name: _class_looks(decode_xml(part, "utf-8"))
        for name, part in package.parts.items()
        if name.endswith(".css")
    }
    for name in chapters:
        if not package.parts[name] and not name.endswith("html"):
            continue  # A picture.
        root = _chapter(package.parts[name])
        looks: dict[str, str] = {}
        for link in root.findall(".//{*}link"):
            looks |= sheets.get(resolve(name, link.get("href", "")), {})
        for style in root.findall(".//{*}style"):
            looks |= _class_looks(style.text or "")
        package.left_out["hidden passages"] += _rewrite(root, looks)
        package.parts[name] = tostring(root, "unicode").encode()


def _chapter(part: bytes) -> Element:
    """Parse a chapter. Many are HTML that only claims to be XHTML. One with no end is damaged."""
    text = decode_xml(part, None)
    if "<!ENTITY" not in text:
        try:
            return fromstring(re.sub(r"&(\w{2,32}+;)", _numbered, text.lstrip()))
        except ParseError:
            pass
    if "</html" not in text[-2000:].lower():
        raise Refusal("damaged")
    import html5lib

    from webstages.stages.convert.html.engines import as_html

    root: Element = html5lib.parse(as_html(text))
    prune(root, lambda node: not isinstance(node.tag, str))
    for node in root.iter():
        node.attrib = {key: value for key, value in node.items() if key.isalpha()}
    return root


def _numbered(entity: re.Match[str]) -> str:
    return "".join(f"&#{ord(sign)};" for sign in html5.get(entity[1], entity[0]))


def _class_looks(css: str) -> dict[str, str]:
    """What a style sheet hides, raises or lowers, by `.class` or `tag.class`, outside `@media`."""
    looks: dict[str, str] = {}
    depth = 0
    for piece in re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", css).split("}"):
        depth += piece.count("{")
        selectors, _, declarations = piece.partition("{")
        if depth == 1 and (look := _look_in(declarations)):
            rules = map(_CLASS_RULE.fullmatch, selectors.rpartition(";")[2].split(","))
            looks |= {rule[1]: look for rule in rules if rule}
        depth = max(depth - 1, 0)
    return looks


def _look_in(declarations: str) -> str:
    found = _LOOK.search(declarations)
    return found[found.lastindex or 0].lower() if found else ""


def _rewrite(root: Element, looks: dict[str, str]) -> int:
    """Remove hidden elements, mark raised and lowered ones, and return how many hid text."""
    hidden = set()
    for node in root.iter():
        tag = node.tag.rpartition("}")[2]
        names = (f"{start}.{name}" for name in node.get("class", "").split() for start in ("", tag))
        look = _look_in(node.get("style", "")) or next(filter(None, map(looks.get, names)), "")
        if look in ("none", "hidden") or "hidden" in node.attrib:
            hidden.add(node)
        elif mark := _MARKS.get(look or _TAG_LOOKS.get(tag, "")):
            node.text, node[:] = mark[0] + "".join(node.itertext()) + mark[1], []
    return sum(map(has_text, prune(root, hidden.__contains__)))
