"""A formula appears once: as the page's own TeX, or else as TeX made from its MathML."""

from webstages.pipeline import checkpoint
from webstages.policies.budget import Budget
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rules import Rule, Visit
from webstages.stages.convert.html.read.visibility import classes_of

_SOURCES = ("data-math", "data-tex", "data-latex", "data-formula", "data-equation", "data-expr")
_WRAPPERS = ("ql-formula", "math-inline", "math-display", "math-block")
_TEMPLATES = {
    "mfrac": (2, r"\frac{{{}}}{{{}}}"),
    "mroot": (2, r"\sqrt[{1}]{{{0}}}"),
    "msub": (2, "{}_{{{}}}"),
    "msup": (2, "{}^{{{}}}"),
    "munder": (2, "{}_{{{}}}"),
    "mover": (2, "{}^{{{}}}"),
    "msubsup": (3, "{}_{{{}}}^{{{}}}"),
    "munderover": (3, "{}_{{{}}}^{{{}}}"),
}
_AROUND = {
    "msqrt": (r"\sqrt{", "}"),
    "mtable": (r"\begin{matrix}", r"\end{matrix}"),
    "ms": ('"', '"'),
}
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & ", "mlabeledtr": " & "}
_ACCENTS = {
    **dict.fromkeys("¯‾―_", "overline"),
    **dict.fromkeys("→\u20d7", "vec"),
    **dict.fromkeys("^ˆ", "hat"),
    **dict.fromkeys("~˜", "tilde"),
    "˙": "dot",
    "¨": "ddot",
}
_ENCLOSURES = {"radical": "sqrt", "top": "overline", "bottom": "underline", "box": "boxed"}
_SIGNS = {"{": r"\{", "}": r"\}", "\u2061": " ", "\u2062": " ", "\u2063": ",", "\u2064": "+"}
_UNSHOWN = ("annotation", "annotation-xml", "mphantom", "script", "style")
_MAX_FENCE_CHARS = 8


def _formula(page: Builder, visit: Visit) -> bool:
    element, classes = visit.element, classes_of(visit.element)
    if visit.tag == "math":
        tex = formula(element)
    elif visit.tag == "img":
        return False
    elif not vocabulary.MATH_DRAWING_CLASSES.isdisjoint(classes) and visit.tag != "mjx-container":
        return True
    else:
        tex = _from_source(page, visit, classes) or _wrapped(page, visit, classes)
    if tex:
        visit.out.append(page.verbatim(tex, element))
    return bool(tex)


def _from_source(page: Builder, visit: Visit, classes: list[str]) -> str:
    """A formula's TeX from an attribute of its wrapper or drawing, or ""."""
    element = visit.element
    is_typeset = visit.tag == "mjx-container" or any(
        "math" in name or "tex" in name for name in classes
    )
    is_display = element.attr("display") in ("block", "true") or visit.tag == "div"
    is_display = is_display or any("display" in name for name in classes)
    inner = list(page.dom.within(element, 3))
    is_typeset = is_typeset or any("katex" in page.dom.value(part, "class") for part in inner)
    for part in (element, *inner) if visit.tag == "mjx-container" else (element,):
        for name in _SOURCES:
            if (tex := part.attr(name)) and (is_typeset or name in _SOURCES[1:3] or "\\" in tex):
                is_switch = tex in ("true", "false", "inline", "block")
                return "" if is_switch else delimited(tex, is_display)
    if "ql-formula" in classes:
        return delimited(element.attr("data-value") or "", is_display)
    is_drawn = visit.tag == "mjx-container" or "katex" in classes or element.attr("role") == "math"
    label = is_drawn and (element.attr("aria-label") or element.attr("title"))
    return delimited(label, is_display) if label and not _mathml(page, element) else ""


def _wrapped(page: Builder, visit: Visit, classes: list[str]) -> str:
    """The formula in a typesetter's wrapper, which also holds its drawing. Empty if it has none."""
    if vocabulary.MATH_CLASSES.isdisjoint(classes):
        return ""
    if visit.tag == "span" and (math := _mathml(page, visit.element)):
        return formula(math)
    if page.dom.children(visit.element, 1):
        return ""
    tex = " ".join(visit.element.text.split())
    return tex if tex.startswith(("\\", "$")) else ""


def _mathml(page: Builder, wrapper: Element) -> Element | None:
    return next((part for part in page.dom.shallow(wrapper, 3, 20) if part.tag == "math"), None)


