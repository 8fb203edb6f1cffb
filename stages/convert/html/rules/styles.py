"""What an inline style, or a framework's class for one, shows is written down."""

from typing import Any

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import contains
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.inline_markup import edge, hold, mark_up
from webstages.stages.convert.html.read.rules import Rule, Visit, hint
from webstages.stages.convert.html.read.tree import Node
from webstages.stages.convert.html.read.visibility import classes_of
from webstages.stages.convert.html.read.vocabulary import LOWERED_CLASSES, RAISED_CLASSES
from webstages.stages.convert.html.rules.code import code_text

_WHITE_SPACE = regex(r"white-?space(?:-collapse)?\s*+[:-]\s*+([a-z-]++)")
_MONOSPACE = regex(r"mono|courier|consolas|menlo|(?<![a-z])code")
_INDENTED = regex(r"\n(?:  |\t)")
SHIFTED = hint(
    "vertical-align variant-position relative",
    r"""(?:vertical-align|font-variant-position)\s*+:\s*+(?:(super|sub)|top|text-top|0?\.?[1-9])
    |(?<![\w-])(?:top\s*+:\s*+-|bottom\s*+:\s*+)0?\.?[1-9]""",
)
_EXPONENT = regex(r"[-−+]?[0-9]{1,2}")
_SCRIPT_CHARS = 20
_SCRIPT_CLASSES = RAISED_CLASSES | LOWERED_CLASSES


def _break(page: Builder, visit: Visit) -> bool:
    visit.out.append(Node("br", []) if visit.tag == "br" else page.empty_block("hr"))
    return True


def _set_apart(page: Builder, visit: Visit) -> bool:
    """Give a line of its own to an inline element that is shown as a block."""
    out = visit.out
    if visit.tag in vocabulary.BLOCK_TAGS or visit.tag in ("br", "hr", "img", "svg", "tbody"):
        return False
    joint, start = len(out), page.chars

    def part() -> None:
        if page.chars > start and len(out) > joint:
            out.append(Node("br", []))
            last = next(
                (item for item in reversed(out[max(joint - 3, 0) : joint]) if item != " "), None
            )
            if last is not None and getattr(last, "tag", "") != "br":
                out.insert(joint, Node("br", []))

    visit.then(part)
    return False


def _side_note(page: Builder, visit: Visit) -> bool:
    """Put brackets around a note that stands inside a sentence."""
    if visit.tag not in ("small", "span") or "note" in page.markup or page.is_in_control():
        return False
    if all(item == " " for item in visit.out[-8:]):
        return False
    text = page.dom.text(visit.element, 3)
    if len(text) > 2 and text[0] not in "([":
        hold(page, visit, "note")
        visit.out.append(" (")
        visit.then(lambda: _close_note(visit.out))
    return False


def _close_note(out: list[Any]) -> None:
    while out[-1] == " ":
        out.pop()
    if out[-1] == " (":
        out.pop()
    else:
        out[-1:] = [out[-1].rstrip() if type(out[-1]) is str else out[-1], ")"]


def _struck(page: Builder, visit: Visit) -> bool:
    mark_up(page, visit, "del")
    return False


def _raised(page: Builder, visit: Visit) -> bool:
    if visit.tag in vocabulary.BLOCK_TAGS or visit.tag in ("img", "sub", "sup", "svg"):
        return False
    shift = SHIFTED.pattern.search((visit.element.attr("style") or "").lower())
    classes, text = classes_of(visit.element), page.dom.text(visit.element, _SCRIPT_CHARS)
    if shift and shift[1]:
        mark_up(page, visit, shift[1][:3])
    elif not _SCRIPT_CLASSES.isdisjoint(classes) and len(text) <= _SCRIPT_CHARS:
        mark_up(page, visit, "sup" if LOWERED_CLASSES.isdisjoint(classes) else "sub")
    elif visit.out and edge(visit.out[-1], -1)[-1:].isdigit() and _EXPONENT.fullmatch(text):
        mark_up(page, visit, "sup")  # Other shifts also line up badges, so only digits count.
    return False


def _kept_lines(page: Builder, visit: Visit) -> bool:
    element = visit.element
    marks = f"{element.attr('style')} {element.attr('class')}".lower()
    found = _WHITE_SPACE.search(marks)
    keeps = found is not None and found[1].startswith(("pre", "break-spaces"))
    if keeps == page.keeps_lines:
        return False
    if found and keeps and found[1] != "pre-line" and _is_laid_out(page, visit):
        text = code_text(page, element)
        is_indented = not text[:1].isspace() and _INDENTED.search(text.rstrip())
        is_code = found[1] == "pre" or _MONOSPACE.search(marks) or is_indented
        if is_code and "\n" in text.strip():
            page.code_block(text.strip("\n"), element, visit.out)
            return True
    page.keeps_lines = keeps
    visit.then(lambda: setattr(page, "keeps_lines", not keeps))
    return False


def _is_laid_out(page: Builder, visit: Visit) -> bool:
    """Whether a fence would lose nothing but colours."""
    if visit.tag not in ("div", "p", "span") or "lines" in page.markup:
        return False
    hold(page, visit, "lines")
    return not contains(visit.element, "a", "img", "li", "p", "pre", "table", *vocabulary.HEADINGS)


BREAK = Rule("break", _break, tags=("br", "hr"))
SET_APART = Rule(
    "set apart",
    _set_apart,
    classes=("block", "d-block", "d-flex", "is-block"),
    style_hint=hint("display", r"display\s*+:\s*+(?:block|flex|grid|list-item|flow-root)"),
)
SIDE_NOTE = Rule(
    "side note",
    _side_note,
    roles=("doc-footnote", "note", "tooltip"),
    class_hint=hint(
        "note tip popover",
        r"""(?:(?:side|margin|foot|inline)-?note(?:[-_]{1,2}(?:text|content|body))?
        |(?:tool-?tip|popover)[-_]{0,2}(?:text|content|body|inner|box|bubble))(?![\w-])""",
    ),
)
STRUCK = Rule(
    "struck",
    _struck,
    classes=("line-through", "strike", "strikethrough", "text-decoration-line-through"),
    style_hint=hint("line-through"),
)
RAISED = Rule("raised", _raised, classes=_SCRIPT_CLASSES, style_hint=SHIFTED)
KEPT_LINES = Rule(
    "kept lines",
    _kept_lines,
    classes=[
        f"whitespace-{how}" for how in ("break-spaces", "normal", "pre", "pre-line", "pre-wrap")
    ],
    style_hint=hint("white-space"),
)
