"""From the bytes of a response to a `Document`."""

from webstages.stages.convert.formats import CONVERTERS, convert, visible_text

__all__ = ["CONVERTERS", "convert", "visible_text"]
