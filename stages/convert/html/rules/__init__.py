"""The built-in rules, for elements that mean more than their tag says.

Each module holds a family of rules, and the table below puts them in order. The reader offers an
element to each rule whose marks it bears, until one has read it. `read/rules.py` says what a rule
is, and `user_rules.py` how a user adds one or switches one off.
"""

from functools import lru_cache

from webstages.stages.convert.html.read.rules import RuleSet
from webstages.stages.convert.html.rules import (
    code,
    controls,
    fields,
    formulas,
    hidden,
    icons,
    media,
    navigation,
    posts,
    prices,
    structure,
    styles,
    tabs,
)

_RULES = (
    # Whether it is read at all, and here.
    hidden.SCRIPT,
    hidden.MOVED,
    tabs.PANEL,
    hidden.HIDDEN,
    hidden.RESPONSIVE_COPY,
    tabs.STRIP,
    navigation.MENU,
    navigation.PAGE_EDGE,
    navigation.LINK_BOX,
    hidden.NOSCRIPT,
    hidden.TEMPLATE,
    hidden.SLOT,
    code.WIDGET,
    # What it is read as, and what goes around it.
    structure.ROLE,
    structure.TABLE_STYLE,
    structure.READ_AS,
    styles.SET_APART,
    styles.SIDE_NOTE,
    styles.STRUCK,
    prices.FORMER_PRICE,
    prices.CENTS,
    styles.RAISED,
    prices.FRACTION,
    structure.ACCEPTED,
    posts.POST,
    posts.BYLINE,
    structure.NUMBERING,
    # What stands for it.
    structure.GRID,
    formulas.FORMULA,
    code.CODE_BOX,
    code.NUMBERED_CODE,
    code.PRE,
    code.INLINE_CODE,
    styles.KEPT_LINES,
    styles.BREAK,
    icons.RATING,
    fields.GAUGE,
    fields.FIELD,
    fields.STATE,
    controls.BUTTON,
    media.IMAGE,
    media.EMBEDDED,
    icons.DRAWING,
    icons.ICON,
)

OPTIONAL_RULES = tuple(rule.name for rule in _RULES if rule.is_optional)


@lru_cache(maxsize=32)
def built_in_rules(without: frozenset[str] = frozenset()) -> RuleSet:
    return RuleSet([rule for rule in _RULES if rule.name not in without])
