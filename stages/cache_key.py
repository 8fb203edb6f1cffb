"""How the functions of a pipeline's stages stand in a cache key.

A stage's function stands as its module and name. Closures and lambdas share their names, so a
function that a user hands to a built-in stage stands as a key: the user's, or one of its own.
"""

from collections.abc import Callable, Iterator
from functools import partial
from types import FunctionType
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from attrs import field, frozen

from webstages.pipeline import Pipeline, Wrapper

F = TypeVar("F", bound=Callable[..., Any])
# So that a host which builds a `Web` for each request, from one function, keeps its cache.
_OWN_KEYS: WeakKeyDictionary[Callable[..., Any], str] = WeakKeyDictionary()


@frozen
class Keyed(Generic[F]):
    """A function that stands in the cache key as `key`, if it is an argument of a `partial`."""

    function: F
    key: str = field(repr=False)


def keyed(function: F, key: str | None = None) -> Keyed[F]:
    """The function under the user's key or, without one, a key that no other has in any process."""
    if key is None:
        from uuid import uuid4  # Slow to import, and rarely needed.

        key = str(uuid4())
        # These compare by identity. Other callables may be equal and still act differently.
        if type(function) in (FunctionType, partial):
            key = _OWN_KEYS.setdefault(function, key)
    elif not isinstance(key, str) or not key.strip():
        raise ValueError('key must be text that names what the function does, like "redact-v1".')
    return Keyed(function, key)


def origins(pipeline: Pipeline[Any, Any]) -> Iterator[str]:
    """The module and name of each stage's function. Two stages of one name may differ in these."""
    for step in pipeline.steps:
        yield from _origins(step.function)
        if isinstance(step, Wrapper):
            yield from origins(step.inner)


def identities(pipeline: Pipeline[Any, Any]) -> Iterator[str]:
    """As `origins`, but a user's closures and partials, which hold data, are told apart."""
    for function in (pipeline[name].function for name in pipeline):
        yield from (own := list(_origins(function)))
        is_closure = type(function) is FunctionType and function.__closure__
        if (is_closure or type(function) is partial) and not is_built_in(own[0]):
            yield keyed(function).key


def is_built_in(origin: str) -> bool:
    return origin.startswith("webstages.")


def _origins(function: object) -> Iterator[str]:
    if isinstance(function, partial):
        for part in (function.func, *function.args):
            yield from _origins(part)
    elif isinstance(function, Keyed):
        yield f"key={function.key!r}"
    elif callable(function):
        named = function if hasattr(function, "__qualname__") else type(function)
        yield f"{getattr(named, '__module__', '')}.{named.__qualname__}"
