"""Put trafilatura in place of the built-in extractor. Needs `pip install trafilatura`."""

import trafilatura
from returns.result import Failure, Success

from webstages import Code, Document, Outcome, Problem
from webstages.stages import Body, file_format
from webstages.testing import FakeWeb


def is_html(body: Body) -> bool:
    return body.media_type in ("text/html", "application/xhtml+xml")


def extract(body: Body) -> Outcome[Document]:
    page = body.text() if body.charset else body.data
    markdown = trafilatura.extract(page, url=body.url, output_format="markdown")
    if not markdown:
        return Failure(Problem(Code.UNREADABLE_CONTENT, "No text was found. Try another page."))
    return Success(Document(markdown, notes=("Main content only, as trafilatura found it.",)))


# The URL rules, the cache, the other formats and every mode stay as they are.
extractor = file_format("trafilatura", is_html, extract)

story = "<p>The swing bridge closes to lorries from next month, the council has decided.</p>"
fake = FakeWeb().page("https://example.com/", f"<nav>Menu</nav><article>{story}</article>")
web = fake.web(fetch_pipeline=lambda default: default.replace("convert.html", extractor))
answer = web.fetch("https://example.com/", "What closes?").unwrap()
print(answer.text, *answer.notes, sep="\n")