def formula(math: Element) -> str:
    notes = math.iter_elements(("annotation",))
    texts = (note.text for note in notes if (note.attr("encoding") or "").lower().endswith("tex"))
    tex = next(texts, None) or math.attr("alttext") or _tex(math, Budget())
    return delimited(tex, is_display=math.attr("display") == "block")


def delimited(tex: str, is_display: bool) -> str:
    tex = " ".join(tex.split())
    if not tex or tex.startswith(("$", r"\(", r"\[")):
        return tex
    return f"$${tex}$$" if is_display else f"${tex}$"


def _tex(element: Element, budget: Budget) -> str:
    checkpoint()
    parts, tags = [], []
    for child in element:
        if not hasattr(child, "tag"):
            if type(child).__name__ == "Text" and child.data.strip():
                parts.append(_SIGNS.get(child.data, child.data))
                tags.append("")
        elif child.tag not in _UNSHOWN:
            parts.append(_tex(child, budget))
            tags.append(child.tag)
    tex = _scripted(element, parts, tags) or _joined(element, parts, tags)
    budget.spend(len(tex) // 10)  # Each level copies all that is under it.
    return tex


def _scripted(element: Element, parts: list[str], tags: list[str]) -> str:
    tag = element.tag
    if tag == "mmultiscripts" and parts:
        split = tags.index("mprescripts") if "mprescripts" in tags else len(parts)
        before = _scripts(parts[split + 1 :])
        return f"{before and '{}'}{before}{parts[0]}{_scripts(parts[1:split])}"
    count, template = _TEMPLATES.get(tag, (-1, ""))
    if len(parts) != count:
        return ""
    if tag == "mfrac" and (element.attr("linethickness") or "").rstrip("ptxem") == "0":
        return rf"{{{parts[0]} \atop {parts[1]}}}"
    if tag == "mover" and parts[1].strip() in _ACCENTS:
        return rf"\{_ACCENTS[parts[1].strip()]}{{{parts[0]}}}"
    is_whole = parts[0].isalnum() or len(parts[0]) == 1 or tags[0] == "mn" or parts[0][-1:] in ")]"
    is_base = tag not in ("mfrac", "mroot")
    return template.format(f"{{{parts[0]}}}" if is_base and not is_whole else parts[0], *parts[1:])


def _scripts(parts: list[str]) -> str:
    return "".join(f"{'_^'[at % 2]}{{{part}}}" for at, part in enumerate(parts) if part)


def _joined(element: Element, parts: list[str], tags: list[str]) -> str:
    tag = element.tag
    if tag == "mfenced":
        return _fenced(element, parts)
    if tag in ("maction", "semantics") and tags[:1] != ["mi"] and len(parts) == 2:
        del parts[1:]
    for at in range(1, len(parts)):  # Two numbers, or a word and what follows it, stay apart.
        is_word = any(tags[n] in ("mi", "mtext") and len(parts[n]) > 1 for n in (at - 1, at))
        if (is_word or tags[at] == "mn") and (parts[at - 1][-1:] + parts[at][:1]).isalnum():
            parts[at] = f" {parts[at]}"
    joined = _SEPARATORS.get(tag, "").join(parts) or " " * (tag == "mspace")
    if tag == "menclose":
        notation = element.attr("notation") or ""
        command = "cancel" if "strike" in notation else _ENCLOSURES.get(notation, "boxed")
        return rf"\{command}{{{joined}}}"
    opening, closing = _AROUND.get(tag, ("", ""))
    return f"{opening}{joined}{closing}"


def _fenced(element: Element, parts: list[str]) -> str:
    opening, closing, between = (
        default if (given := element.attr(name)) is None else given[:_MAX_FENCE_CHARS]
        for name, default in (("open", "("), ("close", ")"), ("separators", ","))
    )
    signs = "".join(between.split()) or " "
    inner = "".join(
        (signs[min(at, len(signs)) - 1] if at else "") + part for at, part in enumerate(parts)
    )
    return f"{_SIGNS.get(opening, opening)}{inner}{_SIGNS.get(closing, closing)}"


FORMULA = Rule(
    "formula",
    _formula,
    tags=("math", "mjx-container"),
    roles=("math",),
    attributes=_SOURCES[:4],
    classes=vocabulary.MATH_CLASSES | vocabulary.MATH_DRAWING_CLASSES | {*_WRAPPERS},
)
