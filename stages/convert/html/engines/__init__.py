"""The two parsers. Each is loaded when it is first needed."""

from importlib import import_module

from webstages.stages.convert.html.engines.element import Engine

_MODULES = {"fast": "fast", "html5lib": "pure"}
CONVERTERS = tuple(_MODULES)


def load_engine(converter: str) -> Engine:
    engine: Engine = import_module(f"{__name__}.{_MODULES[converter]}").ENGINE
    return engine
