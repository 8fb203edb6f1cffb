"""The type check on composition. Type checkers cannot see edits by name, so it runs here.

A missing annotation is `Any`, which fits everything.
"""

import inspect
from collections.abc import Callable, Generator
from functools import lru_cache, partial, reduce
from operator import or_
from types import FunctionType, UnionType
from typing import Any, Union, get_args, get_origin

from returns.result import Failure, Result, Success


def annotations(function: Callable[..., Any]) -> tuple[list[Any], Any]:
    """The types of the positional parameters, and the type that a success carries."""
    if type(function) is partial and not function.keywords:
        takes, gives = annotations(function.func)
        return takes[len(function.args) :], gives
    is_lasting = isinstance(function, FunctionType) and "<" not in function.__qualname__
    return _remembered(function) if is_lasting else _read(function)


def _read(function: Callable[..., Any]) -> tuple[list[Any], Any]:
    try:
        signature = inspect.signature(function, eval_str=True)
    except NameError:  # Its annotations name what was imported for type checkers only.
        signature = inspect.signature(function)
    takes = [
        _known(parameter.annotation)
        for parameter in signature.parameters.values()
        if parameter.kind < parameter.KEYWORD_ONLY
    ]
    return takes, _carried(_known(signature.return_annotation))


# A host may build a pipeline for every account. Closures are left out, so that none is kept alive.
_remembered = lru_cache(maxsize=512)(_read)


def check_joint(source: str, gives: Any, sink: str, takes: Any) -> None:
    if gives is takes:
        return
    if not all(any(_fits(a, b) for b in _members(takes)) for a in _members(gives)):
        raise TypeError(f"{source} gives {_name(gives)}, but {sink} takes {_name(takes)}.")


def _known(annotation: Any) -> Any:
    unknown = annotation is inspect.Signature.empty or isinstance(annotation, str)
    return Any if unknown else annotation


def _carried(returned: Any) -> Any:
    kinds = [kind for kind in _members(returned) if _class(kind) is not Failure]
    return reduce(or_, map(_carried_by_one, kinds)) if kinds else Any


def _carried_by_one(kind: Any) -> Any:
    arguments = get_args(kind)
    if _class(kind) is Generator and arguments:
        return _carried(arguments[-1])
    if _class(kind) in (Result, Success, Generator, Any):
        return arguments[0] if arguments else Any
    raise TypeError(f"A stage returns a Result, not {_name(kind)}: wrap the value in Success.")


def _fits(given: Any, wanted: Any) -> bool:
    try:
        return Any in (given, wanted) or issubclass(_class(given), _class(wanted))
    except TypeError:  # Type variables, literals and protocols cannot be judged at run time.
        return True


def _members(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def _class(kind: Any) -> Any:
    return get_origin(kind) or kind


def _name(kind: Any) -> str:
    return " | ".join(getattr(member, "__name__", str(member)) for member in _members(kind))
