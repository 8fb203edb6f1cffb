"""Code, character for character, out of whatever a highlighter made of it."""

from collections.abc import Iterable
from typing import Any

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.visibility import is_concealed

_NOT_CODE = (
    vocabulary.SKIPPED_TAGS
    | vocabulary.CONTROL_TAGS
    | vocabulary.MEDIA_TAGS
    | {"button", "script", "svg", "template"}
)
_LINE_TAGS = frozenset(("div", "li", "p", "pre", "tr"))
_NUMBERS = regex(r"[\d\s.:|]*+")
_LINE_END = "\0"  # Parsers never let one through as text.
_GUTTER_CHARS = 200_000
_LINES_SEARCHED = 12
_TOKEN_CLASS_CHARS = 400
_LINE_ATTRIBUTES = frozenset(("data-code-line", "data-line", "data-line-number"))
_COLOUR = regex(r"(?:(?:color|--[\w-]++): ?(?:#|rgb|var)[^;]*+;? ?)++")
_LINE_NAME = regex(
    r"(?:^| )(?:[\w-]{0,30}(?:code-?|_|diff-|[zc][lm]-)[lL]ine|line-?[0-9]++|d-block)(?: |$)"
)
_BLOCK_STYLE = regex(r"display\s*+:\s*+(?:block|flex|grid|table-row|list-item)")
_STACKING_STYLE = regex(r"display\s*+:\s*+grid|flex-direction\s*+:\s*+column")
_CHANGE = regex(
    r"(?i)(?<![a-z])(?:(add(?:ed|ition)?|ins(?:erted)?|plus)|remove|removed|del|deleted|deletion|minus)"
    r"(?![a-z])"
)
_SCRIPTS = {"sup": "^", "sub": "_"}
_TELLING_CLASSES = vocabulary.HIDING_CLASSES | vocabulary.GUTTER_CLASSES | vocabulary.WIDGET_CLASSES


def code_text(page: Builder, nodes: Iterable[Any], is_box: bool = False) -> str:
    """The code in some nodes. In a box, made of rows or divs, white space between those is
    dropped."""
    parts: list[str] = []
    _collect(page, nodes, parts, is_box)
    if len(parts) == 1:
        return parts[0].removesuffix(_LINE_END)
    # A line element ends its line once, whether or not the source has a line feed there too.
    text = "".join(parts).removesuffix(_LINE_END)
    return text.replace(f"{_LINE_END}\n", "\n").replace(_LINE_END, "\n")


def _collect(
    page: Builder, nodes: Iterable[Any], parts: list[str], is_box: bool, is_stack: bool = False
) -> None:
    _, element_type, text_type, _, _ = page.engine
    tokens = page.token_classes
    for child in nodes:
        if type(child) is text_type:
            text = child.data
            if text and not (is_box and "\n" in text and text.isspace()):
                parts.append(text)
        elif type(child) is element_type and (tag := child.tag) not in _NOT_CODE:
            if len(parts) & 1023 == 1023:
                checkpoint()
            names = child.attr("class") or ""
            if (is_token := tokens.get(names)) is None:
                is_token = tokens[names] = _is_token(names)
            if is_token and tag == "span" and not is_stack and _has_only_colour(child, names):
                _collect(page, child, parts, is_box)
            elif tag == "br":
                parts.append("\n")
            elif not _is_left_out(page, child, names):
                start = len(parts)
                _collect(page, child, parts, is_box, tag == "code" and _is_stack(child))
                _finish(page, child, parts, start, is_stack)


def _is_token(names: str) -> bool:
    """Whether the classes only give a colour."""
    classes = names.split()
    is_telling = not _TELLING_CLASSES.isdisjoint(classes) or _is_line(names, classes)
    return not (is_telling or _CHANGE.search(names, 0, _TOKEN_CLASS_CHARS))


def _is_line(names: str, classes: list[str]) -> bool:
    return not vocabulary.CODE_LINE_CLASSES.isdisjoint(classes) or bool(
        _LINE_NAME.search(names, 0, _TOKEN_CLASS_CHARS)
    )


def _has_only_colour(element: Element, names: str) -> bool:
    others = len(element.attrs) - bool(names)
    return not others or (
        others == 1 and _COLOUR.fullmatch(element.attr("style") or "") is not None
    )


