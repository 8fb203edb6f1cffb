"""Modes are stages: adding, replacing and removing them, and edits around `truncate`."""

import asyncio
import runpy
from pathlib import Path

import pytest
from attrs import evolve
from returns.result import Failure, Success

from webstages import Kind, Mode, Passage, Problem, Settings
from webstages.cli import main
from webstages.pipeline import Pipeline, stage, wrapper
from webstages.policies.limits import TRUNCATED
from webstages.stages import Selection, fetch_pipeline, reading_mode
from webstages.stages.effects import Get, Load, Summarize
from webstages.testing import GuaranteeBroken, check_fetch_pipeline

URL = "https://example.com/"
MODES = [mode for mode in Mode if mode != Mode.IMAGE]  # That one needs a setting.
PAGE = "# Tea\n\nSteep it.\n\n````\n```\nbrew()\n````\n\n# Coffee\n\n" + "Grind it well.\n\n" * 900
EXAMPLE = Path(__file__).parents[2] / "examples/own_mode.py"


@pytest.fixture
def site(fake_web):
    return fake_web.page(URL, PAGE, "text/markdown")


def shout(loaded, budget):
    return Selection(loaded, Kind.PAGE, loaded.page.document.markdown.upper())


def adding(read=shout, name="shout"):
    return lambda default: default.insert_after("read.find", reading_mode(name, "in caps", read))


def without(*modes):
    def edit(pipeline):
        for mode in modes:
            pipeline = pipeline.without(f"read.{mode}")
        return pipeline

    return edit


def offered(web):
    return web.tools()[0].input_schema["properties"]["mode"]


def all_told(web):
    return " ".join(f"{tool.description} {tool.input_schema}" for tool in web.tools())


def test_the_example_gives_code_blocks(site):
    web = site.web(fetch_pipeline=lambda default: default.insert_after("read.find", example()))
    assert web.fetch(URL, "a", "code").unwrap().text == "````\n```\nbrew()\n````"
    with runpy.run_path(str(EXAMPLE))["code_web"](settings=Settings()) as own:
        assert "code" in offered(own)["enum"]
    assert len(EXAMPLE.read_text().splitlines()) < 30


def example():
    return runpy.run_path(str(EXAMPLE))["CODE"]


def test_an_added_mode_is_offered_and_runs_however_it_is_spelt(site):
    web = site.web(fetch_pipeline=adding(name=" Shout "))
    assert '"shout": in caps.' in offered(web)["description"]
    assert ("shout" in offered(web)["enum"], '"shout"' in web.tools()[0].description) == (True,) * 2
    answer = web.fetch(URL, "a", " SHOUT ").unwrap()
    assert answer.text == PAGE.upper() == asyncio.run(web.afetch(URL, "a", "shout")).unwrap().text
    assert "STEEP IT" in web.tools()[0].call({"url": URL, "prompt": "a", "mode": "shout"}).text
    assert site.web().fetch(URL, "a", "shout").failure().code == "invalid_argument"


@pytest.mark.parametrize("mode", [mode for mode in MODES if mode != Mode.AUTO])
def test_a_removed_mode_is_not_offered_and_costs_no_request(site, mode):
    web = site.web(fetch_pipeline=without(mode))
    assert set(offered(web)["enum"]) == set(MODES) - {mode}
    assert f'"{mode}"' not in all_told(web)
    problem = web.fetch(URL, "tea", mode).failure()
    assert (problem.code, mode in problem.message, site.effects) == ("invalid_argument", False, [])


@pytest.mark.slow
@pytest.mark.parametrize("gone", ["page", "section", "outline", "excerpts", "find"])
def test_no_result_advises_a_removed_mode(site, gone):
    site.page(f"{URL}data", '{"a": [1, 2], "b": {"c": 3}}', "application/json")
    web = site.web(fetch_pipeline=without(gone))
    for mode in offered(web)["enum"]:
        for path, prompt in (("", "grind"), ("", "coffee"), ("", "zzz"), ("data", "a")):
            call = {"url": URL + path, "prompt": prompt, "mode": mode, "max_chars": 300}
            assert f'"{gone}"' not in web.tools()[0].call(call).text


