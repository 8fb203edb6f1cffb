"""docs/api.md lists the public names, and each says what it is."""

import inspect
import re

import pytest

from tests.support.shared import ROOT

API = (ROOT / "docs/api.md").read_text("utf-8")
LISTED = {
    module: re.findall(r"`(\w+)`", names)
    for module, names in re.findall(r"(?m)^\| `(webstages[\w.]*)` \|[^|]*\|(.*)\|$", API)
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LISTED)
def test_a_module_offers_what_is_listed_with_docstrings(name):
    module = pytest.importorskip(name, exc_type=ImportError)
    assert sorted(LISTED[name]) == sorted(module.__all__)
    values = {public: getattr(module, public) for public in module.__all__}
    assert [
        public
        for public, value in values.items()
        if (inspect.isclass(value) or inspect.isfunction(value)) and not value.__doc__
    ] == []


def test_every_adapter_is_listed():
    adapters = {path.stem for path in ROOT.glob("webstages/adapters/[a-z]*.py")}
    assert {f"webstages.adapters.{name}" for name in adapters} <= set(LISTED)


def test_the_manual_and_the_examples_import_only_listed_names():
    texts = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.py")]
    imports = r"(?m)^ *from (webstages[\w.]*) import (\([^)]*\)|.*)"
    private = [
        (path.name, module, name)
        for path in texts
        for module, names in re.findall(imports, path.read_text("utf-8"))
        for name in re.findall(r"\w+", names)
        if name not in LISTED.get(module, ()) and f"{module}.{name}" not in LISTED
    ]
    assert private == []
