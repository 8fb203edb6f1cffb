"""A ZIP of XML parts, unpacked within limits, edited, and packed again."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from posixpath import dirname, join, normpath, split
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring, tostring
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

from webstages.policies.limits import MB, fair_share

Relation = tuple[str, str]
"""What a part points to: the kind, and the name of another part or, for a link, a URL."""
MAX_MEMBERS = 10_000
MAX_UNPACKED_BYTES = 50 * MB
MAX_TAGS = 2_000_000
_NOT_TEXT = re.compile(
    r"\.(?:png|jpe?g|gif|bmp|tiff?|webp|svg|[ew]mf|wdp|bin|mp[34]|m4[av]|wav|wmv|avi|mov|pdf"
    r"|[ot]tf|odttf|woff2?|fntdata|xls[xmb]?|docx?|pptx?|data)\Z|/pivotcacherecords|/calcchain"
)
_UP_TO_A_ROW = re.compile(rb"(?s).*</(?:\w{1,20}+:)?(?:row|si|table-row)>")
_AROUND_ROWS = re.compile(
    rb"<(/?)((?:\w{1,20}+:)?(?:worksheet|sheetData|sst|document-content|body|spreadsheet|table"
    rb"|table-rows|table-row-group|table-header-rows))(?:\s[^<>]*+)?(?<!/)>"
)


class Refusal(Exception):
    """The file is not read. The arguments are the kind of fault, and perhaps our reason."""


class Package:
    """An unpacked file. `parts` are keyed in lower case. `left_out` counts what is not shown.

    `shortened` has the parts of a workbook that lost their later rows to a limit.
    """

    def __init__(self, data: bytes | None) -> None:
        self.parts: dict[str, bytes] = {}
        self.left_out: Counter[str] = Counter()
        self.shortened: set[str] = set()
        self.notes: list[str] = []
        self.links: list[str] = []
        self.slides: list[int] = []
        self.drawings: list[str] = []
        self._names: dict[str, str] = {}
        if data is not None:
            with ZipFile(io.BytesIO(data)) as archive:
                self._unpack(archive)

    def _unpack(self, archive: ZipFile) -> None:
        members = archive.infolist()
        if len(members) > MAX_MEMBERS:
            raise Refusal("large", f"it has more than the limit of {MAX_MEMBERS:,} parts")
        if any(member.flag_bits & 1 for member in members):
            raise Refusal("locked")
        texts = {member for member in members if not _NOT_TEXT.search(member.filename.lower())}
        most = fair_share((member.file_size for member in texts), MAX_UNPACKED_BYTES)
        too_long = f"it unpacks past the limit of {MAX_UNPACKED_BYTES // MB} MB"
        for member in members:
            name = member.filename.replace("\\", "/")
            self._names[name.lower()], self.parts[name.lower()] = name, b""
            if member in texts:
                with archive.open(member) as stream:  # Without a size, it unpacks all there is.
                    self.parts[name.lower()] = stream.read(min(member.file_size + 1, most))
                if member.file_size > most:
                    self.shorten(name.lower(), most, too_long)
        too_many = f"it has more than the limit of {MAX_TAGS:,} XML tags"
        self.limit(self.parts, b"<", MAX_TAGS, too_many)

    def limit(self, names: Iterable[str], mark: bytes, limit: int, reason: str) -> None:
        """Shorten the largest of some parts, until a mark stands in them `limit` times in all."""
        counts = {name: self.parts[name].count(mark) for name in names}
        most = fair_share(counts.values(), limit)
        for name in (name for name, count in counts.items() if count > most):
            end = -1
            for _ in range(most + 1):
                end = self.parts[name].index(mark, end + 1)
            self.shorten(name, end, reason)

    def shorten(self, name: str, end: int, reason: str) -> None:
        """Keep a sheet's rows, or the shared strings, before a place. Any other part is refused."""
        kept = rows[0] if (rows := _UP_TO_A_ROW.match(self.parts[name], 0, end)) else b""
        still_open: list[bytes] = []
        for tag in _AROUND_ROWS.finditer(kept):
            if not tag[1]:
                still_open.append(tag[2])
            elif still_open:
                still_open.pop()
        if not any(tag.endswith((b"sheetData", b"sst", b"spreadsheet")) for tag in still_open):
            raise Refusal("large", reason)
        self.parts[name] = kept + b"".join(b"</%b>" % tag for tag in reversed(still_open))
        self.shortened.add(name)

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
            found[item.get("Id", "")] = item.get("Type", "").rpartition("/")[2], target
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


def has_text(element: Element) -> bool:
    return any(map(str.strip, element.itertext()))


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
