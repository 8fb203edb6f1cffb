"""Small webs as values, so that a failing one prints as something a person can read."""

from functools import cache
from typing import Literal

from attrs import frozen

from webstages.policies import Code, parse_url
from webstages.policies.limits import MAX_MARKDOWN_CHARS, MAX_RESPONSE_BYTES
from webstages.policies.url import browser_href
from webstages.testing.fake_web import FakeWeb

PASSWORD = "s3cret-passw0rd"
TITLE = "Quillmarsh"
TELLTALES = ("zorbling", "vexwick", "plumbrake", "sorrelind", "thrumley")
"""Words that only a page can have supplied."""
PAGE_WORDS = "Vexwick words plumbrake holds sorrelind."
_PAGE = (
    f"<title>{TITLE}</title><meta name=author content=Thrumley><link rel=next href=/more>"
    "<meta name=description content=Thrumley><link rel=alternate type=text/markdown "
    f"href=/thrumley.md><h1 id=title>Zorbling words</h1><p>{PAGE_WORDS}</p>"
    "<p><a href=/more>Thrumley words</a></p>"
)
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

    def build(self) -> FakeWeb:
        fake = FakeWeb()
        chain = [_servable(url) for url in (self.url, *self.redirects)]
        if chain[-1]:
            self._serve_ending(fake, chain[-1])
        for source, target in zip(chain, self.redirects, strict=False):
            if source:
                fake.redirect(source, target)
        for host, addresses in self.dns:
            fake.dns(host, *addresses)
        return fake.model("A summary.") if self.has_model else fake

    def _serve_ending(self, fake: FakeWeb, url: str) -> None:
        if self.body:
            fake.page(url, self.body[1], self.body[0])
        elif self.ending == "timeout":
            fake.fault(url, Code.TIMEOUT)
        elif self.ending in ("page", "error"):
            status = 503 if self.ending == "error" else 200
            fake.page(url, _PAGE + self.html, status=status)
            fake.page(str(browser_href("/more", url)), _PAGE)
        else:
            kind = "image/png" if self.ending == "binary" else "text/plain"
            fake.page(url, _body(self.ending), kind)


@cache
def _body(ending: Ending) -> bytes:
    if ending == "binary":
        return b"\x89PNG\r\n\x1a\n\0"
    size = MAX_RESPONSE_BYTES + 1 if ending == "huge" else MAX_MARKDOWN_CHARS * 5 // 4
    paragraph = f"{PAGE_WORDS} ".encode() * 20 + b"\n\n"
    return (paragraph * (size // len(paragraph) + 1))[:size]


def _servable(url: str) -> str | None:
    """Served even if it must be refused, so that a faulty pipeline would get its page."""
    return parse_url(url).map(lambda parsed: str(parsed.url)).value_or(None)
