"""Siblings that come from one template, such as posts or cards."""

from webstages.stages.convert.html.read.tree import Node

SERIES_FROM = 3
_TEMPLATE_CHARS = 12  # Further on, names tend to hold an id or a state.


class Family:
    __slots__ = ("chars", "size")

    def __init__(self) -> None:
        self.size = 0
        self.chars = 0


def families_of(siblings: list[Node]) -> list[Family]:
    """For each sibling, its family."""
    by_template: dict[str, Family] = {}
    families = []
    for node in siblings:
        template = node.tag + node.names[:_TEMPLATE_CHARS]
        family = by_template.get(template)
        if family is None:
            family = by_template[template] = Family()
        family.size += 1
        family.chars += node.end - node.start
        families.append(family)
    return families
