import errno
import io
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import nullcontext
from functools import partial

import pytest

from tests.support.programs import WEBSTAGES
from tests.support.servers import response
from webstages import Hit
from webstages.cli import main
from webstages.cli.commands import show_document
from webstages.cli.terminal import show
from webstages.policies.message import Message, Topic, argument
from webstages.stages.page import Document
from webstages.testing.fake_web import search_reply

NO_METADATA = dict.fromkeys(("author", "published", "modified", "language", "description"))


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
        "age": 0,
        "notes": [],
        "metadata": NO_METADATA,
        "next_url": None,
        "passages": [],
        "matches": None,
        "unverified": [],
        "image": None,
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


def test_search_reads_hits(run, site, endpoint, monkeypatch):
    site.serve("/", response("<p>The words that were sought."))
    hits = [Hit("A", site.url(), ""), Hit("B", site.url("/gone"), "")]
    url = endpoint.serve("/", response(search_reply(hits).body))
    monkeypatch.setenv("WEBSTAGES_SERPER_URL", url)
    monkeypatch.setenv("SERPER_API_KEY", "key")
    status, out, err = run("search", "words", "--read", "2")
    assert (status, "were sought" in out, "Result 2: Not read" in err) == (0, True, True)
    shown = json.loads(run("search", "words", "--read", "1", "--json")[1])
    assert (shown["passages"][0]["text"], "query" in shown) == (
        "The words that were sought.",
        False,
    )


def test_convert(run, tmp_path, monkeypatch):
    (tmp_path / "a.HTM").write_bytes("<nav>Menu</nav><a href=b>é</a>".encode("utf-16"))
    (tmp_path / "a.md").write_text("<b>*a*</b>")
    assert (
        run("convert", tmp_path / "a.HTM", "--url", "https://a.com/")[1] == "[é](https://a.com/b)\n"
    )
    assert "Menu" in run("convert", tmp_path / "a.HTM", "--whole-page")[1]
    assert json.loads(run("convert", tmp_path / "a.md", "--json")[1])["markdown"] == "<b>*a*</b>"
    found = json.loads(run("convert", tmp_path / "a.HTM", "--url", "https://a.com/", "--json")[1])
    assert (found["ok"], found["metadata"], found["next_url"]) == (True, NO_METADATA, None)
    assert found["links"] == [{"url": "https://a.com/b", "text": "é"}]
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


def test_without_a_prompt_it_prints_the_page_or_asks_for_a_summary(
    run, site, endpoint, monkeypatch
):
    page = "Some words.\n\n" * 5000
    url = site.serve("/", response(page, content_type="text/markdown"))
    assert run("fetch", url)[:2] == (0, page)
    reply = json.dumps({"choices": [{"message": {"content": "In short."}}]})
    monkeypatch.setenv("WEBSTAGES_LLM_URL", endpoint.serve("/chat/completions", response(reply)))
    monkeypatch.setenv("WEBSTAGES_LLM_MODEL", "any")
    assert run("fetch", url)[:2] == (0, "In short.\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [([" HTTPS://b.example/ "], "two URLs"), (["--mode", "find"], "needs a prompt")],
)
def test_a_second_url_or_a_missing_phrase_is_bad_usage(run, site, arguments, words):
    status, out, err = run("fetch", site.url(), *arguments)
    assert (status, out, words in err, site.requests) == (2, "", True, [])


def test_the_options_of_fetch_may_stand_before_the_prompt(run, site):
    page = "<nav>--dry-run</nav><main>" + "<p>Use --dry-run first. " * 50
    url = site.serve("/", response(page))
    options = ("--mode", "find", "--max-chars", 200, "--json")
    found = json.loads(run("fetch", url, "--whole-page", *options, "--", "--dry-run")[1])
    assert (found["matches"], len(found["text"]) <= 200) == (51, True)
    assert set(found["passages"][0]) >= {"url", "heading", "headings", "offset", "text", "score"}
    assert "--mode find and --offset " in run("fetch", url, *options[:-1], "dry-run")[2]


@pytest.mark.parametrize(
    ("fragment", "printed"), [("#L2-L3", "b\nc\n"), ("#absent", "a\nb\nc\nd\n")]
)
def test_with_no_prompt_only_a_fragment_s_own_range_is_printed(run, site, fragment, printed):
    url = site.serve("/", response("a\nb\nc\nd\n", content_type="text/plain"))
    assert run("fetch", url + fragment)[1].strip() == printed.strip()


