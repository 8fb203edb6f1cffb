"""A formula appears once: as the page's own TeX, or else as TeX made from its MathML."""

from webstages.stages.convert.html.engines.element import Element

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
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & "}
_UNSHOWN = ("annotation", "annotation-xml", "mphantom", "script", "style")


def formula(math: Element) -> str:
    notes = (note for note in math.iter_elements(("annotation",)) if _is_tex(note))
    tex = next((note.text for note in notes), None) or math.attr("alttext") or _from_mathml(math)
    return delimited(tex, is_display=math.attr("display") == "block")


def delimited(tex: str, is_display: bool) -> str:
    tex = " ".join(tex.split())
    if not tex or tex.startswith(("$", r"\(", r"\[")):
        return tex
    return f"$${tex}$$" if is_display else f"${tex}$"


def _is_tex(annotation: Element) -> bool:
    return (annotation.attr("encoding") or "").lower().endswith("tex")


def _from_mathml(element: Element) -> str:
    parts = []
    for child in element:
        if not hasattr(child, "tag"):
            if type(child).__name__ == "Text" and child.data.strip():
                parts.append(child.data)
        elif child.tag not in _UNSHOWN:
            parts.append(_from_mathml(child))
    count, template = _TEMPLATES.get(element.tag, (-1, ""))
    if len(parts) == count:
        return template.format(*parts)
    joined = _SEPARATORS.get(element.tag, "").join(parts)
    return rf"\sqrt{{{joined}}}" if element.tag == "msqrt" else joined


def wrapped_formula(wrapper: Element) -> str:
    """The formula in a typesetter's wrapper, which also holds its drawing. Empty if it has none."""
    if wrapper.tag == "span":
        for math in wrapper.iter_elements(("math",)):
            return formula(math)
    if any(hasattr(child, "tag") for child in wrapper):
        return ""
    tex = " ".join(wrapper.text.split())
    return tex if tex.startswith(("\\", "$")) else ""
