"""The two parsers. Each is loaded when it is first needed."""

from importlib import import_module

from webstages.stages.convert.html.engines.element import Engine

_MODULES = {"fast": "fast", "html5lib": "pure"}
CONVERTERS = tuple(_MODULES)


def load_engine(converter: str) -> Engine:
    """Where the C parser is not installed, since the platform has no wheel, html5lib stands in."""
    try:
        engine: Engine = import_module(f"{__name__}.{_MODULES[converter]}").ENGINE
    except ImportError:
        if converter != "fast":
            raise
        return load_engine("html5lib")
    return engine
