"""Tags with a rule of their own. Each rule adds to `out`, and returns False if the element is
still to be read as any other."""

import re
from collections.abc import Callable
from typing import Any

from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.code import code_text
from webstages.stages.convert.html.read.formulas import delimited, formula
from webstages.stages.convert.html.read.tree import Node

_SHORT_BUTTON_CHARS = 30
_SHORT_NOSCRIPT_CHARS = 200
_OUTER_DEPTH = 4
_MAX_SWALLOWED = 8  # Searching nested ones without end would take quadratic time.
_PREFORMATTED = re.compile(r"white-space\s*:\s*pre|\blang(?:uage)?-|\bhljs\b")


def _inline_code(page: Builder, element: Element, out: list[Any]) -> bool:
    page.count_mark()
    text = code_text(page.engine, element)
    if "\n" in text.strip() and (
        _PREFORMATTED.search(f"{element.attr('class')} {element.attr('style')}")
        or contains(element, "br", "div", "pre")
    ):
        page.code_block(text, element, out)
        return True
    page.chars += len(text.strip())
    if out and type(out[-1]) is Node and out[-1].tag == "code":
        out[-1].children.append(text)
    else:
        out.append(Node("code", [text]))
    return True


def _pre(page: Builder, element: Element, out: list[Any]) -> bool:
    # Some manuals put two dialects of one example into one block, with a switch between them.
    dialects = [child for child in element if getattr(child, "tag", "") == "code"]
    names = {child.attr("class") or "" for child in dialects}
    is_switch = len(names) > 1 and all(map(rules.LANGUAGE_CLASS.search, names))
    text = "\n\n".join(
        code_text(page.engine, part) for part in (dialects if is_switch else [element])
    )
    page.code_block(text, element, out)
    return True


def _image(page: Builder, element: Element, out: list[Any]) -> bool:
    """An image without a description tells a reader of text nothing."""
    description = (element.attr("alt") or "").strip()
    if not description:
        return True
    page.count_mark()
    classes = (element.attr("class") or "").split()
    if not rules.MATH_IMAGE_CLASSES.isdisjoint(classes):
        out.append(page.verbatim(delimited(description, is_display=False), element))
    elif "emoji" in classes:
        page.chars += len(description)
        out.append(description)
    else:
        page.images.append(page.chars)
        out.append(Node("img", [], (description, element.attr("data-src") or element.attr("src"))))
    return True


def _line_break(page: Builder, element: Element, out: list[Any]) -> bool:
    out.append(Node("br", []))
    return True


def _rule(page: Builder, element: Element, out: list[Any]) -> bool:
    out.append(page.empty_block("hr"))
    return True


def _control(page: Builder, element: Element, out: list[Any]) -> bool:
    page.controls.append(page.chars)
    out.append(" ")
    return True


def _button(page: Builder, element: Element, out: list[Any]) -> bool:
    """The label of a tab, or the question of an accordion, is content."""
    page.controls.append(page.chars)
    out.append(" ")
    opens = element.attr("aria-controls")
    page.controlled.update((opens or "").split())
    is_label = (
        opens
        or element.attr("role") == "tab"
        or (page.open and page.open[-1].tag in rules.LABELLED_TAGS)
        or len(element.text.strip()) >= _SHORT_BUTTON_CHARS
    )
    return page.skip_navigation and not is_label


def _math(page: Builder, element: Element, out: list[Any]) -> bool:
    out.append(page.verbatim(formula(element), element))
    return True


def _script(page: Builder, element: Element, out: list[Any]) -> bool:
    kind = element.attr("type") or ""
    if kind.startswith("math/tex"):
        out.append(page.verbatim(delimited(element.text, "display" in kind), element))
    return True


def _template(page: Builder, element: Element, out: list[Any]) -> bool:
    return element.attr("shadowrootmode") is None


def _dialog(page: Builder, element: Element, out: list[Any]) -> bool:
    return element.attr("open") is None


def _noscript(page: Builder, element: Element, out: list[Any]) -> bool:
    """A long one is the page itself, as on Discourse forums."""
    text = element.text.strip()
    return not text or (len(text) < _SHORT_NOSCRIPT_CHARS and "javascript" in text.lower())


def skip_navigation(page: Builder, element: Element, out: list[Any]) -> bool:
    """Most of a page's elements are menus, so not reading them saves much of the time."""
    if not page.skip_navigation or page.swallowed > _MAX_SWALLOWED:
        return False
    if contains(element, "main", "h1", "pre"):  # Such as one that was never closed.
        page.swallowed += 1
        return False
    page.navigation += 1
    return True


def _page_edge(page: Builder, element: Element, out: list[Any]) -> bool:
    """A header or footer with a menu is the site's own, unless a post or section holds it."""
    if len(page.open) > _OUTER_DEPTH or any(e.tag in rules.SECTION_TAGS for e in page.open):
        return False
    return contains(element, "nav", "ul") and skip_navigation(page, element, out)


SPECIAL_TAGS: dict[str, Callable[[Builder, Element, list[Any]], bool]] = {
    **dict.fromkeys(rules.CODE_TAGS, _inline_code),
    **dict.fromkeys(rules.PRE_TAGS, _pre),
    **dict.fromkeys(rules.CONTROL_TAGS, _control),
    "br": _line_break,
    "button": _button,
    "dialog": _dialog,
    "footer": _page_edge,
    "header": _page_edge,
    "hr": _rule,
    "img": _image,
    "math": _math,
    "nav": skip_navigation,
    "noscript": _noscript,
    "script": _script,
    "template": _template,
}
