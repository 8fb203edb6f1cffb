"""What loading one URL gives, a page or a redirect, and a page's document as JSON."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import Any, TypeVar

from attrs import NOTHING, asdict, astuple, evolve, field, fields, fields_dict, frozen

from webstages.policies import Code, Problem, Url
from webstages.policies.message import Message, Part, Role, Topic, parts_of, topic_of

T = TypeVar("T")
_ANCHOR_CHARS = 80


def opens_old_pickles(kind: type[T]) -> type[T]:
    """Give a value's class the defaults for the fields that an earlier release's pickle lacks."""
    made: Any = kind
    restore = made.__setstate__
    defaults = {one.name: one.default for one in fields(made) if one.default is not NOTHING}
    made.__setstate__ = lambda value, state: restore(value, defaults | state)
    return kind


@frozen
class Metadata:
    """What a page says of itself. A date starts `YYYY-MM-DD`."""

    author: str | None = None
    published: str | None = None
    modified: str | None = None
    language: str | None = None
    description: str | None = None


@frozen
class Link:
    """An absolute URL that a page points to, and its words for it."""

    url: str
    text: str = ""


@frozen
class Post:
    """Where one post of a thread lies in the Markdown, and who wrote it when, as the page says."""

    start: int
    end: int
    author: str = ""
    date: str = ""


class _Anchors(dict[str, int]):
    """Offsets, with the text that they were made for."""

    text: str


@opens_old_pickles
@frozen
class Document:
    """A whole page as Markdown. `notes` are the library's own words on what is left out."""

    markdown: str
    title: str = ""
    notes: tuple[str, ...] = ()
    anchors: Mapping[str, int] = field(factory=dict, repr=False, hash=False)
    """Where each `#fragment` begins in `markdown`. One goes if the text up to it is changed."""
    refresh: str | None = field(default=None, repr=False)
    """Where an otherwise empty page sends its visitor."""
    metadata: Metadata = Metadata()
    links: tuple[Link, ...] = field(default=(), repr=False)
    """Those of the menus too."""
    next_url: str | None = None
    """The next part, where the page is one of several."""
    resources: tuple[Link, ...] = field(default=(), repr=False)
    """Files that the page names without linking to them. The text of each is its role."""
    is_shell: bool = False
    """Whether scripts would have to run to fill the page."""
    is_bot_wall: bool = False
    is_plain_text: bool = False
    """Whether `markdown` is really other text, such as code or JSON, in which `#` is no heading."""
    is_rendered: bool = False
    left_out: str = field(default="", repr=False)
    """What a visitor sees and main-content extraction dropped, as Markdown."""
    posts: tuple[Post, ...] = field(default=(), repr=False)
    """In order, and none inside another."""
    checksum: str = field(default="", repr=False)
    """That of the Markdown to which `left_out` and `posts` belong."""

    def __attrs_post_init__(self) -> None:
        if self.anchors and getattr(self.anchors, "text", None) is not self.markdown:
            held = _Anchors(_still_true(self.anchors, self.markdown))
            held.text = self.markdown
            object.__setattr__(self, "anchors", held)

    @property
    def is_as_converted(self) -> bool:
        """Whether `left_out` and `posts` may be used.

        Not once a stage has changed the Markdown: it may be a filter, which they have not passed.
        """
        return not self.checksum or self.checksum == _checksum(self.markdown)


def with_extras(document: Document, left_out: str, posts: tuple[Post, ...]) -> Document:
    """The document with these two, which belong to its Markdown as it stands."""
    checksum = _checksum(document.markdown) if left_out or posts else ""
    return evolve(document, left_out=left_out, posts=posts, checksum=checksum)


def without_extras(document: Document) -> Document:
    """The document without those two, and marked so that readers say what they did not search."""
    return evolve(document, left_out="", posts=(), checksum="none")


def _checksum(markdown: str) -> str:
    return sha256(markdown.encode(errors="surrogatepass")).hexdigest()[:32]


def _still_true(anchors: Mapping[str, int], markdown: str) -> dict[str, int]:
    """The anchors before which, and in whose first words, no stage has changed the text."""
    if not isinstance(anchors, _Anchors):
        return {name: at for name, at in anchors.items() if at < len(markdown)}
    old = anchors.text
    same = (
        bisect_left(range(len(old) + 1), True, key=lambda n: not markdown.startswith(old[:n])) - 1
    )
    held = {
        name: at
        for name, at in anchors.items()
        if at < len(markdown) and at + len(old[at : at + _ANCHOR_CHARS].partition("\n")[0]) <= same
    }
    # A numbered page runs to the next one's anchor, so those hold only all together.
    has_lost_page = any("=" in name for name in anchors.keys() - held.keys())
    return {name: at for name, at in held.items() if not (has_lost_page and "=" in name)}


