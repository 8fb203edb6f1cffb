"""What no visitor can ever see stays out.

Text for screen readers comes out only where it is short, and says what the page shows by other
means: by an icon, by the setting of a number, by a price's style. A declarative shadow root is
shown in place of its host's children, which fill its slots. What a page holds once for each theme
or screen width is read once: as light, and as wide.
"""

import re
from itertools import islice
from typing import Any

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.accessible_names import short
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.inline_markup import edge
from webstages.stages.convert.html.read.money import MONEY
from webstages.stages.convert.html.read.rules import Rule, Visit, hint
from webstages.stages.convert.html.read.tables import spans_of
from webstages.stages.convert.html.read.visibility import (
    is_closed,
    is_concealed,
    is_removed,
    is_spoken,
)
from webstages.stages.convert.html.rules.code import is_gutter
from webstages.stages.convert.html.rules.controls import is_revealed
from webstages.stages.convert.html.rules.formulas import delimited

_WHOLE_PAGE_CHARS = 1000
_SHORT_NOSCRIPT_CHARS = 200
_MAX_SPOKEN_CHARS = 40
_NO_PROSE = frozenset((*vocabulary.CONTROL_TAGS, "form", "iframe", "nav", "svg", "template"))
_MAX_FORMS, _FORM_WORDS_CHARS = 5, 300
_ICON_TAGS = ("i", "img", "span", "svg")
_MAX_SHADOW_DEPTH = 30
_OTHER = hint(
    "hid none dark mobile visible- -for-",
    r"""(?<![\w-])(?:(?:sm|md|lg|xl):hidden|d-(?:sm|md|lg|xl)-none|dark:(?:block|flex|inline|grid)
    |visible-xs|show-for-small-only|hide-for-(?:medium|large)(?!-))
    |(?:only|show|visible)[-_]{1,2}(?:on-)?(?:dark|mobile)|(?:dark|mobile)(?:-mode)?-only
    |hid(?:e|den)[-_]{1,2}(?:on-)?(?:desktop|light)|(?:desktop|light)[-:]hid|(?:--|[a-z]-)dark(?![a-z])""",
)
_USUAL = regex(
    r"""(?x)(?<![\w-])(?:(?:sm|md|lg|xl):(?:block|flex|inline|grid|table)|d-(?:sm|md|lg|xl)-[bfgit]
    |dark:hidden|hidden-xs|hide-for-small|show-for-(?:medium|large))
    |(?:only|show|visible)[-_]{1,2}(?:on-)?(?:light|desktop)|(?:light|desktop)(?:-mode)?-only
    |hid(?:e|den)[-_]{1,2}(?:on-)?(?:mobile|dark)|mobile-hid"""
)
_COMPARED_CHARS = 300
_SHARED_WORDS = 0.7


def _hidden(page: Builder, visit: Visit) -> bool:
    element = visit.element
    if element in page.shown:
        return False
    if not (is_closed(element) or is_concealed(element)):
        return is_gutter(page, element)
    if visit.tag in vocabulary.CELL_TAGS and not is_removed(element):
        return _keep_place(page, visit, is_spoken(element))
    if is_spoken(element):
        # A box that is drawn by its label still has its state here.
        return visit.tag != "input" and read_spoken(page, visit)
    has_text = len(element) and (visit.tag != "dialog" or not is_closed(element))
    if has_text and (
        is_revealed(page, element, not page.skip_navigation) or _is_veil(page, element)
    ):
        visit.tag = "div" if visit.tag == "aside" else visit.tag  # A note, and no side bar.
        return False
    if page.anchors.get(name := element.attr("id") or "") == page.chars:
        del page.anchors[name]
    if has_text and (chars := _hidden_chars(page.dom, element)):
        page.hidden_chars += chars
        page.gaps.append(page.chars)
    return True


