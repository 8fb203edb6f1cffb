"""A format of one's own: Jupyter notebooks as Markdown, without pictures and colour codes."""

import json
import re
from typing import Any

from returns.result import Failure, Success

from webstages import Document, Web
from webstages.policies import Code, Outcome, Problem
from webstages.stages import Body, file_format


def read_notebook(body: Body) -> Outcome[Document]:
    try:
        cells = [cell_text(cell) for cell in json.loads(body.text())["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Failure(Problem(Code.UNREADABLE_CONTENT, "The file is not a whole notebook."))
    return Success(Document("\n\n".join(cells), notes=("Pictures are left out.",)))


def cell_text(cell: dict[str, Any]) -> str:
    parts = ["".join(cell["source"])]  # A text is a string, or a list of its lines.
    for output in cell.get("outputs", ()):
        shown = output.get("text") or output.get("data", {}).get("text/plain")
        parts.append("".join(shown or "\n".join(output.get("traceback", ()))))
    if cell["cell_type"] == "markdown":
        return parts[0]
    plain = (re.sub(r"\x1b\[[\d;]*+m", "", part).strip("\n") for part in parts)
    return "\n\n".join(f"````\n{part}\n````" for part in plain if part)


NOTEBOOK = file_format("notebook", lambda body: ".ipynb" in body.url.lower(), read_notebook)


def notebook_web(**handlers: Any) -> Web:
    return Web(
        fetch_pipeline=lambda default: default.insert_before("convert.text", NOTEBOOK), **handlers
    )
