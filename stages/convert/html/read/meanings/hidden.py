"""What no visitor can ever see stays out."""

from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.code import is_gutter
from webstages.stages.convert.html.read.mathml import delimited
from webstages.stages.convert.html.read.meanings.disclosures import is_revealed
from webstages.stages.convert.html.read.meanings.spoken import read_spoken
from webstages.stages.convert.html.read.names import short
from webstages.stages.convert.html.read.rule import Rule, Visit, hint
from webstages.stages.convert.html.read.tables import spans_of
from webstages.stages.convert.html.read.visibility import (
    classes_of,
    is_concealed,
    is_removed,
    is_spoken,
)

_WHOLE_PAGE_CHARS = 1000
_SHORT_NOSCRIPT_CHARS = 200


def _hidden(page: Builder, visit: Visit) -> bool:
    element, classes = visit.element, classes_of(visit.element)
    is_closed = visit.tag == "dialog" and element.attr("open") is None
    if element in page.shown:
        return False
    if not (is_closed or element.attr("popover") is not None or is_concealed(element, classes)):
        return is_gutter(page, element, classes)
    if visit.tag in rules.CELL_TAGS and not is_removed(element, classes):
        return _keep_place(page, visit, is_spoken(element, classes))
    if is_spoken(element, classes):
        # A box that is drawn by its label still has its state here.
        return visit.tag != "input" and read_spoken(page, visit)
    if not is_closed and len(element) and (is_revealed(page, visit) or _is_veil(page, element)):
        visit.tag = "div" if visit.tag == "aside" else visit.tag  # A note, and no side bar.
        return False
    if page.anchors.get(name := element.attr("id") or "") == page.chars:
        del page.anchors[name]
    return True


def _keep_place(page: Builder, visit: Visit, is_named: bool) -> bool:
    """Else the cells after it would land under the wrong heading."""
    name = short(page.look.text(visit.element)) if is_named else ""
    cell = page.paragraph(name)
    cell.tag, cell.value = visit.tag, spans_of(visit.element)
    page.cells += 1
    visit.out.append(cell)
    return True


def _is_veil(page: Builder, element: Element) -> bool:
    """Some sites hide the whole page, title and all, until their script has started."""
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
    """A long one is the page itself, as on Discourse forums."""
    text = page.look.text(visit.element, _SHORT_NOSCRIPT_CHARS)
    return not text or (len(text) < _SHORT_NOSCRIPT_CHARS and "javascript" in text.lower())


SCRIPT = Rule("script", _script, tags=("script",))
MOVED = Rule("moved", lambda page, visit: visit.element in page.moved)
HIDDEN = Rule(
    "hidden",
    _hidden,
    tags=("dialog",),
    attributes=("hidden", "popover"),
    classes=rules.HIDING_CLASSES | rules.GUTTER_CLASSES,
    # It starts at a colon, and so is far quicker than the exact patterns.
    style_hint=hint(
        ":", r":(?:(?<=[yet\s]:)\s*+(?:none|hidden|collapse|0)|\s*+(?:rect|-[0-9]{3}|transp))"
    ),
)
NOSCRIPT = Rule("noscript", _noscript, tags=("noscript",))
