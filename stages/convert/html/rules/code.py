"""Code: in a line, in a block, or in a table that has a column of line numbers.

It is read character for character, out of whatever a highlighter made of it.
"""

from collections.abc import Iterable
from typing import Any

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rules import Rule, Visit
from webstages.stages.convert.html.read.tree import Node
from webstages.stages.convert.html.read.visibility import classes_of, is_concealed

_PREFORMATTED = regex(r"white-?space\s*+[:-]\s*+pre|\blang(?:uage)?-|\bhljs\b")
_CODE_MARK = regex(r"white-?space\s*+[:-]\s*+pre|mono|(?<![a-z])(?:code|src|source|blob|hljs)")
_STATEMENTS = regex(r"[;{}] ?\n.{0,200}?\n|(?<!\S)(?://|#|--) .{0,200}?\n\s*+\S")
_BESIDE_CODE = frozenset((*vocabulary.BLOCK_TAGS, "button"))
_COUNT = regex(r"[0-9]{1,7}")
_MAX_CELLS = 4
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


def _inline_code(page: Builder, visit: Visit) -> bool:
    element, out = visit.element, visit.out
    page.count_mark()
    if visit.tag == "kbd" and any(key.tag == "kbd" for key in page.dom.children(element, 2)):
        visit.tag = "span"  # A combination of keys.
        return False
    text = code_text(page, element)
    if _is_block(page, visit, text):
        text = text.lstrip("\r\n")
        page.code_block(text, element, out)
        return True
    page.chars += len(text.strip())
    if not out or type(out[-1]) is not Node or out[-1].tag != "code":
        out.append(Node("code", [text]))
    elif visit.tag == "kbd" or _are_two(out[-1].children[-1], text):
        out += " ", Node("code", [text])
    else:
        out[-1].children.append(text)
    return True


def _is_block(page: Builder, visit: Visit, text: str) -> bool:
    """Whether code without a `pre` is a block. A line end alone may only wrap the HTML's source."""
    dom, element = page.dom, visit.element
    has_lines = "\n" in text.strip()
    if has_lines and (
        page.keeps_lines
        or _PREFORMATTED.search(f"{element.attr('class')} {element.attr('style')}")
        or contains(element, "br", "div", "pre")
    ):
        return True
    box = page.open[-1] if page.open else page.root
    if not has_lines and (visit.tag != "code" or box.tag not in ("div", "figure")):
        return False
    if page.is_in_cell() or page.is_in_control() or box.tag in vocabulary.LABELLED_TAGS:
        return False
    if has_lines and _STATEMENTS.search(text):
        return True
    beside = dom.around(element, 3)
    texts = [dom.text(other, 1) for other in beside if other.tag not in _BESIDE_CODE]
    texts += (dom.text_beside(one, side).strip() for one in (element, *beside) for side in (-1, 1))
    is_alone = dom.parent(element) == box and not any(texts)
    return is_alone and (has_lines or box.tag == "figure" or " " in text.strip())


def _are_two(left: str, right: str) -> bool:
    """Whether touching code spans are two. Highlighters split at signs, and not within a word."""
    pair = left[-1:] + right[:1]
    return len(pair) == 2 and pair.isalnum() and (pair.isdigit() or len(left) + len(right) > 2)


def _pre(page: Builder, visit: Visit) -> bool:
    element = visit.element
    # Some manuals put two dialects of one example into one block, with a switch between them.
    dialects = [child for child in page.dom.children(element, 8) if child.tag == "code"]
    names = {page.dom.value(child, "class") for child in dialects[: 8 * (len(dialects) > 1)]}
    is_switch = len(names) > 1 and all(map(vocabulary.LANGUAGE_CLASS.search, names))
    parts = dialects if is_switch else [element]
    page.code_block("\n\n".join([code_text(page, part) for part in parts]), element, visit.out)
    return True


def _code_box(page: Builder, visit: Visit) -> bool:
    if not is_code_box(page, visit.element):
        return False
    text = code_text(page, visit.element, is_box=True).replace("\xa0", " ")
    page.code_block(text, visit.element, visit.out)
    return True


def _widget(page: Builder, visit: Visit) -> bool:
    return visit.tag != "a" or len(page.dom.text(visit.element, 1)) <= 1


def _numbered_code(page: Builder, visit: Visit) -> bool:
    dom, table = page.dom, visit.element
    first = [dom.children(row, _MAX_CELLS + 1) for row in _rows(page, table, 3)]
    has_title = bool(first) and len(first[0]) == 1
    if not first[has_title:] or not _is_numbered(page, first[has_title]):
        return False
    rows = [dom.children(row, _MAX_CELLS + 1) for row in _rows(page, table, 10**6)]
    lines = rows[has_title:]
    if not all(_is_numbered(page, cells) for cells in lines) or not _is_code(page, table, lines):
        return False
    if has_title:
        visit.out.append(page.empty_block("p"))
        page.read_into(rows[0][0], visit.out)
    if len(lines) == 1:  # All the numbers are in one cell, and all the code in the next.
        visit.out.append(page.empty_block("p"))
        page.read_into(lines[0][-1], visit.out)
    else:
        page.code_block("\n".join([_line(page, cells[-1]) for cells in lines]), table, visit.out)
    return True


