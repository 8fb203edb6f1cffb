"""The manual's examples run, with `Web` on a fake web that holds their URLs."""

import json
import re
import runpy
import shlex
from functools import partial

import pytest

from tests.support.manual import examples
from tests.support.programs import run_python
from tests.support.shared import ROOT
from webstages import Settings, Web, cli
from webstages.testing import FakeWeb, record

MANUAL = {
    path: path.read_text("utf-8")
    for path in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
}


def blocks(language):
    return [
        pytest.param(code, id=f"{path.stem}-{number}")
        for path, text in MANUAL.items()
        for number, code in enumerate(examples(text, language))
    ]


@pytest.fixture(autouse=True)
def on_a_fake_web(fake_web, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    fake_web.page("https://docs.python.org/3/library/json.html", "<h1>json</h1><p>Use indent.")
    fake_web.page("https://example.com/", "<h1>Example</h1>").search_results(
        ["https://example.com/"]
    )
    monkeypatch.setenv("TAVILY_API_KEY", "manual-key")
    monkeypatch.setattr("webstages.Web", fake_web.web)
    monkeypatch.setattr("webstages.Web", fake_web.web)
    monkeypatch.setattr(
        "webstages.testing.record", partial(record, resolve=fake_web.resolve, get=fake_web.get)
    )


@pytest.mark.slow
@pytest.mark.parametrize("code", blocks("python"))
def test_python(code):
    if "langchain" in code:
        pytest.importorskip("langchain_core")
    exec(code, names := {"__name__": "manual"})
    for test in [value for name, value in names.items() if name.startswith("test_")]:
        test(*[FakeWeb()] * ("fake_web" in code))
    assert len(names) > 2


@pytest.mark.parametrize(
    "line",
    re.findall(
        r"(?m)(?:^|&& \.venv/bin/)webstages ((?:fetch|search|convert|config).*)",
        "".join(MANUAL.values()),
    ),
)
def test_commands(line, tmp_path, capsys):
    (tmp_path / "saved.html").write_text("<h1>Saved</h1>")
    assert cli.main(shlex.split(line)) == 0
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("block", blocks("json"))
def test_the_mcp_block_starts_the_server(block, monkeypatch):
    pytest.importorskip("mcp")
    served = []
    monkeypatch.setattr("webstages.mcp_server.serve_stdio", served.extend)
    assert cli.main(json.loads(block)["mcpServers"]["webstages"]["args"]) == 0
    assert [tool.name for tool in served] == [tool.name for tool in Web(Settings()).tools()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("tour", "redirect_elsewhere"),
        ("custom_stage", "blocked_by_policy"),
        ("own_rule", "| Billing | down |"),
    ],
)
def test_examples(name, shown):
    run_file = "import runpy, sys; runpy.run_path(sys.argv[1], run_name='__main__')"
    assert shown in run_python(run_file, str(ROOT / f"examples/{name}.py"))


def test_links_lead_somewhere():
    links = [
        (path, link)
        for path, text in MANUAL.items()
        for link in re.findall(r"\]\((?!http)([^)#]+)", text)
    ]
    assert [link for path, link in links if not (path.parent / link).exists()] == []


def test_the_readme_shows_a_real_answer(fake_web):
    call, answer = examples(MANUAL[ROOT / "README.md"], "text")[:2]
    arguments = json.loads(call.removeprefix("WebFetch"))
    fake_web.page(arguments["url"], (ROOT / "examples/kettle.html").read_bytes())
    assert fake_web.web().tools()[0].call(arguments).text == answer.strip()


def test_the_tutorial_s_property_finds_the_mistake_that_it_names():
    code = examples(MANUAL[ROOT / "docs/tutorial.md"])[-1].replace("canonical_path", "path")
    exec(code, names := {"__name__": "manual"})
    with pytest.raises(AssertionError):
        names["test_no_spelling_gets_past"]()


def test_the_reference_is_up_to_date():
    made = runpy.run_path(str(ROOT / "docs/make_reference.py"))["reference"]()
    assert made == MANUAL[ROOT / "docs/reference.md"], "Run: python docs/make_reference.py"
