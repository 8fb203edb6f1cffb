"""Why a page has next to no text: a bot wall, a shell for scripts, or nothing at all."""

import re
from itertools import islice

from attrs import evolve

from webstages.stages.convert.html.about.walls import has_wall_markup
from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.read.rules import MOUNT_POINTS
from webstages.stages.convert.html.values import HtmlBlocks
from webstages.stages.page import Document

_WALL_CHARS = 600
_BOXES_SEARCHED = 50
_WAITING = re.compile(r"(?i)\W*(?:loading|please wait)|.*(?:enable|requires?|turn on) javascript")


def with_emptiness(document: Document, blocks: HtmlBlocks) -> Document:
    root, text = blocks.parsed.root, blocks.scant_text
    if document.refresh:
        return _noted(document, "The page only sends its visitor on to another URL.")
    if blocks.counts.chars < _WALL_CHARS and has_wall_markup(blocks.parsed.body.data):
        note = "This looks like a bot wall, not the page that was asked for. Try another source."
        return _noted(evolve(document, is_bot_wall=True), note)
    if text is None:
        return document
    awaits_script = not text or _WAITING.match(text) or _has_empty_mount(root)
    if awaits_script and contains(root, "script", "noscript"):
        note = (
            "The page looks like an empty JavaScript shell: scripts, which are not run, would load "
            "its content. Try another source, or the site's API."
        )
        return _noted(evolve(document, is_shell=True), note)
    return document if text else _noted(document, "The page has no visible text.")


def _noted(document: Document, note: str) -> Document:
    return evolve(document, notes=(note, *document.notes))


def _has_empty_mount(root: Element) -> bool:
    boxes = islice(root.iter_elements(("div", "main", "app-root")), _BOXES_SEARCHED)
    mounts = (box for box in boxes if (box.attr("id") or box.tag) in MOUNT_POINTS)
    return any(not mount.text.strip() for mount in mounts)
