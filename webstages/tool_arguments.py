"""Check the arguments that a model sends against a tool's schema, since frameworks often don't.

What has only one meaning is accepted: null or blank text for an optional argument, or a number, a
boolean or a list that was sent as text.
"""

import json
from collections.abc import Mapping
from typing import Any

from returns.result import Failure, Success

from webstages.policies import Code, Outcome, Problem, clamp
from webstages.policies.text import one_line

_EXPECTED = {
    "string": "a string",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list of strings",
}
_NAME_CHARS = 40


def check_arguments(arguments: object, schema: Mapping[str, Any]) -> Outcome[dict[str, Any]]:
    """The arguments, each as the type that the schema gives it."""
    properties = schema["properties"]
    arguments = _from_json(arguments)
    if not isinstance(arguments, Mapping):
        return _invalid(f"The arguments must be a JSON object with: {', '.join(properties)}.")
    checked = {}
    for name, value in arguments.items():
        if name not in properties:
            shown = clamp(one_line(str(name)), _NAME_CHARS)
            return _invalid(f'There is no argument "{shown}". Use: {", ".join(properties)}.')
        is_blank = isinstance(value, str) and not value.strip() and name not in schema["required"]
        if value is not None and not is_blank:
            kind = properties[name]["type"]
            checked[name] = _as_kind(value, kind)
            if checked[name] is None:
                return _invalid(f"The argument {name} must be {_EXPECTED[kind]}.")
    if missing := [name for name in schema["required"] if name not in checked]:
        return _invalid(f"Call again with the required {' and '.join(missing)}.")
    return Success(checked)


def _as_kind(value: object, kind: str) -> object:
    if kind == "string":
        return value if isinstance(value, str) else None
    if kind == "boolean":
        value = _from_json(value.lower() if isinstance(value, str) else value)
        return value if isinstance(value, bool) else None
    value = _from_json(value)
    if kind == "integer":
        is_whole = type(value) is int or (isinstance(value, float) and value.is_integer())
        return int(value) if is_whole and isinstance(value, int | float) else None
    if isinstance(value, str):
        return [value]
    is_texts = isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)
    return value if is_texts else None


def _from_json(value: object) -> object:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def _invalid(message: str) -> Outcome[dict[str, Any]]:
    return Failure(Problem(Code.INVALID_ARGUMENT, message))
