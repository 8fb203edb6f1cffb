"""Finding the head and the body of a parsed page."""

from webstages.stages.convert.html.engines.element import Element, contains


def part_of(root: Element, tag: str) -> Element:
    return next((child for child in root if getattr(child, "tag", "") == tag), root)


def head_of(root: Element) -> Element:
    """Stray markup ends a head early, and leaves the rest of it in the body."""
    head = part_of(root, "head")
    return head if contains(head, "title") else root
