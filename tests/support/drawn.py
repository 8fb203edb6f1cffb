"""Pages from drawing commands, read without a child process."""

import zlib

from tests.support.pdfs import pdf
from webstages.stages.convert.pdf.document import MAX_LAYOUT_WORK
from webstages.stages.convert.pdf.worker import read_pdf
from webstages.stages.convert.pdf.write import document_of

SENTENCE = "The committee reviewed the figures for the year and agreed to publish them as they are."


def text(x, y, words, size=10, font="F1"):
    return f"BT /{font} {size} Tf {x} {y} Td ({words}) Tj ET "


def row(y, cells, places):
    return "".join(text(x, y, cell) for x, cell in zip(places, cells, strict=True) if cell)


PROSE = text(60, 760, SENTENCE)


def read(*pages, work=MAX_LAYOUT_WORK, **options):
    data = pdf(*(zlib.compress(page.encode("latin-1")) for page in pages), **options)
    return document_of(read_pdf(data, None, 10**6, work), "https://example.com/a.pdf", True)


def markdown(page, **options):
    return read(PROSE + page, **options).markdown.partition(SENTENCE)[2].strip()