def test_only_a_note_s_arguments_are_spelt_as_options(capsys):
    arguments = (
        argument("mode", "find"),
        " ",
        argument("max_chars", 5),
        " ",
        argument("whole_page"),
    )
    notes = (Message(Topic.READ_ON, *arguments, " for offset=3"), 'A user\'s mode="x"')
    show_document(Document("", notes=notes))
    assert capsys.readouterr().err.splitlines() == [
        "Note: --mode find --max-chars 5 --whole-page for offset=3",
        'Note: A user\'s mode="x"',
    ]


@pytest.mark.parametrize("size", [10, 400])
def test_the_url_of_a_redirect_elsewhere_is_printed_whole_once(run, site, size):
    target = "https://example.org/" + "a" * size
    assert run("fetch", site.serve("/", response("", 302, location=target)))[2].count(target) == 1


def test_convert_takes_selectors_and_files_of_any_name(run, tmp_path):
    (tmp_path / "a.html").write_text("<p>One<p class=b>Two <i>three</i>")
    assert run("convert", tmp_path / "a.html", "--keep", ".b", "--drop", "i")[:2] == (0, "Two\n")
    status, _, err = run("convert", tmp_path / "a.html", "--keep", "[")
    assert (status, err.startswith("invalid_argument: keep")) == (1, True)


def test_a_warning_about_a_setting_is_one_line(run, monkeypatch):
    monkeypatch.setenv("WEBSTAGES_TIMEOTU", "5")
    status, _, err = run("config")
    assert (status, err.count("\n")) == (0, 1)
    assert err.startswith("webstages: warning: 'WEBSTAGES_TIMEOTU' is no setting")


@pytest.mark.skipif(sys.platform == "win32", reason="It has no SIGINT for one process.")
def test_ctrl_c_ends_a_fetch_that_is_waiting(site, monkeypatch):
    monkeypatch.setenv("WEBSTAGES_TIMEOUT", "600")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        command = [*WEBSTAGES, "fetch", f"https://127.0.0.1:{silent.getsockname()[1]}/"]
        heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        with (
            subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heeding) as process,
            silent.accept()[0],
        ):
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)


def test_a_table_that_is_costly_to_draw_is_printed_as_it_is(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    table = "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "|b|\n" * 250
    show(table, is_markdown=True)
    assert capsys.readouterr().out == table


def test_a_narrow_terminal_cuts_no_number_short(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "40")
    show("|a" * 4 + "|\n" + "|-" * 4 + "|\n" + "|777777777777777" * 4 + "|", is_markdown=True)
    assert capsys.readouterr().out.count("7") == 60


@pytest.mark.parametrize(
    ("start", "media"), [("n,v\n", "csv"), ("```\n", "markdown"), ("|n|\n|-|\n", "markdown")]
)
def test_a_terminal_keeps_the_lines_of_rows_and_code(run, site, monkeypatch, start, media):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    rows = "|2*3*4,5|\n" * 3
    url = site.serve("/", response(start + rows, content_type=f"text/{media}"))
    assert run("fetch", url, "--offset", len(start))[1] == rows


def test_json_gives_rows_their_header(run, site):
    url = site.serve("/", response("town,people\nA,1\nB,2\nC,3\n", content_type="text/csv"))
    assert json.loads(run("fetch", f"{url}#L3", "--json")[1])["table_header"] == "town,people"


def test_a_walk_shows_how_many_pages_it_has_read(run, site, monkeypatch):
    said = []
    monkeypatch.setattr("webstages.cli.commands.working", lambda _: nullcontext(said.append))
    site.serve("/kettle", response("<p>Descale the kettle monthly."))
    url = site.serve("/", response("<a href=kettle>The kettle</a>"))
    assert "monthly" in run("fetch", url, "descale kettle", "--mode", "site")[1]
    assert said[-1] == "Walking the site. Pages read: 2"


def test_a_pipe_gets_line_ends_as_they_are(monkeypatch):
    piped = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(piped, newline="\r\n"))  # As on Windows.
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"one\r\ntwo\n")))
    assert main(["convert", "-", "--content-type", "text/plain"]) == 0
    assert piped.getvalue() == b"one\r\ntwo\n"


@pytest.mark.parametrize(("number", "status"), [(errno.EINVAL, 0), (errno.ENOSPC, 1)])
def test_a_closed_pipe_as_windows_reports_it_is_quiet(monkeypatch, tmp_path, number, status):
    class Failing(io.StringIO):
        def write(self, _):
            raise OSError(number, "")

        def fileno(self):
            return spare.fileno()

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"one")))
    monkeypatch.setattr(sys, "stdout", Failing())
    with open(tmp_path / "spare", "wb") as spare:
        assert main(["convert", "-"]) == status
