"""A rating keeps its value, which the stars alone do not give."""

import re

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.lookout import Lookout
from webstages.stages.convert.html.read.names import label_of, short
from webstages.stages.convert.html.read.rule import Rule, Visit, hint
from webstages.stages.convert.html.read.tree import Node

_STARS = "★☆⭐✩✭✮✪\ufe0f "
_WORDS = ("zero", "one", "two", "three", "four", "five")
_VALUE = re.compile(r"[0-9]{1,2}(?:[.,][0-9]{1,2})?")
_CLASSED = re.compile(r"(?:stars?|rating|rated)[-_]{1,2}([0-5])(?:[-_.]?([05]))?(?![\w-])")
_WIDTH = re.compile(r"(?<![\w-])width\s*+:\s*+([0-9]{1,3})(?:\.[0-9]++)?%")
_VARIABLE = re.compile(r"--(?:rating|score|stars|value)\s*+:\s*+([0-9](?:\.[0-9]{1,2})?)(?![0-9])")
_OFF = re.compile(
    r"empty|outline|border|inactive|unfilled|gr[ae]y|muted|-o\b|\b(?:off|far)\b|regular"
)
_ON = re.compile(r"\b(?:on|active|checked|selected|fas|lit)\b|fill|full|solid|yellow|gold|amber")
_LIT = re.compile(r"(?<![\w-])(?:on|active|checked|filled|fas|fa-solid|bi-star-fill)(?![\w-])")
_RATING = hint("star rating", r"(?<![a-z])(?:stars?(?![a-z])|starrating|rating)")


def _rating(page: Builder, visit: Visit) -> bool:
    look, element = page.look, visit.element
    if visit.tag in ("a", "button", "img", "input", "label", "li", *rules.TABLE_PARTS):
        return False
    if visit.tag == "svg" and not (element.attr("aria-label") or element.attr("aria-labelledby")):
        return False
    text = look.text(element, 12)
    if text.strip(_STARS) or len(text) > 12:
        return False
    label = label_of(look, element) or short(element.attr("title"))
    if not (_VALUE.search(label) or (text and label and element.attr("role") == "img")):
        is_rating = _RATING.pattern.search(look.value(element, "class"))
        label = (
            (_stated(look, element) or _counted(look, element, text)) if is_rating or text else ""
        )
    if label:
        visit.out += " ", page.words(label), " "
        if visit.tag in rules.BLOCK_TAGS:
            visit.out.append(Node("br", []))
    return bool(label)


def _stated(look: Lookout, element: Element) -> str:
    for name in ("data-rating", "data-score", "data-stars", "data-rate"):
        if _VALUE.fullmatch(value := element.attr(name) or "") and not _is_wrapper(look, element):
            return f"Rating: {value}"
    classes = look.value(element, "class")
    if variable := _VARIABLE.search(look.value(element, "style")):
        return f"Rating: {variable[1]}"
    if (classed := _CLASSED.search(classes)) and not _has_like(look, element):
        return f"Rating: {classed[1]}{'.5' if classed[2] == '5' else ''}"
    for number, word in enumerate(_WORDS):
        if word in classes.split():
            return f"Rating: {number}"
    for part in look.children(element, 2):
        if width := _WIDTH.search(look.value(part, "style")):
            return f"Rating: {width[1]}%"
    return ""


def _is_wrapper(look: Lookout, element: Element) -> bool:
    """What it holds may state the scale too."""
    inner = look.children(element, 2)
    return len(inner) == 1 and bool(label_of(look, inner[0]) or inner[0].attr("title"))


def _has_like(look: Lookout, element: Element) -> bool:
    """Then `star-3` is the third star, and not three stars."""
    beside = (*look.beside(element, -1), *look.beside(element, 1))
    return any(_CLASSED.search(look.value(other, "class")) for other in beside)


def _counted(look: Lookout, element: Element, text: str) -> str:
    """Stars that differ only in their classes."""
    stars = look.children(element, 11)
    if len(stars) not in (5, 10) or "☆" in text:
        return ""
    classes = [look.value(star, "class") for star in stars]
    if not text and not all(
        "star" in names or s.tag == "svg" for s, names in zip(stars, classes, strict=True)
    ):
        return ""
    halves = sum("half" in names for names in classes)
    whole = [names for names in classes if "half" not in names]
    off = sum(_OFF.search(names) is not None for names in whole)
    on = (
        len(whole) - off if off or halves else sum(_ON.search(names) is not None for names in whole)
    )
    # A row of like stars may be the backing of another row, which is cut to the value.
    if len(set(classes)) == 1 and not _LIT.search(classes[0]):
        return ""
    return f"{on + halves / 2:g} out of {len(stars)} stars" if on or off or halves else ""


RATING = Rule("rating", _rating, roles=("img",), class_hint=_RATING)
