"""HTML to a `Document`: parse, read, keep the main content, and write."""

from functools import partial

from returns.result import Success

from webstages.pipeline import Wrapper, alternative, group, stage, wrapper
from webstages.policies import Outcome, clamp
from webstages.policies.budget import Budget, OverLimit
from webstages.policies.limits import MAX_TITLE_CHARS
from webstages.policies.text import one_line
from webstages.stages.convert.body import Body, ConvertOptions
from webstages.stages.convert.formats.decoding import decode_xml
from webstages.stages.convert.formats.sniffing import Format, detect_format
from webstages.stages.convert.html.about.emptiness import with_emptiness
from webstages.stages.convert.html.about.metadata import next_url, page_metadata
from webstages.stages.convert.html.about.outlinks import page_links, page_resources
from webstages.stages.convert.html.about.refresh import meta_refresh
from webstages.stages.convert.html.content.stage import main_content
from webstages.stages.convert.html.engines import load_engine
from webstages.stages.convert.html.engines.element import Element, Engine
from webstages.stages.convert.html.engines.parts import head_of, part_of
from webstages.stages.convert.html.engines.xhtml import as_html
from webstages.stages.convert.html.read.reader import Reader
from webstages.stages.convert.html.read.tree import Node, leaves, text_of
from webstages.stages.convert.html.values import HtmlBlocks, ParsedHtml
from webstages.stages.convert.html.write.links import Links
from webstages.stages.convert.html.write.writer import Writer
from webstages.stages.page import Document

_NEARLY_EMPTY_CHARS = 200


def html_format(options: ConvertOptions) -> Wrapper:
    reading = stage("html.read", read_blocks)
    steps = group(
        "convert.html",
        stage("html.parse", partial(parse, options.converter)),
        wrapper("html.main_content", main_content, reading) if options.main_content else reading,
        stage("html.write", write),
    )
    return alternative(is_html, steps)


def is_html(body: Body) -> bool:
    return detect_format(body) in (Format.HTML, Format.XHTML)


def parse(converter: str, body: Body) -> Outcome[ParsedHtml]:
    engine, data, label = load_engine(converter), body.data, body.charset
    if detect_format(body) == Format.XHTML:
        data, label = as_html(decode_xml(data, label)).encode(), "utf-8"
    return Success(ParsedHtml(body, engine, engine.parse(data, label)))


def read_blocks(parsed: ParsedHtml) -> Outcome[HtmlBlocks]:
    reader, tree = read(parsed.engine, parsed.root, parsed.skips_menus)
    text = text_of([tree]).strip() if reader.chars < _NEARLY_EMPTY_CHARS else None
    title = _title(head_of(parsed.root), tree)
    return Success(HtmlBlocks(parsed, tree, reader, title, text, parsed.notes))


def write(blocks: HtmlBlocks) -> Outcome[Document]:
    parsed, budget = blocks.parsed, Budget()
    bases = (element.attr("href") for element in head_of(parsed.root).iter_elements(("base",)))
    links = Links(parsed.body.url, next(filter(None, bases), None), budget)
    writer = Writer(parsed.engine, links, budget)
    is_stub = blocks.scant_text is not None
    document = Document(
        markdown=writer.write(blocks.tree),
        title=blocks.title,
        notes=blocks.notes,
        anchors=writer.offsets(blocks.counts.anchors),
        refresh=meta_refresh(parsed.root, links, parsed.body.url) if is_stub else None,
        metadata=page_metadata(blocks),
        links=page_links(parsed, links),
        next_url=next_url(blocks, links),
        resources=page_resources(parsed, links),
    )
    return Success(with_emptiness(document, blocks))


def plain_text(engine: Engine, body: bytes, label: str | None) -> str:
    root = engine.parse(body, label)
    _, tree = read(engine, root, skip_navigation=True)
    return text_of([tree]).strip() or _title(head_of(root), tree)


def read(engine: Engine, root: Element, skip_navigation: bool) -> tuple[Reader, Node]:
    reader = Reader(engine, skip_navigation)
    try:
        return reader, reader.read(part_of(root, "body"))
    except RecursionError:
        raise OverLimit("its elements nest deeper than the limit of Python's stack") from None


def _title(head: Element, tree: Node) -> str:
    title = next((one_line(element.text) for element in head.iter_elements(("title",))), "")
    first_headings = (one_line(text_of([leaf])) for leaf in leaves(tree) if leaf.tag == "h1")
    return clamp(title or next(first_headings, ""), MAX_TITLE_CHARS)
