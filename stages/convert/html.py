"""HTML to a `Document`: parse, read, keep the main content, write, and say what is missing."""

import re
from itertools import islice

from webstages.policies import clamp
from webstages.policies.limits import MAX_TITLE_CHARS
from webstages.policies.text import one_line
from webstages.stages.convert.budget import Budget, OverLimit
from webstages.stages.convert.links import Links
from webstages.stages.convert.main_content import keep_main_content
from webstages.stages.convert.reader import Reader
from webstages.stages.convert.rules import MOUNT_POINTS
from webstages.stages.convert.tree import Element, Engine, Node, contains, leaves, text_of
from webstages.stages.convert.walls import has_wall_markup
from webstages.stages.convert.writer import Writer
from webstages.stages.page import Document

_NEARLY_EMPTY_CHARS = 200
_WALL_CHARS = 600
_BOXES_SEARCHED = 50
_INDEX_CHARS = 1200
_NOTED_CLUTTER_CHARS = 200
_REFRESH = re.compile(r"""(?is)\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?["']?\s*([^"']*[^"'\s])""")
_WAITING = re.compile(r"(?i)\W*(?:loading|please wait)|.*(?:enable|requires?|turn on) javascript")


def html_document(
    engine: Engine, body: bytes, label: str | None, url: str, main_content: bool
) -> Document:
    root = engine.parse(body, label)
    reader, tree = read(engine, root, skip_navigation=main_content)
    if reader.chars < _NEARLY_EMPTY_CHARS and reader.navigation:
        whole = read(engine, root, skip_navigation=False)
        if whole[0].chars > _INDEX_CHARS:  # The links are what the page is for.
            (reader, tree), main_content = whole, False
    head = _head(root)
    title = _title(head, tree)
    is_nearly_empty = reader.chars < _NEARLY_EMPTY_CHARS
    text = text_of([tree]).strip() if is_nearly_empty else None
    left_out = keep_main_content(tree, reader) if main_content else 0

    budget = Budget()
    base = next(filter(None, (e.attr("href") for e in head.iter_elements(("base",)))), None)
    links = Links(url, base, budget)
    writer = Writer(engine, links, budget)
    markdown = writer.write(tree)

    refresh = _refresh(root, links, url) if is_nearly_empty else None
    notes = _why_empty(root, body, reader, text)
    if refresh:
        notes = ("The page only sends its visitor on to another URL.",)
    if left_out >= _NOTED_CLUTTER_CHARS or reader.navigation > 1:
        clutter = (
            f", and {left_out:,} characters of text that looked like clutter" if left_out else ""
        )
        notes += (f"Main content only. Left out: menus{clutter}.",)
    return Document(markdown, title, notes, writer.offsets(reader.anchors), refresh)


def plain_text(engine: Engine, body: bytes, label: str | None) -> str:
    root = engine.parse(body, label)
    _, tree = read(engine, root, skip_navigation=True)
    return text_of([tree]).strip() or _title(_head(root), tree)


def read(engine: Engine, root: Element, skip_navigation: bool) -> tuple[Reader, Node]:
    reader = Reader(engine, skip_navigation)
    try:
        return reader, reader.read(_part(root, "body"))
    except RecursionError:
        raise OverLimit("its elements nest deeper than the limit of Python's stack") from None


def _part(root: Element, tag: str) -> Element:
    return next((child for child in root if getattr(child, "tag", "") == tag), root)


def _head(root: Element) -> Element:
    """Stray markup ends a head early, and leaves the rest of it in the body."""
    head = _part(root, "head")
    return head if contains(head, "title") else root


def _title(head: Element, tree: Node) -> str:
    title = next((one_line(element.text) for element in head.iter_elements(("title",))), "")
    first_headings = (one_line(text_of([leaf])) for leaf in leaves(tree) if leaf.tag == "h1")
    return clamp(title or next(first_headings, ""), MAX_TITLE_CHARS)


def _refresh(root: Element, links: Links, url: str) -> str | None:
    for meta in root.iter_elements(("meta",)):
        if (meta.attr("http-equiv") or "").strip().lower() == "refresh":
            target = _REFRESH.match(meta.attr("content") or "")
            location = links.absolute(target[1]) if target else None
            return None if location == url else location
    return None


def _why_empty(root: Element, body: bytes, page: Reader, text: str | None) -> tuple[str, ...]:
    """`text` is given for a nearly empty page only."""
    if page.chars < _WALL_CHARS and has_wall_markup(body):
        return ("This looks like a bot wall, not the page that was asked for. Try another source.",)
    if text is None:
        return ()
    awaits_script = not text or _WAITING.match(text) or _has_empty_mount(root)
    if awaits_script and contains(root, "script", "noscript"):
        return (
            "The page looks like an empty JavaScript shell: scripts, which are not run, would load "
            "its content. Try another source, or the site's API.",
        )
    return () if text else ("The page has no visible text.",)


def _has_empty_mount(root: Element) -> bool:
    boxes = islice(root.iter_elements(("div", "main", "app-root")), _BOXES_SEARCHED)
    mounts = (box for box in boxes if (box.attr("id") or box.tag) in MOUNT_POINTS)
    return any(not mount.text.strip() for mount in mounts)
