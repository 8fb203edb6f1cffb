"""The examples in the manual's pages."""

import re


def examples(text, language="python"):
    """The page's blocks of code. One that says it continues the one before is joined to that."""
    found = []
    for code in re.findall(rf"(?ms)^```{language}\n(.*?)^```", text):
        found.append(found.pop() + code if code.startswith("# The same file") else code)
    return found
