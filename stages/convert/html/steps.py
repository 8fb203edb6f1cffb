"""HTML to a `Document`: parse, read, keep the main content, and write."""

from collections.abc import Iterator
from functools import partial

from attrs import evolve
from returns.result import Success

from webstages.pipeline import Pipeline, Stage, Wrapper, alternative, group, stage, wrapper
from webstages.policies import Outcome, Steps, clamp
from webstages.policies.budget import Budget
from webstages.policies.limits import MAX_TITLE_CHARS
from webstages.policies.message import Message, Topic
from webstages.policies.text import one_line
from webstages.stages.convert.body import Body
from webstages.stages.convert.decoding import decode_xml
from webstages.stages.convert.detect import Format, detect_format
from webstages.stages.convert.html.about.emptiness import meta_refresh, with_emptiness
from webstages.stages.convert.html.about.metadata import page_metadata
from webstages.stages.convert.html.about.outlinks import page_links, page_resources
from webstages.stages.convert.html.about.paging import next_url
from webstages.stages.convert.html.about.stated_facts import with_stated_facts
from webstages.stages.convert.html.content.stage import main_content
from webstages.stages.convert.html.engines import as_html, load_engine
from webstages.stages.convert.html.engines.element import Element, head_of
from webstages.stages.convert.html.read.tree import Node, leaves, text_of
from webstages.stages.convert.html.rules.posts import FoundPost, find_posts
from webstages.stages.convert.html.user_rules import drop, keep, read_with_rules
from webstages.stages.convert.html.values import HtmlBlocks, ParsedHtml
from webstages.stages.convert.html.write.left_out import left_out
from webstages.stages.convert.html.write.writer import Caption, Writer
from webstages.stages.convert.options import ConvertOptions
from webstages.stages.markdown.targets import Links, NoTargets
from webstages.stages.markdown.write import escape
from webstages.stages.page import Document, Post, with_extras

_NEARLY_EMPTY_CHARS = 200
_NOTED_HIDDEN_CHARS = 100
_SHORT_CUT_CHARS = 3000


def html_format(options: ConvertOptions) -> Wrapper:
    """The stages of `convert.html` that the options ask for."""
    reading: Stage | Wrapper = stage("html.read", read_blocks)
    steps = [stage("html.parse", partial(parse, options.converter))]
    if options.drop_selector:
        steps.append(stage("html.drop", partial(drop, options.drop_selector)))
    if options.keep_selector:
        steps.append(stage("html.keep", partial(keep, options.keep_selector)))
    if options.main_content:
        reading = wrapper("html.main_content", main_content_unless_chosen, reading)
    writing = stage("html.write", partial(write, link_urls=options.link_urls))
    return alternative(is_html, group("convert.html", *steps, reading, writing))


def is_html(body: Body) -> bool:
    return detect_format(body) in (Format.HTML, Format.XHTML)


def parse(converter: str, body: Body) -> Outcome[ParsedHtml]:
    engine, data, label = load_engine(converter), body.data, body.charset
    if detect_format(body) == Format.XHTML:
        data, label = as_html(decode_xml(data, label)).encode(), "utf-8"
    return Success(ParsedHtml(body, engine, engine.parse(data, label)))


def main_content_unless_chosen(
    read: Pipeline[ParsedHtml, HtmlBlocks], parsed: ParsedHtml
) -> Steps[HtmlBlocks]:
    if parsed.is_chosen:
        return (yield from read(parsed))
    outcome = yield from main_content(read, parsed)
    return outcome.map(lambda kept: evolve(kept, left_out=left_out(kept.counts, kept.tree)))


def read_blocks(parsed: ParsedHtml) -> Outcome[HtmlBlocks]:
    """The page's visible blocks, and its title."""
    reader, tree, notes = read_with_rules(parsed)
    text = text_of([tree]).strip() if reader.chars < _NEARLY_EMPTY_CHARS else None
    title = _title(head_of(parsed.root), tree if parsed.cut is None else Node("div", []))
    if not title and parsed.cut is not None:
        title = _uncut(parsed).title
    if reader.hidden_chars >= _NOTED_HIDDEN_CHARS:
        hidden = f"Left out: {reader.hidden_chars:,} characters of hidden text."
        notes += (Message(Topic.MAIN_CONTENT, hidden),)
    return Success(HtmlBlocks(parsed, tree, reader, title, text, notes))


def _uncut(parsed: ParsedHtml) -> HtmlBlocks:
    return read_blocks(evolve(parsed, cut=None)).unwrap()


def write(blocks: HtmlBlocks, link_urls: bool = True) -> Outcome[Document]:
    parsed, budget = blocks.parsed, Budget()
    bases = (element.attr("href") for element in head_of(parsed.root).iter_elements(("base",)))
    links = Links(parsed.body.url, next(filter(None, bases), None), budget)
    writer = Writer(parsed.engine, links if link_urls else NoTargets(budget), budget)
    # A page is no shell, wall or redirect just because selectors left little of it.
    is_cut_short = parsed.cut is not None and blocks.counts.chars < _SHORT_CUT_CHARS
    whole = _uncut(parsed) if is_cut_short else blocks
    is_stub = whole.scant_text is not None
    posts = find_posts(blocks.counts, blocks.tree)
    document = Document(
        markdown=writer.write(with_stated_facts(blocks), _captions(blocks.counts.accepted, posts)),
        title=blocks.title,
        notes=blocks.notes,
        anchors=writer.offsets(blocks.counts.anchors),
        refresh=meta_refresh(parsed.root, links, parsed.body.url) if is_stub else None,
        metadata=page_metadata(blocks),
        links=page_links(parsed, links),
        next_url=next_url(blocks, links),
        resources=page_resources(parsed, links),
    )
    spans = writer.spans((post.start, post.end) for post in posts) if posts else ()
    written = (
        Post(*span, post.author, post.date) for post, span in zip(posts, spans, strict=True) if span
    )
    document = with_extras(with_emptiness(document, whole), blocks.left_out, tuple(written))
    return Success(document)


def _captions(accepted: list[tuple[int, int]], posts: list[FoundPost]) -> Iterator[Caption]:
    for post in posts:
        if post.answers:
            yield Caption(post.start, post.box.node.end, f"In reply to {escape(post.answers)}:")
    yield from (Caption(start, end, "**Accepted answer**") for start, end in accepted)


def _title(head: Element, tree: Node) -> str:
    title = next((one_line(element.text) for element in head.iter_elements(("title",))), "")
    first_headings = (one_line(text_of([leaf])) for leaf in leaves(tree) if leaf.tag == "h1")
    return clamp(title or next(first_headings, ""), MAX_TITLE_CHARS)