@opens_old_pickles
@frozen
class Page:
    """A document and where it came from. Only a rendered `#/route` keeps its fragment."""

    url: Url
    document: Document
    cached: bool = False
    is_private: bool = False
    """Whether the site forbids a shared cache to hold it."""
    age: float | None = field(default=0.0, eq=False)
    """Seconds since the download, or None if it came from a cache that cannot tell."""
    file: bytes = field(default=b"", repr=False)
    """A picture or a PDF as it was sent. Only a load for mode `image` keeps it."""


@opens_old_pickles
@frozen(kw_only=True)
class Redirect(Problem):
    """Travels as a failure, so that the stages after `get` only ever see a page."""

    code: Code = Code.REDIRECT
    message: str = "The page redirects, and this pipeline does not follow redirects."
    source: Url
    location: str = field(repr=False)
    cache_key: str | None = None
    is_private: bool = False


def document_to_json(document: Document) -> dict[str, Any]:
    """A document as JSON values, for a cache entry or a child process's report.

    It follows the fields of `Document`. One that holds text, a number or a switch needs no more
    than its declaration; one of a new type needs a row in `_CODECS`.
    """
    stored, blank = {}, Document("")
    if not document.is_as_converted:
        document = without_extras(document)
    for one in fields(Document):
        value = getattr(document, one.name)
        if one.name in _ALWAYS_STORED or value != getattr(blank, one.name):
            stored[one.name] = _CODECS[one.type][0](value) if one.type in _CODECS else value
    # Beside the notes and not in them, so that every release reads `notes` alike.
    if any(isinstance(note, Message) for note in document.notes):
        stored["note_parts"] = [(topic_of(note), parts_of(note)) for note in document.notes]
    return stored


def document_from_json(stored: Mapping[str, Any]) -> Document:
    """The reverse. A field that is not stored gets its default, and unknown keys are passed over.

    Raises `KeyError`, `TypeError` or `ValueError` for values of the wrong shape.
    """
    given: dict[str, Any] = {
        one.name: _CODECS[one.type][1](stored[one.name])
        if one.type in _CODECS
        else _typed(stored[one.name], one.type)
        for one in fields(Document)
        if one.name in _ALWAYS_STORED or one.name in stored
    }
    if not all(0 <= offset < len(given["markdown"]) for offset in given["anchors"].values()):
        raise ValueError("An anchor is outside the text.")
    if "note_parts" in stored:
        pairs = zip(given["notes"], stored["note_parts"], strict=True)
        given["notes"] = tuple(_note(text, *data) for text, data in pairs)
    return Document(**given)


def _note(text: str, kind: str, parts: list[list[str]]) -> str:
    """The text is what counts, so parts that do not spell it are dropped."""
    typed = (Part(run, Role(role), name, value) for run, role, name, value in map(_texts, parts))
    note = Message(Topic(kind), *typed)
    return note if note == text else text


def _typed(value: object, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"Expected {kind}.")
    return value


def _texts(stored: object) -> tuple[str, ...]:
    return tuple(_typed(text, str) for text in _typed(stored, list | tuple))


def _links(stored: object) -> tuple[Link, ...]:
    return tuple(Link(url, text) for url, text in map(_texts, _typed(stored, list | tuple)))


def _posts(stored: object) -> tuple[Post, ...]:
    rows = _typed(stored, list | tuple)
    return tuple(Post(_typed(a, int), _typed(b, int), *_texts(byline)) for a, b, *byline in rows)


def _metadata(stored: object) -> Metadata:
    facts = _typed(stored, dict)
    return Metadata(*(_typed(facts.get(name), str | None) for name in fields_dict(Metadata)))


def _offsets(stored: object) -> dict[str, int]:
    return {name: _typed(offset, int) for name, offset in _typed(stored, dict).items()}


_ALWAYS_STORED = ("markdown", "title", "notes", "anchors")
# For each type of field that JSON lacks: how it is written, and how it is read.
_CODECS: dict[object, tuple[Callable[[Any], object], Callable[[object], object]]] = {
    tuple[str, ...]: (list, _texts),
    tuple[Link, ...]: (lambda links: [(link.url, link.text) for link in links], _links),
    tuple[Post, ...]: (lambda posts: list(map(astuple, posts)), _posts),
    Mapping[str, int]: (dict, _offsets),
    Metadata: (lambda facts: asdict(facts, filter=lambda _, fact: fact is not None), _metadata),
}