def _hidden_chars(dom: BoundedDom, element: Element) -> int:
    """The size of a hidden element's text, or 0 for a menu, a form or a pop-up."""
    text = "" if element.tag in _NO_PROSE else element.text
    is_word = len(text) < _MAX_SPOKEN_CHARS and element.tag not in vocabulary.BLOCK_TAGS
    if is_word or not text.strip():
        return 0
    names = f"{dom.names(element)} {dom.value(element, 'role')}"
    if vocabulary.MACHINERY.search(names) or vocabulary.POP_UP.search(names):
        return 0
    code = [part.text for part in element.iter_elements(("script", "style"))]
    chars = max(len(" ".join(text.split())) - len(" ".join(" ".join(code).split())), 0)
    # A text may end with a form, as a recipe does with one for rating it.
    parts = islice(element.iter_elements(("form", "nav")), _MAX_FORMS)
    apart = sum(len(" ".join(part.text.split())) for part in parts)
    return chars - apart if not apart or chars - apart > _FORM_WORDS_CHARS else 0


def _keep_place(page: Builder, visit: Visit, is_named: bool) -> bool:
    """Add a hidden cell without its content, so that later cells stay under their headings."""
    name = short(page.dom.text(visit.element)) if is_named else ""
    cell = page.paragraph(name)
    cell.tag, cell.value = visit.tag, spans_of(visit.element)
    page.cells += 1
    visit.out.append(cell)
    return True


def _is_veil(page: Builder, element: Element) -> bool:
    """Whether it is the whole page, which some sites hide until their script has started."""
    if page.has_title or not contains(element, "h1", "main"):
        return False
    page.has_title = len(element.text) > _WHOLE_PAGE_CHARS  # A page is unveiled once.
    return page.has_title


def _script(page: Builder, visit: Visit) -> bool:
    kind = visit.element.attr("type") or ""
    if kind.startswith("math/tex"):
        tex = delimited(visit.element.text, "display" in kind)
        visit.out.append(page.verbatim(tex, visit.element))
    return True


def _noscript(page: Builder, visit: Visit) -> bool:
    """Skip a plea for JavaScript. A long `noscript` is the page itself, as on Discourse forums."""
    text = page.dom.text(visit.element, _SHORT_NOSCRIPT_CHARS)
    return not text or (len(text) < _SHORT_NOSCRIPT_CHARS and "javascript" in text.lower())


def read_spoken(page: Builder, visit: Visit) -> bool:
    dom, element, out = page.dom, visit.element, visit.out
    text = dom.text(element, _MAX_SPOKEN_CHARS)
    if len(text) > _MAX_SPOKEN_CHARS or visit.tag in vocabulary.HEADINGS:
        return True
    before, after = (_neighbour(dom, element, side) for side in (-1, 1))
    if text and after and _is_spoken_as(dom, after, text):
        page.move(after)
        out += " ", page.words(text), " "
    elif text and before and _is_spoken_as(dom, before, text):
        out.append(page.words(f" ({text}) "))
    elif text and (_labels_price(dom, element, after) or _names_icon(page, before or after)):
        out += " ", page.words(text), " "
    elif out and edge(out[-1], -1)[-1:].isdigit():  # As between a whole number and its fraction.
        following = dom.text_beside(element, 1) or (dom.text(after, 1) if after else "")
        out += " " * following[:1].isdigit()
    return True


def _neighbour(dom: BoundedDom, element: Element, side: int) -> Element | None:
    beside = [] if dom.text_beside(element, side).strip() else dom.beside(element, side)
    return beside[0] if beside else None


def _is_spoken_as(dom: BoundedDom, drawn: Element, text: str) -> bool:
    """Whether the two are one number, or one is the meaning of the other's stars."""
    if drawn.attr("aria-hidden") != "true":
        return False
    shown = dom.text(drawn, _MAX_SPOKEN_CHARS)
    digits, spoken = (re.sub("[^0-9]", "", part) for part in (shown, text))
    if not digits:
        return bool(spoken) and not shown.strip("★☆⭐✩✭ ") and bool(shown)
    return shown != text and spoken in (digits, f"{digits}00")


def _labels_price(dom: BoundedDom, element: Element, after: Element | None) -> bool:
    following = dom.text(after, _MAX_SPOKEN_CHARS) if after else dom.text_beside(element, 1)
    return MONEY.search(following.lstrip(), 0, 16) is not None