def _rows(page: Builder, table: Element, most: int) -> list[Element]:
    groups = page.dom.children(table, most)
    rows = (row for group in groups for row in page.dom.children(group, most))
    return [row for row in rows if row.tag == "tr"][:most]


def _is_numbered(page: Builder, cells: list[Element]) -> bool:
    """Whether all cells but the last hold only numbers. A diff has two such columns."""
    if not 2 <= len(cells) <= _MAX_CELLS or cells[-1].tag != "td":
        return False
    return all(has_only_numbers(page, cell) for cell in cells[:-1])


def _is_code(page: Builder, table: Element, lines: list[list[Element]]) -> bool:
    dom, cell = page.dom, lines[0][-1]
    inner = list(dom.within(cell, 4))
    has_pre = any(part.tag == "pre" for part in inner)
    if len(lines) == 1:
        return has_pre and not contains(cell, "table")
    counts = [dom.text(cells[0], 8).rstrip(".:") for cells in lines]
    numbers = [int(count) for count in counts if _COUNT.fullmatch(count)]
    if len(lines[0]) > 2 and "diff" not in dom.names(table):
        return False
    if numbers != list(range(numbers[0], numbers[0] + len(numbers)) if numbers else ()):
        return False
    marks = (f"{dom.value(e, 'class')} {dom.value(e, 'style')}" for e in (table, cell, *inner[:1]))
    if has_pre or any(map(_CODE_MARK.search, marks)):
        return True
    is_in_code = any(part.tag in vocabulary.CODE_TAGS for part in inner[:1])
    return is_in_code and any(_line(page, cells[-1])[:1].isspace() for cells in lines)


def _line(page: Builder, cell: Element) -> str:
    """A cell's line of code, without the white space that only lays out the HTML."""
    return code_text(page, [cell], is_box=True).replace("\xa0", " ").strip("\n")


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
                stacks = tag == "code" and _STACKING_STYLE.search(child.attr("style") or "")
                _collect(page, child, parts, is_box, bool(stacks))
                _finish(page, child, parts, start, is_stack)


def _is_token(names: str) -> bool:
    """Whether the classes only give a colour."""
    is_telling = not _TELLING_CLASSES.isdisjoint(names.split()) or _is_line(names)
    return not (is_telling or _CHANGE.search(names, 0, _TOKEN_CLASS_CHARS))


def _is_line(names: str) -> bool:
    is_known = not vocabulary.CODE_LINE_CLASSES.isdisjoint(names.split())
    return is_known or _LINE_NAME.search(names, 0, _TOKEN_CLASS_CHARS) is not None


def _has_only_colour(element: Element, names: str) -> bool:
    others = len(element.attrs) - bool(names)
    return not others or (
        others == 1 and _COLOUR.fullmatch(element.attr("style") or "") is not None
    )


def _is_left_out(page: Builder, element: Element, names: str) -> bool:
    return bool(element.attrs) and (
        not vocabulary.WIDGET_CLASSES.isdisjoint(names.split())
        or is_gutter(page, element)
        or is_concealed(element)
    )


def _finish(
    page: Builder, element: Element, parts: list[str], start: int, is_stacked: bool
) -> None:
    tag, names = element.tag, element.attr("class") or ""
    is_line = bool(element.attrs) and (
        _is_line(names)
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


def is_gutter(page: Builder, element: Element) -> bool:
    marked = not vocabulary.GUTTER_CLASSES.isdisjoint(classes_of(element))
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
    """Whether it holds lines of code. A long gutter may stand before them."""
    return any(
        line.tag in ("div", "pre", "td")
        and not vocabulary.CODE_LINE_CLASSES.isdisjoint((line.attr("class") or "").split())
        for line in page.dom.shallow(element, _LINES_SEARCHED, 5 * _LINES_SEARCHED)
    )


WIDGET = Rule("widget", _widget, classes=vocabulary.WIDGET_CLASSES)
CODE_BOX = Rule("code box", _code_box, classes=vocabulary.CODE_BOX_CLASSES)
PRE = Rule("pre", _pre, tags=vocabulary.PRE_TAGS)
INLINE_CODE = Rule("inline code", _inline_code, tags=vocabulary.CODE_TAGS, roles=("code",))
NUMBERED_CODE = Rule("numbered code", _numbered_code, tags=("table",))
