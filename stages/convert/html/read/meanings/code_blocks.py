"""Code, in a line or in a block."""

import re

from webstages.stages.convert.html.engines.element import contains
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.code import code_text, is_code_box
from webstages.stages.convert.html.read.rule import Rule, Visit
from webstages.stages.convert.html.read.tree import Node

_PREFORMATTED = re.compile(r"white-?space\s*+[:-]\s*+pre|\blang(?:uage)?-|\bhljs\b")


def _inline_code(page: Builder, visit: Visit) -> bool:
    element, out = visit.element, visit.out
    page.count_mark()
    if visit.tag == "kbd" and any(key.tag == "kbd" for key in page.look.children(element, 2)):
        visit.tag = "span"  # A combination of keys.
        return False
    text = code_text(page, element)
    if "\n" in text.strip() and (
        page.keeps_lines
        or _PREFORMATTED.search(f"{element.attr('class')} {element.attr('style')}")
        or contains(element, "br", "div", "pre")
    ):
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


def _are_two(left: str, right: str) -> bool:
    """Highlighters split one expression at its signs, and not within a word."""
    pair = left[-1:] + right[:1]
    return len(pair) == 2 and pair.isalnum() and (pair.isdigit() or len(left) + len(right) > 2)


def _pre(page: Builder, visit: Visit) -> bool:
    element = visit.element
    # Some manuals put two dialects of one example into one block, with a switch between them.
    dialects = [child for child in page.look.children(element, 8) if child.tag == "code"]
    names = {page.look.value(child, "class") for child in dialects[: 8 * (len(dialects) > 1)]}
    is_switch = len(names) > 1 and all(map(rules.LANGUAGE_CLASS.search, names))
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
    return visit.tag != "a" or len(page.look.text(visit.element, 1)) <= 1


WIDGET = Rule("widget", _widget, classes=rules.WIDGET_CLASSES)
CODE_BOX = Rule("code box", _code_box, classes=rules.CODE_BOX_CLASSES)
PRE = Rule("pre", _pre, tags=rules.PRE_TAGS)
INLINE_CODE = Rule("inline code", _inline_code, tags=rules.CODE_TAGS, roles=("code",))
