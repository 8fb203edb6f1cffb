"""The main job, by the installed command. CI runs this again for a wheel and for a git URL."""

import json
import os
import subprocess

import pytest

from tests.support.programs import SCRIPTS
from tests.support.servers import response
from tests.support.shared import ROOT, docs_pages
from webstages import Hit
from webstages.testing.fake_web import search_reply

EVERY_MODULE = """
import importlib, sys
for source in sys.argv[1:]:
    try:
        importlib.import_module(source)
    except ImportError as error:
        # Only pytest loads the plugin, and the Office stage names its extra before it loads anydoc.
        assert "needs the extra" in str(error) or error.name in ("pytest", "anydoc"), error
"""


def command(tmp_path, *arguments):
    finished = subprocess.run(
        [SCRIPTS / "webstages", *arguments, "--json"], capture_output=True, cwd=tmp_path
    )
    assert finished.returncode == 0, finished
    return json.loads(finished.stdout)


@pytest.mark.slow
@pytest.mark.parametrize("converter", ["fast", "html5lib"])
def test_real_documentation_pages(site, tmp_path, monkeypatch, converter):
    monkeypatch.setenv("WEBSTAGES_CONVERTER", converter)
    for name, body in docs_pages()[:: 1 if "INSTALLED_SCRIPTS" in os.environ else 5]:
        answer = command(
            tmp_path, "fetch", site.serve(f"/{name}", response(body)), "How?", "--mode", "page"
        )
        assert (answer["kind"], answer["total_chars"] > 10_000) == ("page", True)
        assert "```" in answer["text"]


@pytest.mark.parametrize("provider", ["TAVILY", "SERPER"])
def test_search(endpoint, tmp_path, monkeypatch, provider):
    reply = response(search_reply([Hit("A", "https://a.com/", "")]).body)
    monkeypatch.setenv(f"WEBSTAGES_{provider}_URL", endpoint.serve("/", reply))
    monkeypatch.setenv(f"{provider}_API_KEY", "key")
    assert command(tmp_path, "search", "words")["hits"] == [
        {"title": "A", "url": "https://a.com/", "snippet": "", "published": None}
    ]


@pytest.mark.slow
def test_every_module_is_installed(tmp_path):
    files = [
        path.relative_to(ROOT)
        for top in ("pipeline", "policies", "stages", "webstages")
        for path in (ROOT / top).rglob("*.py")
    ]
    names = {
        ".".join(("webstages", *path.with_suffix("").parts)).replace(
            "webstages.webstages", "webstages"
        )
        for path in files
    }
    modules = [name.removesuffix(".__init__") for name in names if not name.endswith("__main__")]
    assert (
        subprocess.run([SCRIPTS / "python", "-c", EVERY_MODULE, *modules], cwd=tmp_path).returncode
        == 0
    )
