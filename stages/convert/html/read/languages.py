"""The language of a block of code."""

import re

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import rules

_LANGUAGE = re.compile(r"[A-Za-z][\w+#.-]{0,29}")
_WRAPPERS_ASKED = 6
_MAX_CLASS_CHARS = 1000


class Languages:
    def __init__(self) -> None:
        self._of_wrapper: dict[Element, str | None] = {}

    def of(self, block: Element, around: list[Element]) -> str:
        """From the `code` inside, the block itself, or the nearest wrapper that names one."""
        code = next(block.iter_elements(("code",)), None)
        name = (code and _named(code, is_own=True)) or _named(block, is_own=True)
        for wrapper in () if name else reversed(around[-_WRAPPERS_ASKED:]):
            if wrapper not in self._of_wrapper:
                self._of_wrapper[wrapper] = _named(wrapper, is_own=False)
            if name := self._of_wrapper[wrapper]:
                break
        return name if name and name not in rules.NO_LANGUAGE else ""


def _named(element: Element, is_own: bool) -> str | None:
    if not element.attrs:
        return None
    classes = (element.attr("class") or "")[:_MAX_CLASS_CHARS]
    named = rules.LANGUAGE_CLASS.search(classes)
    candidates = [*map(element.attr, rules.LANGUAGE_ATTRIBUTES), named and named[1]]
    if is_own or "highlight" in classes:
        candidates += [name for name in classes.split() if name in rules.LANGUAGES]
    return next((name.lower() for name in candidates if name and _LANGUAGE.fullmatch(name)), None)
