"""Finds every regular expression in the source, and the methods that it is used with."""

import ast
import builtins
import re
from collections import defaultdict
from importlib import import_module

from tests.support.shared import ROOT
from webstages.policies.patterns import LazyPattern

_METHODS = ("match", "fullmatch", "search", "finditer", "findall", "sub", "subn", "split")
_FLAGS_AT = {"compile": 1, "sub": 4, "subn": 4, "split": 3}
_CHILD_ONLY = ("__main__", "child_main")


def source_modules():
    for top in ("pipeline", "policies", "stages", "webstages"):
        for path in sorted((ROOT / top).rglob("*.py")):
            parts = path.relative_to(ROOT).with_suffix("").parts
            name = ".".join(parts if top == "webstages" else ("webstages", *parts))
            yield name.removesuffix(".__init__"), path


def patterns():
    """For each place, its pattern and its methods. One that cannot be worked out is None."""
    trees = {name: ast.parse(path.read_bytes()) for name, path in source_modules()}
    for name, tree in trees.items():
        calls = [node for node in ast.walk(tree) if _method(node)]
        if name.endswith(_CHILD_ONLY) or not (calls or ".html.rules." in name):
            continue
        if name.endswith((".read.rules", "policies.patterns")):  # They compile for other modules.
            continue
        names = vars(import_module(name))
        uses = _uses(tree, trees.values())
        holders = {id(n.value): n.targets[0] for n in tree.body if isinstance(n, ast.Assign)}
        seen = set()
        for call in calls:
            method, holder = _method(call), getattr(holders.get(id(call)), "id", None)
            # Used in a way that cannot be seen, it is held to the costliest.
            methods = {method} if method != "compile" else uses.get(holder) or {"finditer"}
            for pattern in _compiled(call, tree, names):
                seen.add(pattern)
                yield f"{name}:{holder or call.lineno}", pattern, methods
        for holder, value in names.items():  # Made by a function of the module.
            is_own = any(getattr(target, "id", "") == holder for target in holders.values())
            for pattern in set(_held(value)) - seen if is_own else ():
                seen.add(pattern)
                yield f"{name}:{holder}", pattern, uses.get(holder) or {"finditer"}


def _held(value):
    if isinstance(value, re.Pattern):
        yield value
    elif isinstance(value, LazyPattern):
        yield re.compile(value.pattern, value.flags)
    elif isinstance(value, tuple):
        for part in value:
            yield from _held(part)


def _method(node):
    """The function of `re` that a node calls, if any. `regex` counts as `compile`."""
    function = getattr(node, "func", None)
    if getattr(function, "id", "") == "regex":
        return "compile"
    is_of_re = isinstance(function, ast.Attribute) and getattr(function.value, "id", "") == "re"
    return function.attr if is_of_re and function.attr in (*_METHODS, "compile") else None


def _uses(own, trees):
    uses = defaultdict(set)
    for tree in trees:
        if not hasattr(tree, "uses"):
            tree.uses = [
                (getattr(node.value, "id", None) or getattr(node.value, "attr", ""), node.attr)
                for node in ast.walk(tree)
                if isinstance(node, ast.Attribute) and node.attr in _METHODS
            ]
        for holder, method in tree.uses:
            if tree is own or not holder.startswith("_"):
                uses[holder].add(method)
    return uses


def _compiled(call, tree, names):
    flags = [keyword.value for keyword in call.keywords if keyword.arg == "flags"]
    flags += call.args[_FLAGS_AT.get(_method(call), 2) :][:1]
    try:
        sources = _values(call.args[0], tree, names)
        options = sum(_value(flag, names) for flag in flags)
        return [None if source == "word" else re.compile(source, options) for source in sources]
    except (TypeError, AttributeError, LookupError, ValueError, re.error):
        return [None]


def _values(expression, tree, names):
    """A local name has the values that it is assigned, or that it loops over."""
    if not isinstance(expression, ast.Name) or expression.id in names:
        return [_value(expression, names)]
    found = []
    for node in ast.walk(tree):
        target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
        if getattr(target, "id", None) == expression.id:
            is_loop = hasattr(node, "iter")
            found += _value(node.iter, names) if is_loop else [_value(node.value, names)]
    return found or ["word"]


def _value(expression, names):
    used = {node.id for node in ast.walk(expression) if isinstance(node, ast.Name)}
    # What is only known at run time is text that has been escaped, so a word stands for it.
    unknown = dict.fromkeys(used - set(dir(builtins)), "word")
    return eval(compile(ast.Expression(expression), "", "eval"), unknown | names)
