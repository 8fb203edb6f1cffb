"""A ZIP of XML parts, unpacked within limits, edited, and packed again."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from posixpath import dirname, join, normpath, split
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring, tostring
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

from webstages.policies.limits import MB

MAX_MEMBERS = 10_000
MAX_UNPACKED_BYTES = 50 * MB
MAX_TAGS = 2_000_000
_NOT_TEXT = re.compile(
    r"\.(?:png|jpe?g|gif|bmp|tiff?|webp|svg|[ew]mf|wdp|bin|mp[34]|m4[av]|wav|wmv|avi|mov|pdf"
    r"|[ot]tf|odttf|woff2?|fntdata|xls[xmb]?|docx?|pptx?|data)\Z|/pivotcacherecords|/calcchain"
)


class Refusal(Exception):
    """The file is not read. The arguments are the kind of fault, and perhaps our reason."""


class Relation(NamedTuple):
    """What a part points to. `target` is the name of another part or, for a link, a URL."""

    kind: str
    target: str


class Package:
    """An unpacked file. `parts` are keyed in lower case. `left_out` counts what is not shown."""

    def __init__(self, data: bytes) -> None:
        self.parts: dict[str, bytes] = {}
        self.left_out: Counter[str] = Counter()
        self.links: list[str] = []
        self.slides: list[int] = []
        self._names: dict[str, str] = {}
        with ZipFile(io.BytesIO(data)) as archive:
            self._unpack(archive)

    def _unpack(self, archive: ZipFile) -> None:
        members = archive.infolist()
        if len(members) > MAX_MEMBERS:
            raise Refusal("large", f"it has more than the limit of {MAX_MEMBERS:,} parts")
        if any(member.flag_bits & 1 for member in members):
            raise Refusal("locked")
        texts = {member for member in members if not _NOT_TEXT.search(member.filename.lower())}
        if sum(member.file_size for member in texts) > MAX_UNPACKED_BYTES:
            raise Refusal("large", f"it unpacks past the limit of {MAX_UNPACKED_BYTES // MB} MB")
        for member in members:
            name = member.filename.replace("\\", "/")
            self._names[name.lower()], self.parts[name.lower()] = name, b""
            if member in texts:
                with archive.open(member) as stream:  # Without a size, it unpacks all there is.
                    self.parts[name.lower()] = stream.read(member.file_size + 1)
        if sum(part.count(b"<") for part in self.parts.values()) > MAX_TAGS:
            raise Refusal("large", f"it has more than the limit of {MAX_TAGS:,} XML tags")

    def packed(self) -> bytes:
        """The parts as they are now, with pictures and other media emptied."""
        with ZipFile(buffer := io.BytesIO(), "w") as archive:
            for key, part in self.parts.items():
                archive.writestr(self._names[key], part)
        return buffer.getvalue()

    def whole(self, name: str) -> bytes:
        """A part's bytes, once they are known to be XML that is not cut short."""
        ParserCreate().Parse(self.parts[name], True)
        return self.parts[name]

    def read(self, name: str) -> Element:
        """A part's tree. One that is missing or broken raises."""
        if b"<!ENTITY" in self.parts[name]:
            raise Refusal("damaged")
        return fromstring(self.parts[name])

    @contextmanager
    def editing(self, name: str) -> Iterator[Element]:
        """A part's tree, which is written back afterwards."""
        root = self.read(name)
        yield root
        # Writing renames the prefixes, and `mc:Choice` names one in an attribute's value.
        if b"Requires=" in self.parts[name]:
            declared = rb"""xmlns:(?!ns\d|xsi?=|dc=|rdf=|html=)(\w{1,20}+)=["']([^"'<>]{1,200}+)"""
            for prefix, uri in re.findall(declared, self.parts[name]):
                root.set(f"xmlns:{prefix.decode()}", uri.decode())
        self.parts[name] = tostring(root, "unicode").encode()

    def relations(self, name: str) -> dict[str, Relation]:
        """What a part points to, by id. The package's own relations are those of ""."""
        folder, file = split(name)
        listing = join(folder, "_rels", f"{file}.rels")
        found = {}
        for item in self.read(listing) if listing in self.parts else ():
            target = item.get("Target", "")
            if item.get("TargetMode") != "External":
                target = resolve(name, target)
            found[item.get("Id", "")] = Relation(item.get("Type", "").rpartition("/")[2], target)
        return found

    def related(self, name: str, *kinds: str) -> list[str]:
        """The targets of some kinds, each once."""
        relations = self.relations(name).values()
        return list(dict.fromkeys(target for kind, target in relations if kind in kinds))

    def target_of(self, element: Element, relations: dict[str, Relation]) -> Relation:
        """The relation that an element's `r:id` names."""
        return relations[next(value for key, value in element.items() if key.endswith("}id"))]


def resolve(source: str, reference: str) -> str:
    """The key of the part that another one refers to."""
    path = join("/", dirname(source), unquote(reference.partition("#")[0]).replace("\\", "/"))
    return normpath(path).lstrip("/").lower()


def namespace(element: Element) -> str:
    """An element's namespace, with its braces. Strict and transitional files differ in it."""
    return element.tag[: element.tag.find("}") + 1]


def is_on(value: str | None) -> bool:
    """An attribute's truth, in any of its spellings."""
    return value in ("1", "true", "on")


def prune(root: Element, is_unwanted: Callable[[Element], bool]) -> list[Element]:
    """Takes elements out at any depth, and gives them. The text that follows one stays."""
    removed = []
    for parent in root.iter():
        if any(map(is_unwanted, parent)):
            kept: list[Element] = []
            for child in parent:
                if not is_unwanted(child):
                    kept.append(child)
                    continue
                removed.append(child)
                if child.tail and kept:
                    kept[-1].tail = (kept[-1].tail or "") + child.tail
                elif child.tail:
                    parent.text = (parent.text or "") + child.tail
            parent[:] = kept
    return removed
