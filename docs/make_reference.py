"""Write docs/reference.md from signatures and docstrings: python docs/make_reference.py

It reads the source as text, so it needs no optional package, and every Python gives the same page.
"""

import ast
import re
from functools import cache
from inspect import cleandoc
from itertools import pairwise
from pathlib import Path

DOCS = Path(__file__).parent
HEAD = """# API reference

Every [public name](api.md), with its signature and its docstring.
`python docs/make_reference.py` writes this page from the source.
A name that several modules offer stands under the first.
"""
LINE_CHARS = 100


@cache
def parsed(module):
    parts = module.split(".")
    is_outside = parts[1:2] in (["pipeline"], ["policies"], ["stages"])
    path = DOCS.parent.joinpath(*parts[is_outside:])
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return ast.parse(file.read_text("utf-8"))


def definition(module, name):
    """The module and the statement that define a name, or None for a name that is a module."""
    for node in parsed(module).body:
        if name_of(node) == name:
            return module, node
    for node in ast.walk(parsed(module)):
        if isinstance(node, ast.ImportFrom) and name in [alias.name for alias in node.names]:
            return None if node.module == module else definition(node.module, name)
    return None


def name_of(node):
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    return getattr(node, "name", None)


def text_of(node):
    """An expression as source, without the quotation marks of a forward reference."""
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return node.value if is_text else ast.unparse(node)


def doc_after(body, node):
    """The string that follows an assignment, which is its docstring."""
    following = next((after for before, after in pairwise(body) if before is node), None)
    is_doc = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
    return cleandoc(following.value.value) if is_doc else ""


def signature(function, name):
    arguments = function.args
    defaults = [None] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults
    listed = [parameter(*pair) for pair in zip(arguments.args, defaults, strict=True)]
    if arguments.vararg or arguments.kwonlyargs:
        listed.append("*" + (parameter(arguments.vararg) if arguments.vararg else ""))
    listed += map(parameter, arguments.kwonlyargs, arguments.kw_defaults)
    listed += [f"**{parameter(arguments.kwarg)}"] if arguments.kwarg else []
    listed = [one for one in listed if one not in ("self", "cls")]
    start = "async " * isinstance(function, ast.AsyncFunctionDef) + name
    end = "" if function.name == "__init__" else f" -> {text_of(function.returns)}"
    line = f"{start}({', '.join(listed)}){end}"
    if "property" in "".join(map(ast.unparse, function.decorator_list)):
        line = f"{name}: {text_of(function.returns)}"
    elif len(line) > LINE_CHARS:
        line = f"{start}(\n" + "".join(f"    {one},\n" for one in listed) + f"){end}"
    return f"```py\n{line}\n```"


def parameter(argument, default=None):
    typed = (
        f"{argument.arg}: {text_of(argument.annotation)}" if argument.annotation else argument.arg
    )
    return f"{typed} = {ast.unparse(default)}" if default else typed


def members(module, owner):
    """A class's public fields and methods with their docstrings, those that it inherits first."""
    found = {}
    for base in owner.bases:
        name = ast.unparse(base).partition("[")[0]
        if (home := definition(module, name) if is_own(module, name) else None) is not None:
            found |= {
                key: one for key, one in members(*home).items() if isinstance(one[0], ast.AnnAssign)
            }
    for node in owner.body:
        name = name_of(node) or "_"
        if not name.startswith("_") or name in ("__init__", "__call__"):
            found[name] = node, doc_after(owner.body, node)
    return found


def is_own(module, name):
    imports = (node for node in ast.walk(parsed(module)) if isinstance(node, ast.ImportFrom))
    foreign = (node for node in imports if not node.module.startswith("webstages"))
    return not any(name == alias.name for node in foreign for alias in node.names)


def field_row(name, node, doc):
    default = node.value
    if isinstance(default, ast.Call) and ast.unparse(default.func) == "field":
        options = {keyword.arg: keyword.value for keyword in default.keywords}
        factory = options.get("factory")
        default = options.get("default") or (factory and ast.Call(factory, [], []))
    cells = (name, text_of(node.annotation), ast.unparse(default) if default else "")
    shown = [f"`{cell}`" if cell else "" for cell in cells] + [" ".join(doc.split())]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in shown) + " |"


def described(module, node, name):
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return [signature(node, name), ast.get_docstring(node)]
    if not isinstance(node, ast.ClassDef):
        return [
            f"```py\n{name} = {ast.unparse(node.value)}\n```",
            doc_after(parsed(module).body, node),
        ]
    own = members(module, node)
    rows = [field_row(key, *one) for key, one in own.items() if isinstance(one[0], ast.AnnAssign)]
    values = [f"`{key.lower()}`" for key, one in own.items() if isinstance(one[0], ast.Assign)]
    parts = [ast.get_docstring(node)]
    if rows:
        parts.append("\n".join(["| field | type | default | notes |", "|---|---|---|---|", *rows]))
    if values and "StrEnum" in map(ast.unparse, node.bases):
        parts.append(f"Values: {', '.join(values)}.")
    for key, (member, _) in own.items():
        if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
            parts += described(module, member, name if key == "__init__" else f"{name}.{key}")
    return parts


def reference():
    parts, seen = [HEAD.strip()], set()
    index = (DOCS / "api.md").read_text("utf-8")
    for module, names in re.findall(r"(?m)^\| `(webstages[\w.]*)` \|[^|]*\|(.*)\|$", index):
        parts += f"## `{module}`", ast.get_docstring(parsed(module))
        for name in re.findall(r"`(\w+)`", names):
            if (home := definition(module, name)) and (home[0], name) not in seen:
                seen.add((home[0], name))
                parts += f"### `{name}`", *described(*home, name)
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    (DOCS / "reference.md").write_text(reference(), "utf-8")