def test_auto_stays_when_every_mode_is_removed_but_takes_no_offset(site):
    web = site.web(fetch_pipeline=without(*set(MODES) - {Mode.AUTO}))
    assert offered(web)["enum"] == ["auto"]
    assert "offset" in web.fetch(URL, "tea", offset=5).failure().message
    assert site.recorded(Get) == []
    assert "Steep it." in web.fetch(URL, "steep", max_chars=300).unwrap().text


def test_a_section_is_read_on_in_its_own_mode_where_page_is_removed(site):
    tool = site.web(fetch_pipeline=without("page")).tools()[0]
    call = {"url": URL, "prompt": "coffee", "mode": "section", "max_chars": 300}
    assert "the same mode and offset=" in tool.call(call).text


def test_a_built_in_mode_is_replaced_by_a_mode_or_by_a_plain_stage(site):
    own = reading_mode("page", "loudly", shout)
    web = site.web(fetch_pipeline=lambda default: default.replace("read.page", own))
    assert '"page": loudly.' in offered(web)["description"]
    assert web.fetch(URL, "a", offset=3).unwrap().text == PAGE.upper()

    plain = stage("mine", lambda loaded: Success(shout(loaded, loaded.budget)))
    web = site.web(fetch_pipeline=lambda default: default.replace("read.find", plain))
    assert offered(web) == offered(site.web())
    assert web.fetch(URL, "a", "find", max_chars=200).unwrap().text.startswith("# TEA")


@pytest.mark.parametrize(
    "name", ["", " ", "auto", " Auto", "read.code", "a b", 'a"', "x" * 41, None]
)
def test_a_bad_name_is_refused(name):
    with pytest.raises(ValueError, match="name"):
        reading_mode(name, "some text", shout)


def test_other_mistakes_are_named(site):
    async def later(loaded, budget): ...

    with pytest.raises(ValueError, match="description"):
        reading_mode("shout", " ", shout)
    with pytest.raises(TypeError, match="generator"):
        reading_mode("shout", "in caps", later)
    with pytest.raises(ValueError, match=r"Two stages are named 'read\.find'"):
        site.web(fetch_pipeline=adding(name="FIND"))
    with pytest.raises(TypeError, match="Selection, not str"):
        site.web(fetch_pipeline=adding(lambda loaded, budget: "text")).fetch(URL, "a", "shout")
    noting = adding(lambda loaded, budget: Selection(loaded, Kind.PAGE, "", notes="One note."))
    with pytest.raises(TypeError, match="not one string"):
        site.web(fetch_pipeline=noting).fetch(URL, "a", "shout")


def test_many_modes_keep_the_description_short(site):
    def edit(pipeline):
        for number in range(50):
            pipeline = adding(name=f"a_mode_with_a_long_name_{number}")(pipeline)
        return pipeline

    assert len(site.model("Short.").web(fetch_pipeline=edit).tools()[0].description) < 1024


def test_the_gate_covers_a_user_s_mode(site):
    def read(loaded, budget):
        ran.append(loaded)
        return shout(loaded, budget)

    def edit(default):
        return adding(read)(default).replace("read.site", reading_mode("site", "mine", read))

    ran, site = [], site.model("Short.")
    web = site.web(fetch_pipeline=edit)
    assert web.fetch(URL, "tea", "shout").failure().code == "mode_not_allowed"
    assert (web.fetch(URL, "tea", "site").unwrap().text, ran) == ("Short.", [])
    assert "shout" not in offered(site.web(Settings(docs_hosts=[]), fetch_pipeline=edit))["enum"]
    for values in ({"docs_hosts": ["example.com"]}, {"allow_verbatim": True}):
        web = site.web(Settings(**values), fetch_pipeline=edit)
        assert web.fetch(URL, "tea", "shout").unwrap().text == PAGE.upper()


