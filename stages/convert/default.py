"""The default choice of formats."""

import re
from functools import lru_cache

from returns.result import Failure

from webstages.pipeline import Choice
from webstages.policies import Code, Outcome, Problem
from webstages.policies.message import Message, Topic
from webstages.stages.convert.body import Body
from webstages.stages.convert.detect import picture_type
from webstages.stages.convert.feed import feed_format
from webstages.stages.convert.html.steps import html_format
from webstages.stages.convert.office import PREPARED, UNPREPARED, office_formats
from webstages.stages.convert.options import ConvertOptions
from webstages.stages.convert.pdf.document import pdf_format
from webstages.stages.convert.text import text_format
from webstages.stages.page import Document


@lru_cache(maxsize=32)
def default_formats(options: ConvertOptions) -> Choice[Body, Document]:
    return Choice(
        html_format(options),
        pdf_format(options),
        *office_formats(options, PREPARED),
        feed_format(options),
        text_format(options),
        # After the place where users put their formats, so that their own reader of these wins.
        *office_formats(options, UNPREPARED),
        otherwise=_unsupported,
    )


def _unsupported(body: Body) -> Outcome[Document]:
    if media_type := picture_type(body.data):
        words = f"The content is a picture ({media_type}), and no text is read from it."
        return Failure(Problem(Code.UNSUPPORTED_CONTENT, Message(Topic.PICTURE, words)))
    # Only a registered top-level type is repeated: the rest of the header is the site's choice.
    named = re.fullmatch(
        r"(?:application|audio|font|image|model|text|video)/[\w.+-]{1,80}",
        body.media_type,
        re.ASCII,
    )
    message = (
        f"The content is binary ({named[0] if named else 'of no stated type'}), and no format "
        "reads it. Look for a version in HTML, PDF or text."
    )
    return Failure(Problem(Code.UNSUPPORTED_CONTENT, message))
