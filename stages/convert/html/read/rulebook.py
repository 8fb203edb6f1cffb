"""The rules for elements that mean more than their tag says, in the order in which they apply.

Each rule has one bit, and an element's tag, classes and attributes each give a set of them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import lru_cache

from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.meanings import (
    buttons,
    code_blocks,
    code_tables,
    fields,
    formulas,
    hidden,
    icons,
    lists,
    media,
    navigation,
    prices,
    ratings,
    roles,
    shadow_roots,
    styles,
    tabs,
    threads,
    twins,
)
from webstages.stages.convert.html.read.rule import Hint, Rule, Visit
from webstages.stages.convert.html.read.rules import SKIPPED_TAGS

RULES: tuple[Rule, ...] = (
    # Whether it is read at all, and here.
    hidden.SCRIPT,
    hidden.MOVED,
    tabs.PANEL,
    hidden.HIDDEN,
    twins.TWIN,
    tabs.STRIP,
    navigation.MENU,
    navigation.PAGE_EDGE,
    navigation.LINK_BOX,
    hidden.NOSCRIPT,
    shadow_roots.TEMPLATE,
    shadow_roots.SLOT,
    code_blocks.WIDGET,
    # What it is read as, and what goes around it.
    roles.ROLE,
    roles.TABLE_STYLE,
    styles.SET_APART,
    styles.SIDE_NOTE,
    styles.STRUCK,
    prices.FORMER_PRICE,
    styles.RAISED,
    prices.CENTS,
    prices.FRACTION,
    prices.DENOMINATOR,
    threads.ACCEPTED,
    lists.NUMBERING,
    # What stands for it.
    formulas.FORMULA,
    code_blocks.CODE_BOX,
    code_tables.NUMBERED_CODE,
    code_blocks.PRE,
    code_blocks.INLINE_CODE,
    styles.KEPT_LINES,
    styles.BREAK,
    ratings.RATING,
    fields.GAUGE,
    fields.BAR,
    fields.FIELD,
    fields.STATE,
    buttons.BUTTON,
    media.IMAGE,
    media.EMBEDDED,
    icons.DRAWING,
    icons.ICON,
)

SKIPPED = -1
_MAX_HINTED_CHARS = 1000
BY_NAME = {rule.name: 1 << place for place, rule in enumerate(RULES)}


def _index(marks: Callable[[Rule], Collection[str]]) -> dict[str, int]:
    bits: dict[str, int] = defaultdict(int)
    for rule in RULES:
        for mark in marks(rule):
            bits[mark] |= BY_NAME[rule.name]
    return dict(bits)


def _stems(hint_of: Callable[[Rule], Hint | None]) -> list[tuple[str, Hint, int]]:
    hints = ((hint_of(rule), BY_NAME[rule.name]) for rule in RULES)
    return [(stem, hint, bit) for hint, bit in hints if hint for stem in hint.stems]


BY_TAG = _index(lambda rule: rule.tags) | dict.fromkeys(SKIPPED_TAGS, SKIPPED)
BY_ROLE = _index(lambda rule: rule.roles)
BY_ATTRIBUTE = {"id": 0, "role": 0, "style": 0} | _index(lambda rule: rule.attributes)
ATTRIBUTES = frozenset(BY_ATTRIBUTE)
_BY_CLASS = _index(lambda rule: rule.classes)
_CLASS_STEMS = _stems(lambda rule: rule.class_hint)
_STYLE_STEMS = _stems(lambda rule: rule.style_hint)


def for_classes(classes: str) -> int:
    wanted = _hinted(classes[:_MAX_HINTED_CHARS].lower(), _CLASS_STEMS)
    for name in classes.split():
        if name in _BY_CLASS:
            wanted |= _BY_CLASS[name]
    return wanted


def for_style(style: str) -> int:
    return _hinted(style.lower(), _STYLE_STEMS)


def _hinted(value: str, stems: list[tuple[str, Hint, int]]) -> int:
    wanted = 0
    for stem, hint, bit in stems:
        if stem in value and not wanted & bit and hint.pattern.search(value):
            wanted |= bit
    return wanted


@lru_cache(maxsize=1024)
def rules_for(wanted: int) -> tuple[Callable[[Builder, Visit], bool], ...]:
    return tuple(rule.apply for rule in RULES if wanted & BY_NAME[rule.name])
