"""Whole PDFs: through the child process, and the shared documents' scores."""

import io
import subprocess
import sys
import zlib
from collections import Counter

import pypdfium2
import pytest
from pypdf import PdfWriter

from benchmarks.corpus import load_metrics
from tests.support.pdfs import pdf
from tests.support.shared import shared
from webstages import convert
from webstages.policies.message import Topic, pages_of, topic_of
from webstages.stages.convert.pdf import document
from webstages.stages.convert.pdf.worker import read_pdf
from webstages.testing import FakeWeb

URL = "https://example.com/a.pdf"


def read(data, content_type="application/pdf"):
    return convert(data, url=URL, content_type=content_type)


def chapter(title, text):
    body = " ".join(f"({text} It goes on for a while, line {n}.) '" for n in "abc")
    return zlib.compress(
        f"BT /F1 20 Tf 50 600 Td ({title}) Tj /F1 10 Tf 12 TL 0 -20 Td {body} ET".encode()
    )


def test_the_ways_to_read_work_on_its_headings_and_pages():
    data = pdf(chapter("Floods", "Rivers rise."), chapter("Droughts", "Wells run dry."))
    web = FakeWeb().page(URL, data, "application/octet-stream").web()
    assert "Droughts" in web.fetch(URL, "a", "outline").unwrap().text
    section = web.fetch(URL, "floods", "section").unwrap().text
    assert ("Rivers rise" in section, "Wells" in section) == (True, False)
    assert web.fetch(f"{URL}#page=2", "a", "page").unwrap().text.startswith("[Page 2]")


def test_it_says_who_wrote_it_and_when():
    writer = PdfWriter(clone_from=io.BytesIO(pdf("Text")))
    writer.add_metadata(
        {"/Title": "Rivers", "/Author": "A. Weir", "/CreationDate": "D:20240309101500Z"}
    )
    writer.write(out := io.BytesIO())
    page = read(out.getvalue()).unwrap()
    assert (page.title, page.metadata.author, page.metadata.published) == (
        "Rivers",
        "A. Weir",
        "2024-03-09",
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf("Text", password="secret"), "password"),
        (pdf("One", "Two")[:600], "cut off"),
        (b"%PDF-1.7 and nothing else", "damaged"),
        (pdf(zlib.compress(b"0 0 m 1 1 l S")), "scanned"),
    ],
    ids=["locked", "cut", "damaged", "scanned"],
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    problem = read(data).failure()
    assert (problem.code, cause in problem.message) == ("unreadable_content", True)


def test_pages_past_the_limit_on_layout_come_as_plain_text_with_a_note(monkeypatch):
    monkeypatch.setattr(document, "MAX_LAYOUT_WORK", 1)
    page = read(pdf("First", "# Last")).unwrap()
    assert page.markdown == "## Page 1\n\nFirst\n\n## Page 2\n\n\\# Last"
    assert ("as plain text" in page.notes[0], pages_of(page.notes[0])) == (True, [2])


def test_the_refusal_of_a_scan_names_its_kind_and_pages():
    message = read(pdf(*[zlib.compress(b"0 0 m 1 1 l S")] * 3)).failure().message
    assert (topic_of(message), pages_of(message)) == (Topic.PICTURE, [1, 2, 3])


@pytest.mark.slow
def test_a_long_file_gives_the_same_text_beside_busy_processes(monkeypatch):
    monkeypatch.setattr(document, "MAX_LAYOUT_WORK", 1_000_000)
    cells = (f"1 0 0 1 {40 + n % 9 * 60} {770 - n // 9 * 12} Tm ({n}.5) Tj" for n in range(450))
    data = pdf(*[zlib.compress(f"BT /F1 9 Tf {' '.join(cells)} ET".encode())] * 320)
    quiet = read(data).unwrap()
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    try:
        loaded = read(data).unwrap()
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert 200 < pages_of(quiet.notes[0])[0] < 320
    assert loaded == quiet


@pytest.mark.parametrize(("name", "count"), [("manuals/r-language", 1200), ("tables/us-018", 800)])
def test_a_long_file_has_its_structure_to_the_last_page(name, count, monkeypatch):
    """Work is counted by the page, so a twentieth of the pages needs a twentieth of the limit."""
    monkeypatch.setattr(document, "MAX_LAYOUT_WORK", document.MAX_LAYOUT_WORK // 20)
    count //= 20
    source, long = (
        pypdfium2.PdfDocument(shared(f"corpus/documents/{name}.pdf")),
        pypdfium2.PdfDocument.new(),
    )
    long.import_pages(source, [number % len(source) for number in range(count)])
    long.save(out := io.BytesIO())
    page = read(out.getvalue()).unwrap()
    assert (len(page.anchors), [note for note in page.notes if pages_of(note)]) == (count, [])


def test_text_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(document, "MAX_OUTPUT_CHARS", 5)
    assert read(pdf("First", "Last")).failure().code == "too_large"


@pytest.mark.slow
def test_the_scores_on_real_documents_do_not_fall():
    pytest.importorskip("anydoc")
    report = load_metrics(shared("score_documents.py")).score(shared("corpus/documents"))
    assert report["failed"] == {}
    floors = {"order": 0.99, "headings": 0.96, "tables": 0.96}
    assert {name: report[name] for name, floor in floors.items() if report[name] < floor} == {}


def letters_and_digits(path, work):
    reply = read_pdf(path.read_bytes(), None, document.MAX_OUTPUT_CHARS, work)
    texts = (str(text) for page in reply.get("pages", ()) for _, _, text in page)
    return Counter(filter(str.isalnum, "".join(texts)))


@pytest.mark.slow
@pytest.mark.parametrize("group", ["cases", "made", "manuals", "papers", "tables"])
def test_layout_loses_no_more_of_the_plain_text_than_running_headers_hold(group):
    plain, lost = Counter(), Counter()
    for path in shared(f"corpus/documents/{group}").glob("*.pdf"):
        if path.name != "long.pdf":  # It has a million letters, and the simplest of layouts.
            plain += (all_of_it := letters_and_digits(path, work=0))
            lost += all_of_it - letters_and_digits(path, work=10**9)
    assert lost.total() < 0.02 * plain.total()