def _is_left_out(page: Builder, element: Element, names: str) -> bool:
    classes = names.split()
    return bool(element.attrs) and (
        not vocabulary.WIDGET_CLASSES.isdisjoint(classes)
        or is_gutter(page, element, classes)
        or is_concealed(element, classes)
    )


def _is_stack(code: Element) -> bool:
    """Whether a style makes each child a line."""
    return _STACKING_STYLE.search(code.attr("style") or "") is not None


def _finish(
    page: Builder, element: Element, parts: list[str], start: int, is_stacked: bool
) -> None:
    tag, names = element.tag, element.attr("class") or ""
    is_line = bool(element.attrs) and (
        _is_line(names, names.split())
        or _BLOCK_STYLE.search(element.attr("style") or "") is not None
        or (tag != "code" and not _LINE_ATTRIBUTES.isdisjoint(element.attrs))
    )
    if len(parts) == start:
        # An empty one is a blank line, unless it is an anchor or a number at the start of a line.
        is_blank = not page.dom.text_beside(element, 1).strip("\n") and tag != "a"
        is_known = not vocabulary.CODE_LINE_CLASSES.isdisjoint(names.split())
        parts += _LINE_END * (is_known or (is_line and is_blank and _is_like_next(page, element)))
        return
    is_line = is_line or is_stacked or tag in _LINE_TAGS
    _mark(page, element, parts, start, is_line)
    if is_line and not parts[-1].endswith(("\n", _LINE_END)):
        parts.append(_LINE_END)


def _is_like_next(page: Builder, element: Element) -> bool:
    return all(
        (other.tag, set(other.attrs)) == (element.tag, set(element.attrs))
        and other.attr("class") == element.attr("class")
        for other in page.dom.beside(element, 1)
    )


def _mark(page: Builder, element: Element, parts: list[str], start: int, is_line: bool) -> None:
    """Write down what is raised, lowered, added or removed."""
    tag = element.tag
    if tag in _SCRIPTS:
        page.dom.spend(len(parts) - start + len(parts[start]) // 100)
        text = "".join(parts[start:])
        is_plain = text.isalnum() and not page.dom.text_beside(element, 1)[:1].isalnum()
        parts[start:] = [_SCRIPTS[tag] + (text if is_plain else f"({text})")]
        return
    names = f"{tag} {element.attr('data-diff') or ''} {element.attr('class') or ''}"
    change = _CHANGE.search(names, 0, _TOKEN_CLASS_CHARS)
    if change is None and tag != "s":
        return
    sign = "+" if change and change[1] else "-"
    starts_line = not start or parts[start - 1].endswith(("\n", _LINE_END))
    is_last = element.next_sibling is None or page.dom.text_beside(element, 1)[:1] == "\n"
    ends_line = is_line or is_last or parts[-1].endswith("\n")
    if starts_line and ends_line:
        if not parts[start].startswith(sign):
            parts[start] = sign + parts[start]
    elif tag in ("del", "s"):
        parts[start] = f"[-{parts[start]}"
        parts.append("-]")


def is_gutter(page: Builder, element: Element, classes: Iterable[str]) -> bool:
    marked = not vocabulary.GUTTER_CLASSES.isdisjoint(classes)
    unselectable = "user-select:none" in (element.attr("style") or "").replace(" ", "")
    return (marked or unselectable) and has_only_numbers(page, element)


def has_only_numbers(page: Builder, element: Element) -> bool:
    start = page.dom.text(element, 12)
    if _NUMBERS.fullmatch(start.rstrip("…")) is None:
        return False
    if len(start) <= 12:
        return True
    text = page.dom.text(element, _GUTTER_CHARS, _GUTTER_CHARS)
    page.dom.spend(len(text) // 10)
    return _NUMBERS.fullmatch(text) is not None


def is_code_box(page: Builder, element: Element) -> bool:
    return any(
        line.tag in ("div", "pre", "td")
        and not vocabulary.CODE_LINE_CLASSES.isdisjoint((line.attr("class") or "").split())
        for line in _first_lines(page, element)
    )


def _first_lines(page: Builder, element: Element) -> Iterable[Element]:
    """The first descendants, breadth first, since a long gutter may stand before the code."""
    found = page.dom.children(element, _LINES_SEARCHED)
    for line in found:
        yield line
        if len(found) < 5 * _LINES_SEARCHED:
            found += page.dom.children(line, 3)
