"""A formula appears once: as the page's own TeX, or else as TeX made from its MathML."""

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.mathml import delimited, formula
from webstages.stages.convert.html.read.rule import Rule, Visit
from webstages.stages.convert.html.read.visibility import classes_of

_SOURCES = ("data-math", "data-tex", "data-latex", "data-formula", "data-equation", "data-expr")
_WRAPPERS = ("ql-formula", "math-inline", "math-display", "math-block")


def _formula(page: Builder, visit: Visit) -> bool:
    element, classes = visit.element, classes_of(visit.element)
    if visit.tag == "math":
        tex = formula(element)
    elif visit.tag == "img":
        return False
    elif not rules.MATH_DRAWING_CLASSES.isdisjoint(classes) and visit.tag != "mjx-container":
        return True
    else:
        tex = _from_source(page, visit, classes) or _wrapped(page, visit, classes)
    if tex:
        visit.out.append(page.verbatim(tex, element))
    return bool(tex)


def _from_source(page: Builder, visit: Visit, classes: list[str]) -> str:
    """From an attribute, of the wrapper or of the drawing in it."""
    element = visit.element
    is_typeset = visit.tag == "mjx-container" or any(
        "math" in name or "tex" in name for name in classes
    )
    is_display = element.attr("display") in ("block", "true") or visit.tag == "div"
    is_display = is_display or any("display" in name for name in classes)
    inner = list(page.look.within(element, 3))
    is_typeset = is_typeset or any("katex" in page.look.value(part, "class") for part in inner)
    for part in (element, *inner) if visit.tag == "mjx-container" else (element,):
        for name in _SOURCES:
            if (tex := part.attr(name)) and (is_typeset or name in _SOURCES[1:3] or "\\" in tex):
                return (
                    ""
                    if tex in ("true", "false", "inline", "block")
                    else delimited(tex, is_display)
                )
    if "ql-formula" in classes:
        return delimited(element.attr("data-value") or "", is_display)
    is_drawn = visit.tag == "mjx-container" or "katex" in classes or element.attr("role") == "math"
    label = is_drawn and (element.attr("aria-label") or element.attr("title"))
    return delimited(label, is_display) if label and not _mathml(page, element) else ""


def _wrapped(page: Builder, visit: Visit, classes: list[str]) -> str:
    """The formula in a typesetter's wrapper, which also holds its drawing. Empty if it has none."""
    if rules.MATH_CLASSES.isdisjoint(classes):
        return ""
    if visit.tag == "span" and (math := _mathml(page, visit.element)):
        return formula(math)
    if page.look.children(visit.element, 1):
        return ""
    tex = " ".join(visit.element.text.split())
    return tex if tex.startswith(("\\", "$")) else ""


def _mathml(page: Builder, wrapper: Element) -> Element | None:
    found = page.look.children(wrapper, 3)
    for part in found:
        if part.tag == "math":
            return part
        if len(found) < 20:
            found += page.look.children(part, 3)
    return None


FORMULA = Rule(
    "formula",
    _formula,
    tags=("math", "mjx-container"),
    roles=("math",),
    attributes=_SOURCES[:4],
    classes=rules.MATH_CLASSES | rules.MATH_DRAWING_CLASSES | {*_WRAPPERS},
)
