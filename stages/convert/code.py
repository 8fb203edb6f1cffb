"""Code, character for character, out of whatever a highlighter made of it."""

import re
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

from webstages.stages.convert import rules
from webstages.stages.convert.tree import Element, Engine
from webstages.stages.convert.visibility import is_concealed

_NOT_CODE = rules.SKIPPED_TAGS | rules.CONTROL_TAGS | {"button", "script", "template"}
_LINE_TAGS = frozenset(("div", "li", "p", "pre", "tr"))
_NUMBERS = re.compile(r"[\d\s.:|]*")
_LINE_END = "\0"  # Parsers never let one through as text.
# A line element ends its line once, whether or not the source has a line feed there too.
_LINE_ENDS = re.compile(r"\n\0++(?:\n(?=.))?|\0++\n?")
_LANGUAGE = re.compile(r"[A-Za-z][\w+#.-]{0,29}")
_LINES_SEARCHED = 12


def code_text(engine: Engine, element: Element) -> str:
    parts: list[str] = []
    _collect(engine.element_type, engine.text_type, element, parts)
    text = "".join(parts)
    if _LINE_END in text:
        text = _LINE_ENDS.sub(_line_end, text).removesuffix("\n")
    return text


def _line_end(match: re.Match[str]) -> str:
    return "\n" * max(match[0].count("\n"), 1)


def _collect(element_type: Any, text_type: Any, element: Element, parts: list[str]) -> None:
    for child in element:
        if type(child) is text_type:
            parts.append(child.data)
        elif type(child) is element_type:
            tag, names = child.tag, child.attr("class") or ""
            classes = names.split()
            if tag in _NOT_CODE:
                continue
            is_plain = len(child.attrs) == bool(names) and rules.SPECIAL_CLASSES.isdisjoint(classes)
            if not is_plain and _is_not_code(child, classes):
                continue
            before = len(parts)
            _collect(element_type, text_type, child, parts)
            if tag == "br":
                parts.append("\n")
            elif tag in _LINE_TAGS or not rules.CODE_LINE_CLASSES.isdisjoint(classes):
                if len(parts) > before:
                    parts.append(_LINE_END)
                elif not rules.CODE_LINE_CLASSES.isdisjoint(classes):
                    parts += ("", _LINE_END) if tag == "span" else ("\n", _LINE_END)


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
