import io
import json
import os
import subprocess
import sys

import pytest

from tests.support.programs import WEBSTAGES
from tests.support.servers import response
from webstages import Hit
from webstages.cli import main
from webstages.testing.fake_web import search_reply


@pytest.fixture
def run(capsys):
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


def test_content_goes_to_standard_output_and_all_else_to_standard_error(run, site, monkeypatch):
    monkeypatch.setenv("WEBSTAGES_PAGE_CHARS", "12")
    url = site.serve("/", response("One\x1b[2J\r\n\r\nTwo and more", content_type="text/plain"))
    status, out, err = run("fetch", url, "What?", "--mode", "PAGE", "--trace", "--fresh")
    assert (status, out) == (0, "One[2J\r\n\r\n\n\n[Content truncated]\n")
    assert all(part in err for part in (url, "--offset 11", "convert", "hop 0"))


def test_json(run, site):
    status, out, _ = run(
        "fetch", site.serve("/", response("a\x9b\x7f", content_type="text/plain")), "a", "--json"
    )
    assert (status, out.strip().isprintable()) == (0, True)
    assert json.loads(out) == {
        "ok": True,
        "kind": "page",
        "text": "a\x9b\x7f",
        "url": site.url(),
        "title": "",
        "total_chars": 3,
        "next_offset": None,
        "cached": False,
        "notes": [],
    }
    status, out, _ = run("fetch", "example.com", "a", "--json")
    assert (status, json.loads(out)["ok"], json.loads(out)["code"]) == (1, False, "invalid_url")


def test_search(run, endpoint, monkeypatch):
    hits = [Hit("A", "https://a.com/", "About a."), Hit("B", "https://b.com/", "")]
    monkeypatch.setenv(
        "WEBSTAGES_SERPER_URL", endpoint.serve("/", response(search_reply(hits).body))
    )
    assert run("search", "words")[:2] == (1, "")
    monkeypatch.setenv("SERPER_API_KEY", "key")
    assert run("search", "words", "--block", "b.com")[:2] == (
        0,
        "1. A\n   https://a.com/\n   About a.\n",
    )


def test_convert(run, tmp_path, monkeypatch):
    (tmp_path / "a.HTM").write_bytes("<nav>Menu</nav><a href=b>é</a>".encode("utf-16"))
    (tmp_path / "a.md").write_text("<b>*a*</b>")
    assert (
        run("convert", tmp_path / "a.HTM", "--url", "https://a.com/")[1] == "[é](https://a.com/b)\n"
    )
    assert "Menu" in run("convert", tmp_path / "a.HTM", "--whole-page")[1]
    assert json.loads(run("convert", tmp_path / "a.md", "--json")[1]) == {
        "ok": True,
        "markdown": "<b>*a*</b>",
        "title": "",
        "notes": [],
    }
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"")))
    assert run("convert", "-") == (0, "", "Note: The page has no visible text.\n")
    assert run("convert", tmp_path / "absent")[0] == 2


def test_config_hides_secrets_and_bad_settings_exit_with_2(run, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "s3cret")
    assert "tavily_api_key = set\nserper_api_key = not set" in run("config")[1]
    assert json.loads(run("config", "--json")[1])["tavily_api_key"] == "set"
    monkeypatch.setenv("WEBSTAGES_MAX_RESULTS", "11")
    assert run("config") == (
        2,
        "",
        "webstages: The setting max_results must be a whole number from 1 to 10.\n",
    )


@pytest.mark.parametrize(
    ("raised", "status"), [(RuntimeError("s3cret"), 1), (KeyboardInterrupt(), 130)]
)
def test_a_bug_or_an_interrupt_shows_no_traceback(run, monkeypatch, raised, status):
    def fetch(*_, **__):
        raise raised

    monkeypatch.setattr("webstages.Web.fetch", fetch)
    found, _, err = run("fetch", "https://a.com/", "a")
    assert (found, "s3cret" in err) == (status, False)


def test_a_closed_pipe_is_quiet():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*WEBSTAGES, "convert", "-"], **pipes) as process:
        process.stdout.close()
        process.stdin.write(b"<p>Text")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_terminal_gets_rendered_markdown_and_a_sign_of_work(site):
    ours, theirs = pytest.importorskip("pty").openpty()
    page = "**Bold** List<Item> &#x202e;\n\n<div>kept</div>"
    command = [
        *WEBSTAGES,
        "fetch",
        site.serve("/", response(page, content_type="text/markdown")),
        "a",
    ]
    subprocess.run(
        command, stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "xterm"}, check=True
    )
    os.close(theirs)
    screen = ""
    with open(ours, encoding="utf-8") as terminal:
        while "kept" not in screen:
            screen += terminal.readline()
    assert all(part in screen for part in ("Fetching", "\x1b[1mBold", "List<Item>"))
    assert "\u202e" not in screen
