"""Why a page has next to no text: a bot wall, a shell for scripts, or nothing at all."""

from attrs import evolve

from webstages.stages.convert.html.about.shells import (
    asks_for_scripts,
    has_empty_mount,
    has_own_frame,
    has_script,
    is_placeholder,
)
from webstages.stages.convert.html.about.walls import has_wall_markup
from webstages.stages.convert.html.engines.element import contains
from webstages.stages.convert.html.values import HtmlBlocks
from webstages.stages.page import Document

_WALL_CHARS = 600
_SHELL_CHARS = 1200
_ADVICE = "Try another source, or ask the operator to switch on the setting `browser`."
_SHELL = (
    "The page looks like a JavaScript shell: scripts, which are not run, would load its content. "
    + _ADVICE
)
_FRAMED = f"The page's content seems to be in a frame, which is not loaded. {_ADVICE}"
SCRIPT_NOTES = (_SHELL, _FRAMED)
"""Those that no longer hold once a browser has had the page."""


def with_emptiness(document: Document, blocks: HtmlBlocks) -> Document:
    if document.refresh:
        return _noted(document, "The page only sends its visitor on to another URL.")
    if blocks.counts.chars >= _SHELL_CHARS:
        return document
    body, root, text = blocks.parsed.body, blocks.parsed.root, blocks.scant_text
    if blocks.counts.chars < _WALL_CHARS and has_wall_markup(body.data):
        note = "This looks like a bot wall, not the page that was asked for. Try another source."
        return _noted(evolve(document, is_bot_wall=True), note)
    if _awaits_scripts(blocks):
        return _noted(evolve(document, is_shell=True), _SHELL)
    if text is not None and has_own_frame(root, body.url):
        return _noted(evolve(document, is_shell=True), _FRAMED)
    if text != "":
        return document
    if contains(root, "iframe", "frame"):
        return _noted(document, "The page has no visible text outside its frames.")
    return _noted(document, "The page has no visible text.")


def _awaits_scripts(blocks: HtmlBlocks) -> bool:
    root, text = blocks.parsed.root, blocks.scant_text
    if text and is_placeholder(text):
        return has_script(root) or contains(root, "noscript")
    if text == "" and asks_for_scripts(root):
        return True
    is_blank = text == "" and not contains(root, "img", "video", "iframe")
    return has_script(root) and (is_blank or has_empty_mount(blocks.parsed, text is not None))


def _noted(document: Document, note: str) -> Document:
    return evolve(document, notes=(note, *document.notes))
