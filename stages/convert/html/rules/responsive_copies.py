"""What a page holds once for each theme or screen width is read once: as light, and as wide."""

import re

from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rules import Rule, Visit, hint

_OTHER = hint(
    "hid none dark mobile visible- -for-",
    r"""(?<![\w-])(?:(?:sm|md|lg|xl):hidden|d-(?:sm|md|lg|xl)-none|dark:(?:block|flex|inline|grid)
    |visible-xs|show-for-small-only|hide-for-(?:medium|large)(?!-))
    |(?:only|show|visible)[-_]{1,2}(?:on-)?(?:dark|mobile)|(?:dark|mobile)(?:-mode)?-only
    |hid(?:e|den)[-_]{1,2}(?:on-)?(?:desktop|light)|(?:desktop|light)[-:]hid|(?:--|[a-z]-)dark(?![a-z])""",
)
_USUAL = re.compile(
    r"""(?x)(?<![\w-])(?:(?:sm|md|lg|xl):(?:block|flex|inline|grid|table)|d-(?:sm|md|lg|xl)-[bfgit]
    |dark:hidden|hidden-xs|hide-for-small|show-for-(?:medium|large))
    |(?:only|show|visible)[-_]{1,2}(?:on-)?(?:light|desktop)|(?:light|desktop)(?:-mode)?-only
    |hid(?:e|den)[-_]{1,2}(?:on-)?(?:mobile|dark)|mobile-hid"""
)
_COMPARED_CHARS = 300
_SHARED_WORDS = 0.7


def _responsive_copy(page: Builder, visit: Visit) -> bool:
    """Skip an element for dark themes or small screens, if a sibling says the same."""
    dom, element = page.dom, visit.element
    own = dom.value(element, "class")
    if _USUAL.search(own):
        return False
    text = None
    for other in (*dom.beside(element, -1, 2), *dom.beside(element, 1, 2)):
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