def _names_icon(page: Builder, icon: Element | None) -> bool:
    if icon is None or icon.tag not in _ICON_TAGS or page.is_in_control() or page.is_in_heading():
        return False
    is_listed = any(block.tag in ("dd", "li", "p") for block in page.open[-2:])
    is_drawn = icon.tag != "span" or icon.attr("aria-hidden") == "true"
    return is_drawn and not page.dom.text(icon, 1) and (is_listed or page.is_in_cell())


def _template(page: Builder, visit: Visit) -> bool:
    element = visit.element
    host = page.dom.parent(element)
    mode = element.attr("shadowrootmode") or element.attr("shadowroot")
    if mode is None or host is None or len(page.hosts) > _MAX_SHADOW_DEPTH:
        return mode is None
    slots: dict[str, list[Any]] = {}
    node = element.next_sibling
    while node is not None:
        name = node.attr("slot") if type(node) is page.engine.element_type else ""
        slots.setdefault(name or "", []).append(node)
        page.dom.spend(1)
        node = node.next_sibling
    page.hosts.append(slots)
    page.read_into(element, visit.out)
    page.hosts.pop()
    visit.is_last = True
    return True


def _slot(page: Builder, visit: Visit) -> bool:
    if not page.hosts:
        return False
    nodes = page.hosts[-1].pop(visit.element.attr("name") or "", [])
    if not any(hasattr(node, "tag") or _is_text(page, node) for node in nodes):
        return False
    slots = page.hosts.pop()  # What fills a slot belongs to the tree outside.
    page.read_into(nodes, visit.out)
    page.hosts.append(slots)
    return True


def _is_text(page: Builder, node: Any) -> bool:
    return type(node) is page.engine.text_type and not node.data.isspace()


SCRIPT = Rule("script", _script, tags=("script",), is_optional=False)
MOVED = Rule("moved", lambda page, visit: visit.element in page.moved, is_optional=False)
HIDDEN = Rule(
    "hidden",
    _hidden,
    tags=("dialog",),
    attributes=("hidden", "popover"),
    classes=vocabulary.HIDING_CLASSES | vocabulary.GUTTER_CLASSES,
    # It starts at a colon, and so is far quicker than the exact patterns.
    style_hint=hint(
        ":", r":(?:(?<=[yet\s]:)\s*+(?:none|hidden|collapse|0)|\s*+(?:rect|-[0-9]{3}|transp))"
    ),
)
NOSCRIPT = Rule("noscript", _noscript, tags=("noscript",))
TEMPLATE = Rule("template", _template, tags=("template",), is_optional=False)
SLOT = Rule("slot", _slot, tags=("slot",), is_optional=False)


def _responsive_copy(page: Builder, visit: Visit) -> bool:
    """Skip an element for dark themes or small screens, if a sibling says the same."""
    dom, element = page.dom, visit.element
    own = dom.value(element, "class")
    if _USUAL.search(own):
        return False
    text = None
    for other in dom.around(element, 2):
        classes = dom.value(other, "class")
        is_usual = _USUAL.search(classes) is not None
        is_light = "light" in classes and "dark" in own and other.tag == visit.tag
        if not (is_usual or is_light or (other.tag == visit.tag and _is_plain(classes, own))):
            continue
        text = dom.text(element, _COMPARED_CHARS) if text is None else text
        shown = dom.text(other, 2 * _COMPARED_CHARS, 200)
        if text and text == shown[: len(text)] and (len(text) == len(shown) or text[20:]):
            return True
        if is_usual and _says_no_more(text, shown):
            return True
        if is_light and not text and element.attr("alt") == other.attr("alt"):
            return True
    return False


def _is_plain(classes: str, own: str) -> bool:
    """Whether a sibling with no class about showing may be the original. Not for `bg-dark`, a
    colour."""
    return "-dark" not in own and _OTHER.pattern.search(classes) is None


def _says_no_more(text: str, shown: str) -> bool:
    """Whether a text has the words of the shown one, perhaps shortened or in another order."""
    words, whole = re.findall(r"[^\W\d]++|\d++", text.lower()), shown.lower()
    if not all(word in whole for word in words[:-1] if word.isdigit()):
        return False
    return sum(word in whole for word in words) >= _SHARED_WORDS * len(words)


RESPONSIVE_COPY = Rule("responsive copy", _responsive_copy, class_hint=_OTHER)
