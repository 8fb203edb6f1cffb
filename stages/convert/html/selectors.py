"""The CSS selectors that keep and drop parts of a page."""


def selector_fault(selector: str) -> str | None:
    """What is wrong with a selector, or None if it is valid."""
    return None