@pytest.mark.parametrize(("values", "max_chars"), [({}, 300), ({"page_chars": 300}, None)])
def test_a_mode_that_passes_its_budget_is_cut(site, values, max_chars):
    def read(loaded, budget):
        assert budget == 300
        passages = (Passage(URL, "", 0, "# Tea"), Passage(URL, "", 0, PAGE))
        return Selection(loaded, Kind.EXCERPTS, PAGE, len(PAGE) - 1, passages=passages)

    web = site.web(Settings(**values), fetch_pipeline=adding(read))
    answer = web.fetch(URL, "a", "shout", max_chars=max_chars).unwrap()
    assert answer.text.endswith(TRUNCATED)
    assert len(answer.text) <= 300 + len(TRUNCATED)
    assert ([p.text for p in answer.passages], answer.next_offset) == (["# Tea"], None)
    assert "Only the first" in answer.notes[-1]


def test_a_mode_may_yield_effects_and_fail(site):
    def read(loaded, budget):
        other = yield from Load(URL + loaded.request.prompt)
        if isinstance(other, Failure):
            return Failure(Problem("no_other", "There is no such page."))
        return Selection(loaded, Kind.PAGE, other.unwrap().document.markdown)

    web = site.page(f"{URL}milk", "Milk.", "text/plain").web(fetch_pipeline=adding(read))
    assert web.fetch(URL, "milk", "shout").unwrap().text == "Milk."
    assert asyncio.run(web.afetch(URL, "soda", "shout")).failure().code == "no_other"


def test_a_mode_may_choose_what_the_model_reads(site):
    def read(loaded, budget):
        return Selection(loaded, Kind.SUMMARY, PAGE[:1000])

    assert site.web(fetch_pipeline=adding(read)).fetch(URL, "a", "shout").failure().code == (
        "summary_failed"
    )
    web = site.model("Short.").web(Settings(allow_verbatim=True), fetch_pipeline=adding(read))
    assert web.fetch(URL, "a", "shout", max_chars=200).unwrap().text == "Short."
    assert site.recorded(Summarize)[-1].request.markdown == PAGE[:1000]


@pytest.mark.slow
def test_the_kit_tries_a_user_s_mode():
    check_fetch_pipeline(adding(), examples=1)
    with pytest.raises(GuaranteeBroken, match="raises ZeroDivisionError"):
        check_fetch_pipeline(adding(lambda loaded, budget: 1 / 0), examples=1)


def calling(default):
    def call(loaded):
        assert isinstance(loaded.request.mode, Mode)
        return (yield from default["truncate"](loaded))

    return default.replace("truncate", stage("truncate", call))


RELEASED_EDITS = [
    calling,
    lambda d: d.insert_before("truncate", stage("a", lambda v: Success(v))).insert_after("truncate", stage("b", lambda v: Success(v))),
    lambda d: d.replace("truncate", wrapper("around", lambda inner, loaded: inner(loaded), d["truncate"])),
    lambda d: d.replace("truncate", evolve(d["truncate"], name="renamed")),
    lambda d: d.replace("truncate", fetch_pipeline(Settings())["truncate"]),
    lambda d: Pipeline(d["redirects"], d["site.walk"], d["truncate"], d["answer"]),
]  # fmt: skip


@pytest.mark.parametrize("edit", RELEASED_EDITS)
def test_an_edit_around_truncate_keeps_every_mode(site, edit):
    web = site.web(fetch_pipeline=edit)
    assert offered(web) == offered(site.web())
    for mode in MODES:
        assert web.fetch(URL, "steep", mode).unwrap().text == (
            site.web().fetch(URL, "steep", mode).unwrap().text
        )


def test_a_plain_stage_in_place_of_truncate_is_given_every_built_in_mode(site):
    mine = stage("mine", lambda loaded: Success(Selection(loaded, Kind.PAGE, loaded.request.mode)))
    web = site.web(fetch_pipeline=lambda default: default.replace("truncate", mine))
    assert offered(web) == offered(site.web())
    assert [web.fetch(URL, "a", mode).unwrap().text for mode in MODES] == MODES


def test_the_command_s_help_explains_each_mode(capsys):
    with pytest.raises(SystemExit):
        main(["fetch", "--help"])
    shown = " ".join(capsys.readouterr().out.split())
    assert [mode for mode in Mode if f" {mode}: " not in shown] == []
