"""Raised, lowered and struck text, which anydoc would pass over.

A style travels through it between two of Unicode's noncharacters, and then becomes Markdown.
"""

import re

from webstages.stages.markdown.write import around, script

RAISED, LOWERED, STRUCK = "\ufdd0\ufdd1", "\ufdd2\ufdd3", "\ufdd4\ufdd5"
SCRIPTS = {"superscript": RAISED, "subscript": LOWERED}  # As Word and Excel name them.


def marked(text: str, mark: str) -> str:
    """The text between the two signs of a mark."""
    return f"{mark[0]}{text}{mark[1]}" if mark and text.strip() else text


def marks_as_markdown(markdown: str) -> str:
    """Neighbouring runs of one style become one, as in `10^(-3)`."""
    if re.search("[\ufdd0-\ufdd5]", markdown) is None:
        return markdown
    for mark in (RAISED, LOWERED, STRUCK):
        joined = markdown.replace(mark[::-1], "")
        markdown = re.sub(f"{mark[0]}([^{mark}\n]*+){mark[1]}", _written, joined)
    return re.sub("[\ufdd0-\ufdd5]", "", markdown)


def _written(match: re.Match[str]) -> str:
    if match[0][0] in STRUCK:
        return around(match[1], "~~", "~~")
    following = match.string[match.end() : match.end() + 1]
    return script(match[1], "^" if match[0][0] in RAISED else "_", following)
