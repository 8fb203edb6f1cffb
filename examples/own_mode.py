"""A reading mode of one's own: "code" gives a page's code blocks, and none of its prose."""

import re
from typing import Any

from webstages import Kind, Web
from webstages.stages import Loaded, Selection, reading_mode

FENCED = re.compile(r"(?ms)^[ \t]*+(`{3,}+).*?(?:^[ \t]*+\1`*+[ \t]*+$|\Z)")


def read_code(loaded: Loaded, budget: int) -> Selection:
    """A text that is longer than `budget` is cut for us, with a marker and a note."""
    blocks = [block[0] for block in FENCED.finditer(loaded.page.document.markdown)]
    note = f"Code blocks on the page: {len(blocks)}. Its other text is left out."
    return Selection(loaded, Kind.EXCERPTS, "\n\n".join(blocks), notes=(note,))


CODE = reading_mode("code", "the page's code blocks", read_code)


def code_web(**options: Any) -> Web:
    return Web(fetch_pipeline=lambda default: default.insert_after("read.find", CODE), **options)
