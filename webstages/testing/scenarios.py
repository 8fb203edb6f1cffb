"""Small webs as values, so that a failing one prints as something a person can read."""

from collections.abc import Iterator
from functools import cache
from html import escape
from mimetypes import guess_type
from pathlib import Path
from typing import Literal

from attrs import frozen

from webstages.policies import Code, Url, parse_url
from webstages.policies.limits import MAX_MARKDOWN_CHARS, MAX_RESPONSE_BYTES
from webstages.policies.url import browser_href
from webstages.stages.convert.html.engines.css import Selectors
from webstages.testing.fake_web import FakeWeb

PASSWORD = "s3cret-passw0rd"
TITLE = "Quillmarsh"
TELLTALES = ("zorbling", "vexwick", "plumbrake", "sorrelind", "thrumley", "quennel")
"""Words that only a page can have supplied."""
PAGE_WORDS = "Vexwick words plumbrake holds sorrelind."
PAGE = (
    f"<title>{TITLE}</title><meta name=author content=Thrumley><link rel=next href=/more>"
    "<meta name=description content=Thrumley><link rel=alternate type=text/markdown "
    f"href=/thrumley.md><h1 id=title>Zorbling words</h1><p>{PAGE_WORDS}</p>"
    "<p><a href=/more>Thrumley words</a></p><h2 id=later>Zorbling later</h2><p>Quennel words.</p>"
)
FIRST_SECTION, LATER_SECTION = "vexwick", "quennel"
"""A word that only the page's first section has, and one that only `#later` has."""
PATHS = (
    *("/", "/a", "/b", "/a/b?q=1", "/příliš", "/a b", "/a/", "/a.pdf", "/a;v=1", "/a%2Fb/%FF%"),
    *("/?", "/?flag", "/?a=1&a=2", "/?a=&=b&&", "/?a=b=c", "/?q=a%26b+c%20%C3%A9&utm_source=x"),
)
TEXT_BODIES = (
    ("text/html", b""),
    ("text/html", f"<p>{PAGE_WORDS}".encode()),
    ("text/html", "<title>日本 🍵</title><link rel=next href=?page=2><p>🍵 <a>日本</a>".encode()),
    ("text/html; charset=latin-1", f"<h1>Café</h1><p>{PAGE_WORDS}".encode("latin-1")),
    ("text/plain", f"{PAGE_WORDS}\r\n".encode("utf-16")),
    ("text/markdown", f"# {TITLE}\n\n```\n{PAGE_WORDS}\n```\n\n[Thrumley](more)".encode()),
    ("application/json", f'[{{"words": "{PAGE_WORDS}"}}, null]'.encode()),
    ("text/csv", f"name,words\nZorbling,{PAGE_WORDS}\n".encode()),
    ("", f"<rss><channel><item><title>{PAGE_WORDS}</title></item></channel></rss>".encode()),
)
_NEEDS_PARENTS = {"tr": "<table>", "td": "<table><tr>", "th": "<table><tr>", "li": "<ul>"}
Ending = Literal["page", "long", "huge", "binary", "error", "timeout"]


@frozen
class SmallWeb:
    """A URL, the redirects from it, and what the last one leads to."""

    url: str
    redirects: tuple[str, ...] = ()
    """Absolute URLs, in order."""
    ending: Ending = "page"
    html: str = ""
    dns: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Hosts that do not just resolve to one public address."""
    has_model: bool = False
    mode: str = "auto"
    max_chars: int | None = None
    whole_page: bool = False
    body: tuple[str, bytes] | None = None
    """A content type and its bytes, in place of the ending."""
    offset: int = 0
    prompt: str = "words"
    model_fails: bool = False

    def build(self) -> FakeWeb:
        fake = FakeWeb()
        chain = [url_of(url) for url in (self.url, *self.redirects)]
        if chain[-1]:
            self._serve_ending(fake, str(chain[-1]))
        for source, target in zip(chain, self.redirects, strict=False):
            if source:
                fake.redirect(str(source), target)
        for host, addresses in self.dns:
            fake.dns(host, *addresses)
        reply = RuntimeError("The model is down.") if self.model_fails else "A summary."
        return fake.model(reply) if self.has_model else fake

    def _serve_ending(self, fake: FakeWeb, url: str) -> None:
        if self.body:
            fake.page(url, self.body[1], self.body[0])
        elif self.ending == "timeout":
            fake.fault(url, Code.TIMEOUT)
        elif self.ending in ("page", "error"):
            status = 503 if self.ending == "error" else 200
            fake.page(url, PAGE + self.html, status=status)
            fake.page(str(browser_href("/more", url)), PAGE)
        else:
            kind = "image/png" if self.ending == "binary" else "text/plain"
            fake.page(url, _body(self.ending), kind)


def file_bodies() -> list[tuple[str, bytes]]:
    """A content type and a small file for each binary format."""
    files = sorted(Path(__file__).with_name("samples").iterdir())
    return [(guess_type(file.name)[0] or "", file.read_bytes()) for file in files]


def matching_html(selectors: Selectors) -> Iterator[str]:
    """For each selector, an element with only what it asks for: once empty, and once with text."""
    for steps in selectors:
        opening = closing = ""
        for combinator, tests in steps:
            said = {
                kind: [t.value for t in tests if t.kind == kind] for kind in ("tag", "class", "id")
            }
            named = [(kind, " ".join(said[kind])) for kind in ("class", "id") if said[kind]]
            named += [(t.value[0], t.value[2] or "") for t in tests if t.kind == "attribute"]
            tag = next(iter(said["tag"]), "div")
            opening += closing if combinator in ("+", "~") else ""
            opening += "" if opening else _NEEDS_PARENTS.get(tag, "")
            opening += f"<{tag}" + "".join(f' {n}="{escape(value)}"' for n, value in named) + ">"
            closing = f"</{tag}>"
        yield from (opening + text + closing for text in ("", PAGE_WORDS))


@cache
def _body(ending: Ending) -> bytes:
    if ending == "binary":
        return b"\x89PNG\r\n\x1a\n\0"
    size = MAX_RESPONSE_BYTES + 1 if ending == "huge" else MAX_MARKDOWN_CHARS * 5 // 4
    paragraph = f"{PAGE_WORDS} ".encode() * 20 + b"\n\n"
    return (paragraph * (size // len(paragraph) + 1))[:size]


def url_of(text: str) -> Url | None:
    """The URL, even one that must be refused, since a faulty pipeline would fetch it."""
    return parse_url(text).map(lambda parsed: parsed.url).value_or(None)
