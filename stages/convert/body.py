"""What a format is given, and how one is made."""

import re
from collections.abc import Callable

from attrs import field, frozen

from webstages.pipeline import Stage, alternative, stage
from webstages.policies import Outcome, Steps
from webstages.stages.convert.decoding import charset_of, decode_text
from webstages.stages.page import Document


@frozen
class Body:
    """A response's bytes. `media_type` is in lower case, without parameters, and may be wrong."""

    data: bytes = field(repr=False)
    media_type: str = ""
    charset: str | None = None
    url: str = ""

    @property
    def size(self) -> int:
        return len(self.data)

    def text(self) -> str:
        """The bytes as text, in the declared encoding."""
        return decode_text(self.data, self.charset)


def body_of(data: bytes, content_type: str, url: str = "") -> Body:
    media_type = re.split(r"[;,\s]", content_type.lstrip(), maxsplit=1)[0].strip("\"'").lower()
    return Body(data, media_type, charset_of(content_type), url)


def file_format(
    name: str,
    accepts: Callable[[Body], bool],
    read: Callable[[Body], Outcome[Document] | Steps[Document]],
) -> Stage:
    """A stage for inside `convert`, where the first format that accepts a body reads it."""
    return alternative(accepts, stage(name, read))
