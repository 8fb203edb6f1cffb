"""How the functions of a pipeline's stages stand in a cache key.

A stage's function stands as its module and name. Closures and lambdas share their names, so a
function that a user hands to a built-in stage stands as a key: the user's, or one of its own.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from inspect import ismethod
from types import FunctionType
from typing import Any, Generic, TypeVar
from weakref import finalize

from attrs import field, frozen

from webstages.pipeline import Pipeline, Wrapper

F = TypeVar("F", bound=Callable[..., Any])
# So that a host which builds a `Web` for each request, from one function, keeps its cache.
# By `id`, since two callables may be equal and still act differently.
_OWN_KEYS: dict[int, str] = {}


@frozen
class Keyed(Generic[F]):
    """A function that stands in the cache key as `key`, if it is an argument of a `partial`."""

    function: F
    key: str = field(repr=False)


def keyed(function: F, key: str | None = None) -> Keyed[F]:
    """The function under the user's key or, without one, a key that no other has in any process."""
    if key is None:
        # A method is made anew at each look-up, so its object stands for it.
        parts = (function.__self__, function.__func__) if ismethod(function) else (function,)
        key = ".".join(map(_own_key, parts))
    elif not isinstance(key, str) or not key.strip():
        raise ValueError('key must be text that names what the function does, like "redact-v1".')
    return Keyed(function, key)


def _own_key(holder: object) -> str:
    from uuid import uuid4  # Slow to import, and rarely needed.

    if id(holder) not in _OWN_KEYS:
        with suppress(TypeError):  # Without weak references, its `id` could pass to another.
            finalize(holder, _OWN_KEYS.pop, id(holder), None).atexit = False
            _OWN_KEYS.setdefault(id(holder), str(uuid4()))
    return _OWN_KEYS.get(id(holder)) or str(uuid4())


def origins(pipeline: Pipeline[Any, Any]) -> Iterator[str]:
    """The module and name of each stage's function. Two stages of one name may differ in these."""
    for step in pipeline.steps:
        yield from _origins(step.function)
        if isinstance(step, Wrapper):
            yield from origins(step.inner)


def identities(pipeline: Pipeline[Any, Any]) -> Iterator[str]:
    """As `origins`, but a user's callables that hold data, such as closures, are told apart."""
    for function in (pipeline[name].function for name in pipeline):
        yield from (own := list(_origins(function)))
        if _holds_data(function) and not is_built_in(own[0]):
            yield keyed(function).key


def _holds_data(function: object) -> bool:
    if type(function) is not FunctionType:
        return True
    return any((function.__closure__, function.__defaults__, function.__kwdefaults__))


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
