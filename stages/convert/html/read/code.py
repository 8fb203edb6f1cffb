"""Code, character for character, out of whatever a highlighter made of it."""

import re
from collections.abc import Iterable
from itertools import chain, islice

from webstages.stages.convert.html.engines.element import Element, Engine
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.visibility import is_concealed

_NOT_CODE = rules.SKIPPED_TAGS | rules.CONTROL_TAGS | {"button", "script", "template"}
_LINE_TAGS = frozenset(("div", "li", "p", "pre", "tr"))
_NUMBERS = re.compile(r"[\d\s.:|]*")
_LINE_END = "\0"  # Parsers never let one through as text.
_LANGUAGE = re.compile(r"[A-Za-z][\w+#.-]{0,29}")
_LINES_SEARCHED = 12


def code_text(engine: Engine, element: Element, is_box: bool = False) -> str:
    """A box is code made of rows or divs. Between those, white space is only the HTML's layout."""
    parts: list[str] = []
    _collect(engine, element, parts, is_box)
    # A line element ends its line once, whether or not the source has a line feed there too.
    text = "".join(parts).removesuffix(_LINE_END)
    return text.replace(f"{_LINE_END}\n", "\n").replace(_LINE_END, "\n")


def _collect(engine: Engine, element: Element, parts: list[str], is_box: bool) -> None:
    for child in element:
        if type(child) is engine.text_type:
            text = child.data
            if text and not (is_box and "\n" in text and text.isspace()):
                parts.append(text)
        elif type(child) is engine.element_type and (tag := child.tag) not in _NOT_CODE:
            names = child.attr("class") or ""
            classes = names.split()
            is_plain = len(child.attrs) == bool(names) and rules.SPECIAL_CLASSES.isdisjoint(classes)
            if not is_plain and _is_not_code(child, classes):
                continue
            before = len(parts)
            _collect(engine, child, parts, is_box)
            is_line = not rules.CODE_LINE_CLASSES.isdisjoint(classes)
            if tag == "br":
                parts.append("\n")
            elif len(parts) == before:
                parts += _LINE_END * is_line
            elif (is_line or tag in _LINE_TAGS) and not parts[-1].endswith(("\n", _LINE_END)):
                parts.append(_LINE_END)


def _is_not_code(element: Element, classes: list[str]) -> bool:
    return (
        is_gutter(element, classes)
        or not rules.WIDGET_CLASSES.isdisjoint(classes)
        or is_concealed(element, classes)
    )


def is_gutter(element: Element, classes: Iterable[str]) -> bool:
    marked = not rules.GUTTER_CLASSES.isdisjoint(classes)
    unselectable = "user-select:none" in (element.attr("style") or "").replace(" ", "")
    return (marked or unselectable) and _NUMBERS.fullmatch(element.text) is not None


def is_code_box(element: Element) -> bool:
    lines = element.iter_elements(("div", "pre", "td"))
    return any(
        not rules.CODE_LINE_CLASSES.isdisjoint((line.attr("class") or "").split())
        for line in islice(lines, _LINES_SEARCHED)
    )


def language(pre: Element, outer: Iterable[Element]) -> str:
    """From the `code` inside, the block itself, or the nearest wrapper that names one."""
    inner = [*islice(pre.iter_elements(("code",)), 1), pre]
    for element in chain(inner, outer):
        classes = element.attr("class") or ""
        named = rules.LANGUAGE_CLASS.search(classes)
        candidates = [*map(element.attr, rules.LANGUAGE_ATTRIBUTES), named and named[1]]
        if element in inner or "highlight" in classes:
            candidates += [name for name in classes.split() if name in rules.LANGUAGES]
        for name in filter(None, candidates):
            if _LANGUAGE.fullmatch(name):
                return "" if name.lower() in rules.NO_LANGUAGE else name.lower()
    return ""
